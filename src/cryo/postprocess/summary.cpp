#include "cryo/postprocess/summary.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cryo/maps/fsc.hpp"
#include "io/particles/star_writer.hpp"

namespace asterism::cryo {
namespace {

// RELION's stand-ins for the resolution of shell 0, and for the logarithm of 0.
constexpr double no_resolution = 999;
constexpr double no_logarithm = -99;

// The ratio that RELION gives to the volumes of a box's sphere and of its mask.
double solvent_ratio(const SummaryFacts& facts) { return 0.476 / std::max(facts.mask_share, 1e-9); }

std::string format_general(const PostprocessResult& result, const SummaryFacts& facts) {
  const FscCurve& fsc = result.fsc;
  io::StarPairs pairs("general");
  pairs.add("rlnFinalResolution", fsc.resolution(gold_standard).value_or(no_resolution))
      .add("rlnBfactorUsedForSharpening", result.b_factor)
      .add("rlnUnfilteredMapHalf1", facts.halves[0])
      .add("rlnUnfilteredMapHalf2", facts.halves[1])
      .add("rlnPostprocessedMap", facts.map);
  if (fsc.with_mask) {
    pairs.add("rlnParticleBoxFractionSolventMask", solvent_ratio(facts))
        .add("rlnMaskName", facts.mask)
        .add("rlnRandomiseFrom",
             fsc.box * fsc.pixel_size / static_cast<double>(facts.first_random_shell))
        .add("rlnPostprocessedMapMasked", facts.masked_map);
  }
  if (result.fit) {
    pairs.add("rlnFittedSlopeGuinierPlot", result.fit->slope)
        .add("rlnFittedInterceptGuinierPlot", result.fit->intercept)
        .add("rlnCorrelationFitGuinierPlot", result.fit->correlation);
  }
  return pairs.text;
}

std::string format_curves(const FscCurve& fsc, const SummaryFacts& facts) {
  std::vector<io::StarColumn> columns = shell_columns(fsc);
  columns.push_back({"rlnFourierShellCorrelationCorrected", fsc.shells});
  if (const std::optional<MaskedFsc>& mask = fsc.with_mask) {
    const double ratio = solvent_ratio(facts);
    io::StarColumn scaled{"rlnFourierShellCorrelationParticleMaskFraction", mask->unmasked};
    for (double& value : scaled.values) value *= ratio / (1 + (ratio - 1) * std::abs(value));
    columns.push_back(scaled);
    add_mask_columns(*mask, columns);
  }
  return io::format_star_loop("fsc", columns);
}

std::string format_guinier(const PostprocessResult& result, const GuinierPlot& plot) {
  const std::size_t intercepts = result.fit ? plot.original.size() : 0;
  std::vector<io::StarColumn> columns = {
      {"rlnResolutionSquared", plot.squared_frequency, " {:12.6e}"},
      {"rlnLogAmplitudesOriginal", plot.original},
      {"rlnLogAmplitudesMTFCorrected", plot.mtf_corrected},
      {"rlnLogAmplitudesWeighted", plot.weighted},
      {"rlnLogAmplitudesSharpened", plot.sharpened},
      {"rlnLogAmplitudesIntercept",
       std::vector(intercepts, result.fit.value_or(GuinierFit()).intercept)}};
  std::erase_if(columns, [](const io::StarColumn& column) { return column.values.empty(); });
  for (io::StarColumn& column : columns) {
    for (double& value : column.values) value = std::max(value, no_logarithm);
  }
  return io::format_star_loop("guinier", columns);
}

}  // namespace

std::string format_summary(const PostprocessResult& result, const GuinierPlot& plot,
                           const SummaryFacts& facts) {
  return fmt::format("# Asterism {}, postprocess table format 1\n{}{}{}", version(),
                     format_general(result, facts), format_curves(result.fsc, facts),
                     format_guinier(result, plot));
}

std::string draw_summary(const PostprocessResult& result, const GuinierPlot& plot,
                         const std::string& title) {
  io::LineChart guinier{fmt::format("Guinier plot: B = {:.1f} Å²", result.b_factor),
                        "Squared spatial frequency (1/Å²)", "ln(mean amplitude)"};
  for (const auto& [name, values] : {std::pair("sharpened", &plot.sharpened),
                                     {"original", &plot.original},
                                     {"FSC-weighted", &plot.weighted},
                                     {"MTF-corrected", &plot.mtf_corrected}}) {
    if (values->empty()) continue;
    io::ChartCurve& curve = guinier.curves.emplace_back(io::ChartCurve{name});
    // The mean of a map says nothing, and may be 0.
    for (std::size_t i = 1; i < values->size() && std::isfinite((*values)[i]); ++i)
      curve.points.emplace_back(plot.squared_frequency[i], (*values)[i]);
  }
  if (const std::optional<GuinierFit>& fit = result.fit) {
    const double last = guinier.curves.front().points.back().first;
    guinier.curves.push_back(
        {"fitted line", {{0, fit->intercept}, {last, fit->intercept + fit->slope * last}}, true});
  }
  return io::draw({chart_of(result.fsc, title), guinier});
}

}  // namespace asterism::cryo
