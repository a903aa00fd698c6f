#pragma once

#include <memory>
#include <string>

#include "asterism/geometry.hpp"
#include "asterism/runtime.hpp"
#include "asterism/scan.hpp"

namespace asterism {

/// The matrix A that takes a volume to its line integrals, by Joseph's method. It is planned once,
/// and its calls then read no file and allocate nothing. The Runtime must outlive it.
class ASTERISM_API Projector {
 public:
  /// Refuses a geometry that cannot be. Of the RunOptions, only `cancel` is used.
  Projector(Runtime& runtime, const VolumeGeometry& volume, ProjectionGeometry projections,
            RunOptions run = {});
  ~Projector();
  Projector(Projector&&) noexcept;
  Projector& operator=(Projector&&) noexcept;

  /// projections = A volume. The arrays are [z][y][x] and [view][row][column], on the host or on a
  /// GPU. The result is float32.
  void forward(const Array& volume, const Destination& projections);
  /// volume = Aᵀ projections, with the exact transpose.
  void adjoint(const Array& projections, const Destination& volume);

  [[nodiscard]] const VolumeGeometry& volume() const;
  [[nodiscard]] const ProjectionGeometry& projections() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The angles of the views that are to be made, given as in ScanOptions.
struct ViewAngles {
  Input angles;
  std::optional<AngleUnit> angle_unit;
  /// By default 180 degrees for parallel tomography, and otherwise 360.
  std::optional<double> overall_angle;
  /// By default as many as the detector has columns.
  std::optional<int> views;
};

/// The middle of the volume lies at the origin, unless it is a file of Asterism's that says
/// otherwise. The geometry is that of BackprojectOptions.
struct ForwardOptions {
  /// The slices, as [z][y][x].
  Input input;
  /// .tif, .h5, .mrc, or a pattern such as view-%05d.tif. If empty, the result has the views.
  std::string output;

  BeamOptions beam;
  /// Columns and rows. By default the longer side of a slice, and the number of slices.
  std::optional<std::array<int, 2>> detector;
  ViewAngles scan;
  /// By default the middle of the detector.
  std::optional<double> centre_x;
  std::optional<double> centre_y;
  double lamino_angle = 90;
  double roll_angle = 0;
  /// If set, the views go there, and not into the result.
  Destination into{};
};

ASTERISM_API OptionTable options_of(ForwardOptions& options);

/// What the options say, for a Projector. `size` is the number of voxels along x, y and z.
ASTERISM_API std::pair<VolumeGeometry, ProjectionGeometry> geometry_of(
    const ForwardOptions& options, const std::array<int, 3>& size, const RunOptions& run = {});

struct ForwardResult {
  int columns = 0;
  int rows = 0;
  int views = 0;
  /// The line integrals as [view][row][column], if no output was named.
  std::vector<float> values;
};

/// Throws InputError or RunError, and then leaves every file as it was.
ASTERISM_API ForwardResult project_volume(Runtime& runtime, const ForwardOptions& options,
                                          const RunOptions& run = {});

}  // namespace asterism
