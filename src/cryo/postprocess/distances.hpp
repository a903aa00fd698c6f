#pragma once

#include <functional>

#include "io/images/map.hpp"
#include "runtime/run/engine.hpp"

namespace asterism::cryo {

/// Replaces each voxel by a function of its Euclidean distance from the nearest voxel that equals
/// `source`. The distance is exact below `reach`, which is at most 126, and otherwise not below it.
void replace_by_distance(const runtime::Engine& engine, const io::Map& map, float source,
                         double reach, const std::function<float(double)>& function);

}  // namespace asterism::cryo
