#include "operations/integrate/curves/curves.hpp"

#include <numeric>

#include "base/log.hpp"

namespace asterism::integrate {

void Curves::take_sums(const Problem& problem, std::span<const double> factors,
                       const SumsView<const double>& sums) {
  const bool is_azimuthal = error_model_of(problem.options) == ErrorModel::azimuthal;
  for (const auto total : totals) (this->*total).assign(factors.size() * sums.bins, 0);
  for (std::size_t frame = 0; frame < factors.size(); ++frame) {
    for (std::size_t bin = 0, i = frame * sums.bins; bin < sums.bins; ++bin, ++i) {
      normalisations[i] = factors[frame] * sums(frame, normalisation_sum, bin);
      if (normalisations[i] == 0) continue;
      signals[i] = sums(frame, signal_sum, bin);
      counts[i] = sums(frame, count_sum, bin);
      share_squares[i] = sums(frame, share_square_sum, bin);
      variances[i] =
          is_azimuthal ? sums.azimuthal_variance(frame, bin) : sums(frame, variance_sum, bin);
    }
  }
}

void Curves::add(const Curves& other, std::size_t frame, std::size_t bins) {
  for (const auto total : totals) {
    std::vector<double>& own = this->*total;
    own.resize(bins);
    std::transform(own.begin(), own.end(), &(other.*total)[frame * bins], own.begin(), std::plus());
  }
}

// No bin is surer than if one of its pixels had one count. A spread is what it is, unless there is
// no count to have one.
void Curves::divide(const Problem& problem, bool has_given_variances) {
  const bool is_azimuthal = error_model_of(problem.options) == ErrorModel::azimuthal;
  intensities.assign(signals.size(), problem.options.empty);
  errors.assign(signals.size(), problem.options.empty);
  for (std::size_t i = 0; i < signals.size(); ++i) {
    if (normalisations[i] == 0) continue;
    const double share = share_squares[i] / counts[i];
    const bool has_floor =
        is_azimuthal ? signals[i] == 0 && variances[i] == 0 : !has_given_variances;
    intensities[i] = signals[i] / normalisations[i];
    errors[i] = std::max(std::sqrt(variances[i]), has_floor ? share : 0) / normalisations[i];
  }
}

void Omissions::add_tallies(std::span<const double> tallies) {
  const std::lock_guard lock(mutex_);
  std::ranges::transform(tallies_, tallies, tallies_.begin(), std::plus());
}

void Omissions::add_frames(std::span<const double> factors, const SumsView<const double>& sums) {
  for (std::size_t frame = 0; frame < factors.size(); ++frame) {
    const auto total_of = [&](Field field) {
      return std::reduce(&sums(frame, field, 0), &sums(frame, field, 0) + sums.bins);
    };
    const double signal = total_of(signal_sum);
    const double count = total_of(count_sum);
    const std::lock_guard lock(mutex_);
    signal_ += signal;
    count_ += count;
    ++frames_;
    lit_frames_ += factors[frame] != 0 ? 1 : 0;
    empty_frames_ += factors[frame] != 0 && count == 0 ? 1 : 0;
  }
}

void Omissions::add_curves(const Curves& curves) {
  const auto empty = static_cast<std::size_t>(std::ranges::count(curves.normalisations, 0));
  const std::lock_guard lock(mutex_);
  bins_ += curves.normalisations.size();
  empty_bins_ += empty;
}

void Omissions::report(const Problem& problem, const RunOptions& run) const {
  problem.inputs.front().source.rules->report(tallies_, frames_, run);
  if (tallies_[without_variance] > 0) {
    log(run, LogLevel::info,
        "{:.0f} pixels were left out, whose `variance` is negative or not finite",
        tallies_[without_variance]);
  }
  if (problem.options.sigma_clip) {
    const double signal = tallies_[unclipped_signal];
    log(run, LogLevel::info, "clipping discarded {:.0f} pixels, with {:.3g} % of the signal",
        tallies_[unclipped_count] - count_,
        signal != 0 ? std::round(1e9 * (signal - signal_) / std::abs(signal)) / 1e7 + 0.0 : 0);
  }
  log(run, LogLevel::info, "{} of {} bins are empty", empty_bins_, bins_);
  if (empty_frames_ > 0)
    log(run, LogLevel::warning, "{} frames have no valid pixel", empty_frames_);
}

}  // namespace asterism::integrate
