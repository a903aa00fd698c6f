#pragma once

#include <array>

#include "asterism/frames.hpp"
#include "asterism/runtime.hpp"
#include "codelets/frames/validity.hpp"
#include "detector/detector.hpp"
#include "io/stacks/frames.hpp"

namespace asterism::frames {

/// What an image is to a run.
enum class Role { frame, dark, flat };

/// The rules for which values are no counts, from the options, the detector and each file's notes.
/// docs/guide/frames.md lists them.
class PixelRules {
 public:
  /// Refuses options that are out of range.
  PixelRules(const FrameOptions& options, const detector::Detector& detector);

  /// Learns what the frames' shape and, unless they are yet to arrive, one `sample` of them show.
  /// Returns the detector that they are from, if the PONI file does not name it and its gaps hold
  /// something other than markers.
  std::optional<detector::Detector> inspect(const io::Frames& frames, std::optional<int> sample,
                                            const RunOptions& run);

  [[nodiscard]] const detector::Detector& detector() const { return detector_; }
  [[nodiscard]] Validity validity_of(const io::Origin& origin, Role role = Role::frame) const;

  /// Reads rows of an image, with NaN for what is no count.
  void read(const io::Frames& images, int image, int first_row, Role role,
            std::span<float> values) const;

  /// Logs how many pixels each Rule has left out of that many frames.
  void report(std::span<const double> left_out, std::size_t frames, const RunOptions& run) const;

 private:
  [[nodiscard]] Values<double> markers_of(const io::Origin& origin, Role role) const;
  [[nodiscard]] Values<double> limits_of(const io::Origin& origin, Role role) const;
  void check_dummies(const io::Frames& frames, const RunOptions& run) const;

  detector::Detector detector_;
  Values<double> dummies_ = Validity::nothing;
  std::optional<std::array<double, 2>> valid_range_;
  /// By the PONI file, or by the frames' shape or notes.
  bool is_dectris_;
  /// What the sample has shown.
  bool is_difference_ = false;
  bool has_float_markers_ = false;
};

}  // namespace asterism::frames
