#pragma once

#include "io/frames.hpp"
#include "io/hdf5.hpp"

namespace asterism::io {

/// A data set of (frame, row, column), or of one frame.
std::shared_ptr<Frames> open_hdf5_frames(const Hdf5File& file, const std::string& path);

/// A small data set of any shape and numeric type.
std::vector<double> read_hdf5_numbers(const Hdf5File& file, const std::string& path);

}  // namespace asterism::io
