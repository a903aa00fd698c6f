// For each ordered subset in turn, with A and b its own rows:
//
//     x = clamp(x + relaxation · Aᵀ((b - A x) / A1) / Aᵀ1)

#include "base/maths/golden_order.hpp"
#include "solvers/solver.hpp"

namespace asterism::solvers {
namespace {

class Sirt final : public Solver {
 public:
  Sirt(Equations equations, double relaxation)
      : e_(std::move(equations)), relaxation_(relaxation) {}

  void begin(bool /*has_state*/) override {
    e_.algebra.fill(step_, 1);
    e_.a.forward(step_, row_sums_);
    if (order_.size() == 1) find_column_sums(residual_);
    e_.find_residual(residual_, subset(order_[0]));
  }

  double iterate() override {
    for (const int number : order_) {
      const SlabArray residual = residual_.part(subset(number));
      if (number != order_[0]) e_.find_residual(residual_, subset(number));
      e_.algebra.divide(residual, row_sums_.part(subset(number)));
      e_.a.adjoint(residual, step_);
      // To keep those of every subset would take a volume for each.
      if (order_.size() > 1) find_column_sums(residual);
      e_.algebra.divide(step_, column_sums_);
      e_.algebra.add(e_.x, 1, relaxation_, step_, e_.bounds);
    }
    e_.find_residual(residual_);
    return e_.algebra.norm(residual_);
  }

 private:
  [[nodiscard]] Span subset(int number) const {
    return e_.a.subsets()[static_cast<std::size_t>(number)];
  }

  void find_column_sums(const SlabArray& scratch) {
    e_.algebra.fill(scratch, 1);
    e_.a.adjoint(scratch, column_sums_);
  }

  Equations e_;
  double relaxation_;
  std::vector<int> order_ = golden_order(e_.a.subsets().size());
  SlabArray residual_ = e_.a.make_data();
  SlabArray row_sums_ = e_.a.make_data();
  SlabArray step_ = e_.a.make_volume();
  SlabArray column_sums_ = e_.a.make_volume();
};

}  // namespace

std::unique_ptr<Solver> make_sirt(const Equations& equations, double relaxation) {
  return std::make_unique<Sirt>(equations, relaxation);
}

}  // namespace asterism::solvers
