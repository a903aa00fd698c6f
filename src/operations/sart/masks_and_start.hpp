#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "asterism/sart.hpp"
#include "codelets/sart/view.hpp"
#include "scan/scan.hpp"

namespace asterism::sart {

/// Images that come with the scan: one for all slices, or one for each.
struct SliceImages {
  /// Empty if none were given.
  io::FrameSet frames;
  /// That of the first slice.
  int first_page = 0;
  /// Set for sinograms, of which only the rays that this scan keeps are read.
  const scan::Scan* scan = nullptr;

  [[nodiscard]] bool exist() const { return frames.size() > 0; }
  [[nodiscard]] bool are_shared() const { return frames.size() == 1; }

  /// Refuses values that are not finite.
  void read(int slice, std::span<float> values) const;
  /// 1 where the image is not zero, in all of a bin.
  void read(int slice, std::span<std::uint8_t> mask) const;
};

/// The masks and start images, which are what the user knows beside the scan.
struct MasksAndStart {
  /// `rows` are the detector rows that become slices.
  MasksAndStart(const SartOptions& options, const scan::Scan& scan, const Grid& grid,
                const Span& rows, const RunOptions& run);

  /// All ones if none was given.
  std::vector<std::uint8_t> mask;
  SliceImages ray_masks;
  SliceImages starts;
  /// Where the run that wrote the start left off in its order.
  std::int64_t order_position = 0;
  std::vector<std::filesystem::path> files;
};

/// The words of a title from which a later run learns how to go on.
std::string describe_continuation(const SartOptions& options, int order_position);

}  // namespace asterism::sart
