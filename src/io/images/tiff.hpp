#pragma once

#include "io/stacks/frames.hpp"
#include "io/stacks/stack_header.hpp"

namespace asterism::io {

/// Every page of these files, in order. Pages of another shape or pixel type are refused.
std::shared_ptr<Frames> open_tiff_frames(std::string name,
                                         const std::vector<std::filesystem::path>& files);

bool is_tiff_name(const std::filesystem::path& path);

/// That of the first page.
std::string read_tiff_description(const std::filesystem::path& path);

/// All of a TIFF file for these slices but their pixels, which follow it one after another. Each
/// page is named by its value of the parameter. It is BigTIFF if the file would pass 4 GB.
std::string format_tiff_header(const StackHeader& header, int first_slice, int slices);

}  // namespace asterism::io
