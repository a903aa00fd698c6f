#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace asterism::runtime {

/// A file that appears under its name only when it is whole. Until then it has a hidden name
/// beside it, which the destructor removes.
class OutputFile {
 public:
  /// Throws InputError if the file cannot be created.
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Any thread may write its own part.
  void write_at(std::uint64_t offset, std::span<const std::byte> bytes) const;
  void write(std::string_view text) const { write_at(0, std::as_bytes(std::span(text))); }

  /// Frees the descriptor of a whole file that has to wait for others.
  void close();
  void commit();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// For a library that opens files itself.
  [[nodiscard]] const std::filesystem::path& partial_path() const { return partial_; }

 private:
  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path partial_;
  int descriptor_ = -1;
  bool is_in_memory_ = false;
  mutable std::atomic<int> writers_ = 0;
};

/// Throws RunError, with the name, unless all the bytes are written.
void write_whole(int descriptor, const std::filesystem::path& name, std::uint64_t offset,
                 std::span<const std::byte> bytes);

/// Refuses, before the work starts, outputs that cannot be written, that name an input or that
/// name each other. Empty paths are passed over.
void check_outputs(const std::vector<std::filesystem::path>& outputs,
                   const std::vector<std::filesystem::path>& inputs);

}  // namespace asterism::runtime
