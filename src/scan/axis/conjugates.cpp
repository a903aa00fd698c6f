// A fan measures some rays twice. The one at the angle γ from the axis in view β comes again at -γ
// in view β + 180° - 2γ, and the two agree only if γ counts from the right column.

#include "base/maths/degrees.hpp"
#include "runtime/run/engine.hpp"
#include "scan/angles.hpp"
#include "scan/axis/axis.hpp"
#include "scan/axis/profiles.hpp"

namespace asterism::scan {
namespace {

/// How well the rays that are measured twice agree for one centre.
struct ConjugateFit {
  /// The variance of their difference over the sum of their own; about 1 if they are unrelated.
  double mismatch = HUGE_VAL;
  /// The step to the centre that fits best, and the deviation of that centre.
  double step = 0;
  double deviation = HUGE_VAL;
};

/// One line of the views near both ends of a scan.
class FanSinogram {
 public:
  /// It takes at most about so many of the views.
  FanSinogram(const Sampler& sampler, double source_distance, std::size_t most_views)
      : width_(sampler.scan().frame_width()), distance_(source_distance) {
    const std::vector<Stop> stops = find_stops(sampler.scan().angles, 360);
    const std::size_t stride = divide_up(stops.size(), most_views);
    const double fan = 2 * std::atan(0.75 * width_ / distance_) / radians_per_degree;
    const double span = stops.back().angle - stops.front().angle;
    std::vector<Blend> blends;
    step_ = span * static_cast<double>(stride) / static_cast<double>(stops.size());
    for (std::size_t i = 0; i < stops.size(); i += stride) {
      const Stop& stop = stops[i];
      const double angle = stop.angle - stops.front().angle;
      if (angle > span - 180 + fan && angle < 180 - 1.5 * fan) continue;
      angles_.push_back(angle);
      blends.push_back({{sampler.scan().view_numbers[static_cast<std::size_t>(stop.views[0])], 1}});
    }
    values_ = ProfileCache(sampler, 1).of(blends).smoothed(blur()).values;
  }

  /// In pixels. It keeps interpolation from favouring the centres between two columns.
  [[nodiscard]] int blur() const { return std::max(2, width_ / 500); }

  /// From every so many columns and views.
  [[nodiscard]] ConjugateFit fit(double centre, int column_step, std::size_t view_step) const {
    double count = 0;
    double sum = 0;
    double squares = 0;
    double errors = 0;
    double pull = 0;
    double slopes = 0;
    for (int x = 1; x + 1 < width_; x += column_step) {
      const double mirrored = 2 * centre - x - 1;
      if (mirrored < 1 || mirrored >= width_ - 2) continue;
      const double turn = 180 - 2 * std::atan((x + 0.5 - centre) / distance_) / radians_per_degree;
      for (std::size_t view = 0; angles_[view] + turn < angles_.back(); view += view_step) {
        const double own = at(view, x);
        const double other = between(angles_[view] + turn, mirrored);
        // The noise of one side's slope alone would pass for a signal.
        const double own_slope = at(view, x - 1) - at(view, x + 1);
        const double slope = between(angles_[view] + turn, mirrored + 1) -
                             between(angles_[view] + turn, mirrored - 1);
        count += 2;
        sum += own + other;
        squares += own * own + other * other;
        errors += (own - other) * (own - other);
        pull += (own - other) * (slope + own_slope) / 2;
        slopes += slope * own_slope;
        if (view + view_step >= angles_.size()) break;
      }
    }
    const double variance = squares - sum * sum / count;
    if (count < 64 || !(variance > 0) || !(slopes > 0)) return {};
    // Neighbouring columns share their noise, and most rays come in two pairs' sums.
    const double shared = std::max(4.0 * blur() / column_step, 1.0);
    return {errors / variance, pull / slopes, std::sqrt(2 * errors / count * shared / slopes)};
  }

  /// Views that are further apart cannot be interpolated.
  [[nodiscard]] bool is_usable() const {
    return angles_.size() > 1 && step_ <= 6 && width_ >= 2 * blur();
  }
  /// From now on, it supposes that the sample turned the other way.
  void reverse() { distance_ = -distance_; }

  [[nodiscard]] ConjugateFit fit(double centre) const {
    return fit(centre, 1, 1 + angles_.size() / 512);
  }

  /// The centre that fits best.
  [[nodiscard]] double search(const runtime::Engine& engine) const {
    const auto candidate = [&](std::size_t i) {
      return width_ / 6.0 + static_cast<double>(i) * blur() / 2;
    };
    std::vector<double> mismatches(static_cast<std::size_t>(4 * width_ / 3 / blur()));
    engine.parallel_for(mismatches.size(), [&](std::size_t i) {
      mismatches[i] = fit(candidate(i), 1 + width_ / 256, 1 + angles_.size() / 128).mismatch;
    });
    double centre = candidate(
        static_cast<std::size_t>(std::ranges::min_element(mismatches) - mismatches.begin()));
    for (int refinements = 0; refinements < 6; ++refinements)
      centre += std::clamp<double>(fit(centre).step, -blur(), blur());
    return centre;
  }

 private:
  [[nodiscard]] double at(std::size_t view, double column) const {
    const float* values = &values_[view * static_cast<std::size_t>(width_)];
    const int x = std::min(static_cast<int>(column), width_ - 2);
    return std::lerp(values[x], values[x + 1], column - x);
  }
  [[nodiscard]] double between(double angle, double column) const {
    const auto after = static_cast<std::size_t>(
        std::upper_bound(angles_.begin() + 1, angles_.end() - 1, angle) - angles_.begin());
    return std::lerp(at(after - 1, column), at(after, column),
                     (angle - angles_[after - 1]) / (angles_[after] - angles_[after - 1]));
  }

  int width_;
  double distance_;
  double step_ = 0;
  /// From the first view on.
  std::vector<double> angles_;
  std::vector<float> values_;
};

}  // namespace

CentreEstimate centre_from_conjugates(const Sampler& sampler, double source_distance) {
  const FanSinogram sinogram(sampler, source_distance, 4096);
  if (!sinogram.is_usable()) return {};
  const double centre = sinogram.search(sampler.engine());
  const ConjugateFit fit = sinogram.fit(centre);
  constexpr double most_mismatch = 0.2;
  if (fit.mismatch > most_mismatch) return {};
  return {centre, 2 * fit.deviation + std::abs(fit.step)};
}

bool turns_the_other_way(const Sampler& sampler, double source_distance,
                         std::optional<double> centre) {
  FanSinogram sinogram(sampler, source_distance, 180);
  if (!sinogram.is_usable()) return false;
  const auto mismatch = [&] {
    return sinogram.fit(centre ? *centre : sinogram.search(sampler.engine())).mismatch;
  };
  const double as_given = mismatch();
  sinogram.reverse();
  const double reversed = mismatch();
  // A sample that is the same from all sides fits both to rounding.
  return reversed < 0.02 && std::isfinite(as_given) && as_given > 4 * reversed + 1e-4;
}

}  // namespace asterism::scan
