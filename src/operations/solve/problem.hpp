#pragma once

#include "asterism/solve.hpp"
#include "io/stacks/stack_writer.hpp"
#include "operations/solve/domain.hpp"
#include "solvers/solver.hpp"

namespace asterism::solve {

/// All that can be checked without the scan.
void check_options(const SolveOptions& options);

/// As the table of options spells it.
std::string_view name_of(Algorithm algorithm);

/// The opened and checked input of an iterative reconstruction.
struct Problem {
  Problem(runtime::Run& run, SolveOptions given);

  /// Those of the solver's arrays, on a rank that has so many views.
  [[nodiscard]] double bytes_with(int views) const {
    return arrays.volumes * volume_bytes(tables) + arrays.data * view_bytes(tables, views);
  }

  SolveOptions options;
  /// With what was found in the views filled in.
  projector::ScanPlacement placement;
  scan::Scan scan;
  projector::ScanVectors vectors;
  Domain domain;
  projector::RayTables tables;
  solvers::ArrayCounts arrays;
  int iterations;
  int subsets;
  /// Empty if there is none.
  io::FrameSet start;
  io::StackHeader header;
  io::StackName name;
};

}  // namespace asterism::solve
