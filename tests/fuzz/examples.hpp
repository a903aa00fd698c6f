#pragma once

#include <string>
#include <vector>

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
Files poni();
Files numbers();
/// The first byte gives the elements' size in bits 0 and 1, and the shuffling in bit 2.
Files lz4();

}  // namespace fuzz::examples
