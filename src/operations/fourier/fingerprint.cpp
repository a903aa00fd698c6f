#include <fmt/ranges.h>

#include "operations/fourier/problem.hpp"

namespace asterism::fourier {
namespace {

std::string describe_ctf(const FourierOptions& o) {
  if (o.ctf == CtfMode::off) return "no CTF";
  std::string text = o.ctf == CtfMode::divide ? fmt::format("CTF division above {}", o.min_ctf)
                                              : "least-squares CTF";
  if (o.phase_flipped) text += " of phase-flipped images";
  if (o.only_flip_phases) text += " (signs only)";
  if (o.intact_first_peak) text += " (first peak intact)";
  if (o.ewald) text += o.ewald->reverse_curvature ? ", reversed Ewald sphere" : ", Ewald sphere";
  return text;
}

}  // namespace

std::string describe_method(const FourierOptions& o) {
  std::vector<std::string> parts;
  if (o.interpolation == Interpolation::trilinear) {
    parts = {"trilinear", fmt::format("padding {}", o.volume_padding)};
  } else {
    parts = {
        fmt::format("{}blob {} {} {}", o.interpolation == Interpolation::nearest ? "fast " : "",
                    o.blob_radius, o.blob_order, o.blob_alpha),
        fmt::format("padding {} {}", o.image_padding, o.volume_padding)};
  }
  parts.push_back(describe_ctf(o));
  parts.push_back("symmetry " + o.symmetry);
  if (o.helical_units > 1) {
    parts.push_back(fmt::format("helix of {} units, rise {}, twist {}", o.helical_units,
                                o.helical_rise, o.helical_twist));
  }
  if (o.max_frequency < 0.5) parts.push_back(fmt::format("up to {} per pixel", o.max_frequency));
  if (o.max_resolution) parts.push_back(fmt::format("up to {} A", *o.max_resolution));
  if (o.binning > 1) parts.push_back(fmt::format("binned by {}", o.binning));
  if (o.invert) parts.emplace_back("inverted");
  if (o.keep_background) parts.emplace_back("background kept");
  if (o.subset) parts.push_back(fmt::format("subset {}", *o.subset));
  if (o.class_number) parts.push_back(fmt::format("class {}", *o.class_number));
  if (!o.selection.rows.empty()) parts.emplace_back("selected rows");
  parts.insert(parts.end(), o.selection.values.begin(), o.selection.values.end());
  if (o.cut_box) parts.push_back(fmt::format("cut from tilts at {}", *o.cut_box));
  if (o.use_weights || o.use_figure_of_merit) parts.emplace_back("weighted");
  if (has_wiener_filter(o)) parts.emplace_back("Wiener filter");
  if (!o.divide_by_weights) parts.emplace_back("not divided by the weights");
  if (o.xmipp_compatible) parts.emplace_back("Xmipp-compatible");
  return fmt::format("{}", fmt::join(parts, ", "));
}

runtime::RunFingerprint list_settings(const Problem& problem) {
  const FourierOptions& o = problem.options;
  const std::size_t at = o.input.name.find('@');
  const EwaldOptions ewald = o.ewald.value_or(EwaldOptions());
  runtime::RunFingerprint settings;
  settings.add("operation", "fourier")
      .add("block", at != std::string::npos ? o.input.name.substr(0, at) : "")
      .add("--ignore-columns", fmt::to_string(fmt::join(o.ignored_columns, ",")))
      .add("--subset", o.subset)
      .add("--class", o.class_number)
      .add("--weight", o.use_weights)
      .add("--fom_weighting", o.use_figure_of_merit)
      .add("--half-maps", wants_halves(o))
      .add("--sampling", o.image_pixel_size)
      .add("--angpix", o.map_pixel_size)
      .add("--newbox", o.map_box)
      .add_choice("--interpolation", o.interpolation, {"blob", "nearest", "trilinear"})
      .add("--padding", fmt::format("{} {}", o.image_padding, o.volume_padding))
      .add("--blob", fmt::format("{} {} {}", o.blob_radius, o.blob_order, o.blob_alpha))
      .add("--max_resolution", o.max_frequency)
      .add("--maxres", o.max_resolution)
      .add("--xmipp-compatible", o.xmipp_compatible)
      .add("--iter", o.divide_by_weights ? 1 : 0)
      .add_choice("--ctf-mode", o.ctf, {"off", "least-squares", "divide"})
      .add("--minCTF", o.min_ctf)
      .add("--phaseFlipped", o.phase_flipped)
      .add("--only_flip_phases", o.only_flip_phases)
      .add("--ctf_intact_first_peak", o.intact_first_peak)
      .add("--ewald", o.ewald.has_value())
      .add("--mask_diameter", ewald.mask_diameter)
      .add("--width_mask_edge", ewald.mask_edge_pixels)
      .add("--sectors", ewald.sectors)
      .add("--skip_mask", !ewald.masking)
      .add("--skip_weighting", !ewald.weighting)
      .add("--reverse_curvature", ewald.reverse_curvature)
      // A file of axes counts among the inputs, wherever it is.
      .add("--sym", std::filesystem::path(o.symmetry).filename().string())
      .add("helix", fmt::format("{} {} {}", o.helical_units, o.helical_rise, o.helical_twist));
  // Only where they are given, because checkpoints of format 1 do not list them.
  if (o.binning > 1) settings.add("--bin", o.binning);
  if (o.invert) settings.add("--invert", true);
  if (o.keep_background) settings.add("--keep-background", true);
  if (o.skip_bad_images) settings.add("--skip-bad-images", true);
  if (o.each_class) settings.add("--each-class", true);
  if (o.cut_box) settings.add("--box", *o.cut_box);
  if (!o.selection.rows.empty() || !o.selection.values.empty())
    settings.add("selected rows", cryo::checksum_of_rows(problem.data));
  settings.add_if_any("FSC", fmt::to_string(fmt::join(o.fsc, " ")));
  settings.add("particles", problem.particles);
  for (const std::string& departure : problem.data.departures)
    settings.add("unlike with --i", departure);
  return settings;
}

}  // namespace asterism::fourier
