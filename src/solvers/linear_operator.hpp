#pragma once

#include "solvers/slab_array.hpp"

namespace asterism::solvers {

/// A matrix A that takes volumes to data. Its calls submit tasks, and all ranks make them together.
class LinearOperator {
 public:
  virtual ~LinearOperator() = default;

  /// The values of both are undefined.
  [[nodiscard]] virtual SlabArray make_volume() const = 0;
  [[nodiscard]] virtual SlabArray make_data() const = 0;
  /// The pieces of the data that belong to each ordered subset.
  [[nodiscard]] virtual const std::vector<Span>& subsets() const = 0;

  /// y = A x and x = Aᵀ y. If y is only a part of the data, A has only its rows.
  virtual void forward(const SlabArray& x, const SlabArray& y) = 0;
  virtual void adjoint(const SlabArray& y, const SlabArray& x) = 0;
};

}  // namespace asterism::solvers
