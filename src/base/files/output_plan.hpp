#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace asterism {

/// A kind of output, and how to know a file that Asterism wrote as one.
struct OutputKind {
  /// For messages, as in "slices".
  std::string_view name;
  /// Such a file has one of these near its start. The version after "Asterism" is left out.
  std::vector<std::string_view> marks;

  [[nodiscard]] bool is_kind_of(const std::filesystem::path& path) const;
};

/// A file that a run will write.
struct PlannedFile {
  std::filesystem::path path;
  const OutputKind* kind = nullptr;
  /// False if the user gave another file's name, a folder or a pattern, and this one follows from
  /// it.
  bool is_named = true;
};

/// The files that a run will write, and those that lie beside them. Empty paths are passed over.
struct OutputPlan {
  std::vector<PlannedFile> files;
  /// Files of an earlier run that this one outdates, and so removes.
  std::vector<std::filesystem::path> outdated{};
  /// Files that match this run's folder or pattern and that it will not write.
  std::vector<std::filesystem::path> rest_of_series{};
  /// Those may stay if they hold this text, as the files of other parts of the same job do.
  std::string series_key{};

  void add(OutputPlan other);
};

/// Refuses a name that is not that of a PNG file.
OutputPlan plan_preview(const std::filesystem::path& path);

/// Refuses, before the work starts, outputs that cannot be written, that name an input or each
/// other, or that would destroy or mix with other data. `overwrite` allows the last two. Returns
/// the files to remove when the outputs appear.
std::vector<std::filesystem::path> check_outputs(const OutputPlan& plan,
                                                 const std::vector<std::filesystem::path>& inputs,
                                                 bool overwrite);

}  // namespace asterism
