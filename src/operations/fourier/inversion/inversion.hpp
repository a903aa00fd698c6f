#pragma once

#include <map>
#include <vector>

#include "asterism/fourier.hpp"
#include "codelets/fourier/inversion/invert.hpp"
#include "operations/fourier/geometry.hpp"
#include "operations/fourier/insertion/fourier_volume.hpp"
#include "runtime/tasks/buffer_ring.hpp"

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

inline Boxes boxes_of(const MapGeometry& geometry) {
  return {geometry.box, geometry.padded_box,
          std::min(static_cast<int>(geometry.kept_radius + 1e-6), geometry.padded_box / 2)};
}

/// The chain of tasks that takes sums to a map. It keeps its arrays from one map to the next.
class Inverter {
 public:
  /// `map_memory` is for the rows that invert() returns.
  Inverter(const FourierVolume& volume, runtime::Memory map_memory);

  /// Adds up the sums, divides their data by their weights, and transforms the result. Sums must
  /// not change between calls, and each call overwrites the rows of the last.
  const std::vector<MapRows>& invert(const std::vector<const Sums*>& parts,
                                     const WeightNormaliser& normaliser);

 private:
  const std::vector<RingTotal>& survey(const Sums& sums, const Rings& rings);

  const FourierVolume& volume_;
  Boxes boxes_;
  std::map<const Sums*, std::vector<RingTotal>> surveys_;
  std::vector<runtime::Data<Complex>> planes_;
  runtime::BufferRing<Complex> bands_;
  std::vector<MapRows> map_rows_;
};

}  // namespace asterism::fourier
