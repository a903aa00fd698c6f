#include "operations/project/map_scale.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/log.hpp"
#include "cryo/maps/map_names.hpp"
#include "cryo/postprocess/radial_filter.hpp"
#include "operations/project/band_scales.hpp"
#include "runtime/run/engine.hpp"

namespace asterism::project {
namespace {

/// Standard errors that noise does not explain.
constexpr double margin = 4;
/// The share of the projections that may be left over.
constexpr double tolerance = 0.1;

/// The norm of the residue, as a share of what is subtracted at this scale. `gap_of` gives the
/// error in the scale of a band, and counts where it is positive.
template <class Gap>
double misfit_of(const std::vector<BandScale>& bands, double scale, const Gap& gap_of) {
  double residue = 0;
  double all = 0;
  for (const BandScale& band : bands) {
    residue += band.power * std::pow(std::max(gap_of(band), 0.0), 2);
    all += band.power * scale * scale;
  }
  return all > 0 ? std::sqrt(residue / all) : 0;
}

bool takes_too_much(const std::vector<BandScale>& bands) {
  return misfit_of(bands, 1, [](const BandScale& band) {
           return 1 - band.scale - margin * band.error;
         }) > tolerance;
}

/// The scale of the precise bands, if there are enough of them and it fits far better than 1. The
/// map of a part of the particle has none: the rest adds to its lower frequencies.
std::optional<double> common_scale(const std::vector<BandScale>& bands) {
  std::vector<BandScale> precise;
  std::ranges::copy_if(bands, std::back_inserter(precise),
                       [](const BandScale& band) { return band.error < 0.05 * band.scale; });
  if (precise.size() < 3) return std::nullopt;
  double sum = 0;
  double weights = 0;
  for (const BandScale& band : precise) {
    const double weight = 1 / (std::pow(band.error / band.scale, 2) + 1e-6);
    sum += weight * band.scale;
    weights += weight;
  }
  const double scale = sum / weights;
  const auto misfit_at = [&](double factor) {
    return misfit_of(bands, factor, [&](const BandScale& band) {
      return std::abs(band.scale - factor) - margin / 2 * band.error;
    });
  };
  return misfit_at(scale) < std::min(misfit_at(1) / 4, tolerance) ? std::optional(scale)
                                                                  : std::nullopt;
}

bool is_mostly_empty(const io::Map& map) {
  const io::Statistics range = io::statistics_of(map.values());
  const float least = 1e-6F * std::max(range.maximum, -range.minimum);
  return 2 * std::ranges::count_if(map.values(), [&](float v) { return std::abs(v) <= least; }) >
         std::ssize(map.values());
}

bool agree(const BandScale& a, const BandScale& b) {
  return std::abs(a.scale - b.scale) < tolerance * a.scale + margin * std::hypot(a.error, b.error);
}

/// A straight line through the logarithms of the scales, against the squared frequency.
struct ScaleLine {
  double intercept;
  double slope;
  double slope_error;
};

/// Nothing unless the line fits every band, and clearly rises or falls on the way to `cutoff`.
std::optional<ScaleLine> fit_scale_line(const std::vector<BandScale>& clear, double cutoff) {
  if (clear.size() < 4 || std::ranges::min(clear, {}, &BandScale::scale).scale < 0)
    return std::nullopt;
  // A band is not one frequency, which matters more the steeper the line is.
  const auto error_of = [&](const BandScale& band) {
    const double change = std::abs(std::log(band.scale / clear.front().scale));
    return std::hypot(band.error / band.scale, 0.01 + 0.03 * change);
  };
  double n = 0, x = 0, y = 0, xx = 0, xy = 0;
  for (const BandScale& band : clear) {
    const double weight = std::pow(error_of(band), -2);
    n += weight;
    x += weight * band.squared_frequency;
    y += weight * std::log(band.scale);
    xx += weight * band.squared_frequency * band.squared_frequency;
    xy += weight * band.squared_frequency * std::log(band.scale);
  }
  xx -= x * x / n;
  const double slope = (xy - x * y / n) / xx;
  const ScaleLine line{(y - slope * x) / n, slope, 1 / std::sqrt(xx)};
  const bool fits = std::ranges::all_of(clear, [&](const BandScale& band) {
    return std::abs(std::log(band.scale) - line.intercept - slope * band.squared_frequency) <
           3 * error_of(band);
  });
  const bool matters = std::abs(slope) > margin * line.slope_error &&
                       std::abs(slope) * clear.back().squared_frequency > tolerance &&
                       std::abs(slope) * cutoff * cutoff > 0.25;
  return fits && matters ? std::optional(line) : std::nullopt;
}

[[noreturn]] void fail_uneven(const std::string& name, const BandScale& low,
                              const BandScale& high) {
  fail_input(
      "{} is not on the scale of the images: it fits them with a factor of {:.3g} at low "
      "frequencies and {:.3g} at high ones; subtract an unsharpened map of the whole particle, "
      "with `mask` for a part, or insist with `scale`",
      name, low.scale, high.scale);
}

/// Whether the particles determine this band so well that neither a map's noise nor a filter
/// against that noise changes its factor by much.
bool is_resolved(const BandScale& band) {
  return band.signal_to_noise > 5 && band.error < tolerance * band.scale;
}

/// The band in which a map ends at its full strength, if it does.
std::optional<BandScale> sudden_end(const std::vector<BandScale>& bands) {
  double all = 0;
  for (const BandScale& band : bands) all += band.power;
  double beyond = 0;
  for (std::size_t i = bands.size(); i-- > 0; beyond += bands[i].power) {
    if (bands[i].power < 0.03 * all) continue;
    // The last band may be cut short by the comparison itself.
    const bool ends = i + 2 < bands.size() && beyond < 0.02 * bands[i].power &&
                      is_resolved(bands[i]) && agree(bands.front(), bands[i]);
    return ends ? std::optional(bands[i]) : std::nullopt;
  }
  return std::nullopt;
}

[[noreturn]] void fail_filtered(const std::string& name, const BandScale& band) {
  fail_input(
      "{} is low-pass filtered near {:.0f} Å, where the images still show the particle, so that "
      "finer detail would stay in them; subtract the unfiltered map, or insist with `scale`",
      name, 1 / std::sqrt(band.squared_frequency));
}

/// Refuses a filter that is no B-factor. A filter leaves the lowest frequencies alike, whereas the
/// rest of a particle changes the factors of a part most of all there.
void check_filter(const std::string& name, const std::vector<BandScale>& bands,
                  const std::vector<BandScale>& clear) {
  if (clear.size() < 4 || !agree(clear[0], clear[1]) || !agree(clear[0], clear[2])) return;
  if (const std::optional<BandScale> end = sudden_end(bands)) fail_filtered(name, *end);
  const BandScale& low = clear.front();
  for (const BandScale& band : clear) {
    if (agree(low, band)) continue;
    // A Wiener filter takes a third of the amplitude only where the SNR is below 2.
    if (band.scale > 1.5 * low.scale && band.signal_to_noise > 2) fail_filtered(name, band);
    if (is_resolved(band) && band.scale < std::min(low.scale, 1 - tolerance))
      fail_uneven(name, low, band);
  }
}

/// Damping goes on beyond the bands, where it must still be known. A gain stops after the last
/// band, because it would raise whatever the map holds there.
MapScale undo_b_factor(const std::string& name, const ScaleLine& line,
                       const std::vector<BandScale>& clear, double cutoff, const RunOptions& run) {
  if (line.slope < 0 && line.slope_error * cutoff * cutoff > 0.25)
    fail_uneven(name, clear.front(), clear.back());
  const MapScale scale{std::exp(line.intercept), -4 * line.slope,
                       line.slope < 0 ? HUGE_VAL : 1.5 * clear.back().squared_frequency};
  log(run, LogLevel::info,
      "{} is {} than the images, and fits them with a factor of {:.4g} and a B-factor of {:.3g} "
      "Å², which are applied; `scale` 1 leaves it as it is",
      name, line.slope < 0 ? "sharper" : "more blurred", scale.factor, scale.b_factor);
  return scale;
}

/// One factor for all frequencies.
double choose_factor(const cryo::NamedMap& source, const std::vector<BandScale>& bands,
                     const std::vector<BandScale>& clear, bool is_own, const RunOptions& run) {
  if (const std::optional<double> scale = common_scale(bands)) {
    if (std::abs(*scale - 1) <= tolerance) return 1;
    log(run, LogLevel::info,
        "{} fits the images if it is multiplied by {:.4g}, which is done; `scale` 1 leaves it as "
        "it is",
        source.name, *scale);
    return *scale;
  }
  const auto exceeds = [](const BandScale& band) { return band.scale - margin * band.error > 1.5; };
  const bool is_weak = std::ranges::any_of(bands, exceeds) &&
                       std::ranges::none_of(bands, [&](const BandScale& band) {
                         return band.error < 0.25 && !exceeds(band);
                       });
  // The rest of a particle adds to a part of it at some frequencies and takes from it at others.
  const bool is_part = clear.front().scale > 1 + tolerance && is_mostly_empty(source.map);
  if (is_weak || (takes_too_much(bands) && !is_own && !is_part))
    fail_uneven(source.name, clear.front(), clear.back());
  log(run, LogLevel::info,
      "{} fits the images with a factor of {:.3g} at low frequencies and {:.3g} at high ones, "
      "and is subtracted as it is",
      source.name, clear.front().scale, clear.back().scale);
  return 1;
}

}  // namespace

MapScale choose_scale(const runtime::Engine& engine, const cryo::NamedMap& source,
                      const ParticleSlices& particles, const RunOptions& run) {
  const std::string& name = source.name;
  const std::vector<BandScale> bands = measure_scales(engine, source.map, particles);
  std::vector<BandScale> clear;
  for (const BandScale& band : bands) {
    log(run, LogLevel::detail,
        "a band of power {:.3g} fits with a scale of {:.4g}, give or take {:.2g}; its SNR in a map "
        "is {:.2g}",
        band.power, band.scale, band.error, band.signal_to_noise);
    if (std::abs(band.scale) > (margin + 1) * band.error) clear.push_back(band);
  }
  if (clear.empty()) {
    log(run, takes_too_much(bands) ? LogLevel::warning : LogLevel::info,
        "a sample of the images shows no trace of {} at their poses, so its scale is not checked",
        name);
    return {};
  }
  if (std::ranges::all_of(clear, [](const BandScale& band) { return band.scale < 0; })) {
    fail_input(
        "the images have the opposite contrast to {}; give or leave out `invert`, or give a "
        "negative `scale`",
        name);
  }
  // Half of a half map's noise is foreign to the images, which is no matter of scale.
  const bool is_own = cryo::is_reconstruction(name) &&
                      std::abs(clear.front().scale - 1) < tolerance + margin * clear.front().error;
  if (!is_own) {
    if (const std::optional<ScaleLine> line = fit_scale_line(clear, particles.cutoff()))
      return undo_b_factor(name, *line, clear, particles.cutoff(), run);
    check_filter(name, bands, clear);
  }
  return {choose_factor(source, bands, clear, is_own, run)};
}

void MapScale::apply(const runtime::Engine& engine, const io::Map& map, double pixel_size) const {
  if (b_factor == 0) {
    for (float& value : map.values()) value *= static_cast<float>(factor);
    return;
  }
  const double step = std::pow(map.box() * pixel_size, -2);
  cryo::RadialTable table(cryo::radial_table_size(map.box()));
  for (double squared = 0; double& value : table)
    value = factor * std::exp(-b_factor / 4 * std::min(step * squared++, last_squared_frequency));
  cryo::filter_radially(fft::VolumeFft(engine.loop(), map.values(), map.box()), table, map);
}

}  // namespace asterism::project
