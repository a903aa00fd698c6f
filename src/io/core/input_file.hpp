#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>

namespace asterism::io {

/// A binary file, open for reading from any thread. Failures are InputErrors that name it.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::uint64_t size() const;

  /// Fills `bytes`. Sizes are checked beforehand, so a file that ends early is a RunError.
  void read_at(std::uint64_t offset, std::span<std::byte> bytes) const;

  /// Has the operating system start reading, without waiting for it.
  void prefetch(std::uint64_t offset, std::size_t bytes) const;

 private:
  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace asterism::io
