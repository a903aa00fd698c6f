#include "support/inputs/stacks.hpp"

#include <tiffio.h>

#include <array>
#include <cmath>
#include <memory>
#include <random>
#include <stdexcept>

#include "support/inputs/image_files.hpp"

namespace support {
namespace {

using Tiff = std::unique_ptr<TIFF, void (*)(TIFF*)>;

Tiff open_tiff(const fs::path& path, const std::string& mode) {
  Tiff tiff(TIFFOpen(path.c_str(), mode.c_str()), TIFFClose);
  if (!tiff) throw std::runtime_error("cannot open " + path.string());
  return tiff;
}

// A rectangle of one page, with zeros beyond it.
std::string block_of(const Stack& stack, int page, int top, int left, int height, int width,
                     int bits) {
  std::string bytes;
  for (int row = top; row < top + height; ++row) {
    for (int x = left; x < left + width; ++x) {
      const double value = row < stack.height && x < stack.width ? stack(page, row, x) : 0;
      if (bits == 1 && (x - left) % 8 == 0) bytes += '\0';
      if (bits == 1 && value != 0)
        bytes.back() = static_cast<char>(bytes.back() | 128 >> (x - left) % 8);
      if (bits == 8) bytes += bytes_of(static_cast<std::uint8_t>(value));
      if (bits == 16) bytes += bytes_of(static_cast<std::uint16_t>(value));
      if (bits == 32) bytes += bytes_of(static_cast<float>(value));
      if (bits == 64) bytes += bytes_of(static_cast<std::uint64_t>(value));
    }
  }
  return bytes;
}

std::array<hsize_t, 3> shape_of(const Stack& stack) {
  return {static_cast<hsize_t>(stack.pages()), static_cast<hsize_t>(stack.height),
          static_cast<hsize_t>(stack.width)};
}

hid_t text_type(const std::string& value) {
  const hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, value.size());
  return type;
}

std::size_t pass_through(unsigned /*flags*/, std::size_t /*count*/, const unsigned* /*values*/,
                         std::size_t bytes, std::size_t* /*room*/, void** /*data*/) {
  return bytes;
}

}  // namespace

Stack random_stack(int width, int height, int pages, int least, int most, double unit) {
  std::minstd_rand random(static_cast<unsigned>(least + most + pages));
  Stack stack{width, height, std::vector<double>(static_cast<std::size_t>(width * height * pages))};
  for (double& value : stack.values)
    value = unit * (least + static_cast<int>(random() % static_cast<unsigned>(most - least + 1)));
  return stack;
}

Stack pages_of(const Stack& stack, int first, int count) {
  return {stack.width,
          stack.height,
          {stack.values.data() + stack.index(first, 0, 0),
           stack.values.data() + stack.index(first + count, 0, 0)}};
}

void write_tiff(const fs::path& path, const Stack& stack, const TiffStyle& style) {
  fs::create_directories(fs::absolute(path).parent_path());
  const Tiff tiff = open_tiff(path, style.mode);
  const int height = style.tiled ? 16 : style.rows_per_strip;
  const int width = style.tiled ? 16 : stack.width;
  for (int page = 0; page < stack.pages(); ++page) {
    TIFFSetField(tiff.get(), TIFFTAG_IMAGEWIDTH, stack.width);
    TIFFSetField(tiff.get(), TIFFTAG_IMAGELENGTH, stack.height);
    TIFFSetField(tiff.get(), TIFFTAG_BITSPERSAMPLE, style.bits);
    TIFFSetField(tiff.get(), TIFFTAG_SAMPLEFORMAT,
                 style.bits == 32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff.get(), TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff.get(), TIFFTAG_COMPRESSION, style.compression);
    TIFFSetField(tiff.get(), TIFFTAG_IMAGEDESCRIPTION, style.description.c_str());
    TIFFSetField(tiff.get(), style.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, height);
    if (style.tiled) TIFFSetField(tiff.get(), TIFFTAG_TILEWIDTH, width);
    std::uint32_t number = 0;
    for (int top = 0; top < stack.height; top += height) {
      for (int left = 0; left < stack.width; left += width) {
        std::string bytes = block_of(stack, page, top, left,
                                     style.tiled ? height : std::min(height, stack.height - top),
                                     width, style.bits);
        (style.tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip)(
            tiff.get(), number++, bytes.data(), std::ssize(bytes));
      }
    }
    TIFFWriteDirectory(tiff.get());
  }
}

Stack read_tiff(const fs::path& path) {
  const Tiff tiff = open_tiff(path, "r");
  Stack stack;
  do {
    TIFFGetField(tiff.get(), TIFFTAG_IMAGEWIDTH, &stack.width);
    TIFFGetField(tiff.get(), TIFFTAG_IMAGELENGTH, &stack.height);
    std::vector<float> row(static_cast<std::size_t>(stack.width));
    for (int y = 0; y < stack.height; ++y) {
      if (TIFFReadScanline(tiff.get(), row.data(), static_cast<std::uint32_t>(y), 0) < 0)
        throw std::runtime_error("cannot read " + path.string());
      stack.values.insert(stack.values.end(), row.begin(), row.end());
    }
  } while (TIFFReadDirectory(tiff.get()) != 0);
  return stack;
}

