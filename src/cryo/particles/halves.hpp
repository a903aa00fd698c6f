#pragma once

#include "cryo/particles/dataset.hpp"

namespace asterism::cryo {

/// Gives each particle a half, if the file has none. Refuses halves that share an image, and an
/// empty one.
void resolve_halves(const DatasetOptions& options, Dataset& data);

}  // namespace asterism::cryo
