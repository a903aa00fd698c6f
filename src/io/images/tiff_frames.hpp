#pragma once

#include "io/stacks/frames.hpp"

namespace asterism::io {

/// Every page of these files, in order. Pages of another shape or pixel type are refused.
std::shared_ptr<Frames> open_tiff_frames(std::string name,
                                         const std::vector<std::filesystem::path>& files);

bool is_tiff_name(const std::filesystem::path& path);

/// That of the first page.
std::string read_tiff_description(const std::filesystem::path& path);

}  // namespace asterism::io
