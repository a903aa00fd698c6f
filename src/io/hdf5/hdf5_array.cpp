#include "io/hdf5/hdf5_array.hpp"

#include <array>
#include <climits>
#include <map>

#include "base/fail.hpp"
#include "io/hdf5/hdf5_chunked.hpp"
#include "io/hdf5/virtual/hdf5_virtual.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;

// Nothing for the types that HDF5 has to convert. h5py saves booleans as an enumeration.
std::optional<PixelFormat> format_of(const Hdf5Id& given, const std::string& name) {
  using enum PixelType;
  const H5T_class_t kind = H5Tget_class(given);
  if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM)
    fail_input("{} does not hold numbers", name);
  const Hdf5Id type(kind == H5T_ENUM ? H5Tget_super(given) : H5Tcopy(given));
  const bool big_endian = H5Tget_order(type) == H5T_ORDER_BE;
  for (const PixelType pixel :
       {int8, uint8, int16, uint16, int32, uint32, int64, uint64, float32, float64}) {
    if (H5Tequal(type, hdf5_type({pixel, big_endian})) > 0) return PixelFormat{pixel, big_endian};
  }
  constexpr std::size_t half_bias = 15;
  if (kind == H5T_FLOAT && H5Tget_size(type) == 2 && H5Tget_ebias(type) == half_bias)
    return PixelFormat{float16, big_endian};
  return std::nullopt;
}

/// Data in one piece. It is read past HDF5, whose lock would leave all cores but one waiting.
class ContiguousArray final : public Hdf5Array {
 public:
  ContiguousArray(Description description, PixelFormat format, std::uint64_t offset)
      : Hdf5Array(std::move(description)),
        file_([this] { return std::make_shared<InputFile>(about.files.front()); }),
        file_bytes_(file_.get()->size()),
        format_(format),
        offset_(offset) {}

  [[nodiscard]] bool read(std::uint64_t first, const PixelBuffer& values) const override {
    read_pixels(*file_.get(), offset_ + first * bytes_of(format_.type), format_, values);
    return true;
  }

  // A file that is still being written may end early.
  [[nodiscard]] Presence presence(const ElementRange& range) const override {
    return {offset_ + range.end() * bytes_of(format_.type) > file_bytes_ ? never_written : ""};
  }

 private:
  Reopened<InputFile> file_;
  std::uint64_t file_bytes_;
  PixelFormat format_;
  std::uint64_t offset_;
};

/// Bytes of a data set that have no storage, and why.
struct Lack {
  ElementRange bytes;
  std::string fault;
};

// HDF5 reads zeros beyond the end of the raw files in which a data set may keep its values.
std::vector<Lack> inspect_external_files(const Hdf5Id& dataset, const Hdf5Id& layout,
                                         std::vector<fs::path>& files) {
  const Hdf5Id access(H5Dget_access_plist(dataset));
  const fs::path prefix = name_from(H5Pget_efile_prefix, access);
  std::vector<Lack> lacks;
  std::uint64_t start = 0;
  for (int i = 0; i < H5Pget_external_count(layout); ++i) {
    std::array<char, PATH_MAX> name{};
    off_t skipped = 0;
    hsize_t planned = 0;
    H5Pget_external(layout, static_cast<unsigned>(i), name.size() - 1, name.data(), &skipped,
                    &planned);
    const fs::path& path = files.emplace_back(prefix / name.data());
    const std::uint64_t size = InputFile(path).size();
    const std::uint64_t there = size - std::min(size, static_cast<std::uint64_t>(skipped));
    const std::uint64_t bytes = std::min<std::uint64_t>(planned, UINT64_MAX - start);
    if (there < bytes) {
      lacks.push_back({{start + there, bytes - there},
                       fmt::format("lies beyond the end of {}", path.string())});
    }
    start += bytes;
  }
  return lacks;
}

/// Data that HDF5 reads and decodes itself, for one thread at a time.
class LibraryArray final : public Hdf5Array {
 public:
  LibraryArray(Description description, std::shared_ptr<const ReopenedDataset> dataset,
               std::unique_ptr<const ChunkIndex> chunks, std::vector<Lack> lacks)
      : Hdf5Array(std::move(description)),
        dataset_(std::move(dataset)),
        chunks_(std::move(chunks)),
        lacks_(std::move(lacks)),
        element_bytes_(H5Tget_size(Hdf5Id(H5Dget_type(*dataset_->get())))) {
    for (const fs::path& file : about.files) sizes_.push_back(InputFile(file).size());
  }

