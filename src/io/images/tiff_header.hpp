#pragma once

#include "io/stacks/stack_header.hpp"

namespace asterism::io {

/// All of a TIFF file for these slices but their pixels, which follow it one after another. Each
/// page is named by its value of the parameter. It is BigTIFF if the file would pass 4 GB.
std::string format_tiff_header(const StackHeader& header, int first_slice, int slices);

}  // namespace asterism::io