std::vector<std::string> page_names(const fs::path& path) {
  const Tiff tiff = open_tiff(path, "r");
  std::vector<std::string> names;
  do {
    const char* name = "";
    TIFFGetField(tiff.get(), TIFFTAG_PAGENAME, &name);
    names.emplace_back(name);
  } while (TIFFReadDirectory(tiff.get()) != 0);
  return names;
}

Hdf5Maker::Hdf5Maker(const fs::path& path) : links_(H5Pcreate(H5P_LINK_CREATE)) {
  // Closing the file then closes all that is open in it.
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
  file_ = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
  H5Pset_create_intermediate_group(links_, 1);
}

Hdf5Maker::~Hdf5Maker() { H5Fclose(file_); }

void Hdf5Maker::frames(const std::string& path, const Stack& stack, hid_t type,
                       const std::vector<hsize_t>& chunk, H5Z_filter_t filter) const {
  const hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
  if (filter != H5Z_FILTER_DEFLATE && filter != H5Z_FILTER_NONE) {
    const H5Z_class2_t made_up{H5Z_CLASS_T_VERS, filter,  1,       1,
                               "made up",        nullptr, nullptr, pass_through};
    H5Zregister(&made_up);
  }
  if (!chunk.empty()) {
    const unsigned level = 1;
    H5Pset_chunk(layout, 3, chunk.data());
    if (filter != H5Z_FILTER_NONE) H5Pset_filter(layout, filter, H5Z_FLAG_MANDATORY, 1, &level);
  }
  const hid_t dataset =
      H5Dcreate2(file_, path.c_str(), type, H5Screate_simple(3, shape_of(stack).data(), nullptr),
                 links_, layout, H5P_DEFAULT);
  if (H5Tget_class(type) == H5T_ENUM) {
    const std::vector<std::int8_t> truths(stack.values.begin(), stack.values.end());
    H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, truths.data());
  } else {
    H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, stack.values.data());
  }
}

void Hdf5Maker::image(const std::string& path, const Stack& image) const {
  const hid_t dataset = H5Dcreate2(file_, path.c_str(), H5T_STD_U32LE,
                                   H5Screate_simple(2, &shape_of(image)[1], nullptr), links_,
                                   H5P_DEFAULT, H5P_DEFAULT);
  H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, image.values.data());
}

void Hdf5Maker::numbers(const std::string& path, const std::vector<double>& values,
                        const std::string& units) const {
  const hsize_t count = values.size();
  const hid_t dataset =
      H5Dcreate2(file_, path.c_str(), H5T_IEEE_F64LE, H5Screate_simple(1, &count, nullptr), links_,
                 H5P_DEFAULT, H5P_DEFAULT);
  H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
  if (units.empty()) return;
  H5Awrite(H5Acreate2(dataset, "units", text_type(units), H5Screate(H5S_SCALAR), H5P_DEFAULT,
                      H5P_DEFAULT),
           text_type(units), units.data());
}

void Hdf5Maker::text(const std::string& path, const std::string& value) const {
  const hsize_t one = 1;
  const hid_t dataset =
      H5Dcreate2(file_, path.c_str(), text_type(value), H5Screate_simple(1, &one, nullptr), links_,
                 H5P_DEFAULT, H5P_DEFAULT);
  H5Dwrite(dataset, text_type(value), H5S_ALL, H5S_ALL, H5P_DEFAULT, value.data());
}

void Hdf5Maker::nexus_class(const std::string& group, const std::string& name) const {
  H5Awrite(H5Acreate2(H5Gcreate2(file_, group.c_str(), links_, H5P_DEFAULT, H5P_DEFAULT),
                      "NX_class", text_type(name), H5Screate(H5S_SCALAR), H5P_DEFAULT, H5P_DEFAULT),
           text_type(name), name.data());
}

void Hdf5Maker::link(const std::string& path, const std::string& file,
                     const std::string& target) const {
  H5Lcreate_external(file.c_str(), target.c_str(), file_, path.c_str(), links_, H5P_DEFAULT);
}

void Hdf5Maker::virtual_frames(const std::string& path, const Stack& stack, const std::string& file,
                               int mapped, hsize_t stride) const {
  const std::array<hsize_t, 3> origin{};
  const std::array<hsize_t, 3> part = shape_of(pages_of(stack, 0, mapped));
  const hid_t space = H5Screate_simple(3, shape_of(stack).data(), nullptr);
  const hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
  H5Sselect_hyperslab(space, H5S_SELECT_SET, origin.data(),
                      std::array<hsize_t, 3>{stride, 1, 1}.data(), part.data(), nullptr);
  H5Pset_virtual(layout, space, file.c_str(), "/frames", H5Screate_simple(3, part.data(), nullptr));
  H5Dcreate2(file_, path.c_str(), H5T_STD_U16LE, space, links_, layout, H5P_DEFAULT);
}

std::vector<double> read_dataset(const fs::path& file, const std::string& path) {
  const hid_t opened = H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t dataset = H5Dopen2(opened, path.c_str(), H5P_DEFAULT);
  if (dataset < 0) throw std::runtime_error("no data set " + path);
  std::vector<double> values(
      static_cast<std::size_t>(H5Sget_simple_extent_npoints(H5Dget_space(dataset))));
  H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
  H5Dclose(dataset);
  H5Fclose(opened);
  return values;
}

}  // namespace support
