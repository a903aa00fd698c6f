#pragma once

#include "io/hdf5.hpp"
#include "io/pixels.hpp"
#include "runtime/output_file.hpp"

namespace asterism::io {

/// Lays out an HDF5 file. Large arrays are only reserved, and written later by any thread.
class Hdf5Writer {
 public:
  explicit Hdf5Writer(const runtime::OutputFile& output);

  void add_group(const std::string& path, const std::string& nexus_class);
  void add_text(const std::string& path, const std::string& text);
  void add_numbers(const std::string& path, const std::vector<double>& values,
                   const std::string& units);
  /// One text makes a scalar.
  void add_attribute(const std::string& path, const char* name,
                     const std::vector<std::string>& texts);

  /// Returns where the values, of float32 or uint16, start in the file.
  std::uint64_t reserve(const std::string& path, PixelType type, int depth, int height, int width);

  void close();

 private:
  /// HDF5's failures are negative.
  hid_t checked(hid_t result) const;
  [[nodiscard]] Hdf5Id create() const;

  Hdf5Lock lock_;
  const runtime::OutputFile& output_;
  Hdf5Id file_ = create();
};

}  // namespace asterism::io
