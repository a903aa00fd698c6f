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
  /// Takes only these frames, as far as all have storage. If the first has none, the result is
  /// null.
  std::optional<Span> window{};
};

/// A data set whose last two axes are rows and columns. The frames are in the order of the others.
std::shared_ptr<Frames> open_hdf5_frames(const Hdf5File& file, const std::string& path,
                                         const Hdf5Reading& reading = {});

/// What a data set's layout tells of frames that are still being written.
struct FrameStorage {
  /// How many it has a place for.
  int frames;
  /// What a pixel reads as until it is written.
  float fill;
  /// Set if chunks get their storage only as they are written, and each holds consecutive frames.
  std::optional<int> frames_per_chunk;
  bool is_mesh;
};

FrameStorage inspect_storage(const Hdf5File& file, const std::string& path,
                             const Hdf5Reading& reading);

/// A small data set of any shape and numeric type.
std::vector<double> read_hdf5_numbers(const Hdf5File& file, const std::string& path);

}  // namespace asterism::io
