// Conjugate gradients on the normal equations. From r = b - A x and p = s = Aᵀr:
//
//     q = A p,   α = <r, q> / <q, q>,   x += α p,   r -= α q,   s' = Aᵀr,   p = s' + p <s', s'> /
//     <s, s>
//
// In exact arithmetic α is the usual <s, s> / <q, q>. In this form rounding cannot raise the
// residual.

#include "solvers/solver.hpp"

namespace asterism::solvers {
namespace {

class Cgls final : public Solver {
 public:
  explicit Cgls(Equations equations) : e_(std::move(equations)) {}

  [[nodiscard]] std::vector<SlabArray> state() const override { return {direction_}; }

  void begin(bool has_state) override {
    e_.find_residual(residual_);
    descent_square_ = find_descent();
    if (!has_state) e_.algebra.add(direction_, 0, 1, descent_);
  }

  double iterate() override {
    e_.a.forward(direction_, projected_);
    const double square = e_.algebra.dot(projected_, projected_);
    if (square != 0 && descent_square_ != 0) {
      const double length = e_.algebra.dot(residual_, projected_) / square;
      e_.algebra.add(e_.x, 1, length, direction_);
      e_.algebra.add(residual_, 1, -length, projected_);
      const double before = std::exchange(descent_square_, find_descent());
      e_.algebra.add(direction_, descent_square_ / before, 1, descent_);
    }
    return e_.algebra.norm(residual_);
  }

 private:
  /// Returns <s, s>.
  double find_descent() {
    e_.a.adjoint(residual_, descent_);
    return e_.algebra.dot(descent_, descent_);
  }

  Equations e_;
  SlabArray residual_ = e_.a.make_data();
  SlabArray projected_ = e_.a.make_data();
  SlabArray descent_ = e_.a.make_volume();
  SlabArray direction_ = e_.a.make_volume();
  double descent_square_ = 0;
};

}  // namespace

std::unique_ptr<Solver> make_cgls(const Equations& equations) {
  return std::make_unique<Cgls>(equations);
}

}  // namespace asterism::solvers
