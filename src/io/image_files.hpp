#pragma once

#include "io/joined_frames.hpp"

namespace asterism::io {

/// The images of TIFF, EDF, CBF, NumPy, Fit2D mask or MRC files, told apart by their content.
std::shared_ptr<Frames> open_image_files(const std::string& name,
                                         const std::vector<std::filesystem::path>& files,
                                         const ForEach& for_each = {});

}  // namespace asterism::io
