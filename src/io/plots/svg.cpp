#include "io/plots/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <string_view>

#include "io/core/text.hpp"

namespace asterism::io {
namespace {

constexpr std::string_view ink = "#1f5fa8";
constexpr std::string_view grid = "#dddddd";

std::string escaped(std::string_view words) {
  std::string text;
  for (const char c : as_utf8(words)) {
    if (c == '<' || c == '>' || c == '&') {
      text += fmt::format("&#{};", static_cast<int>(c));
    } else {
      text += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return text;
}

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
    add(fmt::format(
        R"svg(<text transform="translate({:.1f} {:.1f}) rotate({})" text-anchor="{}">{}</text>)svg",
        x, y, turn, anchor, escaped(words)));
  }

  void title(std::string_view words) { add(fmt::format("<title>{}</title>", escaped(words))); }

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

constexpr double chart_width = 640;
constexpr std::string_view dashes = R"(stroke-dasharray="5 4")";

void draw_chart(const LineChart& chart, double start, Canvas& canvas) {
  constexpr double top = 45, bottom = 365;
  const double left = start + 70, right = start + 620;
  double last = 1e-9;
  double lowest = chart.threshold ? 0 : HUGE_VAL;
  double highest = chart.threshold ? 1 : -HUGE_VAL;
  for (const ChartCurve& curve : chart.curves) {
    for (const auto& [x, y] : curve.points) {
      last = std::max(last, x);
      lowest = std::min(lowest, y);
      highest = std::max(highest, y);
    }
  }
  if (!(lowest < highest)) std::tie(lowest, highest) = std::pair(0, 1);
  const double rise = tick_step(highest - lowest);
  const auto first_tick = static_cast<int>(std::floor(lowest / rise + 1e-6));
  const auto last_tick = static_cast<int>(std::ceil(highest / rise - 1e-6));
  const auto across = [&](double x) { return std::lerp(left, right, x / last); };
  const auto up = [&](double y) {
    return std::lerp(bottom, top, (y / rise - first_tick) / (last_tick - first_tick));
  };

  canvas.text((left + right) / 2, 25, "middle", chart.title);
  canvas.text((left + right) / 2, bottom + 42, "middle", chart.x_label);
  canvas.text(start + 22, (top + bottom) / 2, "middle", chart.y_label, -90);
  for (int tick = first_tick; tick <= last_tick; ++tick) {
    const double y = up(tick * rise);
    canvas.line({{left, y}, {right, y}}, tick == 0 ? "black" : grid);
    canvas.text(left - 8, y + 4, "end", fmt::format("{:.4g}", tick * rise));
  }
  const double step = tick_step(last);
  for (int tick = 0; tick * step <= last * 1.0001; ++tick) {
    const double x = across(tick * step);
    canvas.line({{x, top}, {x, bottom}}, tick == 0 ? "black" : grid);
    canvas.text(x, bottom + 18, "middle", fmt::format("{:.3g}", tick * step));
  }
  if (chart.threshold)
    canvas.line({{left, up(*chart.threshold)}, {right, up(*chart.threshold)}}, "#b03030", dashes);
  constexpr std::array<std::string_view, 5> colours = {ink, "#2a9060", "#d08020", "#9050a0",
                                                       "#555555"};
  for (std::size_t i = chart.curves.size(); i-- > 0;) {
    const ChartCurve& curve = chart.curves[i];
    const std::string_view style = curve.is_dashed ? dashes : i == 0 ? R"(stroke-width="2")" : "";
    std::vector<std::pair<double, double>> points;
    points.reserve(curve.points.size());
    for (const auto& [x, y] : curve.points) points.emplace_back(across(x), up(y));
    canvas.line(points, colours.at(i), style);
    if (curve.name.empty()) continue;
    const double y = top + 16 * static_cast<double>(i + 1);
    canvas.line({{right - 135, y}, {right - 110, y}}, colours.at(i), style);
    canvas.text(right - 104, y + 4, "start", curve.name);
  }
}

}  // namespace

std::string draw(const std::vector<LineChart>& charts) {
  Canvas canvas(chart_width * static_cast<double>(charts.size()), 420);
  std::string titles;
  for (const LineChart& chart : charts) titles += (titles.empty() ? "" : "; ") + chart.title;
  canvas.title(titles);
  for (double number = 0; const LineChart& chart : charts)
    draw_chart(chart, chart_width * number++, canvas);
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
