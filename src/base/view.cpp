#include "asterism/view.hpp"

#include <algorithm>
#include <climits>

namespace asterism {

ArrayLayout::ArrayLayout(Element its_element, std::size_t values, int width, int height)
    : element(its_element) {
  const auto pixels = width > 0 && height > 0 ? std::int64_t{width} * height : 0;
  const auto count = static_cast<std::int64_t>(values);
  sides = {pixels > 0 ? count / pixels : 0, height, width};
  spare_values = static_cast<std::size_t>(count - sides[0] * pixels);
}

std::size_t ArrayLayout::size() const {
  std::size_t count = 1;
  for (const std::int64_t side : sides) count *= static_cast<std::size_t>(side);
  return count + spare_values;
}

ImageShape ArrayLayout::shape() const {
  const auto from_last = [&](std::size_t i) {
    return i < sides.size()
               ? static_cast<int>(std::min<std::int64_t>(sides[sides.size() - 1 - i], INT_MAX))
               : 1;
  };
  return {from_last(0), from_last(1), element};
}

}  // namespace asterism
