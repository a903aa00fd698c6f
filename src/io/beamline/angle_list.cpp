#include "io/beamline/scan_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "io/core/finding.hpp"
#include "io/core/text.hpp"

namespace asterism::io {
namespace {

using Fields = std::vector<std::string>;
using Column = std::vector<double>;

struct AngleTable {
  std::string name;
  Fields heading;
  /// The heading says that the first column holds the numbers of the frames.
  bool starts_with_counter = false;
  std::vector<Fields> rows;
  /// Of each row in the file.
  std::vector<std::size_t> lines;
  /// A list that Python printed, whose lines break anywhere.
  bool is_bracketed = false;
  /// The first word that may have a decimal comma, and its line.
  std::optional<std::pair<std::string, std::size_t>> comma;

  [[nodiscard]] double number(std::size_t row, std::size_t column) const {
    const std::string field = column < rows[row].size() ? rows[row][column] : "";
    if (const std::optional<double> value = to_number(field)) return *value;
    fail_input("{}, line {}: found '{:.40}'; expected an angle, with a decimal point", name,
               lines[row], field);
  }

  [[nodiscard]] Column column(std::size_t which) const {
    Column values;
    for (std::size_t row = 0; row < rows.size(); ++row) values.push_back(number(row, which));
    return values;
  }

