#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace asterism::io {

/// The search for the files that a table of particles names. A relative name may be meant from the
/// working directory, from the table's folder, or from a folder above that.
class FileSearch {
 public:
  struct Found {
    std::filesystem::path path;
    /// It lies in the data folder, without some or all of the folders of its name.
    bool is_shortened = false;
  };

  /// What `data_folder` has, unless that is empty, is taken whatever lies elsewhere.
  FileSearch(const std::filesystem::path& table, std::filesystem::path data_folder);

  /// Refuses a name that leads to different files from different folders.
  [[nodiscard]] std::optional<Found> find(const std::filesystem::path& name) const;

 private:
  std::filesystem::path data_folder_;
  /// The nearest first.
  std::vector<std::filesystem::path> above_table_;
};

}  // namespace asterism::io
