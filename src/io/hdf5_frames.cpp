#include "io/hdf5_frames.hpp"

#include <algorithm>
#include <climits>

#include "io/hdf5_chunks.hpp"
#include "io/hdf5_storage.hpp"
#include "io/joined_frames.hpp"
#include "runtime/fail.hpp"

namespace asterism::io {
namespace {

// Nothing for the types that HDF5 has to convert.
std::optional<PixelFormat> format_of(const Hdf5Id& type) {
  using enum PixelType;
  for (const PixelType pixel : {int8, uint8, int16, uint16, int32, uint32, float32, float64}) {
    for (const bool big_endian : {false, true}) {
      if (H5Tequal(type, hdf5_type({pixel, big_endian})) > 0) return PixelFormat{pixel, big_endian};
    }
  }
  return std::nullopt;
}

void require_numbers(const Hdf5Id& type, const std::string& name) {
  // h5py saves booleans as an enumeration.
  const H5T_class_t kind = H5Tget_class(type);
  if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM)
    fail_input("{} does not hold numbers", name);
}

class Hdf5Frames final : public Frames {
 public:
  Hdf5Frames(Description description, Hdf5Id dataset, Hdf5Storage storage)
      : Frames(std::move(description)), dataset_(std::move(dataset)), storage_(std::move(storage)) {
    for (const std::filesystem::path& file : about.files) sizes_.push_back(InputFile(file).size());
  }

  void read(int frame, int first_row, const PixelBuffer& pixels) const override {
    const auto width = static_cast<hsize_t>(about.width);
    const std::array<hsize_t, 3> start = {static_cast<hsize_t>(frame),
                                          static_cast<hsize_t>(first_row), 0};
    const std::array<hsize_t, 3> count = {1, pixels.count / width, width};
    const std::size_t skipped = 3 - storage_.shape.size();

    const Hdf5Lock lock;
    const Hdf5Id in_file(H5Dget_space(dataset_));
    const Hdf5Id in_memory(
        H5Screate_simple(static_cast<int>(3 - skipped), &count[skipped], nullptr));
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &start[skipped], nullptr, &count[skipped],
                        nullptr);
    const hid_t type = hdf5_type({pixels.type, false});
    const herr_t status = H5Dread(dataset_, type, in_memory, in_file, H5P_DEFAULT, pixels.data);
    check_sizes();
    if (status < 0)
      fail_input("cannot read frame {} of {}: {}", frame, about.name, Hdf5Lock::last_error());
  }

  void require(int frame) const override {
    const auto number = static_cast<hsize_t>(frame);
    const auto holds = [&](const Hdf5Storage::Mapped& part) { return part.holds(number); };
    if (storage_.mapped && storage_.shape.size() == 3 &&
        std::none_of(storage_.mapped->begin(), storage_.mapped->end(), holds)) {
      fail_input("frame {} of the virtual data set {} has no source, so it would read as zeros",
                 frame, about.name);
    }
    if (!is_written(number))
      fail_input("{} was never written, so it would read as zeros", name_of(frame));
  }

 private:
  // HDF5 reads zeros beyond the end of a file.
  void check_sizes() const {
    std::error_code gone;
    for (std::size_t i = 0; i < sizes_.size(); ++i) {
      if (std::filesystem::file_size(about.files[i], gone) < sizes_[i])
        fail_run("{} shrank while it was being read", about.files[i].string());
    }
  }

  // A scan that was aborted leaves frames without a single chunk.
  [[nodiscard]] bool is_written(hsize_t frame) const {
    const Hdf5Lock lock;
    std::array<hsize_t, 3> chunk{};
    if (H5Pget_chunk(Hdf5Id(H5Dget_create_plist(dataset_)), 3, chunk.data()) != 3) return true;
    for (hsize_t row = 0; row < storage_.shape[1]; row += chunk[1]) {
      for (hsize_t column = 0; column < storage_.shape[2]; column += chunk[2]) {
        const std::array corner = {frame / chunk[0] * chunk[0], row, column};
        hsize_t bytes = 0;
        if (H5Dget_chunk_storage_size(dataset_, corner.data(), &bytes) >= 0 && bytes > 0)
          return true;
      }
    }
    return false;
  }

  Hdf5Id dataset_;
  Hdf5Storage storage_;
  std::vector<std::uintmax_t> sizes_;
};

