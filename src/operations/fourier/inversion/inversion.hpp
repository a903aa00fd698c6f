#pragma once

#include <vector>

#include "asterism/fourier.hpp"
#include "codelets/fourier/inversion/invert.hpp"
#include "operations/fourier/geometry.hpp"
#include "operations/fourier/insertion/fourier_volume.hpp"

namespace asterism::fourier {

/// The rule by which the data are divided by the weights, with its floor or Wiener filter.
class WeightNormaliser {
 public:
  /// `fsc` is that of the half maps by shell, for a Wiener filter, or empty.
  WeightNormaliser(const FourierOptions& options, const MapGeometry& geometry,
                   const std::vector<double>& fsc = {});

  /// The rings whose totals divisors() needs.
  [[nodiscard]] const Rings& surveyed_rings() const { return surveyed_; }

  /// Without its divisors.
  [[nodiscard]] const Quotient& quotient() const { return quotient_; }

  [[nodiscard]] std::vector<Divisor> divisors(const std::vector<RingTotal>& totals) const;

 private:
  Rings surveyed_{};
  Quotient quotient_{};
  std::size_t last_shell_;
  bool has_floor_;
  /// By shell; empty without a Wiener filter.
  std::vector<double> signal_to_noise_;
};

/// Some rows of y of a map, as [z][y][x], at the scale of an unnormalised transform.
struct MapRows {
  int first_y;
  int height;
  runtime::Data<float> values;
};

/// Adds up the sums, divides their data by their weights, and transforms the result.
std::vector<MapRows> invert_sums(const FourierVolume& volume, const std::vector<const Sums*>& parts,
                                 const WeightNormaliser& normaliser);

}  // namespace asterism::fourier
