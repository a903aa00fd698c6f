#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <unordered_map>
#include <vector>

namespace asterism::frames {

/// The record of the files whose frames a Follower has taken.
class TakenFiles {
 public:
  /// As it is now. The content of an image file is noted too; an HDF5 file may be too large for
  /// that.
  void note(const std::filesystem::path& file, bool is_image);

  /// Whether this is one of them after it was renamed or compressed.
  [[nodiscard]] bool has_under_other_name(const std::filesystem::path& file) const;

  /// Throws RunError if one has other content by now. It looks at up to `most` of them, in turn.
  /// `growing` may still change.
  void check_unchanged(std::size_t most, const std::filesystem::path& growing);

  /// One that is gone; else empty.
  [[nodiscard]] std::filesystem::path find_missing() const;

 private:
  struct File {
    std::filesystem::path path;
    /// Its inode, its size and its time.
    std::string status;
    bool is_image;
    std::uint32_t checksum;
  };

  std::vector<File> files_;
  /// The places in that list, by name and by status.
  std::unordered_map<std::string, std::size_t> by_name_;
  std::unordered_map<std::string, std::size_t> by_status_;
  std::size_t turn_ = 0;
};

[[noreturn]] void fail_rewritten(const std::filesystem::path& file);

}  // namespace asterism::frames
