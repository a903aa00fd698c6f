#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace asterism {

/// The numbers below `count`, each far from those just before it. Entry k is the rank of the
/// fraction of k times the golden ratio.
inline std::vector<int> golden_order(std::size_t count) {
  std::vector<int> by_fraction(count);
  std::iota(by_fraction.begin(), by_fraction.end(), 0);
  std::ranges::stable_sort(by_fraction, {}, [](int k) { return std::fmod(0.6180339887 * k, 1); });
  std::vector<int> order(count);
  for (int rank = 0; const int k : by_fraction) order[static_cast<std::size_t>(k)] = rank++;
  return order;
}

}  // namespace asterism
