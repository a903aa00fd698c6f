#include "io/hdf5/hdf5_filters.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "base/fail.hpp"

namespace asterism::io {

std::vector<ChunkFilter> filters_of(const Hdf5Id& layout) {
  std::vector<ChunkFilter> filters;
  for (int i = 0; i < H5Pget_nfilters(layout); ++i) {
    std::vector<unsigned> values(8);
    std::size_t count = values.size();
    const H5Z_filter_t id = H5Pget_filter2(layout, static_cast<unsigned>(i), nullptr, &count,
                                           values.data(), 0, nullptr, nullptr);
    values.resize(std::min(count, values.size()));
    filters.push_back({id, std::move(values)});
  }
  return filters;
}

void require_plug_ins(const Hdf5Id& layout, const std::string& name) {
  const std::map<int, std::string_view> known = {
      {ChunkFilter::bitshuffle, "bitshuffle"}, {32013, "ZFP"}, {32026, "Blosc2"}};
  std::vector<ChunkFilter> filters = filters_of(layout);
  // One that we cannot decode is why HDF5 has to.
  std::ranges::stable_partition(filters, std::not_fn(can_decode));
  for (const ChunkFilter& filter : filters) {
    if (H5Zfilter_avail(filter.id) > 0) continue;
    std::array<char, 64> own_name{};
    H5Pget_filter_by_id2(layout, filter.id, nullptr, nullptr, nullptr, own_name.size(),
                         own_name.data(), nullptr);
    fail_input(
        "{} needs the HDF5 filter {} ({}), which is not installed; set HDF5_PLUGIN_PATH to its "
        "folder",
        name, filter.id, known.contains(filter.id) ? known.at(filter.id) : own_name.data());
  }
}

void set_lz4_filter(const Hdf5Id& layout, ChunkFormat format) {
  const H5Z_filter_t filter = format.is_shuffled ? ChunkFilter::bitshuffle : ChunkFilter::lz4;
  std::vector<unsigned> values = {0};
  if (format.is_shuffled) {
    values.push_back(ChunkFilter::with_lz4);
    // A plug-in puts these in front by itself.
    if (H5Zfilter_avail(filter) <= 0)
      values.insert(values.begin(), {0, 4, static_cast<unsigned>(format.element_bytes)});
  }
  H5Pset_filter(layout, filter, H5Z_FLAG_OPTIONAL, values.size(), values.data());
}

}  // namespace asterism::io
