#pragma once

#include <vector>

#include "fft/volume_fft.hpp"
#include "io/images/map.hpp"

// Filters that depend on a sample's distance from the origin alone.
namespace asterism::cryo {

/// A value for each squared radius, up to the end of the shell at Nyquist.
using RadialTable = std::vector<double>;

inline std::size_t radial_table_size(int box) {
  const auto last = static_cast<std::size_t>(box / 2);
  return last * (last + 1) + 1;
}

/// A raised cosine that is `edge` shells wide, about the shell nearest to this radius.
RadialTable low_pass_table(int box, double radius, int edge);

/// Multiplies the transform by the table, and by 0 beyond its end, and transforms it back.
void filter_radially(fft::VolumeFft transform, const RadialTable& table, const io::Map& result);

}  // namespace asterism::cryo
