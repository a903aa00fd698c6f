#pragma once

#include <mutex>

#include "operations/integrate/problem.hpp"

namespace asterism::integrate {

/// The results of some frames, as [frame][bin].
struct Curves {
  /// Takes these frames' sums. `factors` divide them, and one of 0 leaves its frame empty.
  void take_sums(const Problem& problem, std::span<const double> factors,
                 const SumsView<const double>& sums);
  /// Adds one of another's frames to the only one.
  void add(const Curves& other, std::size_t frame, std::size_t bins);
  /// Sets the intensities and errors from the sums.
  void divide(const Problem& problem, bool has_given_variances);

  std::vector<double> signals;
  std::vector<double> normalisations;
  std::vector<double> variances;
  std::vector<double> counts;
  std::vector<double> share_squares;
  std::vector<double> intensities;
  std::vector<double> errors;

 private:
  static constexpr std::array totals = {&Curves::signals, &Curves::normalisations,
                                        &Curves::variances, &Curves::counts,
                                        &Curves::share_squares};
};

/// A tally of the pixels, frames and bins that a run left out, for its log. Any thread may add to
/// it.
class Omissions {
 public:
  /// Those that follow a batch's sums.
  void add_tallies(std::span<const double> tallies);
  /// The frames' sums, before their factors.
  void add_frames(std::span<const double> factors, const SumsView<const double>& sums);
  void add_curves(const Curves& curves);

  /// Of those whose monitor is above zero, if there are any.
  [[nodiscard]] bool are_all_frames_empty() const {
    return lit_frames_ > 0 && empty_frames_ == lit_frames_;
  }
  void report(const Problem& problem, const RunOptions& run) const;

 private:
  std::mutex mutex_;
  std::array<double, tally_count> tallies_{};
  double signal_ = 0;
  double count_ = 0;
  std::size_t frames_ = 0;
  std::size_t lit_frames_ = 0;
  std::size_t empty_frames_ = 0;
  std::size_t bins_ = 0;
  std::size_t empty_bins_ = 0;
};

}  // namespace asterism::integrate
