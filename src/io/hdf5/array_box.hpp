#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

// Index arithmetic for arrays of any number of axes, whose last axis runs fastest.

namespace asterism::io {

using Indices = std::vector<std::uint64_t>;

/// Elements that follow one another in an array.
struct ElementRange {
  std::uint64_t first;
  std::uint64_t count;

  [[nodiscard]] std::uint64_t end() const { return first + count; }
};

/// A box of an array's elements: its start and its side along each axis.
struct Box {
  Indices start;
  Indices sides;
};

inline std::uint64_t elements_in(const Indices& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies());
}

/// Of the element at `place`, in an array with these sides that starts at `origin`.
inline std::uint64_t offset_in(const Indices& sides, const Indices& origin, const Indices& place) {
  std::uint64_t offset = 0;
  for (std::size_t axis = 0; axis < sides.size(); ++axis)
    offset = offset * sides[axis] + place[axis] - origin[axis];
  return offset;
}

inline Indices place_of(const Indices& shape, std::uint64_t offset) {
  Indices place(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; offset /= shape[axis])
    place[axis] = offset % shape[axis];
  return place;
}

/// Calls `body(place)` for each place in the box, in order.
template <class Body>
void for_each_place(const Box& box, Body body) {
  Indices place = box.start;
  for (std::uint64_t left = elements_in(box.sides); left > 0; --left) {
    body(place);
    for (std::size_t axis = place.size(); axis-- > 0; place[axis] = box.start[axis]) {
      if (++place[axis] < box.start[axis] + box.sides[axis]) break;
    }
  }
}

/// Cuts a range into boxes, and calls `body(box, offset)` with where each starts in the range.
template <class Body>
void for_each_box(const Indices& shape, const ElementRange& range, Body body) {
  for (std::uint64_t done = 0; done < range.count;) {
    Box box{place_of(shape, range.first + done), Indices(shape.size(), 1)};
    std::uint64_t count = 1;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      box.sides[axis] = std::min(shape[axis] - box.start[axis], (range.count - done) / count);
      count *= box.sides[axis];
      if (box.sides[axis] < shape[axis]) break;
    }
    body(box, done);
    done += count;
  }
}

}  // namespace asterism::io
