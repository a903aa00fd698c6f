#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "asterism/geometry.hpp"
#include "asterism/runtime.hpp"
#include "asterism/scan.hpp"

namespace asterism {

/// What changes from slice to slice.
enum class SliceParameter { z, x_centre, lamino_angle, roll_angle };

enum class RampWindow { ramp, shepp_logan, cosine, hamming, hann, parzen, butterworth, none };

/// `direct` sums the views at each voxel. `fourier` sums them in Fourier space, which is several
/// times faster for large slices and differs a little. It is for tomography alone.
enum class BackprojectMethod { direct, fourier };

/// Lengths are detector pixels, of which pixel i covers i to i + 1. Angles are degrees.
struct BackprojectOptions {
  ScanOptions scan;
  /// .tif, .h5, .mrc, or a pattern such as slice-%05d.tif. If empty, the result has the slices.
  std::string output;

  /// Where the origin lands on the uncropped detector. Without x, it is found from the views.
  std::optional<double> centre_x;
  std::optional<double> centre_y;
  /// Where the frames' first pixel lies on the uncropped detector.
  std::array<int, 2> projection_offset{};
  /// Between the axis and the beam: 90 is tomography. Without these two, a scanner's file of
  /// settings gives them, or else they are 90 and 0.
  std::optional<double> lamino_angle;
  std::optional<double> roll_angle;
  bool half_acquisition = false;

  std::optional<Range> x_region;
  std::optional<Range> y_region;
  SliceParameter parameter = SliceParameter::z;
  /// The parameter's values.
  std::optional<Range> region;
  /// The height of a single slice, or of the slice that a sweep repeats.
  std::optional<double> z;

  /// `none` leaves out the ramp as well.
  RampWindow filter = RampWindow::ramp;
  /// Pads the rows with zeros instead of their end values.
  bool zero_padding = false;

  /// Measures the roll from the views, in place of `roll_angle`.
  bool find_roll = false;
  /// Turns half acquisition on for a whole turn whose file or views call for it.
  bool detects_half_acquisition = true;
  SliceFormat format;
  /// If set, the slices go there, and not into the result.
  Destination into{};
  BackprojectMethod method = BackprojectMethod::direct;
  /// For fans, cones and vectors. The regions and `z` then count voxels of its `voxel_size`.
  BeamOptions beam{};
};

ASTERISM_API OptionTable options_of(BackprojectOptions& options);

struct BackprojectResult {
  int width = 0;
  int height = 0;
  int slices = 0;
  /// As given or found; the middle of the sweep if it is swept.
  double centre_x = 0;
  /// As [slice][row][column], if no output was named.
  std::vector<float> values;
  /// As given or found, like `centre_x`.
  double centre_y = 0;
  double roll_angle = 0;
};

/// Throws InputError or RunError, and then leaves every file as it was.
ASTERISM_API BackprojectResult backproject_scan(Runtime& runtime, const BackprojectOptions& options,
                                                const RunOptions& run = {});

/// Backprojects views as they arrive, into slices that stay in memory. The options name no input,
/// give the centre and the roll, and cannot remove rings or pick views. docs/guide/library.md has
/// the rules that streams share.
class ASTERISM_API BackprojectStream {
 public:
  BackprojectStream(Runtime& runtime, BackprojectOptions options, const ImageShape& shape,
                    int views, RunOptions run = {});
  ~BackprojectStream();
  BackprojectStream(BackprojectStream&&) noexcept;
  BackprojectStream& operator=(BackprojectStream&&) noexcept;

  /// Consecutive views, from this number on. Each view must come once, in any order.
  void add(int first_view, const Array& views);
  BackprojectResult finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace asterism
