#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "asterism/input.hpp"

namespace asterism::runtime {

/// What decides a run's result, as lines of text. The ranks of a run must agree on it, and so must
/// a run and its checkpoint.
class Settings {
 public:
  template <class T>
  Settings& add(std::string_view name, const T& value) {
    text_ += fmt::format("{}: {}\n", name, value);
    return *this;
  }

  template <class T>
  Settings& add(std::string_view name, const std::optional<T>& value) {
    return value ? add(name, *value) : add(name, "not given");
  }

  template <class Enumeration>
  Settings& add_choice(std::string_view name, Enumeration value,
                       const std::vector<std::string_view>& words) {
    return add(name, words.at(static_cast<std::size_t>(value)));
  }

  /// What tells files of one name and size apart. Copies on several nodes differ in their times.
  enum class Proof { times, samples };

  /// By their names and sizes, and not their folders, so that they may be moved. Paths that are no
  /// files are passed over.
  Settings& add_files(const std::vector<std::filesystem::path>& files, Proof proof);

  /// By samples of its values, if the input is an array.
  Settings& add_array(const Input& input);

  [[nodiscard]] const std::string& text() const { return text_; }

  /// The first line that differs from another's text, as "'theirs' there and 'ours' here".
  [[nodiscard]] std::optional<std::string> difference_from(const std::string& theirs) const;

 private:
  std::string text_;
};

/// CRC-32, continued from `start`.
std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t start = 0);

inline std::uint32_t checksum(std::string_view text, std::uint32_t start = 0) {
  return checksum(std::as_bytes(std::span(text)), start);
}

}  // namespace asterism::runtime
