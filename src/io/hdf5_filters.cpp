#include "io/hdf5_filters.hpp"

#include <array>
#include <cstring>
#include <map>
#include <set>

#include "runtime/fail.hpp"

namespace asterism::io {
namespace {

constexpr unsigned with_lz4 = 2;

// Bitshuffle's values are two for its version, the element's size, the block's and the compressor.
std::optional<ChunkFormat> format_of(H5Z_filter_t filter, std::span<const unsigned> values) {
  if (filter == lz4_filter) return ChunkFormat{false, 1};
  if (filter == bitshuffle_filter && values.size() > 4 && values[2] > 0 && values[4] == with_lz4)
    return ChunkFormat{true, values[2]};
  return std::nullopt;
}

struct Filter {
  H5Z_filter_t id;
  std::array<char, 64> name{};
  std::optional<ChunkFormat> format;

  Filter(const Hdf5Id& layout, int position) {
    std::array<unsigned, 8> values{};
    std::size_t count = values.size();
    id = H5Pget_filter2(layout, static_cast<unsigned>(position), nullptr, &count, values.data(),
                        name.size(), name.data(), nullptr);
    format = format_of(id, values);
  }
};

// Empty if it is damaged.
std::vector<std::byte> decoded(std::span<const std::byte> chunk, ChunkFormat format) {
  const std::optional<ChunkHeader> header = read_chunk_header(chunk, format);
  if (!header || list_blocks(chunk, format, header->raw_bytes).empty()) return {};
  std::vector<std::byte> raw(header->raw_bytes);
  if (!decode_chunk(chunk, format, raw)) raw.clear();
  return raw;
}

// It encodes too, or else nobody in this process could create a data set with that filter.
template <H5Z_filter_t filter>
std::size_t apply(unsigned flags, std::size_t count, const unsigned* values, std::size_t bytes,
                  std::size_t* capacity, void** buffer) noexcept try {
  const std::optional<ChunkFormat> format = format_of(filter, {values, count});
  if (!format) return 0;
  const std::span given(static_cast<const std::byte*>(*buffer), bytes);
  const std::vector<std::byte> result =
      (flags & H5Z_FLAG_REVERSE) != 0 ? decoded(given, *format) : encode_chunk(given, *format);
  void* room = result.empty() ? nullptr : H5allocate_memory(result.size(), false);
  if (room == nullptr) return 0;
  H5free_memory(std::exchange(*buffer, std::memcpy(room, result.data(), result.size())));
  return *capacity = result.size();
} catch (const std::bad_alloc&) {
  return 0;
}

// Guarded by Hdf5Lock.
std::set<H5Z_filter_t> lent_filters;

bool has_plug_in(H5Z_filter_t filter) {
  return !lent_filters.contains(filter) && H5Zfilter_avail(filter) > 0;
}

}  // namespace

void provide_filters(const Hdf5Id& layout, const std::string& name) {
  const std::map<H5Z_filter_t, std::string_view> known = {{32000, "LZF"},
                                                          {32001, "Blosc"},
                                                          {bitshuffle_filter, "bitshuffle"},
                                                          {32015, "Zstandard"},
                                                          {32026, "Blosc2"}};
  for (int i = 0; i < H5Pget_nfilters(layout); ++i) {
    const Filter filter(layout, i);
    if (has_plug_in(filter.id)) continue;
    if (!filter.format) {
      fail_input(
          "{} needs the HDF5 filter {} ({}), which is not installed; set HDF5_PLUGIN_PATH to its "
          "folder",
          name, filter.id, known.contains(filter.id) ? known.at(filter.id) : filter.name.data());
    }
    const bool is_plain = filter.id == lz4_filter;
    const H5Z_class2_t ours{.version = H5Z_CLASS_T_VERS,
                            .id = filter.id,
                            .encoder_present = 1,
                            .decoder_present = 1,
                            .name = is_plain ? "lz4" : "bitshuffle",
                            .filter = is_plain ? apply<lz4_filter> : apply<bitshuffle_filter>};
    if (lent_filters.insert(filter.id).second) H5Zregister(&ours);
  }
}

void set_lz4_filter(const Hdf5Id& layout, ChunkFormat format) {
  const H5Z_filter_t filter = format.is_shuffled ? bitshuffle_filter : lz4_filter;
  std::vector<unsigned> values = {0};
  if (format.is_shuffled) {
    values.push_back(with_lz4);
    // The plug-in puts these in front by itself.
    if (!has_plug_in(filter))
      values.insert(values.begin(), {0, 4, static_cast<unsigned>(format.element_bytes)});
  }
  H5Pset_filter(layout, filter, H5Z_FLAG_OPTIONAL, values.size(), values.data());
}

std::optional<ChunkFormat> lz4_format_of(const Hdf5Id& layout) {
  return H5Pget_nfilters(layout) == 1 ? Filter(layout, 0).format : std::nullopt;
}

}  // namespace asterism::io
