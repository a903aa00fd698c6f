#include "io/hdf5_storage.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <climits>

#include "io/hdf5_filters.hpp"
#include "runtime/fail.hpp"
#include "runtime/input_record.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;

constexpr int deepest_nesting = 8;

// For HDF5's functions that give a name's length when they get no buffer.
template <class Get>
std::string name_from(Get get) {
  std::string name(static_cast<std::size_t>(std::max<ssize_t>(get(nullptr, 0), 0)), '\0');
  get(name.data(), name.size() + 1);
  return name;
}

std::optional<fs::path> find_source(const fs::path& source, const fs::path& master) {
  return source == "." ? master : find_linked_file(source, master, "HDF5_VDS_PREFIX");
}

// Raw files in which a data set keeps its values.
void note_external_storage(const Hdf5Id& dataset, const Hdf5Id& layout) {
  const Hdf5Id access(H5Dget_access_plist(dataset));
  const fs::path prefix = name_from(
      [&](char* out, std::size_t size) { return H5Pget_efile_prefix(access, out, size); });
  for (int i = 0; i < H5Pget_external_count(layout); ++i) {
    std::array<char, PATH_MAX> name{};
    H5Pget_external(layout, static_cast<unsigned>(i), name.size() - 1, name.data(), nullptr,
                    nullptr);
    runtime::InputRecord::note(prefix / name.data());
  }
}

bool covers(const std::vector<hsize_t>& shape, const Hdf5Id& wanted, const Hdf5Id& filled) {
  if (H5Sget_select_type(wanted) == H5S_SEL_ALL) {
    hssize_t points = 1;
    for (const hsize_t side : shape) points *= static_cast<hssize_t>(side);
    return points >= H5Sget_select_npoints(filled);
  }
  std::array<hsize_t, H5S_MAX_RANK> first{};
  std::array<hsize_t, H5S_MAX_RANK> last{};
  H5Sget_select_bounds(wanted, first.data(), last.data());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (last[axis] != H5S_UNLIMITED && last[axis] >= shape[axis]) return false;
  }
  return true;
}

// The first and the number of the frames, if a selection is whole frames without a gap.
std::optional<std::pair<hsize_t, hsize_t>> whole_frames(const Hdf5Id& selection,
                                                        const std::vector<hsize_t>& shape) {
  if (shape.size() != 3) return std::nullopt;
  if (H5Sget_select_type(selection) == H5S_SEL_ALL) return std::pair(hsize_t{0}, shape[0]);
  std::array<hsize_t, H5S_MAX_RANK> first{};
  std::array<hsize_t, H5S_MAX_RANK> last{};
  H5Sget_select_bounds(selection, first.data(), last.data());
  const hsize_t count = last[0] - first[0] + 1;
  if (static_cast<hsize_t>(H5Sget_select_npoints(selection)) != count * shape[1] * shape[2])
    return std::nullopt;
  return std::pair(first[0], count);
}

Hdf5Storage inspect(const Hdf5Id& dataset, const std::string& name, int nesting);

// They make the data set only as long as they are, so a missing one is its end.
void add_numbered_sources(const std::string& file, const std::string& path, int nesting,
                          const Hdf5Storage& storage) {
  // "%%b" is no number, and would name the same source for ever.
  std::string previous;
  for (int number = 0;; ++number) {
    const auto numbered = [&](std::string text) {
      for (std::size_t at = 0; (at = text.find('%', at)) != std::string::npos; ++at)
        text.replace(at, 2, text.compare(at, 2, "%b") == 0 ? std::to_string(number) : "%");
      return text;
    };
    const std::optional<fs::path> found = find_source(numbered(file), storage.files.front());
    const std::string both = numbered(file) + numbered(path);
    if (!found || std::exchange(previous, both) == both) return;
    const Hdf5File source(*found);
    if (!source.has_link(numbered(path))) return;
    inspect(source.open_dataset(numbered(path)), source.name_of(numbered(path)), nesting + 1);
  }
}

