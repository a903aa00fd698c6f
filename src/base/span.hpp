#pragma once

#include <algorithm>
#include <cstddef>

namespace asterism {

/// A run of views, rows or slices.
struct Span {
  int first = 0;
  int count = 0;

  [[nodiscard]] int end() const { return first + count; }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(count); }
  [[nodiscard]] Span joined(const Span& other) const {
    const int start = std::min(first, other.first);
    return count == 0 ? other : Span{start, std::max(end(), other.end()) - start};
  }
};

}  // namespace asterism
