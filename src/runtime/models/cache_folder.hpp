#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace asterism::runtime {

/// A folder of small text files that many jobs share. Each ends in a line with a format version and
/// a checksum, and is replaced by renaming, so a reader gets a whole file or none.
class CacheFolder {
 public:
  /// An empty path holds nothing and keeps nothing.
  explicit CacheFolder(std::filesystem::path root) : root_(std::move(root)) {}

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }

  /// Nothing if the file is missing or damaged.
  [[nodiscard]] std::optional<std::string> read(const std::filesystem::path& name) const;

  /// False if the folder cannot be written, which only costs the next run some time.
  bool write(const std::filesystem::path& name, std::string_view text) const;

  /// For when storing is the purpose: throws InputError if the folder cannot be written.
  void require_writable() const;

 private:
  std::filesystem::path root_;
};

/// Lower case and hyphens, short enough to stand where StarPU puts a host name.
std::string hardware_key(std::string_view description);

}  // namespace asterism::runtime
