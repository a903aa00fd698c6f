#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/files/output_plan.hpp"
#include "base/span.hpp"

namespace asterism::io {

/// An output's name, which may have one field for a number, as slice-%05d.tif has. "%%" stands for
/// a per cent sign.
class NumberedName {
 public:
  /// Refuses two fields, and one that may be part of a word, as in 5%iodine.tif.
  explicit NumberedName(const std::filesystem::path& pattern);

  [[nodiscard]] bool has_field() const { return width_ > 0; }

  /// One for each number; without a field, the one name.
  [[nodiscard]] std::vector<std::filesystem::path> paths(const Span& numbers) const;

  /// For writing those as outputs of this kind. Each file of a series is to hold the `series_key`.
  [[nodiscard]] OutputPlan plan(const Span& numbers, const OutputKind& kind,
                                const std::string& series_key) const;

 private:
  [[nodiscard]] bool matches(std::string_view file_name) const;

  std::filesystem::path folder_;
  std::string before_;
  std::string after_;
  int width_ = 0;
};

}  // namespace asterism::io
