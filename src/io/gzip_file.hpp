#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

struct gzFile_s;

namespace asterism::io {

/// A file that may or may not be compressed with gzip. Going back in one that is starts it anew.
class GzipFile {
 public:
  explicit GzipFile(std::filesystem::path path);
  ~GzipFile();
  GzipFile(const GzipFile&) = delete;
  GzipFile& operator=(const GzipFile&) = delete;

  /// Fewer than `most` bytes at the end of the file.
  std::string text_at(std::uint64_t offset, std::size_t most);

  /// Throws InputError if the file ends early.
  void read_at(std::uint64_t offset, std::span<std::byte> bytes);
  void require_length(std::uint64_t bytes);

 private:
  std::size_t read_some(std::uint64_t offset, void* bytes, std::size_t most);

  std::filesystem::path path_;
  gzFile_s* file_;
};

}  // namespace asterism::io
