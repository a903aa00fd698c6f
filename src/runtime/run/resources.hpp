#pragma once

#include "runtime/mpi/ranks.hpp"
#include "runtime/run/engine.hpp"

namespace asterism::runtime {

/// The workers and the memory that a plan may count on, on every rank.
struct Resources {
  Machine machine;
  std::size_t memory;
  int ranks = 1;
};

/// The least memory of any rank, and the workers of the one with the smallest GPU, or else with the
/// fewest cores. A plan for GPUs also runs on cores alone.
Resources agree_on_resources(Engine& engine, Ranks& ranks);

}  // namespace asterism::runtime
