#pragma once

#include <string>

#include "runtime/ledger.hpp"
#include "runtime/machine.hpp"

namespace asterism::runtime {

/// JSON: the machine, and the tasks by codelet and placement.
std::string format_report(const Ledger& ledger, const Machine& machine, double wall_seconds);

/// JSON in the Trace Event format, with one track for each worker.
std::string format_trace(const Ledger& ledger);

/// "15 CPU workers (AVX-512), NVIDIA H100; scheduler pheft"
std::string describe_machine(const Machine& machine);

/// One line for each codelet: its share of the work on each placement.
std::vector<std::string> describe_work(const Ledger& ledger);

/// "team of 4, lookup" or "GPU 0"
std::string describe_placement(const Placement& placement);

}  // namespace asterism::runtime
