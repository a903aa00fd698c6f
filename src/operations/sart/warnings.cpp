#include "operations/sart/warnings.hpp"

#include "base/log.hpp"
#include "operations/sart/options.hpp"

namespace asterism::sart {

void warn_of_outline(const Problem& problem, const RunOptions& run) {
  const ScanRays& geometry = problem.geometry;
  if (const double level = geometry.axis.outline.background; level != 0) {
    log(run, LogLevel::warning,
        "the line integrals are {:.6g} beside the sample, where SART expects 0; give "
        "`scan.subtracts_background`",
        level);
  }
  if (has_vectors(problem.options) ||
      std::max(geometry.grid.columns, geometry.grid.rows) > 1.1 * geometry.field_of_view)
    return;
  scan::warn_of_wide_sample(
      problem.scan, geometry.axis,
      "give a `size` that holds all of it, or the slices will have a bright rim", run);
}

void warn_of_residuals(const Problem& problem, const Residuals& residuals, const RunOptions& run) {
  const SartOptions& o = problem.options;
  const int slices = problem.rows.count;
  const std::vector<double>& norms = residuals.norms();
  if (o.tolerance && residuals.converged() < slices) {
    log(run, LogLevel::warning, "{} of {} slices did not reach `tolerance` {} in {} sweeps",
        slices - residuals.converged(), slices, *o.tolerance, norms.size());
  }
  const int views = problem.scan.views();
  const double share = residuals.last_share();
  const scan::Outline& outline = problem.geometry.axis.outline;
  // Noise leaves a residual of its own, which the views that were sampled show only for their rows.
  if (residuals.converged() == slices || problem.schedule.iterations < views ||
      o.relaxation * views < 10 || share < 2.5 * outline.noise || share < 0.15)
    return;
  const bool is_shuffled = o.order == ViewOrder::golden || o.order == ViewOrder::random;
  const bool has_stalled =
      norms.size() > 1 ? norms.back() > 0.9 * norms.end()[-2] : is_shuffled && share > 0.3;
  if (!has_stalled) return;
  log(run, LogLevel::warning,
      "the residual {} {:.0f}% of the sinogram's norm; the grid may not hold the object, so try a "
      "larger `size`. If air does not read 0, give `scan.subtracts_background`, and else check "
      "`centre`, the angles{}",
      norms.size() > 1 ? "has stopped falling at" : "is still", 100 * share,
      o.minimum || o.maximum || !o.mask.empty() ? ", the bounds and the mask"
                                                : " and the geometry");
}

}  // namespace asterism::sart
