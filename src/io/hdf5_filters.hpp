#pragma once

#include "io/hdf5.hpp"
#include "io/lz4_chunk.hpp"

namespace asterism::io {

inline constexpr H5Z_filter_t lz4_filter = 32004;
inline constexpr H5Z_filter_t bitshuffle_filter = 32008;

/// Lends HDF5 our own LZ4 filters where it has none, and refuses other missing filters.
/// `layout` is a data set's creation property list.
void provide_filters(const Hdf5Id& layout, const std::string& name);

/// For chunks that are written past the filter.
void set_lz4_filter(const Hdf5Id& layout, ChunkFormat format);

/// Set if the one filter is LZ4 or bitshuffle-LZ4.
std::optional<ChunkFormat> lz4_format_of(const Hdf5Id& layout);

}  // namespace asterism::io
