#pragma once

#include "cryo/particles/dataset.hpp"

namespace asterism::fourier {

/// Gives each particle a half, if the file has none. Refuses halves that share an image, and an
/// empty one.
void resolve_halves(const FourierOptions& options, Dataset& data);

}  // namespace asterism::fourier
