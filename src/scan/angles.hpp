#pragma once

#include <vector>

// Angles are in degrees.

namespace asterism::scan {

/// The views at one angle, give or take an encoder's jitter.
struct Stop {
  double angle;
  std::vector<int> views;
};

/// The stops of a scan around a circle of this period. They start after the widest gap, and their
/// angles rise from there without wrapping.
std::vector<Stop> find_stops(const std::vector<double>& angles, double period);

/// Whether a turn lacks a range of at least 20 degrees, which is no mere step between its views.
bool is_short_scan(const std::vector<double>& angles);

/// The coverage of a half turn or a whole one by some views.
struct Coverage {
  /// Each view's share of the circle; they sum to pi.
  std::vector<float> weights;
  /// Gaps far wider than the others, in all. The views beside them do not stand for them.
  double missing = 0;
  /// The usual gap.
  double step = 0;

  Coverage(const std::vector<double>& angles, double period);
};

}  // namespace asterism::scan
