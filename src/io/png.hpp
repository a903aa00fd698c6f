#pragma once

#include <string>

#include "io/map.hpp"

namespace asterism::io {

/// A grey PNG of the central sections across z, y and x, side by side, with the first row lowest.
std::string draw_central_sections(const Map& map);

}  // namespace asterism::io
