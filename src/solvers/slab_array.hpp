#pragma once

#include <array>
#include <memory>
#include <vector>

#include "base/span.hpp"
#include "runtime/tasks/data.hpp"

namespace asterism::solvers {

/// A slab of a volume, or a block of views. It stays on the device where its last task ran.
struct ArrayPiece {
  std::shared_ptr<runtime::Data<float>> values;
  /// Among the pieces of the whole array.
  std::size_t number;
  /// From the slowest axis to the fastest.
  std::array<int, 3> sides;

  [[nodiscard]] std::size_t size() const {
    return static_cast<std::size_t>(std::ptrdiff_t{sides[0]} * sides[1] * sides[2]);
  }
  // NOLINTNEXTLINE(google-explicit-constructor): tasks are aggregates of references
  operator runtime::Ref<float>() const { return *values; }
};

/// An array of a solver, cut into pieces. Its copies and parts share their values. A volume is
/// [y][x][z], and is cut along z.
struct SlabArray {
  std::vector<ArrayPiece> pieces;
  /// Each rank has other pieces of it. Otherwise each has a copy of them all.
  bool is_divided = false;

  [[nodiscard]] SlabArray part(const Span& numbers) const {
    return {{pieces.begin() + numbers.first, pieces.begin() + numbers.end()}, is_divided};
  }
};

}  // namespace asterism::solvers
