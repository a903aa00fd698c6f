#pragma once

#include "io/stacks/joined_frames.hpp"

namespace asterism::io {

/// The images of TIFF, EDF, CBF, SMV, mar345, Bruker, NumPy, Fit2D mask or MRC files, told apart by
/// their content.
std::shared_ptr<Frames> open_image_files(const std::string& name,
                                         const std::vector<std::filesystem::path>& files,
                                         const Joining& joining = {});

/// The format of a detector's file by its name, whether it is compressed or not.
std::optional<std::string> image_format_of(const std::filesystem::path& path);

}  // namespace asterism::io
