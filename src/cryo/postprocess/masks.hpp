#pragma once

#include <algorithm>

#include "asterism/mask.hpp"
#include "io/images/map.hpp"
#include "runtime/run/engine.hpp"

// The steps that make a soft mask, as in relion_mask_create.
namespace asterism::cryo {

/// In voxels, for an extension and for a soft edge.
inline constexpr double longest_mask_distance = 120;

/// In Å: a resolution at which side chains and noise are gone.
inline double usual_low_pass(double pixel_size) { return std::max(15.0, 4 * pixel_size); }

/// Filters the map, in place, and chooses what the recipe leaves open. A threshold that it has to
/// choose also clears the corners of the box, where a reconstruction has only artefacts.
MaskRecipe prepare_for_mask(const runtime::Engine& engine, const io::Map& map, double pixel_size,
                            MaskRecipe recipe);

/// Sets the voxels of at least the threshold to 1, and the others to 0. Refuses to set none.
void binarise(const io::Map& map, double threshold, std::string_view name);

/// Extends a map of 0 and 1, and gives it the soft edge, in place.
void grow_mask(const runtime::Engine& engine, const io::Map& mask, const MaskRecipe& recipe);

/// Falls from 1 to 0 over a soft edge of this width.
double soft_edge_at(double distance, double width);

/// Of the box, in which the mask is above a half.
double share_within(const io::Map& mask);

/// For the log and the header.
std::string describe_recipe(const MaskRecipe& recipe);

}  // namespace asterism::cryo
