#pragma once

#include <optional>
#include <vector>

#include "asterism/runtime.hpp"
#include "codelets/sart/kernels.hpp"

namespace asterism::sart {

/// The residuals of all slices. It logs each sweep's once all slices have got that far.
class Residuals {
 public:
  Residuals(int slices, std::optional<double> tolerance, const RunOptions& run)
      : slices_(slices), tolerance_(tolerance), run_(run) {}

  /// For one slice, with sweeps counted from 0. True if the slice has converged: its residual then
  /// stands for it in all later sweeps.
  bool add(std::size_t sweep, const ResidualSums& fit);

  /// For one slice, from its first sweep on.
  void add_all(const std::vector<ResidualSums>& fits);

  [[nodiscard]] const std::vector<double>& norms() const { return norms_; }
  /// The last of them, over the norm of the sinograms.
  [[nodiscard]] double last_share() const { return last_share_; }
  [[nodiscard]] int converged() const { return earlier_.slices; }

 private:
  /// The squared norms of some slices, added up.
  struct Sum {
    int slices = 0;
    double misfit = 0;
    double measured = 0;

    Sum& operator+=(const Sum& other);
  };

  /// The sums of one sweep.
  struct Sweep {
    Sum all;
    Sum converged;
  };

  void log_whole_sweeps();

  int slices_;
  std::optional<double> tolerance_;
  const RunOptions& run_;
  std::vector<Sweep> sweeps_;
  /// The slices that converged in the sweeps logged so far.
  Sum earlier_;
  std::vector<double> norms_;
  double last_share_ = 0;
};

}  // namespace asterism::sart