  /// With the unit that its heading names, as "theta (rad)" does.
  [[nodiscard]] StoredAngles angles_in(std::size_t which) const {
    StoredAngles angles{column(which), {}};
    if (heading.size() != rows[0].size() && rows[0].size() > 1) return angles;
    const std::string title =
        lower_case(rows[0].size() > 1 ? heading[which] : fmt::to_string(fmt::join(heading, " ")));
    for (const std::string_view word : split_at(title, " _/()[]\"'")) {
      if (word == "rad" || word == "radian" || word == "radians") angles.unit = "rad";
    }
    return angles;
  }
};

/// The cells of a spreadsheet's row, which may be empty.
Fields cells_of(std::string_view text) {
  Fields cells(1);
  for (const char c : text) {
    if (c == ',' || c == ';' || c == '\t') {
      cells.emplace_back();
    } else if (c != '"' && c != '\'') {
      cells.back() += c;
    }
  }
  for (std::string& cell : cells) cell = std::string(trimmed(cell));
  return cells;
}

/// A row keeps its empty cells if it then matches the heading, or else the row above.
Fields row_of(const AngleTable& table, std::string_view text,
              const std::vector<std::string_view>& fields) {
  const std::size_t width = table.heading.empty() && !table.rows.empty() ? table.rows.back().size()
                                                                         : table.heading.size();
  Fields cells = cells_of(text);
  while (table.heading.empty() && cells.size() > 1 && cells.back().empty()) cells.pop_back();
  const bool has_gap = text.find(",,") < text.size() || text.find(";;") < text.size();
  const bool fits = cells.size() == width || (width == 0 && has_gap);
  return fits && cells.size() > fields.size() ? cells : Fields(fields.begin(), fields.end());
}

bool may_have_decimal_comma(std::string_view word) {
  return std::ranges::count(word, ',') == 1 && !word.ends_with(',') &&
         word.find_first_not_of("0123456789,+-eE") == std::string::npos;
}

/// Where semicolons or tabs part the cells, a comma within a number can only be a decimal one.
std::string with_decimal_points(std::string_view line) {
  std::string text(line);
  if (trimmed(line).find_first_of(";\t") == std::string_view::npos || line.find('[') < line.size())
    return text;
  for (const std::string_view word : split_at(line, ";\" \t")) {
    if (may_have_decimal_comma(word))
      text[static_cast<std::size_t>(word.data() - line.data()) + word.find(',')] = '.';
  }
  return text;
}

bool names_a_counter(std::string_view name) {
  constexpr auto words =
      std::to_array<std::string_view>({"frame", "image", "index", "number", "view"});
  return std::ranges::count(words, lower_case(trimmed(name))) > 0;
}

AngleTable read_table(const std::filesystem::path& path) {
  AngleTable table{.name = path.string()};
  for (LineReader lines(path); lines.next();) {
    const std::string line = with_decimal_points(lines.text().substr(0, lines.text().find('#')));
    const std::string_view text = line;
    const std::vector<std::string_view> fields = split_at(text, ",;[]\"' \t");
    if (fields.empty()) continue;
    const auto is_number = [](std::string_view field) {
      return to_number(field) || lower_case(field) == "nan" || lower_case(field) == "inf";
    };
    // Nikon's _ctdata.txt has a table of one row before that of the angles.
    if (table.rows.size() == 1 && !table.heading.empty() &&
        std::ranges::none_of(fields, is_number) &&
        lower_case(text).find("angle") != std::string::npos)
      table = {.name = table.name};
    if (table.rows.empty() && std::ranges::none_of(fields, is_number)) {
      // Names may have blanks in them, as in "Tilt angle (deg)".
      const auto names = split_at(text, text.find_first_of(",;\t") < text.size() ? ",;\t" : " ");
      table.heading.assign(names.begin(), names.end());
      table.starts_with_counter = names_a_counter(text.substr(0, text.find_first_of(",;\t")));
      continue;
    }
    if (table.rows.empty())
      table.is_bracketed =
          trimmed(text).starts_with('[') && text.find(']') == std::string_view::npos;
    for (const std::string_view word : split_at(text, ";\" \t")) {
      if (!table.comma && may_have_decimal_comma(word)) table.comma.emplace(word, lines.line());
    }
    table.rows.push_back(row_of(table, text, fields));
    table.lines.push_back(lines.line());
  }
  if (table.rows.empty()) fail_input("{} holds no angles", table.name);
  return table;
}

std::optional<std::size_t> column_by_heading(const AngleTable& table) {
  if (table.heading.size() != table.rows[0].size()) return std::nullopt;
  for (const char* word : {"angle", "theta", "tilt", "omega", "rot", "deg", "phi"}) {
    const auto named = std::ranges::find_if(table.heading, [&](const std::string& name) {
      return lower_case(name).find(word) != std::string::npos;
    });
    if (named != table.heading.end()) return named - table.heading.begin();
  }
  return std::nullopt;
}

bool counts_lines(const Column& values) {
  return (values[0] == 0 || values[0] == 1) &&
         std::ranges::adjacent_find(values, [](double a, double b) { return b != a + 1; }) ==
             values.end();
}

// A half or whole turn, or tilts to both sides.
bool looks_like_a_scan(const Column& values) {
  const auto [least, most] = std::ranges::minmax(values);
  const double slack = 1.5 / static_cast<double>(values.size());
  const bool are_whole = std::ranges::all_of(values, [](double v) { return v == std::floor(v); });
  for (const double turn : {180.0, 360.0, std::numbers::pi, 2 * std::numbers::pi}) {
    if (are_whole && turn < 180) continue;
    if (std::abs((most - least) / turn - 1) <= std::min(slack, 0.2)) return true;
  }
  return least <= -20 && most >= 20 && most - least <= 360;
}

// The first column of numbers, unless it may count the lines or hold times.
Column column_by_values(const AngleTable& table) {
  std::vector<std::size_t> numeric;
  for (std::size_t i = 0; i < table.rows[0].size(); ++i) {
    const Fields& row = table.rows[0][i].empty() ? table.rows.back() : table.rows[0];
    if (i < row.size() && to_number(row[i])) numeric.push_back(i);
  }
  Column first = table.column(numeric.empty() ? 0 : numeric[0]);
  if (!counts_lines(first) && looks_like_a_scan(first)) return first;
  std::vector<Column> scans;
  if (looks_like_a_scan(first)) scans.push_back(first);
  std::vector<Column> varying;
  for (std::size_t i = 1; i < numeric.size(); ++i) {
    const Column values = table.column(numeric[i]);
    if (values == first || std::ranges::min(values) == std::ranges::max(values)) continue;
    varying.push_back(values);
    if (looks_like_a_scan(values)) scans.push_back(values);
  }
  if (varying.empty() && scans.empty() && table.starts_with_counter && counts_lines(first)) {
    throw Finding(
        fmt::format("{} has only the numbers of the frames; expected their angles too. If "
                    "those numbers are the angles, pick their column",
                    table.name),
        Finding::Cause::angle_column, {table.name + "::1"});
  }
  if (varying.empty() || (scans.empty() && !counts_lines(first))) return first;
  if (scans.size() == 1 && counts_lines(first)) return scans[0];
  // An encoder's readings beside the numbers of views that are one degree apart.
  const auto agree = [](double a, double b) { return std::abs(a - b) < 1.25; };
  if (scans.size() == 2 && std::ranges::equal(scans[0], scans[1], agree)) return scans[1];
  throw Finding(fmt::format("{}, line {}: it is not clear whether column {} holds the angles; keep "
                            "one angle on each line, or pick the column",
                            table.name, table.lines[1], numeric[0] + 1),
                Finding::Cause::angle_column, {fmt::format("{}::{}", table.name, numeric[1] + 1)});
}

}  // namespace

StoredAngles read_angle_list(const std::filesystem::path& path, const std::string& column) {
  const AngleTable table = read_table(path);
  if (!column.empty()) {
    const double number = to_number(column).value_or(0);
    if (number < 1 || number > static_cast<double>(table.rows[0].size()) ||
        number != std::floor(number)) {
      fail_input("{} has no column '{:.40}'; expected a number from 1 to {}", table.name, column,
                 table.rows[0].size());
    }
    return table.angles_in(static_cast<std::size_t>(number) - 1);
  }
  const bool is_list = table.rows.size() == 1 || table.is_bracketed;
  if (const auto named = column_by_heading(table); named && !is_list) {
    if (std::ranges::all_of(table.rows,
                            [&](const Fields& row) { return row.size() == table.heading.size(); }))
      return table.angles_in(*named);
  }
  if (table.comma && !table.is_bracketed) {
    throw Finding(fmt::format("{}, line {}: found '{:.40}'; expected an angle with a decimal "
                              "point. If the comma parts two columns, pick one",
                              table.name, table.comma->second, table.comma->first),
                  Finding::Cause::angle_column, {table.name + "::1"});
  }
  Column all;
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    const std::size_t count = table.rows[row].size();
    for (std::size_t i = 0; is_list && i < count; ++i) all.push_back(table.number(row, i));
    if (!is_list && count > 1 && table.rows[0].size() == 1 && to_number(table.rows[row][1])) {
      fail_input("{}, line {}: found several values; expected one angle on each line", table.name,
                 table.lines[row]);
    }
  }
  if (is_list) return {all, {}};
  StoredAngles angles{column_by_values(table), {}};
  if (table.rows[0].size() == 1) angles.unit = table.angles_in(0).unit;
  return angles;
}

}  // namespace asterism::io
