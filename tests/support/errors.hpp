#pragma once

#include <cmath>
#include <vector>

#include "reference/backprojection.hpp"
#include "support/inputs/image_files.hpp"

// How far a result is from the expected one. A NaN or a difference in size makes each of these
// infinite, so that no bound is met.

namespace support {

/// |found - expected| / |expected|, over all elements or over those that `compared` marks.
template <class Found, class Expected = double>
double relative_error(const std::vector<Found>& found, const std::vector<Expected>& expected,
                      const std::vector<bool>& compared = {}) {
  if (found.size() != expected.size()) return HUGE_VAL;
  double difference = 0;
  double norm = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!compared.empty() && !compared.at(i)) continue;
    const double right = expected[i];
    difference += (found[i] - right) * (found[i] - right);
    norm += right * right;
  }
  const double error = std::sqrt(difference / norm);
  return std::isnan(error) ? HUGE_VAL : error;
}

inline double relative_error(const Cube& found, const Cube& expected) {
  return relative_error(found.values, expected.values);
}

inline double relative_error(const reference::Stack& found, const reference::Stack& expected) {
  if (found.width != expected.width || found.height != expected.height) return HUGE_VAL;
  return relative_error(found.values, expected.values);
}

/// The largest difference over the expected value, to which `floor` is added.
inline double worst_error(const std::vector<double>& found, const std::vector<double>& expected,
                          double floor = 1e-30) {
  double worst = found.size() == expected.size() && !found.empty() ? 0 : HUGE_VAL;
  for (std::size_t i = 0; i < found.size() && worst < HUGE_VAL; ++i) {
    const double error = std::abs(found[i] - expected[i]) / (std::abs(expected[i]) + floor);
    worst = std::isnan(error) ? HUGE_VAL : std::max(worst, error);
  }
  return worst;
}

}  // namespace support
