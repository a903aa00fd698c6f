#pragma once

#include <string_view>
#include <vector>

#include "io/core/image_layout.hpp"

namespace asterism::io {

/// An image, a stack of images or a volume, in either byte order.
ImageLayout parse_spider_header(ImageHeader bytes, const std::filesystem::path& path);

/// The header of a cubic volume. The description is cut to the title's 160 characters.
std::vector<std::byte> format_spider_header(int box, double pixel_size,
                                            const Statistics& statistics,
                                            std::string_view description);

}  // namespace asterism::io
