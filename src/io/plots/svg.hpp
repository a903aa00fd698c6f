#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace asterism::io {

/// One curve of a LineChart. If it has a name, the legend shows that.
struct ChartCurve {
  std::string name;
  /// By rising x, which is not below 0.
  std::vector<std::pair<double, double>> points{};
  bool is_dashed = false;
};

/// A chart of up to five curves, of which the first stands out.
struct LineChart {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<ChartCurve> curves{};
  /// For a correlation: a dashed line across the chart, whose y axis then runs from 0 to 1 at
  /// least.
  std::optional<double> threshold{};
};

/// Side by side. The picture's title has those of the charts, with semicolons between them.
std::string draw(const std::vector<LineChart>& charts);

/// A chart of labelled bars.
struct BarChart {
  std::string title;
  std::string axis_label;
  /// Positive values, drawn on a logarithmic axis.
  std::vector<std::pair<std::string, double>> bars;
};

std::string draw(const BarChart& chart);

}  // namespace asterism::io