  [[nodiscard]] bool read(std::uint64_t first, const PixelBuffer& values) const override {
    const Hdf5Lock lock;
    const std::shared_ptr<const Hdf5Id> dataset = dataset_->get();
    const Hdf5Id in_file(H5Dget_space(*dataset));
    for_each_box(about.shape, {first, values.count}, [&](const Box& box, std::uint64_t offset) {
      const std::vector<hsize_t> start(box.start.begin(), box.start.end());
      const std::vector<hsize_t> sides(box.sides.begin(), box.sides.end());
      const Hdf5Id in_memory(
          H5Screate_simple(static_cast<int>(sides.size()), sides.data(), nullptr));
      if (H5Sget_simple_extent_ndims(in_file) > 0)
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, sides.data(), nullptr);
      const herr_t status = H5Dread(*dataset, hdf5_type({values.type, false}), in_memory, in_file,
                                    H5P_DEFAULT, values.part(offset, 0).data);
      check_sizes();
      if (status < 0) fail_input("cannot read {}: {}", about.name, Hdf5Lock::last_error());
    });
    return true;
  }

  [[nodiscard]] Presence presence(const ElementRange& range) const override {
    for (const auto& [bytes, fault] : lacks_) {
      if (bytes.first < range.end() * element_bytes_ && range.first * element_bytes_ < bytes.end())
        return {fault};
    }
    return {chunks_ && !chunks_->has_all_of(range) ? never_written : ""};
  }

 private:
  void check_sizes() const {
    std::error_code gone;
    for (std::size_t i = 0; i < sizes_.size(); ++i) {
      if (fs::file_size(about.files[i], gone) < sizes_[i])
        fail_run("{} shrank while it was being read", about.files[i].string());
    }
  }

  std::shared_ptr<const ReopenedDataset> dataset_;
  std::unique_ptr<const ChunkIndex> chunks_;
  std::vector<Lack> lacks_;
  std::size_t element_bytes_;
  std::vector<std::uintmax_t> sizes_;
};

// `layout` is a data set's creation property list.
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

// Refuses a data set that HDF5 has to decode and has no filter for.
void require_plug_ins(const Hdf5Id& layout, std::vector<ChunkFilter> filters,
                      const std::string& name) {
  const std::map<int, std::string_view> known = {
      {ChunkFilter::bitshuffle, "bitshuffle"}, {32013, "ZFP"}, {32026, "Blosc2"}};
  // One that we cannot decode is why HDF5 has to.
  std::stable_partition(filters.begin(), filters.end(), std::not_fn(can_decode));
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

bool filters_every_chunk(const Hdf5Id& layout) {
  unsigned options = 0;
  H5Pget_chunk_opts(layout, &options);
  return (options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS) == 0;
}

}  // namespace

std::shared_ptr<const Hdf5Array> open_hdf5_array(const Hdf5File& file, const std::string& path,
                                                 int nesting) {
  const Hdf5Lock lock;
  auto dataset = std::make_shared<const Hdf5Id>(file.open_dataset(path));
  const fs::path holder = name_from(H5Fget_name, *dataset);
  std::string name = file.name_of(path);
  if (holder != file.path()) name += fmt::format(" (in {})", holder.filename().string());
  const std::optional<PixelFormat> format = format_of(Hdf5Id(H5Dget_type(*dataset)), name);
  const Hdf5Id space(H5Dget_space(*dataset));
  const std::vector<hsize_t> sides = sides_of(space);
  Hdf5Array::Description about{
      name, {sides.begin(), sides.end()}, format ? format->type : PixelType::float64, 1, {holder}};
  if (sides.empty()) about.shape = {H5Sget_simple_extent_npoints(space) > 0 ? 1U : 0U};
  double elements = 1;
  for (const hsize_t side : sides) elements *= static_cast<double>(side);
  if (elements > 0x1p56) fail_input("{} is damaged: it claims {:.3g} values", name, elements);

  const Hdf5Id layout(H5Dget_create_plist(*dataset));
  const H5D_layout_t kind = H5Pget_layout(layout);
  if (kind == H5D_VIRTUAL) return open_virtual_array(std::move(about), layout, nesting);
  const haddr_t offset = kind == H5D_CONTIGUOUS ? H5Dget_offset(*dataset) : HADDR_UNDEF;
  const bool is_allocated = kind == H5D_CHUNKED || H5Dget_storage_size(*dataset) > 0;
  if (format && is_allocated && offset != HADDR_UNDEF && H5Pget_external_count(layout) == 0)
    return std::make_shared<ContiguousArray>(std::move(about), *format, offset);

  std::vector<ChunkFilter> filters = filters_of(layout);
  const bool is_ours = format && !filters.empty() && std::ranges::all_of(filters, can_decode) &&
                       filters_every_chunk(layout);
  std::vector<Lack> lacks = inspect_external_files(*dataset, layout, about.files);
  if (!is_allocated) lacks.push_back({{0, UINT64_MAX}, never_written});
  std::optional<ChunkGrid> grid;
  if (kind == H5D_CHUNKED) grid.emplace(about.shape, layout);
  if (!filters.empty()) about.rows_per_chunk = grid.value().rows();
  // Frames are read one by one, so a chunk that spans several has to stay decoded.
  const std::size_t cache =
      filters.empty() || is_ours ? 0 : grid.value().cache_bytes(bytes_of(about.type));
  // A data set keeps the cache with which it was first opened.
  if (cache > 0) dataset.reset();
  const auto open = [parent = file.path(), path, cache] {
    const Hdf5Lock reopening;
    return std::make_shared<Hdf5Id>(Hdf5File(parent).open_dataset(path, cache));
  };
  auto reopened = std::make_shared<ReopenedDataset>(open, std::move(dataset));
  auto chunks = grid ? std::make_unique<ChunkIndex>(*grid, reopened, holder) : nullptr;
  if (is_ours) {
    return std::make_shared<ChunkedArray>(std::move(about), *format, std::move(filters),
                                          std::move(chunks), *reopened->get());
  }
  require_plug_ins(layout, std::move(filters), name);
  return std::make_shared<LibraryArray>(std::move(about), std::move(reopened), std::move(chunks),
                                        std::move(lacks));
}

}  // namespace asterism::io
