#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/files/input_record.hpp"

namespace asterism::runtime {

/// The settings and inputs that decide a run's result, as lines of text. The ranks of a run must
/// agree on them, and so must a run and its checkpoint.
class RunFingerprint {
 public:
  template <class T>
  RunFingerprint& add(std::string_view name, const T& value) {
    text_ += fmt::format("{}: {}\n", name, value);
    return *this;
  }

  template <class T>
  RunFingerprint& add(std::string_view name, const std::optional<T>& value) {
    return value ? add(name, *value) : add(name, "not given");
  }

  template <class Enumeration>
  RunFingerprint& add_choice(std::string_view name, Enumeration value,
                             const std::vector<std::string_view>& words) {
    return add(name, words.at(static_cast<std::size_t>(value)));
  }

  /// By their names and sizes, and not their folders, so that they may be moved.
  RunFingerprint& add_files(const InputRecord& inputs, InputRecord::FileIdentity identity) {
    text_ += inputs.describe(identity);
    return *this;
  }

  /// As checkpoints of format 1 know their inputs: by two checksums over this very list.
  RunFingerprint& add_format_1_files(const std::vector<std::filesystem::path>& files);

  /// Leaves the line out if the text is empty, so that older checkpoints still match.
  RunFingerprint& add_if_any(std::string_view name, const std::string& text) {
    return text.empty() ? *this : add(name, text);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

  /// A short text for each file of a series, by which other jobs know it for one of their own.
  [[nodiscard]] std::string series_key() const;

  /// The first line that differs from another's text, as "'theirs' there and 'ours' here".
  [[nodiscard]] std::optional<std::string> difference_from(const std::string& theirs) const;

 private:
  std::string text_;
};

}  // namespace asterism::runtime
