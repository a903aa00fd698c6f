#include "io/core/text.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <locale>
#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "base/files/input_record.hpp"

namespace asterism::io {
namespace {

bool is_blank(char c) { return static_cast<unsigned char>(c) <= ' '; }

// A closing mark counts only at the end of a word, as in "it's".
std::size_t find_closing(std::string_view text, std::size_t start, char mark) {
  std::size_t end = text.find(mark, start + 1);
  while (end != std::string_view::npos && end + 1 < text.size() && !is_blank(text[end + 1])) {
    end = text.find(mark, end + 1);
  }
  return end;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = std::tolower(c, std::locale::classic());
  return lower;
}

std::string as_utf8(std::string_view text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split_at(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> fields;
  std::size_t end = 0;
  for (std::size_t start = 0; (start = text.find_first_not_of(separators, end)) < text.size();) {
    end = text.find_first_of(separators, start);
    fields.push_back(text.substr(start, end - start));
  }
  return fields;
}

std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string()).erase(0, 1);
}

std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

LineReader::LineReader(std::filesystem::path path)
    : path_(std::move(path)), file_(nullptr, gzclose) {
  InputRecord::note(path_);
  file_.reset(gzopen(path_.c_str(), "rbe"));
  if (!file_) fail_input("cannot read {}: {}", path_.string(), std::strerror(errno));
  if (std::filesystem::is_directory(path_)) {
    fail_input("cannot read {}: it is a folder", path_.string());
  }
}

bool LineReader::next() {
  for (words_.clear(); words_.empty();) {
    ++line_;
    if (rest_.empty() && !fill()) return false;
    // Spreadsheets on a Mac end lines with a carriage return alone.
    const std::size_t end = std::min(rest_.find('\r'), rest_.size());
    text_ = rest_.substr(0, end);
    split(text_);
    rest_.remove_prefix(std::min(end + 1, rest_.size()));
  }
  return true;
}

bool LineReader::fill() {
  const z_off_t start = gztell(file_.get());
  gzgets(file_.get(), buffer_.data(), static_cast<int>(buffer_.size()));
  int status = Z_OK;
  const char* cause = gzerror(file_.get(), &status);
  if (status == Z_ERRNO) fail_run("cannot read {}", cause);
  if (status != Z_OK) fail_input("cannot unpack {}", cause);
  rest_ = {buffer_.data(), static_cast<std::size_t>(gztell(file_.get()) - start)};
  if (rest_.empty()) return false;
  if (rest_.ends_with('\n')) rest_.remove_suffix(1);
  if (rest_.size() > longest_line)
    fail(fmt::format("the line is longer than {} bytes without a line feed", longest_line));
  if (rest_.find('\0') != std::string_view::npos) {
    fail("found a zero byte; expected text in ASCII or UTF-8, not UTF-16 or binary data");
  }
  if (line_ == 1 && rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
  return true;
}

void LineReader::split(std::string_view text) {
  for (std::size_t start = 0; start < text.size(); ++start) {
    const char first = text[start];
    if (is_blank(first)) continue;
    if (first == '#' || (first == ';' && words_.empty())) return;

    const bool is_quote = first == '\'' || first == '"';
    std::size_t end = is_quote || first == '[' ? find_closing(text, start, is_quote ? first : ']')
                                               : std::string_view::npos;
    if (end == std::string_view::npos) {
      for (end = start; end < text.size() && !is_blank(text[end]);) ++end;
      words_.emplace_back(text.data() + start, end - start);
    } else {
      words_.push_back(is_quote ? text.substr(start + 1, end - start - 1)
                                : text.substr(start, end - start + 1));
    }
    start = end;
  }
}

void LineReader::fail(std::string_view problem) const {
  fail_input("{}, line {}: {}", path_.string(), line_, problem);
}

}  // namespace asterism::io
