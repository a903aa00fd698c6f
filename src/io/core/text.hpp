#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct gzFile_s;

namespace asterism::io {

std::string lower_case(std::string_view text);

/// With U+FFFD for each byte that is not valid UTF-8, as in a file name in Latin-1.
std::string as_utf8(std::string_view text);

/// Without the blanks and line ends around it.
std::string_view trimmed(std::string_view text);

/// The parts between any of the separators, without empty ones.
std::vector<std::string_view> split_at(std::string_view text, std::string_view separators);

/// In lower case and without its dot.
std::string extension_of(const std::filesystem::path& path);

/// Nothing unless the whole text is one finite number.
std::optional<double> to_number(std::string_view text);

/// A reader of a text file's lines, whatever their endings, which splits them into words. The file
/// may be compressed with gzip.
class LineReader {
 public:
  static constexpr std::size_t longest_line = std::size_t{1} << 20U;

  explicit LineReader(std::filesystem::path path);

  /// Moves to the next line that is neither blank nor a comment. False at the end.
  bool next();

  /// Valid until next(). Quotes hold a word together and are dropped; brackets too, and are kept.
  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }
  /// The whole line, as long as words() is valid.
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Throws an InputError that names the file and the line.
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  /// Reads up to the next line feed.
  bool fill();
  void split(std::string_view text);

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::vector<char> buffer_ = std::vector<char>(longest_line + 2);
  std::string_view rest_;
  std::string_view text_;
  std::vector<std::string_view> words_;
  std::size_t line_ = 0;
};

}  // namespace asterism::io
