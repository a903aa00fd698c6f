#include "reference/dft.hpp"

#include <numbers>

namespace reference {

// Transforms along the fastest axis and makes it the slowest, once for each dimension.
Values dft(Values in, int dimensions, Range from, Range to, int period) {
  Values factors;
  for (int k = to.first; k <= to.last; ++k) {
    for (int j = from.first; j <= from.last; ++j)
      factors.push_back(std::polar(1.0, 2 * std::numbers::pi * j * k / period));
  }
  for (int axis = 0; axis < dimensions; ++axis) {
    const std::size_t lines = in.size() / from.size();
    Values out(lines * to.size());
    for (std::size_t line = 0; line < lines; ++line) {
      for (std::size_t k = 0; k < to.size(); ++k) {
        Complex sum = 0;
        for (std::size_t j = 0; j < from.size(); ++j)
          sum += in[line * from.size() + j] * factors[k * from.size() + j];
        out[k * lines + line] = sum;
      }
    }
    in = std::move(out);
  }
  return in;
}

}  // namespace reference
