#pragma once

#include <string>
#include <vector>

#include "io/images/map.hpp"

namespace asterism::io {

/// A grey PNG of the central sections across z, y and x, side by side, with the first row lowest.
std::string draw_central_sections(const Map& map);

/// A grey PNG of one image, with the first row on top.
std::string draw_image(const std::vector<float>& values, std::size_t width);

/// A grey PNG of values against their index, from zero or the least of them to the greatest.
std::string draw_curve(const std::vector<float>& values);

}  // namespace asterism::io
