#include "operations/integrate/curves/labels.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace asterism::integrate {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json or_null(const Input& input) { return input.empty() ? Json() : Json(input.name); }

Json names_of(const std::vector<Input>& inputs) {
  Json names = Json::array();
  for (const Input& input : inputs) names.push_back(input.name);
  return names;
}

// These keys are there only where their options are given.
void add_rare_settings(const IntegrateOptions& o, Json& settings) {
  const Json rare = {{"median", o.median},
                     {"log_radial", o.log_radial},
                     {"follow", o.follow},
                     {"variance", or_null(o.variance)},
                     {"wavelengths", or_null(o.wavelengths)},
                     {"energies", or_null(o.energies)},
                     {"config", or_null(Input(o.config_source))},
                     {"more_poni_files", names_of({o.more_ponis.begin(), o.more_ponis.end()})},
                     {"more_dark_currents", names_of(o.more_darks)},
                     {"more_flat_fields", names_of(o.more_flats)},
                     {"more_monitor_names", names_of(o.more_monitors)},
                     {"more_variances", names_of(o.more_variances)}};
  for (const auto& [key, value] : rare.items()) {
    if (!value.empty() && value != false) settings[key] = value;
  }
}

}  // namespace

std::string format_settings(const Problem& problem, Extent extent) {
  const IntegrateOptions& o = problem.options;
  const frames::Source& source = problem.inputs.front().source;
  Json settings = {{"application", fmt::format("Asterism {} integrate", version())},
                   {"input", names_of(o.frames.inputs)},
                   {"frames", {source.first, source.first + source.count}},
                   {"poni_file", o.poni.string()},
                   {"unit", problem.unit.name},
                   {"nbpt_rad", o.radial_bins},
                   {"nbpt_azim", or_null(o.azimuthal_bins)},
                   {"radial_range", or_null(o.radial_range)},
                   {"azimuth_range", or_null(o.azimuth_range)},
                   {"split", name_of(splitting_of(o))},
                   {"mask_file", or_null(o.frames.mask)},
                   {"dark_current", or_null(o.dark)},
                   {"flat_field", or_null(o.flat)},
                   {"val_dummy", or_null(o.frames.dummy)},
                   {"delta_dummy", or_null(o.frames.delta_dummy)},
                   {"polarization_factor", or_null(o.polarization)},
                   {"correct_solid_angle", o.solid_angle},
                   {"normalization_factor", o.normalization_factor},
                   {"monitor_name", or_null(o.monitor)},
                   {"error_model", name_of(error_model_of(o))},
                   {"variance_floor", o.variance_floor.value_or(0)},
                   {"sigma_clip", or_null(o.sigma_clip)},
                   {"clip_rounds", clip_rounds_of(o)},
                   {"empty", o.empty},
                   {"more_mask_files", names_of(o.frames.more_masks)},
                   {"valid_range", or_null(o.frames.valid_range)},
                   {"channel", source.channel.empty() ? Json() : Json(source.channel)},
                   {"sum", o.sum}};
  add_rare_settings(o, settings);
  if (extent == Extent::any_frames || o.follow) settings.erase("frames");
  return settings.dump(-1, ' ', true, Json::error_handler_t::replace);
}

std::string describe_source(const Problem& problem, int curve) {
  const Span frames = problem.groups.frames_of(curve);
  const auto [origin, number] = origin_of(problem, frames.first);
  const std::string first = fmt::format("frame {} of {}", number, origin->name());
  if (problem.is_merged()) return fmt::format("{} and {} more", first, frames.count - 1);
  return frames.count > 1 ? fmt::format("{} frames from {} on", frames.count, first) : first;
}

std::string describe_geometries(const Problem& problem, int curve) {
  std::string text;
  for (const Geometry& geometry : problem.geometries) {
    Poni poni = geometry.poni;
    const std::vector<double>& wavelengths = problem.inputs[geometry.input].wavelengths;
    if (curve >= 0 && !wavelengths.empty() && !problem.options.sum)
      poni.wavelength = wavelengths[static_cast<std::size_t>(geometry.frames.first + curve)];
    text += io::format_poni(poni);
  }
  return text;
}

std::string describe_method(const Problem& problem) {
  const IntegrateOptions& o = problem.options;
  const auto describe = [](const BinAxis& axis, std::string_view unit) {
    return fmt::format("{} {}bins of {} from {:.6g} to {:.6g}", axis.bins,
                       axis.is_logarithmic ? "logarithmic " : "", unit, axis.first,
                       axis.value_at(axis.bins));
  };
  const Axes& axes = problem.axes;
  std::string text = describe(axes.radial, problem.unit.name);
  if (axes.chi) {
    text += " by " + describe(*axes.chi, "chi");
  } else if (o.azimuth_range) {
    text += fmt::format(", chi from {} to {}", axes.sector.low, axes.sector.high);
  }
  text += fmt::format(", {} splitting, {} errors", name_of(splitting_of(o)),
                      o.variance.empty() ? name_of(error_model_of(o)) : "given");
  if (o.median) text += ", medians";
  if (o.sigma_clip) text += fmt::format(", clipped at {} sigma", *o.sigma_clip);
  if (o.solid_angle) text += ", solid angle";
  if (o.polarization) text += fmt::format(", polarisation {}", *o.polarization);
  if (problem.geometries.front().poni.parallax) text += ", parallax";
  if (!o.dark.empty()) text += ", a dark";
  if (!o.flat.empty()) text += ", a flat";
  if (!o.monitor.empty()) text += ", a monitor";
  if (problem.is_merged()) text += fmt::format(", {} geometries", problem.geometries.size());
  if (o.sum) text += ", summed";
  return text;
}

}  // namespace asterism::integrate
