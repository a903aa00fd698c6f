#pragma once

#include "io/hdf5/hdf5_array.hpp"
#include "io/hdf5/virtual/hdf5_selection.hpp"

namespace asterism::io {

/// A part of a virtual data set: the n-th element that is `filled` is the n-th that is `taken`.
struct Mapping {
  Selection filled;
  Selection taken;
  /// Null if its file is missing.
  std::shared_ptr<const Hdf5Array> source;
  /// The source's, as the virtual data set has it.
  std::string file_name;
};

/// Opens the sources that `layout`, a creation property list, names. If the data set can grow,
/// `about.shape` becomes as long as its sources are now.
std::vector<Mapping> read_mappings(Hdf5Array::Description& about, const Hdf5Id& layout,
                                   int nesting);

/// A virtual data set, read from its sources. HDF5 would read what they lack as zeros, and decode
/// on one core. It has the sources' type, so that their largest value still marks a bad pixel.
std::shared_ptr<const Hdf5Array> open_virtual_array(Hdf5Array::Description about,
                                                    const Hdf5Id& layout, int nesting);

}  // namespace asterism::io
