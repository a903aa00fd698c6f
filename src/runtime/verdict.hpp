#pragma once

#include <exception>

#include "runtime/mpi.hpp"

namespace asterism::runtime {

/// All ranks call this, each with its own error or none. If any has one, all throw: each its own,
/// or else one with the type and message of the lowest rank's. `wire` may be null.
void share_verdict(Wire* wire, const std::exception_ptr& own);

}  // namespace asterism::runtime
