#include "scan/angles.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace asterism::scan {

Coverage::Coverage(const std::vector<double>& angles, double period) : weights(angles.size()) {
  constexpr double same_angle = 1e-4;
  std::vector<std::pair<double, std::size_t>> sorted;
  sorted.reserve(angles.size());
  for (const double angle : angles) {
    sorted.emplace_back(angle - period * std::floor((angle + same_angle) / period), sorted.size());
  }
  std::sort(sorted.begin(), sorted.end());

  // Views at one angle share their place equally, which averages their noise best.
  std::vector<std::size_t> starts = {0};
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i].first - sorted[starts.back()].first > same_angle) starts.push_back(i);
  }
  std::vector<double> gaps(starts.size());
  for (std::size_t i = 0; i < starts.size(); ++i) {
    gaps[i] = (i + 1 < starts.size() ? sorted[starts[i + 1]].first : sorted[0].first + period) -
              sorted[starts[i]].first;
  }
  std::vector<double> by_size = gaps;
  std::sort(by_size.begin(), by_size.end());
  // Not the median, since half of the gaps of a whole turn folded in two may be nearly nothing.
  const double usual = by_size[(by_size.size() - 1) * 3 / 4];
  for (double& gap : gaps) {
    if (gap > std::max(5.0, 8 * usual)) missing += std::exchange(gap, usual) - usual;
  }

  const double scale = std::numbers::pi / std::reduce(gaps.begin(), gaps.end());
  starts.push_back(sorted.size());
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    const double place = (gaps[i] + gaps[(i + gaps.size() - 1) % gaps.size()]) / 2;
    for (std::size_t k = starts[i]; k < starts[i + 1]; ++k) {
      weights[sorted[k].second] =
          static_cast<float>(scale * place / static_cast<double>(starts[i + 1] - starts[i]));
    }
  }
}

}  // namespace asterism::scan
