#pragma once

#include "io/frames.hpp"
#include "io/hdf5.hpp"

namespace asterism::io {

/// Frames that are one LZ4 or bitshuffle-LZ4 chunk each, which are read and decoded outside HDF5's
/// lock. Null if the data set is of another kind; otherwise it is taken over.
std::shared_ptr<Frames> open_chunk_frames(Frames::Description description, Hdf5Id& dataset);

}  // namespace asterism::io
