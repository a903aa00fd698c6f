#pragma once

#include <functional>
#include <optional>

#include "solvers/algebra.hpp"
#include "solvers/linear_operator.hpp"

namespace asterism::solvers {

/// The problem A x = b, and the estimate of x that a solver improves.
struct Equations {
  LinearOperator& a;
  Algebra& algebra;
  SlabArray b;
  SlabArray x;
  ValueBounds bounds{};

  /// r = b - A x, for these pieces of the data or for all.
  void find_residual(const SlabArray& r, const Span& pieces) const {
    a.forward(x, r.part(pieces));
    algebra.add(r.part(pieces), -1, 1, b.part(pieces));
  }
  void find_residual(const SlabArray& r) const {
    find_residual(r, {0, static_cast<int>(r.pieces.size())});
  }
};

/// An iterative method. Its constructor makes its arrays, and submits no task.
class Solver {
 public:
  virtual ~Solver() = default;

  /// The arrays beside x that a later run needs to go on from here.
  [[nodiscard]] virtual std::vector<SlabArray> state() const { return {}; }
  /// Once x has its start. If `has_state`, those arrays have been filled too.
  virtual void begin(bool has_state) = 0;
  /// Makes one iteration, and returns the norm of b - A x after it.
  virtual double iterate() = 0;
};

/// How many arrays a solver has, x and b included, and how many of those are in its state().
struct ArrayCounts {
  int volumes;
  int data;
  int state_volumes = 0;
  int state_data = 0;
};

/// SIRT, or OS-SART if the operator has several subsets.
std::unique_ptr<Solver> make_sirt(const Equations& equations, double relaxation);
inline constexpr ArrayCounts sirt_arrays{3, 3};

/// It knows no bounds.
std::unique_ptr<Solver> make_cgls(const Equations& equations);
inline constexpr ArrayCounts cgls_arrays{3, 3, 1};

/// `weight_for` is given the mean of Aᵀ1, and returns the weight of the total variation.
std::unique_ptr<Solver> make_total_variation(const Equations& equations,
                                             std::function<double(double)> weight_for);
inline constexpr ArrayCounts total_variation_arrays{6, 5, 3, 1};

/// When to stop: after so many iterations, or once the residual is that fraction of the data's
/// norm.
struct StoppingRule {
  int iterations;
  std::optional<double> tolerance;
  double data_norm;

  [[nodiscard]] bool is_within_tolerance(const std::vector<double>& residuals) const {
    return tolerance && !residuals.empty() && residuals.back() <= *tolerance * data_norm;
  }
  [[nodiscard]] bool is_met_by(const std::vector<double>& residuals) const {
    return std::ssize(residuals) >= iterations || is_within_tolerance(residuals);
  }
};

/// Adds each iteration's residual to the list, and then asks `goes_on`. Throws RunError if the
/// residuals diverge.
void run_solver(Solver& solver, const StoppingRule& rule, std::vector<double>& residuals,
                const std::function<bool()>& goes_on);

}  // namespace asterism::solvers
