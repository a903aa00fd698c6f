#pragma once

#include "io/stacks/frames.hpp"

namespace asterism::io {

/// A NumPy array of (frame, row, column), or of one frame. Diffraction frames may have more axes.
std::shared_ptr<Frames> open_npy_frames(const std::filesystem::path& path, Content content);

/// A NumPy array with one axis.
std::vector<double> read_npy_numbers(const std::filesystem::path& path);

}  // namespace asterism::io
