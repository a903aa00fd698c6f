#pragma once

#include "support/inputs/stacks.hpp"

// Detector files, written without the product's code.

namespace support {

/// NumPy's name for a type, such as "<u2", ">i4" or "<f8".
using TypeName = std::string;

std::string bytes_of(const std::vector<double>& values, const TypeName& type);
hid_t hdf5_type(const TypeName& type);

/// `items` are further lines of each header.
std::string format_edf(const Stack& stack, const TypeName& type, const std::string& items = "");
std::string format_cbf(const Stack& frame, const std::string& lines = "");
std::string format_npy(const Stack& stack, const TypeName& type);
std::string format_fit2d_mask(const Stack& mask);

struct ChunkStyle {
  TypeName type = "<u4";
  bool bitshuffle = true;
  std::size_t block_bytes = 8192;
};

std::string compress_frame(const Stack& frame, const ChunkStyle& style);
std::vector<std::string> compress_frames(const Stack& stack, const ChunkStyle& style);

/// A file whose /entry/data/data has the stack's shape and these chunks, each of `rows` rows of a
/// frame or by default of all. An empty one is not written.
void write_chunks(const fs::path& path, const Stack& stack, const ChunkStyle& style,
                  const std::vector<std::string>& chunks, int rows = 0);

inline void write_packed(const fs::path& path, const Stack& stack, const ChunkStyle& style = {}) {
  write_chunks(path, stack, style, compress_frames(stack, style));
}

/// NAME_master.h5, with `links` links to NAME_data_000001.h5 and so on, which hold `per_file`
/// frames.
void write_eiger(const std::string& name, const Stack& stack, int per_file, int links,
                 const std::vector<double>& pixel_mask = {});

}  // namespace support
