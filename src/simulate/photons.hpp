#pragma once

#include <cstdint>
#include <span>

#include "base/maths/random.hpp"

namespace asterism::simulate {

/// Draws Poisson counts of these means: exactly up to a mean of 64, and above that from a normal
/// distribution that has their variance and skew.
void count_photons(std::span<const float> means, Random& random, std::uint32_t* counts);

}  // namespace asterism::simulate
