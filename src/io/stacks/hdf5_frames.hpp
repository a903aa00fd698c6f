#pragma once

#include "io/hdf5/hdf5.hpp"
#include "io/stacks/frames.hpp"

namespace asterism::io {

/// The options for reading a data set as frames.
struct Hdf5Reading {
  Content content = Content::views;
  /// Takes only this index of the axis before the rows.
  std::optional<int> channel{};
  /// If set, pixels to which a virtual data set maps nothing in any frame are set to 1 here, and
  /// are not refused. It stays empty if there are none.
  std::vector<std::uint8_t>* gaps = nullptr;
};

/// A data set whose last two axes are rows and columns. The frames are in the order of the others.
std::shared_ptr<Frames> open_hdf5_frames(const Hdf5File& file, const std::string& path,
                                         const Hdf5Reading& reading = {});

/// A small data set of any shape and numeric type.
std::vector<double> read_hdf5_numbers(const Hdf5File& file, const std::string& path);

}  // namespace asterism::io
