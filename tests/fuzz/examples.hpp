#pragma once

#include <string>
#include <vector>

#include "io/codecs/chunk_codecs.hpp"

// Small sound files of each format, with as many of its features as they can have.

namespace fuzz::examples {

using Files = std::vector<std::string>;

Files star();
Files xmd();
Files cs();
Files npy();
Files mrc();
Files spider();
Files edf();
Files cbf();
Files fit2d_mask();
Files smv();
Files mar345();
Files bruker();
Files bzip2();
Files poni();
Files xtekct();
Files numbers();
/// The first byte gives the elements' size in bits 0 and 1, and the shuffling in bit 2.
Files lz4();
/// The first byte picks one of `pipelines`, and the rest is a chunk of `chunk_bytes`.
Files chunks();
const std::vector<std::vector<asterism::io::ChunkFilter>>& pipelines();
inline constexpr std::size_t chunk_bytes = 21 * 7 * 4;

}  // namespace fuzz::examples
