#include "operations/integrate/axes.hpp"

#include "base/fail.hpp"
#include "codelets/integrate/outlines.hpp"

namespace asterism::integrate {
namespace {

// pyFAI moves the upper end out by a float's last bit, so that the outermost pixel is inside.
BinAxis axis_over(const Interval& range, int bins) {
  constexpr double widening = 1 + 0x1p-23;
  const double end = range.high < 0 ? range.high / widening : range.high * widening;
  return {range.low, (end - range.low) / bins, bins};
}

CoveredRange survey(const runtime::Engine& engine, const Layout& layout, bool with_chi) {
  std::vector<CoveredRange> bands(layout.tiling.bands());
  engine.parallel_for(bands.size(),
                      [&](std::size_t band) { bands[band] = survey_band(layout, band, with_chi); });
  CoveredRange all;
  for (const CoveredRange& band : bands) {
    all.radial.include(band.radial);
    all.chi.include(band.chi);
  }
  return {{greater(all.radial.low, 0.0), all.radial.high},
          {greater(all.chi.low, -180.0), lesser(all.chi.high, 180.0)}};
}

}  // namespace

void resolve_axes(const runtime::Engine& engine, const IntegrateOptions& options, Layout& layout) {
  const bool needs_chi = options.azimuthal_bins && !options.azimuth_range;
  CoveredRange range =
      needs_chi || !options.radial_range ? survey(engine, layout, needs_chi) : CoveredRange();
  if (const auto& given = options.radial_range) range.radial = {(*given)[0], (*given)[1]};
  if (const auto& given = options.azimuth_range) {
    const auto [from, to] = *given;
    range.chi = layout.sector = {from, to > from ? to : to + 360};
  }
  layout.radial = axis_over(range.radial, options.radial_bins);
  if (!(layout.radial.step > 0 && std::isfinite(layout.radial.step))) {
    fail_input("the unmasked pixels reach from {} to {} in {}; give a `radial_range`",
               range.radial.low, range.radial.high, options.unit);
  }
  if (!options.azimuthal_bins) return;
  layout.chi = axis_over(range.chi, *options.azimuthal_bins);
  if (!(layout.chi->step > 0))
    fail_input("the unmasked pixels all lie at {} degrees; give an `azimuth_range`", range.chi.low);
}

std::vector<double> centres_of(const BinAxis& axis) {
  std::vector<double> centres(static_cast<std::size_t>(axis.bins));
  for (int bin = 0; double& centre : centres) centre = axis.centre_of(bin++);
  return centres;
}

}  // namespace asterism::integrate
