#pragma once

#include "codelets/sart/view.hpp"
#include "operations/sart/problem.hpp"
#include "scan/scan.hpp"

namespace asterism::sart {

/// The division of the slices into groups that suit a machine.
struct Plan {
  /// Runs of detector rows whose slices are iterated together.
  std::vector<Span> groups;
  int groups_in_flight;
  /// A long sweep is several tasks, so that progress shows.
  int iterations_per_task;
  double read_ahead_bytes;
};

/// Refuses what does not fit in host memory even one slice at a time.
void check_memory(const runtime::Engine& engine, const scan::Scan& scan, const Grid& grid,
                  const Span& rows);

Plan make_plan(runtime::Run& run, const Problem& problem);

}  // namespace asterism::sart