// Frames are read one by one, so a chunk that spans several has to stay decoded.
Hdf5Id caching_access(const Hdf5Storage& storage, const ImageLayout& layout) {
  constexpr std::size_t most_bytes = std::size_t{512} << 20U;
  constexpr std::size_t slots = 12421;
  Hdf5Id access(H5Pcreate(H5P_DATASET_ACCESS));
  if (storage.chunk[2] > 1)
    H5Pset_chunk_cache(
        access, slots,
        std::min<std::size_t>(2 * storage.chunk[2] * layout.image_bytes(), most_bytes), 1);
  return access;
}

// The sources of a virtual data set, if they simply follow one another and have its type.
std::vector<FramePart> parts_of(Hdf5Storage storage, const Hdf5Id& type) {
  std::ranges::sort(storage.stretches, {}, &Hdf5Storage::Stretch::first);
  std::vector<FramePart> parts;
  hsize_t next = 0;
  for (const auto& [first, count, file, path, first_in_source] : storage.stretches) {
    if (first != next ||
        H5Tequal(type, Hdf5Id(H5Dget_type(Hdf5File(file).open_dataset(path)))) <= 0)
      return {};
    next += count;
    parts.push_back({[file = file, path = path] { return open_hdf5_frames(Hdf5File(file), path); },
                     static_cast<int>(first_in_source), static_cast<int>(count)});
  }
  if (!storage.mapped || parts.size() != storage.mapped->size() || next != storage.shape[0])
    return {};
  return parts;
}

}  // namespace

std::shared_ptr<Frames> open_hdf5_frames(const Hdf5File& file, const std::string& path) {
  const Hdf5Lock lock;
  std::string name = file.name_of(path);
  Hdf5Storage storage = inspect_storage(file.open_dataset(path), name);
  if (storage.files.front() != file.path())
    name += fmt::format(" (in {})", storage.files.front().filename().string());
  const std::vector<hsize_t>& shape = storage.shape;
  if (shape.size() != 2 && shape.size() != 3)
    fail_input("{} has {} dimensions; expected frames, rows and columns", name, shape.size());
  const auto side = [](hsize_t size) { return static_cast<int>(std::min<hsize_t>(size, INT_MAX)); };
  const Hdf5Id type(H5Dget_type(file.open_dataset(path)));
  require_numbers(type, name);
  const std::optional<PixelFormat> format = format_of(type);
  ImageLayout layout{side(shape.back()), side(shape.end()[-2]),
                     shape.size() == 3 ? side(shape[0]) : 1,
                     format ? format->type : PixelType::float32, format && format->big_endian};

  // Data in one piece is read past the library, whose lock would leave all cores but one waiting.
  Hdf5Id dataset = file.open_dataset(path, caching_access(storage, layout));
  const bool is_contiguous = H5Pget_layout(Hdf5Id(H5Dget_create_plist(dataset))) == H5D_CONTIGUOUS;
  layout.first_offset = is_contiguous ? H5Dget_offset(dataset) : HADDR_UNDEF;
  if (format && layout.first_offset != HADDR_UNDEF)
    return open_plain_frames(name, storage.files.front(), layout);
  Frames::Description description{name,        layout.width,           layout.height, layout.count,
                                  layout.type, side(storage.chunk[1]), storage.files};
  if (format && !format->big_endian) {
    if (auto frames = open_chunk_frames(description, dataset)) return frames;
  }
  if (std::vector<FramePart> parts = parts_of(storage, type); !parts.empty())
    return join_frames(name, std::move(parts), {}, storage.files.front());
  return std::make_shared<Hdf5Frames>(std::move(description), std::move(dataset),
                                      std::move(storage));
}

std::vector<double> read_hdf5_numbers(const Hdf5File& file, const std::string& path) {
  constexpr hssize_t most = 1 << 24;
  const Hdf5Lock lock;
  const std::string name = file.name_of(path);
  const Hdf5Id dataset = file.open_dataset(path);
  inspect_storage(dataset, name);
  require_numbers(Hdf5Id(H5Dget_type(dataset)), name);
  const hssize_t count = H5Sget_simple_extent_npoints(Hdf5Id(H5Dget_space(dataset)));
  if (count < 1 || count > most)
    fail_input("{} has {} values; expected 1 to {}", name, count, most);
  std::vector<double> values(static_cast<std::size_t>(count));
  if (H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) < 0) {
    fail_input("cannot read {}: {}", name, Hdf5Lock::last_error());
  }
  return values;
}

}  // namespace asterism::io
