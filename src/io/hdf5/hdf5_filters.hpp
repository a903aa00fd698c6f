#pragma once

#include "io/codecs/chunk_codecs.hpp"
#include "io/hdf5/hdf5.hpp"

// `layout` is a data set's creation property list.

namespace asterism::io {

std::vector<ChunkFilter> filters_of(const Hdf5Id& layout);

/// Refuses a data set that HDF5 has to decode and has no filter for.
void require_plug_ins(const Hdf5Id& layout, const std::string& name);

/// For chunks that are written past the filter.
void set_lz4_filter(const Hdf5Id& layout, ChunkFormat format);

}  // namespace asterism::io
