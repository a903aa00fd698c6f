#include "operations/integrate/problem.hpp"

#include <fmt/ranges.h>

#include <cfloat>
#include <cmath>

#include "base/options.hpp"
#include "frames/options.hpp"

namespace asterism::integrate {

namespace {

constexpr double most_bins = 1 << 24;
constexpr auto splitting_names = std::to_array<std::string_view>({"no", "bbox", "full"});
constexpr auto error_model_names =
    std::to_array<std::string_view>({"poisson", "azimuthal", "hybrid"});

}  // namespace

IntegrateOptions resolve_overrides(IntegrateOptions o) {
  if (o.config_source.empty()) return o;
  const IntegrateOptions file = read_pyfai_config(o.config_source);
  if (o.median && o.sigma_clip && file.median) {
    o.median = false;
    if (o.splitting == file.splitting) o.splitting.reset();
  } else if (o.median && o.sigma_clip && file.sigma_clip) {
    o.sigma_clip.reset();
    o.clip_rounds.reset();
    if (o.error_model == file.error_model) o.error_model.reset();
  }
  // As in the file itself, one azimuthal bin means a curve.
  if (o.azimuthal_bins == 1 && file.azimuthal_bins) o.azimuthal_bins.reset();
  if (o.radial_range && o.radial_range == file.radial_range && o.unit != file.unit) {
    fail_input("{} has its radial_range in {}, but `unit` is {}; give a `radial_range` too",
               o.config_source.string(), file.unit, o.unit);
  }
  return o;
}

void check_options(const IntegrateOptions& o) {
  check_ranges_of(o);
  check_range("`azimuthal_bins`", o.azimuthal_bins, 1, std::floor(most_bins / o.radial_bins));
  if (!std::isnan(o.empty)) check_range("`empty`", o.empty, -FLT_MAX, FLT_MAX);
  if (const auto& range = o.radial_range; range && !((*range)[0] < (*range)[1] && (*range)[1] > 0 &&
                                                     std::isfinite((*range)[1] - (*range)[0]))) {
    fail_input("`radial_range` is {}; expected a lower and a higher end, the second above 0",
               fmt::join(*range, ","));
  }
  if (const auto& range = o.azimuth_range) {
    const double turn = (*range)[1] - (*range)[0];
    if (turn == 0 || turn > 360 || turn <= -360)
      fail_input("`azimuth_range` is {}; expected more than 0 and up to 360 degrees",
                 fmt::join(*range, ","));
  }
  refuse_if(o.median && o.sigma_clip, "`median` and `sigma_clip` exclude each other");
  refuse_if(o.clip_rounds && !o.sigma_clip, "`clip_rounds` needs `sigma_clip`");
  refuse_if(o.sigma_clip && splitting_of(o) != Splitting::none,
            "`sigma_clip` discards whole pixels, so it needs `splitting = none`");
  refuse_if(o.variance_floor && error_model_of(o) == ErrorModel::azimuthal,
            "`variance_floor` has no effect on azimuthal errors");
  refuse_if(o.log_radial && o.radial_range && (*o.radial_range)[0] <= 0,
            "`log_radial` needs a `radial_range` that starts above 0");
  refuse_if(o.median && error_model_of(o) != ErrorModel::poisson,
            "the errors of `median` are Poisson's, so it takes no other `error_model`");
  if (!o.variance.empty()) check_use_of_variances(o);
  refuse_if(o.wavelength.has_value() + !o.wavelengths.empty() + !o.energies.empty() > 1,
            "`wavelength`, `wavelengths` and `energies` exclude each other");
  refuse_if(o.follow_timeout && !o.follow, "`follow_timeout` needs `follow`");
  refuse_if(o.follow && (o.output.empty() || o.into.make || o.errors_into.make),
            "`follow` writes its curves to files, so it needs an `output` and no `into`");
  refuse_if(o.follow && o.sum, "`follow` gives a curve for each frame, and cannot `sum` them");
}

void check_use_of_variances(const IntegrateOptions& o) {
  refuse_if(o.median, "the errors of `median` are Poisson's, so it takes no `variance`");
  refuse_if(o.error_model == ErrorModel::azimuthal,
            "`variance` has no effect with `error_model = azimuthal`");
  refuse_if(o.variance_floor.has_value(), "`variance_floor` has no effect on a given `variance`");
}

Splitting splitting_of(const IntegrateOptions& options) {
  if (options.median) return options.splitting.value_or(Splitting::full);
  return options.splitting.value_or(options.sigma_clip ? Splitting::none : Splitting::bounding_box);
}

ErrorModel error_model_of(const IntegrateOptions& options) {
  const ErrorModel for_clipping =
      options.variance.empty() ? ErrorModel::azimuthal : ErrorModel::hybrid;
  return options.error_model.value_or(options.sigma_clip ? for_clipping : ErrorModel::poisson);
}

int clip_rounds_of(const IntegrateOptions& options) {
  return options.sigma_clip ? options.clip_rounds.value_or(5) : 0;
}

std::string_view name_of(Splitting splitting) {
  return splitting_names.at(static_cast<std::size_t>(splitting));
}

std::string_view name_of(ErrorModel model) {
  return error_model_names.at(static_cast<std::size_t>(model));
}

}  // namespace asterism::integrate

