#pragma once

#include <string>
#include <vector>

#include "io/map.hpp"

namespace asterism::io {

/// A grey PNG of the central sections across z, y and x, side by side, with the first row lowest.
std::string draw_central_sections(const Map& map);

/// A grey PNG of one image, with the first row on top.
std::string draw_image(const std::vector<float>& values, std::size_t width);

}  // namespace asterism::io
