#include "operations/sart/problem.hpp"
#include "scan/options.hpp"

namespace asterism::sart {

using scan::role_of;

runtime::RunFingerprint list_settings(const Problem& problem, const Span& rows) {
  const SartOptions& o = problem.options;
  const ScanOptions& scan = o.scan;
  const Grid& grid = problem.geometry.grid;
  runtime::RunFingerprint settings =
      runtime::RunFingerprint()
          .add("operation", "sart")
          .add("-i", role_of(scan.input))
          .add("--flats", role_of(scan.flats))
          .add("--darks", role_of(scan.darks))
          .add("--angles", role_of(scan.angles))
          .add("--image-keys", role_of(scan.image_keys))
          .add("--overall-angle", scan.overall_angle)
          .add_choice("signal", scan.signal, {"counts", "transmission", "line integrals"})
          .add("--sinogram", scan.sinograms)
          .add("--remove-rings", problem.scan.ring_window)
          .add("--delta-beta", scan.delta_beta)
          .add("--energy", scan.energy)
          .add("--distance", scan.distance)
          .add("--pixel-size", scan.pixel_size)
          .add("--rows", fmt::format("{},{}", rows.first, rows.end()))
          .add("--geometry", name_of(o.geometry))
          .add("--detector-width", o.detector_width)
          .add("--source-origin", o.source_origin)
          .add("--origin-detector", o.origin_detector)
          .add("--center", o.centre)
          .add("fan's --center auto", o.find_centre && is_fan(o))
          .add("--half-acquisition", o.half_acquisition)
          .add("--size", fmt::format("{},{}", grid.columns, grid.rows))
          .add("--voxel-size", voxel_size_of(o))
          .add("--flip-rows", o.flip_rows)
          .add("--iterations, or --sweeps times the views", problem.schedule.iterations)
          .add("--tolerance", o.tolerance)
          .add("--relaxation", o.relaxation)
          .add_choice("--order", o.order, {"golden", "sequential", "random", "file"})
          .add("--seed", o.seed)
          .add("--min", o.minimum)
          .add("--max", o.maximum)
          .add("--mask", role_of(o.mask))
          .add("--sinogram-mask", role_of(o.sinogram_mask))
          .add("--start", role_of(o.start));
  // The rest are listed only where they apply, so that the checkpoints of 0.1.0 still match.
  const scan::RotationAxis& axis = problem.geometry.axis;
  if (const std::string steps = describe_further_steps(problem.scan); !steps.empty())
    settings.add("steps", steps);
  settings.add_if_any("order of views", fmt::to_string(fmt::join(o.view_order, " ")));
  if (!scan.flats_after.empty()) settings.add("--flats-after", role_of(scan.flats_after));
  if (scan.angle_unit)
    settings.add_choice("--angle-unit", *scan.angle_unit, {"degrees", "radians"});
  if (axis.roll != 0)
    settings.add("--roll-angle",
                 fmt::format("{} about {},{}", axis.roll, axis.origin.x, axis.origin.y));
  if (axis.half_acquisition != o.half_acquisition) settings.add("half acquisition", "found");
  return settings;
}

}  // namespace asterism::sart
