#include "io/hdf5_writer.hpp"

#include <array>
#include <cerrno>
#include <cstring>

#include "runtime/fail.hpp"

namespace asterism::io {
namespace {

Hdf5Id text_type() {
  Hdf5Id type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

}  // namespace

Hdf5Writer::Hdf5Writer(const runtime::OutputFile& output) : output_(output) {}

hid_t Hdf5Writer::checked(hid_t result) const {
  if (result < 0) fail_run("cannot write {}: {}", output_.path().string(), Hdf5Lock::last_error());
  return result;
}

Hdf5Id Hdf5Writer::create() const {
  const Hdf5Id access = unlocked_access();
  return Hdf5Id(
      checked(H5Fcreate(output_.partial_path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)));
}

void Hdf5Writer::add_group(const std::string& path, const std::string& nexus_class) {
  const Hdf5Id group(
      checked(H5Gcreate2(file_, path.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
  if (!nexus_class.empty()) add_attribute(path, "NX_class", {nexus_class});
}

void Hdf5Writer::add_text(const std::string& path, const std::string& text) {
  const Hdf5Id type = text_type();
  const Hdf5Id space(H5Screate(H5S_SCALAR));
  const Hdf5Id dataset(
      checked(H5Dcreate2(file_, path.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
  const char* characters = text.c_str();
  checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                   static_cast<const void*>(&characters)));
}

void Hdf5Writer::add_numbers(const std::string& path, const std::vector<double>& values,
                             const std::string& units) {
  const hsize_t count = values.size();
  const Hdf5Id space(H5Screate_simple(1, &count, nullptr));
  const Hdf5Id dataset(checked(H5Dcreate2(file_, path.c_str(), H5T_IEEE_F64LE, space, H5P_DEFAULT,
                                          H5P_DEFAULT, H5P_DEFAULT)));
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

std::uint64_t Hdf5Writer::reserve(const std::string& path, PixelType type, int depth, int height,
                                  int width) {
  const std::array shape = {static_cast<hsize_t>(depth), static_cast<hsize_t>(height),
                            static_cast<hsize_t>(width)};
  const Hdf5Id space(H5Screate_simple(3, shape.data(), nullptr));
  const Hdf5Id layout(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER);
  const hid_t stored = type == PixelType::uint16 ? H5T_STD_U16LE : H5T_IEEE_F32LE;
  return H5Dget_offset(Hdf5Id(
      checked(H5Dcreate2(file_, path.c_str(), stored, space, H5P_DEFAULT, layout, H5P_DEFAULT))));
}

void Hdf5Writer::close() {
  if (!file_.close())
    fail_run("cannot write {}: {}", output_.path().string(), std::strerror(errno));
}

}  // namespace asterism::io
