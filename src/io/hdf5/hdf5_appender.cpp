#include "io/hdf5/hdf5_appender.hpp"

#include <numeric>

#include "base/fail.hpp"

namespace asterism::io {

Hdf5Appender::Hdf5Appender(const OutputFile& output)
    : name_(output.path()), file_([&] {
        const Hdf5Lock lock;
        const Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS));
        H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
        return checked(
            H5Fopen(output.partial_path().c_str(), H5F_ACC_RDWR | H5F_ACC_SWMR_WRITE, access));
      }()) {}

hid_t Hdf5Appender::checked(hid_t result) const {
  if (result < 0) fail_run("cannot write {}: {}", name_.string(), Hdf5Lock::last_error());
  return result;
}

const Hdf5Id& Hdf5Appender::list_at(const std::string& path) {
  if (!lists_.contains(path))
    lists_.emplace(path, Hdf5Id(checked(H5Dopen2(file_, path.c_str(), H5P_DEFAULT))));
  return lists_.at(path);
}

// Flushing writes the values before the new length.
void Hdf5Appender::write_items(const Hdf5Id& list, int first, hid_t type, const void* values,
                               std::size_t count) {
  std::vector<hsize_t> sides = sides_of(Hdf5Id(H5Dget_space(list)));
  std::vector<hsize_t> start(sides.size());
  std::vector<hsize_t> added = sides;
  added[0] = count / std::reduce(sides.begin() + 1, sides.end(), hsize_t{1}, std::multiplies());
  start[0] = static_cast<hsize_t>(first);
  sides[0] = std::max(sides[0], start[0] + added[0]);
  checked(H5Dset_extent(list, sides.data()));
  const Hdf5Id in_file(H5Dget_space(list));
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, added.data(), nullptr);
  const Hdf5Id in_memory(H5Screate_simple(static_cast<int>(added.size()), added.data(), nullptr));
  checked(H5Dwrite(list, type, in_memory, in_file, H5P_DEFAULT, values));
  checked(H5Dflush(list));
}

void Hdf5Appender::write(const std::string& path, int first, std::span<const double> values) {
  const Hdf5Lock lock;
  write_items(list_at(path), first, H5T_NATIVE_DOUBLE, values.data(), values.size());
}

void Hdf5Appender::write(const std::string& path, int first, const std::vector<std::string>& utf8) {
  const Hdf5Lock lock;
  const Hdf5Id& list = list_at(path);
  const Hdf5Id type(H5Dget_type(list));
  const std::size_t size = H5Tget_size(type);
  std::string all(utf8.size() * size, '\0');
  for (std::size_t i = 0; const std::string& text : utf8)
    text.copy(&all[size * i++], size - 1, text.size() - std::min(text.size(), size - 1));
  write_items(list, first, type, all.data(), utf8.size());
}

void Hdf5Appender::close() {
  const Hdf5Lock lock;
  lists_.clear();
  checked(file_.close() ? 0 : -1);
}

}  // namespace asterism::io
