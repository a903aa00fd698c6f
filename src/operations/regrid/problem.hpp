#pragma once

#include "asterism/regrid.hpp"
#include "operations/regrid/geometry.hpp"
#include "runtime/run/run.hpp"

namespace asterism::regrid {

/// Refuses what is wrong whatever the frames.
void check_options(const RegridOptions& options, const RunOptions& run, bool is_stream);

inline bool has_calibration(const RegridOptions& o) { return o.calibration || !o.poni.empty(); }

enum class VolumeFormat { cxi, npy, mrc, none };

/// The opened and checked input of a regridding.
struct Problem {
  Problem(runtime::Run& run, RegridOptions given,
          std::optional<pipeline::StreamShape> its_stream = {});

  /// Refuses so many frames that a voxel's count might overflow.
  void check_counts(std::size_t frames) const;

  RegridOptions options;
  std::optional<pipeline::StreamShape> stream;
  frames::Source source;
  detector::DetectorPlacement placement{};
  /// In degrees. A stream's are those that have arrived.
  std::vector<double> angles;
  double angle_step = 0;
  VolumeFormat format = VolumeFormat::none;
};

extern const OutputKind volume_kind;

/// The settings of a run, as a command line. Volumes store these very words.
std::string format_command(const Problem& problem);

}  // namespace asterism::regrid
