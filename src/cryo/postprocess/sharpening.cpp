#include "cryo/postprocess/sharpening.hpp"

#include <cmath>
#include <mutex>

#include "base/fail.hpp"
#include "base/log.hpp"
#include "cryo/maps/fsc.hpp"
#include "cryo/postprocess/radial_filter.hpp"

namespace asterism::cryo {
namespace {

/// A map's amplitudes, summed by squared radius, from which those after any radial filter follow.
class RadialAmplitudes {
 public:
  RadialAmplitudes(const runtime::Engine& engine, const fft::VolumeFft& transform, int box)
      : sums_(radial_table_size(box)), counts_(static_cast<std::size_t>(box / 2 + 1)) {
    const double scale = std::pow(box, -3);
    std::mutex mutex;
    engine.parallel_for(counts_.size(), [&](std::size_t x) {
      const fft::VolumeFft::Plane plane = transform.finish(x);
      std::vector<std::pair<double, int>> own(sums_.size());
      transform.grid().for_each_sample(x, [&](std::size_t i, std::size_t squared_radius) {
        if (squared_radius >= own.size()) return;
        const double re = plane[i].re;
        const double im = plane[i].im;
        own[squared_radius].first += std::sqrt(re * re + im * im);
        ++own[squared_radius].second;
      });
      const std::lock_guard lock(mutex);
      for (std::size_t i = x * x; i < own.size(); ++i) {
        sums_[i] += scale * own[i].first;
        counts_[shell_of(i)] += own[i].second;
      }
    });
  }

  [[nodiscard]] std::vector<double> logarithms_after(const RadialTable& filter) const {
    std::vector<double> shells(counts_.size());
    for (std::size_t i = 0; i < sums_.size(); ++i) shells[shell_of(i)] += filter[i] * sums_[i];
    for (std::size_t i = 0; i < shells.size(); ++i) shells[i] = std::log(shells[i] / counts_[i]);
    return shells;
  }

 private:
  RadialTable sums_;
  std::vector<double> counts_;
};

std::vector<double> weights_from(const FscCurve& fsc) {
  constexpr double least_fsc = 1e-4;
  std::vector<double> weights(fsc.shells.size());
  for (std::size_t i = 0; i < weights.size() && fsc.shells[i] >= least_fsc; ++i)
    weights[i] = std::sqrt(2 * fsc.shells[i] / (1 + fsc.shells[i]));
  return weights;
}

/// By least squares, over the shells that are not empty. Nothing if there are too few.
std::optional<GuinierFit> fit_line(const PostprocessOptions& options, const FscCurve& fsc,
                                   const std::vector<double>& logarithms) {
  double n = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
  for (std::size_t shell = 1; shell < logarithms.size(); ++shell) {
    const double resolution = fsc.box * fsc.pixel_size / static_cast<double>(shell);
    const double value = logarithms[shell];
    if (resolution > options.fit_from || resolution < options.fit_to || !std::isfinite(value))
      continue;
    const double squared = 1 / (resolution * resolution);
    n += 1;
    x += squared;
    y += value;
    xx += squared * squared;
    xy += squared * value;
    yy += value * value;
  }
  if (n < 3) return std::nullopt;
  xx -= x * x / n;
  xy -= x * y / n;
  yy -= y * y / n;
  // RELION reports the square of Pearson's coefficient.
  return GuinierFit{xy / xx, (y - xy / xx * x) / n, yy > 0 ? xy * xy / (xx * yy) : 0};
}

// Beyond the resolution, the weights alone would set the slope.
void choose_b_factor(const RunOptions& run, const PostprocessOptions& options,
                     const std::vector<double>& logarithms, PostprocessResult& result) {
  if (!options.b_factor &&
      result.fsc.resolution(gold_standard).value_or(HUGE_VAL) < options.fit_from)
    result.fit = fit_line(options, result.fsc, logarithms);
  result.b_factor = result.fit ? 4 * result.fit->slope : options.b_factor.value_or(0);
  if (options.b_factor) return;
  if (!result.fit) {
    log(run, LogLevel::warning,
        "the map is not sharpened, because too few shells with signal lie beyond the `fit_from` of "
        "{} Å to fit a B-factor; give one with `b_factor`",
        options.fit_from);
  } else if (result.b_factor > 0) {
    log(run, LogLevel::warning,
        "the fitted B-factor is positive, and blurs the map; the half maps may be sharpened "
        "already");
  }
}

}  // namespace

GuinierPlot sharpen(const runtime::Engine& engine, const RunOptions& run,
                    const PostprocessOptions& options, const std::optional<io::Mtf>& mtf,
                    const io::Map& map, PostprocessResult& result) {
  const double width = map.box() * result.fsc.pixel_size;
  fft::VolumeFft transform(engine.loop(), map.values(), map.box());
  const RadialAmplitudes amplitudes(engine, transform, map.box());
  RadialTable filter(radial_table_size(map.box()), 1);
  // Multiplies the filter by a function of the squared radius.
  const auto apply = [&](const auto& factor) {
    for (std::size_t i = 0; i < filter.size(); ++i) filter[i] *= factor(i);
    return amplitudes.logarithms_after(filter);
  };
  const auto frequency = [&](std::size_t squared_radius) {
    return std::sqrt(static_cast<double>(squared_radius)) / width;
  };

  GuinierPlot plot{.original = amplitudes.logarithms_after(filter)};
  for (std::size_t shell = 0; shell < plot.original.size(); ++shell)
    plot.squared_frequency.push_back(std::pow(frequency(shell * shell), 2));
  if (mtf) {
    const double pixel = options.mtf_pixel_size.value_or(result.fsc.pixel_size);
    plot.mtf_corrected = apply([&](std::size_t i) { return 1 / mtf->at(frequency(i) * pixel); });
  }
  if (options.fsc_weighting) {
    const std::vector<double> weights = weights_from(result.fsc);
    plot.weighted = apply([&](std::size_t i) { return weights[shell_of(i)]; });
  }
  choose_b_factor(run, options, amplitudes.logarithms_after(filter), result);
  plot.sharpened = apply([&](std::size_t i) {
    if (4 * i > map.side() * map.side() || filter[i] == 0) return 0.0;
    return std::exp(-result.b_factor / 4 * std::pow(frequency(i), 2));
  });
  if (options.low_pass != 0) {
    const double radius = options.low_pass > 0
                              ? width / options.low_pass
                              : static_cast<double>(result.fsc.last_shell_above(gold_standard));
    const RadialTable low_pass = low_pass_table(map.box(), radius, options.low_pass_edge);
    apply([&](std::size_t i) { return low_pass[i]; });
  }
  filter_radially(std::move(transform), filter, map);
  if (io::find_non_finite(map.values()))
    fail_input("the `b_factor` of {} Å² makes the map overflow", result.b_factor);
  return plot;
}

}  // namespace asterism::cryo
