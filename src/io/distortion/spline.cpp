#include "io/distortion/spline.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <span>

#include "base/fail.hpp"
#include "io/core/image_layout.hpp"
#include "io/core/text.hpp"

namespace asterism::io {
namespace {

constexpr std::size_t most_knots = 4100;
constexpr std::size_t most_numbers = most_knots * most_knots;
constexpr double greatest_number = 1e9;

constexpr std::array<std::string_view, 4> headings = {
    "VALID REGION", "GRID SPACING, X-PIXEL SIZE, Y-PIXEL SIZE", "X-DISTORTION", "Y-DISTORTION"};

/// The numbers below each heading of a spline file.
class SplineSections {
 public:
  explicit SplineSections(const std::filesystem::path& path) : lines_(path) {
    std::vector<double>* section = nullptr;
    while (lines_.next()) {
      const std::string line = lower_case(fmt::to_string(fmt::join(lines_.words(), " ")));
      const auto* heading = std::ranges::find(headings, line, lower_case);
      if (heading != headings.end()) {
        section = &numbers_[*heading];
        if (!section->empty()) lines_.fail(fmt::format("{} comes a second time", *heading));
      } else if (section != nullptr) {
        take_numbers(line, *section);
      }
    }
  }

  /// Refuses a section with fewer numbers than that.
  [[nodiscard]] std::span<const double> below(std::string_view heading, std::size_t least) const {
    const auto found = numbers_.find(heading);
    if (found == numbers_.end())
      fail_input("{} has no {}; expected a spline file of Fit2D's", name(), heading);
    if (found->second.size() < least) fail_count(heading, least);
    return found->second;
  }

  [[noreturn]] void fail_count(std::string_view heading, std::size_t expected) const {
    fail_input("{} has {} numbers below {}; expected {}", name(), numbers_.at(heading).size(),
               heading, expected);
  }

  /// What is left of a number that was cut is often a number too, but it has no whole exponent.
  void require_whole_end() const {
    if (has_exponent_[0] && !has_exponent_[1])
      fail_input("{} ends within a number; expected a whole spline file", name());
  }

  [[nodiscard]] std::string name() const { return lines_.path().string(); }

 private:
  // Fortran's columns leave no blank before a minus sign, and its exponents may start with D.
  void take_numbers(std::string line, std::vector<double>& section) {
    std::ranges::replace(line, 'd', 'e');
    const char* end = line.data() + line.size();
    for (const char* at = line.data(); at != end;) {
      if (*at == ' ' || *at == '+') {
        ++at;
        continue;
      }
      double value = 0;
      const auto [next, error] = std::from_chars(at, end, value);
      const bool is_apart = next == end || *next == ' ' || *next == '-' || *next == '+';
      if (error != std::errc() || !is_apart || !(std::abs(value) <= greatest_number)) {
        lines_.fail(fmt::format("found '{:.80}'; expected numbers of up to {:g}",
                                as_utf8(trimmed(lines_.text())), greatest_number));
      }
      if (section.size() == most_numbers)
        lines_.fail(fmt::format("there are more numbers than {} knots a side need", most_knots));
      section.push_back(value);
      has_exponent_ = {has_exponent_[1], next - at > 4 && next[-4] == 'e'};
      at = next;
    }
  }

  LineReader lines_;
  std::map<std::string_view, std::vector<double>> numbers_;
  /// Of the last two numbers.
  std::array<bool, 2> has_exponent_{};
};

BicubicSpline read_shifts(const SplineSections& sections, std::string_view heading) {
  std::span<const double> numbers = sections.below(heading, 2);
  const auto is_count = [](double n) { return n >= 8 && n <= most_knots && n == std::floor(n); };
  if (!is_count(numbers[0]) || !is_count(numbers[1])) {
    fail_input("{} has {} and {} knots for its {}; expected 8 to {} along each axis",
               sections.name(), numbers[0], numbers[1], heading, most_knots);
  }
  const std::array counts = {static_cast<std::size_t>(numbers[1]),
                             static_cast<std::size_t>(numbers[0])};
  const std::size_t expected = 2 + counts[0] + counts[1] + (counts[0] - 4) * (counts[1] - 4);
  if (numbers.size() != expected) sections.fail_count(heading, expected);
  numbers = numbers.subspan(2);
  BicubicSpline spline;
  for (const std::size_t axis : {1U, 0U}) {
    const std::span knots = numbers.first(counts[axis]);
    if (!std::ranges::is_sorted(knots) || knots[knots.size() - 4] - knots[3] < 1) {
      fail_input("{} has {}-knots for its {} that do not rise; expected them in order",
                 sections.name(), axis == 0 ? 'y' : 'x', heading);
    }
    spline.knots[axis].assign(knots.begin(), knots.end());
    numbers = numbers.subspan(counts[axis]);
  }
  spline.coefficients.assign(numbers.begin(), numbers.end());
  return spline;
}

}  // namespace

Spline read_spline(const std::filesystem::path& path) {
  const SplineSections sections(path);
  const std::span region = sections.below(headings[0], 4);
  const std::span sizes = sections.below(headings[1], 3);
  Spline spline{
      {{{region[1], region[3]}, {region[0], region[2]}}}, {1e-6 * sizes[2], 1e-6 * sizes[1]}, {}};
  for (const auto& [first, last] : spline.region) {
    if (first < -longest_side || last - first < 1 || last - first > longest_side) {
      fail_input("{} has the valid region {}; expected 1 to {} pixels along each axis",
                 sections.name(), fmt::join(region.first(4), ", "), longest_side);
    }
  }
  if (std::ranges::min(spline.pixel) < 1e-9) {
    fail_input("{} has pixels of {} x {} µm; expected at least 0.001 µm", sections.name(), sizes[2],
               sizes[1]);
  }
  spline.shifts[1] = read_shifts(sections, headings[2]);
  spline.shifts[0] = read_shifts(sections, headings[3]);
  sections.require_whole_end();
  return spline;
}

}  // namespace asterism::io
