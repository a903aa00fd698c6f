#pragma once

#include "io/hdf5/hdf5_array.hpp"

namespace asterism::io {

/// A virtual data set, read from its sources. HDF5 would read what they lack as zeros, and decode
/// on one core. It has the sources' type, so that their largest value still marks a bad pixel.
std::shared_ptr<const Hdf5Array> open_virtual_array(Hdf5Array::Description about,
                                                    const Hdf5Id& layout, int nesting);

}  // namespace asterism::io
