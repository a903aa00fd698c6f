#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "asterism/detector.hpp"
#include "asterism/frames.hpp"
#include "asterism/runtime.hpp"

namespace asterism {

/// docs/guide/regrid.md explains each under its flag.
struct RegridOptions {
  FrameOptions frames;
  /// .cxi, .h5, .npy or .mrc. If empty, the result has the volume.
  std::string output;
  /// At most this many of the frames.
  std::optional<int> most_frames;

  /// In degrees: a file of numbers, "file.h5::/path", or a motor of the frames' headers, by default
  /// ths. Frames without that motor start at 0 and turn by `angle_step`.
  Input angles;
  /// What one frame covers; by default the least gap between the angles.
  std::optional<double> angle_step;
  /// Which scans of a BLISS file hold the frames: "dscan sz" and "1" by default.
  std::optional<std::string> scan_title;
  std::optional<std::string> scan_length;

  /// An untilted calibration, for whichever of the next four are not given.
  std::filesystem::path poni;
  /// In metres. Pixels are 172 µm by default.
  std::optional<double> distance;
  std::optional<double> pixel_size;
  /// Column and row, where the first pixel's centre is 0.
  std::optional<std::array<double, 2>> beam;
  /// In Å. It only labels the volume.
  std::optional<double> wavelength;

  /// Voxels along each side, and pixels to a voxel.
  int side = 1024;
  double scale = 1;
  /// Samples along each side of a pixel, and across a frame's step.
  int pixel_oversampling = 7;
  int angle_oversampling = 7;
  /// What a voxel without samples holds; by default NaN, or 0 in MRC.
  std::optional<double> empty;
  /// Checks everything, and writes nothing.
  bool dry_run = false;
  /// Overrides the PONI file's.
  std::optional<int> orientation{};

  /// In place of the file `poni`.
  std::optional<Poni> calibration{};
  /// If set, the means and their counts go there, and not into the result.
  Destination into{};
  Destination counts_into{};
};

ASTERISM_API OptionTable options_of(RegridOptions& options);

struct RegridResult {
  int frames = 0;
  double angle_step = 0;
  /// Those that fell in the volume, and the voxels that they reached.
  std::uint64_t samples = 0;
  std::uint64_t filled_voxels = 0;
  /// The means and their samples as [z][y][x], if no output was named.
  std::vector<float> values;
  std::vector<std::uint32_t> counts;
};

/// Throws InputError or RunError, and then leaves every file as it was.
ASTERISM_API RegridResult regrid_frames(Runtime& runtime, const RegridOptions& options,
                                        const RunOptions& run = {});

/// Regrids frames as they arrive, into a volume that stays in memory. The options name no input or
/// angles, and give `angle_step`. docs/guide/library.md has the rules that streams share.
class ASTERISM_API RegridStream {
 public:
  RegridStream(Runtime& runtime, RegridOptions options, const ImageShape& shape,
               RunOptions run = {});
  ~RegridStream();
  RegridStream(RegridStream&&) noexcept;
  RegridStream& operator=(RegridStream&&) noexcept;

  /// With the angle of each frame, in degrees.
  void add(const Array& frames, const std::vector<double>& angles);
  RegridResult finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace asterism
