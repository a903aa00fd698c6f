#pragma once

#include "io/images/map.hpp"
#include "runtime/run/engine.hpp"

namespace asterism::cryo {

/// Whether the particle in the middle of a map is plainly darker than the solvent around it.
bool is_dark(const runtime::Engine& engine, const io::Map& map);

}  // namespace asterism::cryo
