#include "scan/angles.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "base/maths/quantile.hpp"

namespace asterism::scan {
namespace {

constexpr double same_angle = 1e-4;
constexpr double least_missing = 5;

/// From each stop to the next, and from the last to the first.
std::vector<double> gaps_after(const std::vector<Stop>& stops, double period) {
  std::vector<double> gaps(stops.size());
  for (std::size_t i = 0; i < stops.size(); ++i)
    gaps[i] =
        (i + 1 < stops.size() ? stops[i + 1].angle : stops[0].angle + period) - stops[i].angle;
  return gaps;
}

// Half of the circle lies in wider gaps, however many tiny ones there are. A wedge counts little.
double dominant_gap(std::vector<double> gaps) {
  std::ranges::sort(gaps);
  double rest = 0;
  for (const double gap : gaps) rest += std::min(gap, least_missing) / 2;
  for (const double gap : gaps) {
    rest -= std::min(gap, least_missing);
    if (rest <= 0) return gap;
  }
  return gaps.back();
}

/// Joins each run of stops that has no gap wider than `widest`, if `is_one(first, end)` agrees.
template <class IsOne>
std::vector<Stop> joined_stops(const std::vector<Stop>& stops, double widest, IsOne is_one) {
  std::vector<Stop> joined;
  for (std::size_t first = 0, end = 1; first < stops.size(); first = end++) {
    while (end < stops.size() && stops[end].angle - stops[end - 1].angle <= widest) ++end;
    const bool joins = is_one(first, end);
    for (std::size_t i = first; i < end; ++i) {
      if (i == first || !joins) {
        joined.push_back(stops[i]);
        continue;
      }
      Stop& stop = joined.back();
      stop.views.insert(stop.views.end(), stops[i].views.begin(), stops[i].views.end());
      stop.angle += (stops[i].angle - stop.angle) / static_cast<double>(i - first + 1);
    }
  }
  return joined;
}

}  // namespace

std::vector<Stop> find_stops(const std::vector<double>& angles, double period) {
  std::vector<Stop> stops;
  stops.reserve(angles.size());
  for (const double angle : angles)
    stops.push_back(
        {angle - period * std::floor(angle / period), {static_cast<int>(stops.size())}});
  std::ranges::stable_sort(stops, {}, &Stop::angle);
  std::vector<double> gaps = gaps_after(stops, period);
  const auto after_widest = stops.begin() + (std::ranges::max_element(gaps) - gaps.begin()) + 1;
  std::for_each(stops.begin(), after_widest, [&](Stop& stop) { stop.angle += period; });
  std::rotate(stops.begin(), after_widest, stops.end());
  stops = joined_stops(stops, same_angle, [&](std::size_t first, std::size_t end) {
    return stops[end - 1].angle - stops[first].angle < 100 * same_angle;
  });

  // Three or more angles in a tight bunch, with wide gaps on both sides, are one stop. Two get
  // equal shares as they are.
  gaps = gaps_after(stops, period);
  return joined_stops(stops, dominant_gap(gaps) / 4, [&](std::size_t first, std::size_t end) {
    const double beside = std::min(gaps[(first + gaps.size() - 1) % gaps.size()], gaps[end - 1]);
    const double spread = stops[end - 1].angle - stops[first].angle;
    const bool is_tight = spread < (end - first > 3 ? 0.7 : 0.25) * beside;
    std::size_t views = 0;
    for (std::size_t i = first; i < end; ++i) views += stops[i].views.size();
    return views > 2 && is_tight && spread < 1;
  });
}

bool is_short_scan(const std::vector<double>& angles) {
  const std::vector<Stop> stops = find_stops(angles, 360);
  if (stops.size() < 2) return true;
  std::vector<double> steps;
  for (std::size_t i = 1; i < stops.size(); ++i)
    steps.push_back(stops[i].angle - stops[i - 1].angle);
  const double widest = 360 + stops.front().angle - stops.back().angle;
  return widest >= 20 && widest > 2.5 * quantile(steps, 0.9);
}

Coverage::Coverage(const std::vector<double>& angles, double period) : weights(angles.size()) {
  const std::vector<Stop> stops = find_stops(angles, period);
  std::vector<double> gaps = gaps_after(stops, period);
  // Not the median, since half of the gaps of a whole turn folded in two may be nearly nothing.
  step = quantile(gaps, 0.75);
  for (double& gap : gaps) {
    if (gap > std::max(least_missing, 8 * step)) missing += std::exchange(gap, step) - step;
  }

  // Views at one angle share their place equally, which averages their noise best.
  const double scale = std::numbers::pi / std::reduce(gaps.begin(), gaps.end());
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    const double place = (gaps[i] + gaps[(i + gaps.size() - 1) % gaps.size()]) / 2;
    for (const int view : stops[i].views) {
      weights[static_cast<std::size_t>(view)] =
          static_cast<float>(scale * place / static_cast<double>(stops[i].views.size()));
    }
  }
}

}  // namespace asterism::scan
