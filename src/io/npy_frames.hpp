#pragma once

#include "io/frames.hpp"

namespace asterism::io {

/// A NumPy array of (frame, row, column), or of one frame.
std::shared_ptr<Frames> open_npy_frames(const std::filesystem::path& path);

/// A NumPy array with one axis.
std::vector<double> read_npy_numbers(const std::filesystem::path& path);

}  // namespace asterism::io
