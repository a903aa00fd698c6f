#pragma once

#include "base/files/output_file.hpp"
#include "io/codecs/lz4_chunk.hpp"
#include "io/hdf5/hdf5.hpp"

namespace asterism::io {

/// The writer that lays out an HDF5 file. Large arrays are only reserved, and written later by any
/// thread.
class Hdf5Writer {
 public:
  /// A file that is to grow needs the layout of HDF5 1.10.
  explicit Hdf5Writer(const OutputFile& output, bool is_to_grow = false);

  void add_group(const std::string& path, const std::string& nexus_class);
  void add_text(const std::string& path, const std::string& text);
  /// An array of this shape, in which many may be the same text.
  void add_texts(const std::string& path, const std::vector<const char*>& utf8,
                 const std::vector<int>& shape);
  void add_numbers(const std::string& path, const std::vector<double>& values,
                   const std::string& units);
  /// One text makes a scalar.
  void add_attribute(const std::string& path, const char* name,
                     const std::vector<std::string>& texts);
  void add_attribute(const std::string& path, const char* name, std::int64_t value);
  void add_number(const std::string& path, double value, const std::string& units);
  void add_scalar(const std::string& path, std::int64_t value);
  /// To a path in this file, or in another.
  void add_link(const std::string& path, const std::string& target, const std::string& file = "");

  /// Returns where the values start in the file.
  std::uint64_t reserve(const std::string& path, PixelType type, const std::vector<int>& shape);

  /// Empty lists for an Hdf5Appender, of items of this shape or of texts of up to so many bytes.
  void add_list(const std::string& path, PixelType type, const std::vector<int>& item);
  void add_list_of_texts(const std::string& path, std::size_t bytes);

  /// Arrays for an Hdf5ChunkWriter to fill: of frames that are one LZ4 chunk each, or of chunks
  /// that are shuffled and deflated.
  void add_packed(const std::string& path, PixelType type, const std::vector<int>& shape,
                  ChunkFormat format);
  void add_deflated(const std::string& path, PixelType type, const std::vector<int>& shape,
                    const std::vector<int>& chunk);

  void close();

 private:
  /// HDF5's failures are negative.
  hid_t checked(hid_t result) const;
  Hdf5Id add_array(const std::string& path, hid_t type, const std::vector<int>& shape,
                   hid_t layout = H5P_DEFAULT);
  void add_empty_list(const std::string& path, hid_t type, const std::vector<int>& item);

  Hdf5Lock lock_;
  const OutputFile& output_;
  Hdf5Id file_;
};

}  // namespace asterism::io
