#include "io/hdf5/hdf5_writer.hpp"

#include <cerrno>
#include <cstring>

#include "base/fail.hpp"
#include "io/codecs/chunk_codecs.hpp"
#include "io/core/text.hpp"

namespace asterism::io {
namespace {

Hdf5Id text_type(std::size_t bytes = H5T_VARIABLE) {
  Hdf5Id type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, bytes);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

// For chunks that are written past the filter.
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

Hdf5Id file_access(bool is_to_grow) {
  Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS));
  if (is_to_grow) H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
  return access;
}

}  // namespace

Hdf5Writer::Hdf5Writer(const OutputFile& output, bool is_to_grow)
    : output_(output),
      file_(checked(H5Fcreate(output.partial_path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT,
                              file_access(is_to_grow)))) {}

hid_t Hdf5Writer::checked(hid_t result) const {
  if (result < 0) fail_run("cannot write {}: {}", output_.path().string(), Hdf5Lock::last_error());
  return result;
}

void Hdf5Writer::add_group(const std::string& path, const std::string& nexus_class) {
  const Hdf5Id group(
      checked(H5Gcreate2(file_, path.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
  if (!nexus_class.empty()) add_attribute(path, "NX_class", {nexus_class});
}

void Hdf5Writer::add_text(const std::string& path, const std::string& text) {
  add_texts(path, {as_utf8(text).c_str()}, {});
}

void Hdf5Writer::add_texts(const std::string& path, const std::vector<const char*>& utf8,
                           const std::vector<int>& shape) {
  const Hdf5Id type = text_type();
  const Hdf5Id dataset = add_array(path, type, shape);
  checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                   static_cast<const void*>(utf8.data())));
}

void Hdf5Writer::add_numbers(const std::string& path, const std::vector<double>& values,
                             const std::string& units) {
  const Hdf5Id dataset = add_array(path, H5T_IEEE_F64LE, {static_cast<int>(values.size())});
  checked(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  if (!units.empty()) add_attribute(path, "units", {units});
}

void Hdf5Writer::add_attribute(const std::string& path, const char* name,
                               const std::vector<std::string>& texts) {
  std::vector<const char*> characters;
  characters.reserve(texts.size());
  for (const std::string& text : texts) characters.push_back(text.c_str());
  const hsize_t count = texts.size();
  const Hdf5Id type = text_type();
  const Hdf5Id space(count == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &count, nullptr));
  const Hdf5Id object(checked(H5Oopen(file_, path.c_str(), H5P_DEFAULT)));
  const Hdf5Id attribute(checked(H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT)));
  checked(H5Awrite(attribute, type, static_cast<const void*>(characters.data())));
}

void Hdf5Writer::add_attribute(const std::string& path, const char* name, std::int64_t value) {
  const Hdf5Id space(H5Screate(H5S_SCALAR));
  const Hdf5Id attribute(checked(H5Acreate_by_name(file_, path.c_str(), name, H5T_STD_I64LE, space,
                                                   H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
  checked(H5Awrite(attribute, H5T_NATIVE_INT64, &value));
}

void Hdf5Writer::add_scalar(const std::string& path, std::int64_t value) {
  const Hdf5Id dataset = add_array(path, H5T_STD_I32LE, {});
  checked(H5Dwrite(dataset, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value));
}

void Hdf5Writer::add_number(const std::string& path, double value, const std::string& units) {
  const Hdf5Id dataset = add_array(path, H5T_IEEE_F64LE, {});
  checked(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value));
  add_attribute(path, "units", {units});
}

void Hdf5Writer::add_link(const std::string& path, const std::string& target,
                          const std::string& file) {
  checked(file.empty()
              ? H5Lcreate_soft(target.c_str(), file_, path.c_str(), H5P_DEFAULT, H5P_DEFAULT)
              : H5Lcreate_external(file.c_str(), target.c_str(), file_, path.c_str(), H5P_DEFAULT,
                                   H5P_DEFAULT));
}

Hdf5Id Hdf5Writer::add_array(const std::string& path, hid_t type, const std::vector<int>& shape,
                             hid_t layout) {
  const std::vector<hsize_t> sides(shape.begin(), shape.end());
  const Hdf5Id space(H5Screate_simple(static_cast<int>(sides.size()), sides.data(), nullptr));
  return Hdf5Id(
      checked(H5Dcreate2(file_, path.c_str(), type, space, H5P_DEFAULT, layout, H5P_DEFAULT)));
}

std::uint64_t Hdf5Writer::reserve(const std::string& path, PixelType type,
                                  const std::vector<int>& shape) {
  const Hdf5Id layout(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER);
  return H5Dget_offset(add_array(path, hdf5_type({type, false}), shape, layout));
}

void Hdf5Writer::add_empty_list(const std::string& path, hid_t type, const std::vector<int>& item) {
  std::vector<hsize_t> sides = {0};
  sides.insert(sides.end(), item.begin(), item.end());
  std::vector<hsize_t> most = sides;
  most[0] = H5S_UNLIMITED;
  std::vector<hsize_t> chunk = sides;
  chunk[0] = item.empty() ? 64 : 1;
  const auto rank = static_cast<int>(sides.size());
  const Hdf5Id layout(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_chunk(layout, rank, chunk.data());
  const Hdf5Id space(H5Screate_simple(rank, sides.data(), most.data()));
  const Hdf5Id list(
      checked(H5Dcreate2(file_, path.c_str(), type, space, H5P_DEFAULT, layout, H5P_DEFAULT)));
}

void Hdf5Writer::add_list(const std::string& path, PixelType type, const std::vector<int>& item) {
  add_empty_list(path, hdf5_type({type, false}), item);
}

// Readers of a growing file cannot rely on texts of variable length.
void Hdf5Writer::add_list_of_texts(const std::string& path, std::size_t bytes) {
  add_empty_list(path, text_type(bytes + 1), {});
}

void Hdf5Writer::add_packed(const std::string& path, PixelType type, const std::vector<int>& shape,
                            ChunkFormat format) {
  std::vector<hsize_t> chunk(shape.begin(), shape.end());
  chunk.front() = 1;
  const Hdf5Id layout(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_chunk(layout, static_cast<int>(chunk.size()), chunk.data());
  set_lz4_filter(layout, format);
  add_array(path, hdf5_type({type, false}), shape, layout);
}

void Hdf5Writer::add_deflated(const std::string& path, PixelType type,
                              const std::vector<int>& shape, const std::vector<int>& chunk) {
  const std::vector<hsize_t> sides(chunk.begin(), chunk.end());
  const Hdf5Id layout(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_chunk(layout, static_cast<int>(sides.size()), sides.data());
  H5Pset_shuffle(layout);
  H5Pset_deflate(layout, 1);
  add_array(path, hdf5_type({type, false}), shape, layout);
}

void Hdf5Writer::close() {
  if (!file_.close())
    fail_run("cannot write {}: {}", output_.path().string(), std::strerror(errno));
}

}  // namespace asterism::io
