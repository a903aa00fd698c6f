#include "operations/integrate/options.hpp"

#include <fmt/ranges.h>

#include <cfloat>
#include <cmath>

#include "base/checks.hpp"
#include "detector/detector.hpp"

namespace asterism::integrate {

void check_options(const IntegrateOptions& o) {
  constexpr double most_bins = 1 << 24;
  check_range("--npt", o.radial_bins, 1, most_bins);
  check_range("--npt-azim", o.azimuthal_bins, 1, std::floor(most_bins / o.radial_bins));
  check_range("--wavelength", o.wavelength, 1e-3, 1e4);
  check_range("--polarization", o.polarization, -1, 1);
  check_range("--normalization-factor", o.normalization_factor, 1e-30, 1e30);
  check_range("--variance-floor", o.variance_floor, 0, unbounded);
  check_range("--sigma-clip", o.sigma_clip, 0, unbounded);
  check_range("--clip-rounds", o.clip_rounds, 1, 100);
  if (!std::isnan(o.empty)) check_range("--empty", o.empty, -FLT_MAX, FLT_MAX);
  if (const auto& range = o.radial_range; range && !((*range)[0] < (*range)[1] && (*range)[1] > 0 &&
                                                     std::isfinite((*range)[1] - (*range)[0]))) {
    fail_input("--radial-range is {}; expected a lower and a higher end, the second above 0",
               fmt::join(*range, ","));
  }
  if (const auto& range = o.azimuth_range) {
    for (const double end : *range) check_range("--azimuth-range", end, -720, 720);
    const double turn = (*range)[1] - (*range)[0];
    if (turn == 0 || turn > 360 || turn <= -360)
      fail_input("--azimuth-range is {}; expected more than 0 and up to 360 degrees",
                 fmt::join(*range, ","));
  }
  refuse_if(o.clip_rounds && !o.sigma_clip, "--clip-rounds needs --sigma-clip");
  refuse_if(o.sigma_clip && splitting_of(o) != Splitting::none,
            "--sigma-clip discards whole pixels, so it needs --split no");
  refuse_if(o.variance_floor && error_model_of(o) == ErrorModel::azimuthal,
            "--variance-floor has no effect on azimuthal errors");
}

Poni resolve_poni(const IntegrateOptions& options, const RunOptions& run) {
  Poni poni =
      frames::resolve_calibration(options.calibration, options.poni, options.orientation, run);
  if (options.wavelength) poni.wavelength = *options.wavelength / 1e10;
  return poni;
}

Splitting splitting_of(const IntegrateOptions& options) {
  return options.splitting.value_or(options.sigma_clip ? Splitting::none : Splitting::bounding_box);
}

ErrorModel error_model_of(const IntegrateOptions& options) {
  return options.error_model.value_or(options.sigma_clip ? ErrorModel::azimuthal
                                                         : ErrorModel::poisson);
}

int clip_rounds_of(const IntegrateOptions& options) {
  return options.sigma_clip ? options.clip_rounds.value_or(5) : 0;
}

std::vector<double> factors_from(std::vector<double> monitors, const IntegrateOptions& options) {
  for (double& value : monitors) value = value > 0 ? value * options.normalization_factor : 0;
  return monitors;
}

std::string_view name_of(Splitting splitting) {
  return std::array{"no", "bbox", "full"}.at(static_cast<std::size_t>(splitting));
}

std::string_view name_of(ErrorModel model) {
  return std::array{"poisson", "azimuthal", "hybrid"}.at(static_cast<std::size_t>(model));
}

}  // namespace asterism::integrate
