#pragma once

#include <hdf5.h>

#include <string>
#include <vector>

#include "reference/backprojection.hpp"
#include "support/errors.hpp"
#include "support/inputs/files.hpp"

// Stacks of images in TIFF and HDF5, through the libraries themselves.

namespace support {

using reference::Stack;

/// Whole numbers from `least` up to `most`, times `unit`; the same on every call.
Stack random_stack(int width, int height, int pages, int least, int most, double unit = 1);

Stack pages_of(const Stack& stack, int first, int count);

struct TiffStyle {
  /// As libtiff's modes: "w", and "b" for big-endian or "8" for BigTIFF.
  std::string mode = "w";
  /// 1, 8, 16 or 64 for unsigned integers, 32 for floats.
  int bits = 32;
  int compression = 1;
  int rows_per_strip = 3;
  bool tiled = false;
  std::string description;
};

void write_tiff(const fs::path& path, const Stack& stack, const TiffStyle& style = {});

/// Of float pages in strips.
Stack read_tiff(const fs::path& path);
std::vector<std::string> page_names(const fs::path& path);

/// Groups are made on the way.
class Hdf5Maker {
 public:
  explicit Hdf5Maker(const fs::path& path);
  ~Hdf5Maker();
  Hdf5Maker(const Hdf5Maker&) = delete;
  Hdf5Maker& operator=(const Hdf5Maker&) = delete;

  /// With a chunk's shape, it is compressed.
  void frames(const std::string& path, const Stack& stack, hid_t type = H5T_STD_U16LE,
              const std::vector<hsize_t>& chunk = {},
              H5Z_filter_t filter = H5Z_FILTER_DEFLATE) const;
  /// With two axes, of 32-bit integers.
  void image(const std::string& path, const Stack& image) const;
  void numbers(const std::string& path, const std::vector<double>& values,
               const std::string& units = "") const;
  void text(const std::string& path, const std::string& value) const;
  /// Makes a group.
  void nexus_class(const std::string& group, const std::string& name) const;
  void link(const std::string& path, const std::string& file, const std::string& target) const;
  /// Shaped like `stack`, of which the first `mapped` pages, `stride` apart, come from that file's
  /// /frames.
  void virtual_frames(const std::string& path, const Stack& stack, const std::string& file,
                      int mapped, hsize_t stride = 1) const;

 private:
  hid_t file_;
  hid_t links_;
};

std::vector<double> read_dataset(const fs::path& file, const std::string& path);

}  // namespace support
