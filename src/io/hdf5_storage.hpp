#pragma once

#include <array>

#include "io/hdf5.hpp"

namespace asterism::io {

/// How a data set is stored, followed through its virtual sources.
struct Hdf5Storage {
  std::vector<hsize_t> shape;
  /// The largest extent of a compressed chunk along each axis, counted from the last.
  std::array<hsize_t, 3> chunk{1, 1, 1};
  /// The file that holds the data set comes first.
  std::vector<std::filesystem::path> files;

  /// From `first` to `last`, both included: `block` frames of every `stride`.
  struct Mapped {
    hsize_t first;
    hsize_t last;
    hsize_t stride = 1;
    hsize_t block = 1;

    [[nodiscard]] bool holds(hsize_t frame) const {
      return first <= frame && frame <= last && (frame - first) % stride < block;
    }
  };
  /// If it is virtual: the parts of the first axis that have a source.
  std::optional<std::vector<Mapped>> mapped;

  /// Whole frames of a virtual data set that follow one another in their source too.
  struct Stretch {
    hsize_t first;
    hsize_t count;
    std::filesystem::path file;
    std::string path;
    hsize_t first_in_source;
  };
  std::vector<Stretch> stretches;
};

/// Refuses a data set that HDF5 would not read or, worse, would read as zeros: a missing filter, a
/// missing or short source of a virtual data set, or storage that was never written.
Hdf5Storage inspect_storage(const Hdf5Id& dataset, const std::string& name);

}  // namespace asterism::io
