#pragma once

#include <array>

#include "io/hdf5.hpp"
#include "runtime/output_file.hpp"

namespace asterism::io {

/// Fills the chunked arrays of a file that an Hdf5Writer has laid out and closed. Callers compress
/// on their own threads, and only queue to hand the bytes over.
class Hdf5ChunkWriter {
 public:
  Hdf5ChunkWriter(const runtime::OutputFile& output, const std::vector<std::string>& paths);

  /// `array` counts the paths.
  void write(std::size_t array, const std::array<int, 3>& corner,
             std::span<const std::byte> chunk) const;

  void close();

 private:
  [[noreturn]] void fail(std::string_view cause) const;

  const runtime::OutputFile& output_;
  Hdf5Id file_;
  std::vector<Hdf5Id> arrays_;
};

}  // namespace asterism::io
