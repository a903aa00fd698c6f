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

  /// A calibration, for whichever of the next four are not given.
  std::filesystem::path poni;
  /// In metres. Pixels are 172 µm by default.
  std::optional<double> distance;
  std::optional<double> pixel_size;
  /// Column and row, where the first pixel's centre is 0.
  std::optional<std::array<double, 2>> beam;
  /// In Å. It gives the voxels their q.
  std::optional<double> wavelength;

  /// Voxels along each side of a cube. Without it or `shape`, a volume about q = 0 has 1024, and
  /// any other is just large enough for the scan.
  std::optional<int> side;
  /// Pixels to a voxel.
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

  /// Images, named like the frames. Several are averaged.
  Input dark{};
  Input flat{};
  /// A value for each frame, named as for an integration. A frame whose value is not above 0 is
  /// left out.
  Input monitor{};

  /// A rising angle turns the sample about this by the right-hand rule: "x+" to "z-", or three
  /// numbers as in "0.1,-1,0". The beam is z, x runs along a row, and y down a column.
  std::string axis = "y-";
  /// The circles that turn the detector about the sample, from the outermost, each with its angle
  /// in degrees: "y+:12.5,x-:30".
  std::optional<std::string> arm{};

  /// In place of `side`: the voxels along z, y and x.
  std::optional<std::array<int, 3>> shape{};
  /// In place of `scale`: a voxel's sides along x, y and z, in 1/Å.
  std::optional<std::array<double, 3>> voxel_size{};
  /// The x, y and z of the middle voxel's q, in 1/Å. By default it is 0, but for a detector that is
  /// turned out of the beam it is the middle of what the scan covers. `find_centre` asks for that.
  std::optional<std::array<double, 3>> centre{};
  bool find_centre = false;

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
  /// The voxels along z, y and x.
  std::array<int, 3> shape{};
  /// The q of the voxels along each axis, in 1/Å with |q| = 4π sin θ / λ. They are empty if the
  /// wavelength is not known.
  std::vector<double> qx;
  std::vector<double> qy;
  std::vector<double> qz;
};

/// Throws InputError or RunError, and then leaves every file as it was.
ASTERISM_API RegridResult regrid_frames(Runtime& runtime, const RegridOptions& options,
                                        const RunOptions& run = {});

/// Regrids frames as they arrive, into a volume that stays in memory. The options name no input,
/// angles or monitor, and give `angle_step`. docs/guide/library.md has the rules that streams
/// share.
class ASTERISM_API RegridStream {
 public:
  RegridStream(Runtime& runtime, RegridOptions options, const ImageShape& shape,
               RunOptions run = {});
  ~RegridStream();
  RegridStream(RegridStream&&) noexcept;
  RegridStream& operator=(RegridStream&&) noexcept;

  /// With the angle of each frame, in degrees. `monitor` has a divisor for each, or is empty in
  /// every batch.
  void add(const Array& frames, const std::vector<double>& angles,
           const std::vector<double>& monitor = {});
  RegridResult finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace asterism
