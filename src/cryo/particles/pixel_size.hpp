#pragma once

#include "cryo/particles/dataset.hpp"

namespace asterism::cryo {

/// Gives every OpticsGroup its pixel size: from the options, the metadata or the stacks' headers,
/// in that order.
void resolve_pixel_sizes(const DatasetOptions& options, Dataset& data);

/// Sets the Dataset's box and pixel size to those of one optics group, whatever the order of rows.
void choose_box(const DatasetOptions& options, Dataset& data);

}  // namespace asterism::cryo
