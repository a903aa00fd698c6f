#pragma once

#include <exception>

#include "runtime/mpi/communicator.hpp"

namespace asterism::runtime {

/// All ranks call this, each with its own error or none. If any has one, all throw: each its own,
/// or else one with the type and message of the lowest rank's. `communicator` may be null.
void rethrow_on_all_ranks(Communicator* communicator, const std::exception_ptr& own);

}  // namespace asterism::runtime
