#include "operations/integrate/inputs/axes.hpp"

#include "base/fail.hpp"
#include "codelets/integrate/outlines.hpp"

namespace asterism::integrate {
namespace {

// pyFAI moves the upper end out by a float's last bit, so that the outermost pixel is inside.
BinAxis axis_over(const Interval& range, int bins, bool is_logarithmic = false) {
  constexpr double widening = 1 + 0x1p-23;
  const double end = range.high < 0 ? range.high / widening : range.high * widening;
  return {range.low, (is_logarithmic ? std::log(end / range.low) : end - range.low) / bins, bins,
          is_logarithmic};
}

CoveredRange survey(const runtime::Engine& engine, const std::vector<Layout>& layouts,
                    bool with_chi) {
  CoveredRange all;
  for (const Layout& layout : layouts) {
    std::vector<CoveredRange> bands(layout.tiling.bands());
    engine.parallel_for(
        bands.size(), [&](std::size_t band) { bands[band] = survey_band(layout, band, with_chi); });
    for (const CoveredRange& band : bands) {
      all.radial.include(band.radial);
      all.chi.include(band.chi);
    }
  }
  return {{greater(all.radial.low, 0.0), all.radial.high},
          {greater(all.chi.low, -180.0), lesser(all.chi.high, 180.0)}};
}

std::vector<double> values_at(const BinAxis& axis, double first_place, int count) {
  std::vector<double> values(static_cast<std::size_t>(count));
  for (int i = 0; double& value : values) value = axis.value_at(first_place + i++);
  return values;
}

}  // namespace

Axes resolve_axes(runtime::Run& run, const IntegrateOptions& options, std::vector<Layout> layouts,
                  bool is_merged) {
  // pyFAI's MultiGeometry takes the centres of all pixels. A spacing has no end at a masked beam.
  for (Layout& layout : layouts) {
    if (!is_merged) break;
    layout.splitting = Splitting::none;
    if (!options.log_radial && layout.geometry.quantity != detector::Quantity::inverse_sine)
      layout.mask = {};
  }
  const bool needs_chi = options.azimuthal_bins && !options.azimuth_range;
  CoveredRange range = needs_chi || !options.radial_range ? survey(run.engine(), layouts, needs_chi)
                                                          : CoveredRange();
  // The pixel at the beam reaches to 0, which has no logarithm.
  if (options.log_radial && std::isfinite(range.radial.high))
    range.radial.low = greater(range.radial.low, 1e-4 * range.radial.high);
  if (const auto& given = options.radial_range) range.radial = {(*given)[0], (*given)[1]};
  Axes axes;
  if (const auto& given = options.azimuth_range) {
    const auto [from, to] = *given;
    range.chi = axes.sector = {from, to > from ? to : to + 360};
  }
  axes.radial = axis_over(range.radial, options.radial_bins, options.log_radial);
  if (!(axes.radial.step > 0 && std::isfinite(axes.radial.step))) {
    fail_input("the unmasked pixels reach from {} to {} in {}; give a `radial_range`",
               range.radial.low, range.radial.high, options.unit);
  }
  if (options.azimuthal_bins) axes.chi = axis_over(range.chi, *options.azimuthal_bins);
  if (axes.chi && !(axes.chi->step > 0))
    fail_input("the unmasked pixels all lie at {} degrees; give an `azimuth_range`", range.chi.low);
  // Processors of two kinds may round the ends otherwise, and all must fill the same bins.
  return run.ranks().from_root([&] { return axes; });
}

std::vector<double> centres_of(const BinAxis& axis) { return values_at(axis, 0.5, axis.bins); }

std::vector<double> edges_of(const BinAxis& axis) { return values_at(axis, 0, axis.bins + 1); }

}  // namespace asterism::integrate