void add_source(const Hdf5Id& layout, std::size_t i, const std::string& name, int nesting,
                Hdf5Storage& storage) {
  const std::string file = name_from(
      [&](char* out, std::size_t size) { return H5Pget_virtual_filename(layout, i, out, size); });
  const std::string path = name_from(
      [&](char* out, std::size_t size) { return H5Pget_virtual_dsetname(layout, i, out, size); });
  const Hdf5Id filled(H5Pget_virtual_vspace(layout, i));
  std::array<hsize_t, H5S_MAX_RANK> first{};
  std::array<hsize_t, H5S_MAX_RANK> last{};
  H5Sget_select_bounds(filled, first.data(), last.data());
  Hdf5Storage::Mapped mapped{first[0], last[0]};
  std::array<hsize_t, H5S_MAX_RANK> stride{};
  std::array<hsize_t, H5S_MAX_RANK> block{};
  if (H5Sget_regular_hyperslab(filled, nullptr, stride.data(), nullptr, block.data()) >= 0 &&
      stride[0] > 0)
    mapped = {first[0], last[0], stride[0], block[0]};
  storage.mapped->push_back(mapped);
  if ((file + path).find("%b") != std::string::npos)
    return add_numbered_sources(file, path, nesting, storage);

  const std::optional<fs::path> found = find_source(file, storage.files.front());
  if (!found)
    fail_input("{} is a virtual data set whose source {} is missing, so it would read as zeros",
               name, file);
  const Hdf5File source(*found);
  const Hdf5Storage inner = inspect(source.open_dataset(path), source.name_of(path), nesting + 1);
  if (!covers(inner.shape, Hdf5Id(H5Pget_virtual_srcspace(layout, i)), filled)) {
    fail_input("{} is a virtual data set that needs more of {} than its {}", name,
               source.name_of(path), fmt::join(inner.shape, " x "));
  }
  const auto taken = whole_frames(Hdf5Id(H5Pget_virtual_srcspace(layout, i)), inner.shape);
  const auto placed = whole_frames(filled, storage.shape);
  if (taken && placed && taken->second == placed->second && inner.shape[2] == storage.shape[2])
    storage.stretches.push_back({placed->first, placed->second, *found, path, taken->first});
  for (std::size_t axis = 0; axis < 3; ++axis)
    storage.chunk[axis] = std::max(storage.chunk[axis], inner.chunk[axis]);
  storage.files.insert(storage.files.end(), inner.files.begin(), inner.files.end());
}

Hdf5Storage inspect(const Hdf5Id& dataset, const std::string& name, int nesting) {
  if (nesting > deepest_nesting)
    fail_input("{} is a virtual data set that leads back to itself", name);
  Hdf5Storage storage;
  storage.files.emplace_back(
      name_from([&](char* out, std::size_t size) { return H5Fget_name(dataset, out, size); }));
  const Hdf5Id space(H5Dget_space(dataset));
  storage.shape = shape_of(dataset);

  const Hdf5Id layout(H5Dget_create_plist(dataset));
  if (H5Pget_layout(layout) == H5D_VIRTUAL) {
    std::size_t sources = 0;
    H5Pget_virtual_count(layout, &sources);
    storage.mapped.emplace();
    for (std::size_t i = 0; i < sources; ++i) add_source(layout, i, name, nesting, storage);
    return storage;
  }
  provide_filters(layout, name);
  note_external_storage(dataset, layout);
  if (H5Sget_simple_extent_npoints(space) > 0 && H5Dget_storage_size(dataset) == 0) {
    fail_input("{} was never written, so it would read as zeros", name);
  }
  if (H5Pget_nfilters(layout) > 0) {
    std::vector<hsize_t> chunk(storage.shape.size());
    H5Pget_chunk(layout, static_cast<int>(chunk.size()), chunk.data());
    std::copy_n(chunk.rbegin(), std::min<std::size_t>(chunk.size(), 3), storage.chunk.begin());
  }
  return storage;
}

}  // namespace

Hdf5Storage inspect_storage(const Hdf5Id& dataset, const std::string& name) {
  const Hdf5Lock lock;
  return inspect(dataset, name, 0);
}

}  // namespace asterism::io
