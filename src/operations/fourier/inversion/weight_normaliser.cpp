#include "operations/fourier/inversion/inversion.hpp"

#include <algorithm>
#include <cmath>

namespace asterism::fourier {
namespace {

constexpr double floor_share = 1e-3;
constexpr double xmipp_threshold = 1e-3;

int whole_square(double radius) { return static_cast<int>(radius * radius + 1e-6); }

double mean_weight(const std::vector<RingTotal>& totals, std::size_t first, std::size_t end) {
  RingTotal sum{};
  for (std::size_t ring = first; ring < std::min(end, totals.size()); ++ring) {
    sum.weight += totals[ring].weight;
    sum.voxels += totals[ring].voxels;
  }
  return sum.weight / std::max(sum.voxels, 1.0);
}

}  // namespace

WeightNormaliser::WeightNormaliser(const FourierOptions& options, const MapGeometry& geometry,
                                   const std::vector<double>& fsc)
    : last_shell_(static_cast<std::size_t>(
          std::max(0.0, std::ceil(geometry.cutoff / geometry.padding()) - 1))),
      has_floor_(!options.xmipp_compatible) {
  const double per_voxel = 2 / geometry.padding();
  surveyed_ = {static_cast<float>(per_voxel), whole_square(geometry.cutoff),
               static_cast<int>(geometry.kept_radius * per_voxel) + 2};
  quotient_.rings = surveyed_;
  quotient_.rings.cutoff = whole_square(geometry.kept_radius);

  // Xmipp's blob has an integral of 1, and ours a peak of 1.
  const double integral =
      geometry.interpolation == Interpolation::trilinear ? 1 : geometry.blob.transform(0);
  if (options.xmipp_compatible)
    quotient_.threshold = static_cast<float>(xmipp_threshold * integral);
  if (!options.divide_by_weights) quotient_.plain_factor = static_cast<float>(1 / integral);

  for (const double measured : fsc) {
    const double of_halves = std::max(measured, 0.001);
    const double of_whole = std::min(std::sqrt(2 * of_halves / (1 + of_halves)), 0.999);
    signal_to_noise_.push_back(of_whole / (1 - of_whole));
  }
}

std::vector<Divisor> WeightNormaliser::divisors(const std::vector<RingTotal>& totals) const {
  std::vector<Divisor> divisors(totals.size());
  for (std::size_t ring = 0; ring < totals.size(); ++ring) {
    if (has_floor_) {
      const std::size_t shell = std::min(ring / 2, last_shell_);
      divisors[ring].floor =
          static_cast<float>(floor_share * mean_weight(totals, 2 * shell, 2 * shell + 2));
    }
    if (!signal_to_noise_.empty()) {
      const std::size_t shell = std::min((ring + 1) / 2, signal_to_noise_.size() - 1);
      const double mean =
          mean_weight(totals, std::max<std::size_t>(2 * shell, 1) - 1, 2 * shell + 1);
      divisors[ring].added = static_cast<float>(mean / signal_to_noise_[shell]);
    }
  }
  return divisors;
}

}  // namespace asterism::fourier
