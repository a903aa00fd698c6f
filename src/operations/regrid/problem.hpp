#pragma once

#include "asterism/regrid.hpp"
#include "frames/monitor.hpp"
#include "operations/regrid/geometry/box.hpp"
#include "operations/regrid/geometry/samples.hpp"
#include "runtime/run/run.hpp"

namespace asterism::regrid {

/// Refuses what is wrong whatever the frames.
void check_options(const RegridOptions& options, const RunOptions& run, bool is_stream);

inline bool has_calibration(const RegridOptions& o) { return o.calibration || !o.poni.empty(); }

inline constexpr frames::UnlitFrames unlit_frames{"which is therefore left out",
                                                  "which are therefore left out", "is left out"};

enum class VolumeFormat { cxi, npy, mrc, none };

/// The opened and checked input of a regridding.
struct Problem {
  Problem(runtime::Run& run, RegridOptions given,
          std::optional<pipeline::StreamShape> its_stream = {});

  /// Makes the box and the geometry from the instrument and the angles.
  void place_samples(runtime::Run& run);

  /// Refuses so many frames that a voxel's count might overflow.
  void check_counts(std::size_t frames) const;

  /// Without the samples.
  [[nodiscard]] RegridResult result() const;

  RegridOptions options;
  std::optional<pipeline::StreamShape> stream;
  frames::Source source;
  /// Empty without either.
  std::vector<DarkAndFlat> darks_and_flats;
  std::vector<double> monitors;
  /// Whether there is a flat or a monitor. A stream's batches may still bring a monitor.
  bool is_normalised = false;
  Instrument instrument{};
  /// In degrees. A stream's are those that have arrived.
  std::vector<double> angles;
  double angle_step = 0;
  VolumeBox box{};
  std::unique_ptr<const SampleGeometry> geometry;
  VolumeFormat format = VolumeFormat::none;
};

extern const OutputKind volume_kind;

/// As the option is written.
std::string format_shape(const VolumeBox& box);

/// The settings of a run, as a command line. Volumes store these very words.
std::string format_command(const Problem& problem);

}  // namespace asterism::regrid
