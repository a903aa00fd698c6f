#pragma once

#include <bzlib.h>

#include <vector>

#include "io/core/input_file.hpp"

namespace asterism::io {

/// The contents of a file of one or more bzip2 streams. Going back starts it anew.
class Bzip2Reader {
 public:
  explicit Bzip2Reader(const std::filesystem::path& path);
  ~Bzip2Reader();
  Bzip2Reader(const Bzip2Reader&) = delete;
  Bzip2Reader& operator=(const Bzip2Reader&) = delete;

  /// Returns how many bytes it filled, which is fewer at the end.
  std::size_t read_some(std::uint64_t offset, std::span<char> bytes);

 private:
  void begin_stream();
  std::size_t read_on(std::span<char> bytes);

  InputFile file_;
  std::uint64_t file_bytes_ = file_.size();
  std::vector<char> input_ = std::vector<char>(1 << 16);
  bz_stream stream_{};
  bool is_between_streams_ = true;
  /// In the file, and in its contents.
  std::uint64_t taken_ = 0;
  std::uint64_t position_ = 0;
};

}  // namespace asterism::io
