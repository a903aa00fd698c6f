#pragma once

#include <string>
#include <vector>

#include "io/images/map.hpp"

namespace asterism::io {

/// Shades of grey from 0 to 1, with the first row on top.
struct Picture {
  /// Puts a square of these shades on the right, as high as the picture.
  void add_square(const std::vector<float>& square, std::size_t side);
  /// Puts a picture of the same width below.
  void add_below(const Picture& other);

  std::size_t width = 0;
  std::vector<float> shades{};
};

/// Those across z, y and x, side by side, with the map's first row lowest.
Picture central_sections(const Map& map);

/// As a PNG.
std::string draw(const Picture& picture);

/// A grey PNG of one image, with the first row on top.
std::string draw_image(const std::vector<float>& values, std::size_t width);

/// A grey PNG of values against their index, from zero or the least of them to the greatest.
std::string draw_curve(const std::vector<float>& values);

}  // namespace asterism::io
