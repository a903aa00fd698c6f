// The least ½ |A x - b|² + weight · Σ |∇x|, by the primal-dual method with the diagonal steps of
// Pock and Chambolle (ICCV 2011, 1762). With ν = mean(Aᵀ1) / 6, and x̄ = 2 x' - x:
//
//     x' = clamp(x - (Aᵀy + ∇ᵀq) / (Aᵀ1 + 6 ν))
//     y += (A x̄ - b - y) / (A1 + 1)
//     q += ν ∇x̄ / 2, and no vector of q is longer than the weight

#include "solvers/solver.hpp"

namespace asterism::solvers {
namespace {

class TotalVariation final : public Solver {
 public:
  TotalVariation(Equations equations, std::function<double(double)> weight_for)
      : e_(std::move(equations)), weight_for_(std::move(weight_for)) {}

  [[nodiscard]] std::vector<SlabArray> state() const override { return {q_[0], q_[1], q_[2], y_}; }

  void begin(bool has_state) override {
    Algebra& algebra = e_.algebra;
    algebra.fill(next_, 1);
    e_.a.forward(next_, row_sums_);
    algebra.fill(residual_, 1);
    e_.a.adjoint(residual_, column_sums_);
    mean_sum_ = algebra.dot(column_sums_, next_) / algebra.dot(next_, next_);
    weight_ = weight_for_(mean_sum_);
    e_.find_residual(residual_);
    if (has_state) return;
    for (const SlabArray& array : state()) algebra.fill(array, 0);
    algebra.add(extrapolated_, 0, 1, residual_);
    step_duals();
  }

  double iterate() override {
    Algebra& algebra = e_.algebra;
    e_.a.adjoint(y_, next_);
    algebra.subtract_divergence(next_, q_);
    algebra.divide(next_, column_sums_, mean_sum_);
    algebra.add(next_, -1, 1, e_.x, e_.bounds);

    // A is linear, so the residuals of x and x' give that of x̄ without another projection.
    std::swap(residual_, extrapolated_);
    e_.a.forward(next_, residual_);
    algebra.add(residual_, -1, 1, e_.b);
    algebra.add(extrapolated_, -1, 2, residual_);
    algebra.add(e_.x, -1, 2, next_);
    step_duals();
    algebra.add(e_.x, 0, 1, next_);
    return algebra.norm(residual_);
  }

 private:
  /// While x holds x̄.
  void step_duals() {
    e_.algebra.add(extrapolated_, 1, 1, y_);
    e_.algebra.divide(extrapolated_, row_sums_, 1);
    e_.algebra.add(y_, 1, -1, extrapolated_);
    e_.algebra.add_gradient(q_, mean_sum_ / 12, e_.x, weight_);
  }

  Equations e_;
  std::function<double(double)> weight_for_;
  double mean_sum_ = 0;
  double weight_ = 0;
  SlabArray y_ = e_.a.make_data();
  SlabArray row_sums_ = e_.a.make_data();
  /// b - A x, and b - A x̄.
  SlabArray residual_ = e_.a.make_data();
  SlabArray extrapolated_ = e_.a.make_data();
  VectorField q_ = {e_.a.make_volume(), e_.a.make_volume(), e_.a.make_volume()};
  SlabArray column_sums_ = e_.a.make_volume();
  SlabArray next_ = e_.a.make_volume();
};

}  // namespace

std::unique_ptr<Solver> make_total_variation(const Equations& equations,
                                             std::function<double(double)> weight_for) {
  return std::make_unique<TotalVariation>(equations, std::move(weight_for));
}

}  // namespace asterism::solvers
