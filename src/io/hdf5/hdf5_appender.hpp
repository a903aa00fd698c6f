#pragma once

#include <map>
#include <span>

#include "base/files/output_file.hpp"
#include "io/hdf5/hdf5.hpp"

namespace asterism::io {

/// The single writer of an HDF5 file that others may read meanwhile (SWMR). It lengthens the lists
/// that an Hdf5Writer has laid out, and readers see each new part whole.
class Hdf5Appender {
 public:
  /// The output may be committed afterwards.
  explicit Hdf5Appender(const OutputFile& output);

  /// From the item `first` on, which is at most the list's length. The values are whole items, and
  /// are converted to the list's type.
  void write(const std::string& path, int first, std::span<const double> values);
  /// A text that is too long for the list loses its start.
  void write(const std::string& path, int first, const std::vector<std::string>& utf8);

  void close();

 private:
  hid_t checked(hid_t result) const;
  const Hdf5Id& list_at(const std::string& path);
  void write_items(const Hdf5Id& list, int first, hid_t type, const void* values,
                   std::size_t count);

  std::filesystem::path name_;
  Hdf5Id file_;
  std::map<std::string, Hdf5Id> lists_;
};

}  // namespace asterism::io
