#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "io/core/input_file.hpp"

namespace asterism::io {

/// A reader of the records of a one-dimensional NumPy array with named fields.
class RecordReader {
 public:
  struct Field {
    std::string name;
    /// NumPy's letter: f, i, u or b for numbers, S for text.
    char kind;
    bool big_endian;
    std::size_t bytes;
    std::size_t count;
    std::size_t offset;
  };

  explicit RecordReader(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return file_.path(); }
  [[nodiscard]] const Field* find(std::string_view name) const;

  [[nodiscard]] std::size_t rows() const { return rows_; }

  /// Moves to a record, counted from 0. It is fastest for one after another.
  void go_to(std::size_t index);

  /// It may be NaN or infinite.
  [[nodiscard]] double any_number(const Field& field, std::size_t element) const;
  /// Refuses what is not a finite number.
  [[nodiscard]] double number(const Field& field, std::size_t element = 0) const;
  /// All 64 bits, which a double would not hold.
  [[nodiscard]] std::uint64_t identifier(const Field& field) const;
  [[nodiscard]] std::string_view text(const Field& field) const;
  /// A field of any of these three kinds.
  [[nodiscard]] std::string as_text(const Field& field) const;

  /// Throws an InputError that names the file and the row.
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  void parse_header(std::string_view header);

  InputFile file_;
  std::vector<Field> fields_;
  std::size_t record_bytes_ = 0;
  std::size_t rows_ = 0;
  std::uint64_t data_offset_ = 0;
  std::vector<std::byte> block_;
  std::size_t first_in_block_ = 0;
  const std::byte* record_ = nullptr;
  /// Counted from 1.
  std::size_t row_ = 0;
};

}  // namespace asterism::io
