#pragma once

#include <array>
#include <deque>

#include "base/files/output_file.hpp"
#include "io/hdf5/hdf5.hpp"

namespace asterism::io {

/// The writer of the chunked arrays of a file that an Hdf5Writer has laid out and closed.
class Hdf5ChunkWriter {
 public:
  Hdf5ChunkWriter(const OutputFile& output, const std::vector<std::string>& paths);

  /// From any thread. `array` counts the paths. A caller that finds another one writing leaves the
  /// chunk to that one, and can go on compressing.
  void write(std::size_t array, const std::array<int, 3>& corner, std::span<const std::byte> chunk);

  void close();

 private:
  struct Chunk {
    std::size_t array;
    std::vector<hsize_t> corner;
    std::vector<std::byte> bytes;
  };

  void store(const Chunk& chunk) const;
  [[noreturn]] void fail(std::string_view cause) const;

  const OutputFile& output_;
  Hdf5Id file_;
  std::vector<Hdf5Id> arrays_;
  std::mutex mutex_;
  /// The first is being written.
  std::deque<Chunk> waiting_;
};

}  // namespace asterism::io
