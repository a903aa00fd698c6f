#include "operations/sart/sweeps/residuals.hpp"

#include "base/log.hpp"

namespace asterism::sart {

Residuals::Sum& Residuals::Sum::operator+=(const Sum& other) {
  return *this = {slices + other.slices, misfit + other.misfit, measured + other.measured};
}

bool Residuals::add(std::size_t sweep, const ResidualSums& fit) {
  if (sweep == sweeps_.size()) sweeps_.emplace_back();
  const Sum one{1, fit.misfit, fit.measured};
  const bool has_converged = tolerance_ && fit.misfit <= *tolerance_ * *tolerance_ * fit.measured;
  sweeps_[sweep].all += one;
  if (has_converged) sweeps_[sweep].converged += one;
  log_whole_sweeps();
  return has_converged;
}

void Residuals::add_all(const std::vector<ResidualSums>& fits) {
  for (std::size_t sweep = 0; const ResidualSums& fit : fits) add(sweep++, fit);
}

void Residuals::log_whole_sweeps() {
  while (norms_.size() < sweeps_.size()) {
    const Sweep& sweep = sweeps_[norms_.size()];
    Sum total = earlier_;
    total += sweep.all;
    if (total.slices < slices_) return;
    earlier_ += sweep.converged;
    norms_.push_back(std::sqrt(total.misfit));
    last_share_ = total.measured > 0 ? std::sqrt(total.misfit / total.measured) : 0;
    log(run_, LogLevel::info, "sweep {}: residual {:.6g}, or {:.3g} of the sinogram's norm{}",
        norms_.size(), norms_.back(), last_share_,
        tolerance_ ? fmt::format("; {} of {} slices have converged", converged(), slices_) : "");
  }
}

}  // namespace asterism::sart
