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

}  // namespace

std::string format_settings(const Problem& problem, Extent extent) {
  const IntegrateOptions& o = problem.options;
  const frames::Source& source = problem.source;
  Json inputs = Json::array();
  for (const Input& input : o.frames.inputs) inputs.push_back(input.name);
  Json more_masks = Json::array();
  for (const Input& mask : o.frames.more_masks) more_masks.push_back(mask.name);
  Json settings = {{"application", fmt::format("Asterism {} integrate", version())},
                   {"input", inputs},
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
                   {"more_mask_files", more_masks},
                   {"valid_range", or_null(o.frames.valid_range)},
                   {"channel", source.channel.empty() ? Json() : Json(source.channel)},
                   {"sum", o.sum}};
  if (extent == Extent::any_frames) settings.erase("frames");
  return settings.dump(-1, ' ', true, Json::error_handler_t::replace);
}

std::string describe_source(const Problem& problem, std::size_t curve) {
  const int frame = problem.first_frame_of(curve);
  const io::Origin& origin = problem.source.frames->about.origin_of(frame);
  const std::string first = fmt::format("frame {} of {}", origin.number_of(frame), origin.name());
  const int count = problem.options.sum ? problem.groups[curve].count : 1;
  return count > 1 ? fmt::format("{} frames from {} on", count, first) : first;
}

std::string describe_method(const Problem& problem) {
  const IntegrateOptions& o = problem.options;
  const auto describe = [](const BinAxis& axis, std::string_view unit) {
    return fmt::format("{} bins of {} from {:.6g} to {:.6g}", axis.bins, unit, axis.first,
                       axis.first + axis.bins * axis.step);
  };
  const Layout& layout = problem.layout;
  std::string text = describe(layout.radial, problem.unit.name);
  if (layout.chi) {
    text += " by " + describe(*layout.chi, "chi");
  } else if (o.azimuth_range) {
    text += fmt::format(", chi from {} to {}", layout.sector.low, layout.sector.high);
  }
  text += fmt::format(", {} splitting, {} errors", name_of(layout.splitting),
                      name_of(error_model_of(o)));
  if (o.sigma_clip) text += fmt::format(", clipped at {} sigma", *o.sigma_clip);
  if (o.solid_angle) text += ", solid angle";
  if (o.polarization) text += fmt::format(", polarisation {}", *o.polarization);
  if (problem.poni.parallax) text += ", parallax";
  if (!o.dark.empty()) text += ", a dark";
  if (!o.flat.empty()) text += ", a flat";
  if (!o.monitor.empty()) text += ", a monitor";
  if (o.sum) text += ", summed";
  return text;
}

}  // namespace asterism::integrate
