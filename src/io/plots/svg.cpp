#include "io/plots/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <string_view>

#include "io/core/text.hpp"

namespace asterism::io {
namespace {

constexpr std::string_view ink = "#1f5fa8";
constexpr std::string_view grid = "#dddddd";

class Canvas {
 public:
  Canvas(double width, double height)
      : svg_(fmt::format(
            R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}")"
            R"( font-family="sans-serif" font-size="13">)"
            "\n",
            width, height)) {
    box(0, 0, width, height, "white");
  }

  void box(double x, double y, double width, double height, std::string_view colour) {
    add(fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)", x,
                    y, width, height, colour));
  }

  void line(const std::vector<std::pair<double, double>>& points, std::string_view colour,
            std::string_view style = "") {
    std::string list;
    for (const auto& [x, y] : points) list += fmt::format("{:.1f},{:.1f} ", x, y);
    add(fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" {}/>)", list, colour, style));
  }

  void text(double x, double y, std::string_view anchor, std::string_view words, int turn = 0) {
    std::string escaped;
    for (const char c : as_utf8(words)) {
      if (c == '<' || c == '>' || c == '&') {
        escaped += fmt::format("&#{};", static_cast<int>(c));
      } else {
        escaped += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
      }
    }
    add(fmt::format(
        R"svg(<text transform="translate({:.1f} {:.1f}) rotate({})" text-anchor="{}">{}</text>)svg",
        x, y, turn, anchor, escaped));
  }

  [[nodiscard]] std::string finish() const { return svg_ + "</svg>\n"; }

 private:
  void add(const std::string& element) { svg_ += element + '\n'; }

  std::string svg_;
};

// 1, 2 or 5 times a power of ten, giving at most eight ticks.
double tick_step(double range) {
  const double decade = std::pow(10, std::floor(std::log10(range / 8)));
  for (const double factor : {1, 2, 5}) {
    if (range / (factor * decade) <= 8) return factor * decade;
  }
  return 10 * decade;
}

}  // namespace

std::string draw(const LineChart& chart) {
  constexpr double left = 70, right = 620, top = 45, bottom = 365;
  double lowest = 0;
  for (const auto& [x, y] : chart.points) lowest = std::min(lowest, std::floor(5 * y) / 5);
  const double last = std::max(chart.points.back().first, 1e-9);
  const auto across = [&](double x) { return std::lerp(left, right, x / last); };
  const auto up = [&](double y) { return std::lerp(bottom, top, (y - lowest) / (1 - lowest)); };

  Canvas canvas(640, 420);
  for (int fifth = 5; fifth >= std::lround(5 * lowest); --fifth) {
    const double y = up(fifth / 5.0);
    canvas.line({{left, y}, {right, y}}, fifth == 0 ? "black" : grid);
    canvas.text(left - 8, y + 4, "end", fmt::format("{:.1f}", fifth / 5.0));
  }
  const double step = tick_step(last);
  for (int tick = 0; tick * step <= last * 1.0001; ++tick) {
    const double x = across(tick * step);
    canvas.line({{x, top}, {x, bottom}}, tick == 0 ? "black" : grid);
    canvas.text(x, bottom + 18, "middle", fmt::format("{:.3g}", tick * step));
  }
  canvas.line({{left, up(chart.threshold)}, {right, up(chart.threshold)}}, "#b03030",
              R"(stroke-dasharray="5 4")");
  std::vector<std::pair<double, double>> curve;
  curve.reserve(chart.points.size());
  for (const auto& [x, y] : chart.points) curve.emplace_back(across(x), up(y));
  canvas.line(curve, ink, R"(stroke-width="2")");
  canvas.text((left + right) / 2, 25, "middle", chart.title);
  canvas.text((left + right) / 2, bottom + 42, "middle", chart.x_label);
  canvas.text(22, (top + bottom) / 2, "middle", chart.y_label, -90);
  return canvas.finish();
}

std::string draw(const BarChart& chart) {
  constexpr double left = 330, right = 860, top = 45, pitch = 18;
  const auto [smallest, largest] = std::ranges::minmax(std::views::values(chart.bars));
  const double first = std::ceil(std::log10(smallest)) - 1;
  const double last = std::ceil(std::log10(largest));
  const auto across = [&](double power) {
    return std::lerp(left, right, (power - first) / (last - first));
  };
  const double bottom = top + pitch * static_cast<double>(chart.bars.size());

  Canvas canvas(900, bottom + 55);
  for (auto power = static_cast<int>(first); power <= last; ++power) {
    canvas.line({{across(power), top}, {across(power), bottom}}, grid);
    canvas.text(across(power), bottom + 18, "middle", fmt::format("{:g}", std::pow(10, power)));
  }
  for (double y = top; const auto& [name, value] : chart.bars) {
    canvas.box(left, y + 3, across(std::log10(value)) - left, pitch - 6, ink);
    canvas.text(left - 8, y + 13, "end", name);
    y += pitch;
  }
  canvas.text(450, 25, "middle", chart.title);
  canvas.text((left + right) / 2, bottom + 42, "middle", chart.axis_label);
  return canvas.finish();
}

}  // namespace asterism::io
