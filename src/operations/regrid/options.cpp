#include "operations/regrid/options.hpp"

#include <cfloat>
#include <cmath>

#include "base/checks.hpp"

namespace asterism::regrid {

void check_options(const RegridOptions& o, const RunOptions& run, bool is_stream) {
  if (is_stream) {
    refuse_if(!o.angles.empty(), "a stream takes its angles from add(), not from the options");
    refuse_if(!o.angle_step, "a stream cannot see the step before its angles; give `angle_step`");
    refuse_if(o.dry_run || o.most_frames, "a stream has no dry run and no most frames");
  }
  check_range("--shape", o.side, 1, unbounded);
  check_range("--scale", o.scale, 0.1, 1000);
  check_range("--oversampling-img", o.pixel_oversampling, 1, 64);
  check_range("--oversampling-rot", o.angle_oversampling, 1, 1024);
  check_range("--angle-step", o.angle_step, -360, 360);
  check_range("--distance", o.distance, 1e-6, 1e6);
  check_range("--pixel-size", o.pixel_size, 1e-9, 1e3);
  check_range("--wavelength", o.wavelength, 1e-3, 1e4);
  check_range("--maxi", o.most_frames, 1, unbounded);
  if (!std::isnan(o.empty.value_or(0))) check_range("--empty", o.empty, -FLT_MAX, FLT_MAX);
  refuse_if(!has_calibration(o) && o.orientation, "--orientation needs --poni");
  refuse_if(!has_calibration(o) && !o.distance,
            "the geometry lacks --distance; give it and --beam, or --poni");
  refuse_if(!has_calibration(o) && !o.beam,
            "the geometry lacks --beam; give it and --distance, or --poni");
  refuse_if(o.dry_run && !(run.report.empty() && run.trace.empty() && run.preview.empty()),
            "--dry-run writes no report, trace or preview");
}

}  // namespace asterism::regrid