namespace asterism {

OptionTable options_of(IntegrateOptions& o) {
  using namespace integrate;
  TableBuilder table;
  table.heading("Settings");
  table.add("config", "-j,--config", {},
            "A JSON file of pyFAI-integrate's, whose settings the other options override");
  table.nest("frames", options_of(o.frames));

  table.add(
      "follow", "--follow", &o.follow,
      "Integrate the frames of a running scan as they appear, until it ends or is interrupted");
  table.add("follow_timeout", "--follow-timeout", &o.follow_timeout,
            "The time without new data after which the scan counts as over",
            {.unit = "seconds",
             .range = {{0.01}},
             .otherwise = "60, or 2 once the writer of a SWMR file has closed it"});

  table.heading("Geometry");
  table.add(
      "poni", "-p,--poni", &o.poni,
      "pyFAI's calibration, of version 1 to 3. One for each input, or for each frame, merges them");
  frames::add_calibration_options(table, o);
  table.add("wavelengths", "--wavelengths", &o.wavelengths,
            "A wavelength for each frame, given like `monitor`",
            {.unit = "Å", .otherwise = "the frames' own, if those differ from each other"});
  table.add("energies", "--energies", &o.energies, "Or an energy for each frame", {.unit = "keV"});

  table.heading("Bins");
  table.add("output", "-o,--output", &o.output,
            ".dat, .xy, .xye or .chi for one curve; curve-%04d.dat, {name}.dat or a folder/ for "
            "many; or .h5 (NeXus)");
  table.add("sum", "--sum", &o.sum,
            "Add the frames' sums up to one curve, their mean; with {name}, one for each input");
  table.add("radial_bins", "-n,--npt", &o.radial_bins, "Radial bins", {.range = {{1, most_bins}}});
  table.add("azimuthal_bins", "--npt-azim", &o.azimuthal_bins,
            "Azimuthal bins, which make a cake, or with one radial bin a curve along the azimuth");
  table.add("log_radial", "--log-radial", &o.log_radial,
            "Give the radial bins equal widths in the logarithm of the unit");
  table.add("unit", "--unit", &o.unit,
            "q_nm^-1, q_A^-1, 2th_deg, 2th_rad, r_mm, r_m, d_m, d_A, d_nm, d*2_A^-2 or d*2_nm^-2");
  table.add("radial_range", "--radial-range", &o.radial_range, "In that unit",
            {.otherwise = "all that is not masked", .form = "FROM,TO"});
  table.add("azimuth_range", "--azimuth-range", &o.azimuth_range,
            "It may pass 180, as 170,190 does",
            {.unit = "degrees", .range = {{-720, 720}}, .otherwise = "all", .form = "FROM,TO"});
  table.add("splitting", "--split", choice(o.splitting, splitting_names),
            "How a pixel is shared between bins",
            {.otherwise = "bbox; no with `sigma_clip`, full with `median`"});
  table.add("empty", "--empty", &o.empty, "What an empty bin holds");

  table.heading("Corrections");
  table.add("dark", "-d,--dark", &o.dark,
            "An image to subtract; a stack or a quoted pattern is averaged");
  table.add("flat", "-f,--flat", &o.flat, "An image of the pixels' sensitivities; likewise");
  table.add("polarization", "-P,--polarization", &o.polarization,
            "The factor from -1 to 1; 0 is an unpolarised beam",
            {.range = {{-1, 1}}, .otherwise = "no correction"});
  table.add("solid_angle", "--no-solid-angle", &o.solid_angle,
            "Leave out the correction for the solid angle", {.is_negated = true});
  table.add("monitor", "--monitor", &o.monitor,
            "Divides each frame: a text or .npy file, file.h5::/path, a /path in each input, or a "
            "key or counter of the headers");
  table.add("normalization_factor", "--normalization-factor", &o.normalization_factor,
            "Divides every frame", {.range = {{1e-30, 1e30}}});

  table.heading("Errors and outliers");
  table.add(
      "error_model", "--error-model", choice(o.error_model, error_model_names),
      "hybrid clips as azimuthal and reports as poisson",
      {.otherwise = "poisson; with `sigma_clip` azimuthal, or hybrid if there is a `variance`"});
  table.add(
      "variance", "--variance", &o.variance,
      "The pixels' variances, in place of Poisson's: an image for each frame, or one for all");
  table.add("variance_floor", "--variance-floor", &o.variance_floor,
            "The least Poisson variance of a pixel; 1 gives pyFAI's errors",
            {.range = {{0}}, .otherwise = "0"});
  table.add("median", "--median", &o.median,
            "Take the median of each bin's pixels, which spots and hot pixels hardly move");
  table.add("sigma_clip", "--sigma-clip", &o.sigma_clip,
            "Discard pixels this many standard deviations from their bin's mean",
            {.range = {{0}}, .alone = "5"});
  table.add("clip_rounds", "--clip-rounds", &o.clip_rounds, "How often",
            {.range = {{1, 100}}, .otherwise = "5"});
  return table.rows();
}

}  // namespace asterism
