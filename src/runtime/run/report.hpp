#pragma once

#include <string>

#include "runtime/machine/machine.hpp"
#include "runtime/run/device_choice.hpp"
#include "runtime/tasks/task_stats.hpp"

namespace asterism::runtime {

/// What one rank did, in a form that can be sent to rank 0.
std::string format_rank_report(const TaskStats& stats, const Machine& machine, int rank,
                               std::uint64_t sent_bytes);

/// JSON: the machines, rank 0's choices, and the tasks by rank, codelet and placement.
std::string format_report(const std::vector<std::string>& rank_reports,
                          const std::vector<ModelChoice>& choices, double wall_seconds);

/// JSON in the Trace Event format, with a process for each rank and a track for each worker.
std::string format_trace(const std::vector<std::string>& rank_reports);

/// "15 CPU workers (AVX-512), NVIDIA H100; scheduler pheft"
std::string describe_machine(const Machine& machine);

/// One line for each codelet: its share of the work on each placement, with the time
/// that it took and the time that was predicted.
std::vector<std::string> describe_work(const std::vector<std::string>& rank_reports);

/// "devices: predicted 3.10 s for cores, 0.52 s for gpu; chose gpu, which took 0.60 s"
std::string describe_choice(const ModelChoice& choice);

/// "team of 4, lookup" or "GPU 0"
std::string describe_placement(const Placement& placement);

}  // namespace asterism::runtime
