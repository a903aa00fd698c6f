#include "solvers/solver.hpp"

#include "base/fail.hpp"

namespace asterism::solvers {

void run_solver(Solver& solver, const StoppingRule& rule, std::vector<double>& residuals,
                const std::function<bool()>& goes_on) {
  // A poor start or a bound may leave more than the data's norm, and a residual may swing.
  constexpr double most_growth = 4;
  while (!rule.is_met_by(residuals)) {
    const double residual = residuals.emplace_back(solver.iterate());
    if (!std::isfinite(residual) ||
        residual > most_growth * std::max(rule.data_norm, residuals.front())) {
      fail_run(
          "the solver diverges: after iteration {} the residual is {:.3g}, and the data's norm is "
          "{:.3g}; try a smaller `relaxation` or another `algorithm`",
          residuals.size(), residual, rule.data_norm);
    }
    if (!goes_on()) return;
  }
}

}  // namespace asterism::solvers
