#pragma once

#include <string>
#include <utility>
#include <vector>

namespace asterism::io {

/// A chart of one curve.
struct LineChart {
  std::string title;
  std::string x_label;
  std::string y_label;
  /// By rising x, which starts at 0.
  std::vector<std::pair<double, double>> points;
  /// A dashed line across the chart.
  double threshold;
};

/// For values up to 1, such as a correlation.
std::string draw(const LineChart& chart);

/// A chart of labelled bars.
struct BarChart {
  std::string title;
  std::string axis_label;
  /// Positive values, drawn on a logarithmic axis.
  std::vector<std::pair<std::string, double>> bars;
};

std::string draw(const BarChart& chart);

}  // namespace asterism::io
