#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

struct gzFile_s;

namespace asterism::io {

class Bzip2Reader;

/// A file that may be compressed with gzip or bzip2. Going back in one that is starts it anew.
class GzipFile {
 public:
  explicit GzipFile(std::filesystem::path path);
  ~GzipFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Fewer than `most` bytes at the end of the file.
  std::string text_at(std::uint64_t offset, std::size_t most);

  /// Throws InputError if the file ends early.
  void read_at(std::uint64_t offset, std::span<std::byte> bytes);
  std::vector<std::byte> bytes_at(std::uint64_t offset, std::size_t count);
  void require_length(std::uint64_t bytes);

 private:
  std::size_t read_some(std::uint64_t offset, void* bytes, std::size_t most);

  std::filesystem::path path_;
  /// One of these two is set.
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::unique_ptr<Bzip2Reader> bzip2_;
};

/// Whether it ends in .gz or .bz2.
bool is_compressed_name(const std::filesystem::path& path);

}  // namespace asterism::io
