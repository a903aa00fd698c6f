#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/core/text.hpp"

namespace asterism::io {

/// A reader that streams the tables of a STAR or .xmd file. A run of `_label value` pairs is a
/// table of one row.
class StarReader {
 public:
  using Column = std::optional<std::size_t>;

  /// Columns named in `ignored` are never found.
  explicit StarReader(std::filesystem::path path, std::vector<std::string> ignored = {});

  /// False at the end of the file.
  bool next_table();
  /// False at the end of the table.
  bool next_row();

  /// What follows "data_".
  [[nodiscard]] const std::string& block() const { return block_; }
  /// Without their underscore.
  [[nodiscard]] const std::vector<std::string>& labels() const { return labels_; }

  /// The first of these labels that the table has, in any letter case.
  [[nodiscard]] Column find(std::initializer_list<std::string_view> names) const;

  /// Refuses a table without it.
  [[nodiscard]] std::size_t require(std::string_view label, std::string_view purpose) const;
  /// Whether it is ignored or not.
  [[nodiscard]] bool has_label(std::string_view label) const;
  [[nodiscard]] bool is_loop() const { return pair_values_.empty(); }

  [[nodiscard]] std::string_view text(std::size_t column) const;
  [[nodiscard]] double number(std::size_t column) const;
  [[nodiscard]] double number_or(Column column, double fallback) const {
    return column ? number(*column) : fallback;
  }
  [[nodiscard]] double positive_number(std::size_t column) const;
  /// "2.000000" is a whole number too.
  [[nodiscard]] int whole_number(std::size_t column) const;
  /// From a value such as [0.1,0,-2].
  [[nodiscard]] std::vector<double> numbers(std::size_t column) const;

  [[nodiscard]] const std::filesystem::path& path() const { return lines_.path(); }
  [[nodiscard]] std::size_t line() const { return lines_.line(); }

  /// These throw an InputError that names the file, the line and the row.
  [[noreturn]] void fail(std::string_view problem) const;
  [[noreturn]] void fail_value(std::size_t column, std::string_view expected) const;

 private:
  enum class Line { end, block, loop, label, row };

  void advance();
  void add_label();

  LineReader lines_;
  std::vector<std::string> ignored_;
  Line kind_ = Line::end;
  std::string block_;
  std::vector<std::string> labels_;
  /// The values of a table of pairs; empty in a loop.
  std::vector<std::string> pair_values_;
  /// Counted from 1; 0 before the first.
  std::size_t row_ = 0;
  bool table_ended_ = true;
};

}  // namespace asterism::io
