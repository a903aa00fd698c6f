#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runtime/mpi/communicator.hpp"

namespace asterism::runtime {

/// The limits that the control groups of a process, and their ancestors, put on it.
struct CgroupLimits {
  std::optional<double> cores;
  std::optional<std::size_t> memory;
};

/// Reads version 1 and 2 control groups. `membership` has the form of /proc/self/cgroup.
CgroupLimits read_cgroup_limits(const std::filesystem::path& membership = "/proc/self/cgroup",
                                const std::filesystem::path& mount = "/sys/fs/cgroup");

/// The cores and the memory that the operating system lets this process use.
struct Host {
  std::string cpu_name;
  std::string simd;
  /// hwloc's logical index of each hardware thread that may carry a worker.
  std::vector<unsigned> cores;
  /// How many of them the CPU quota pays for.
  int usable_cores = 1;
  /// How many the batch system's variables give the job, and which variable says so. This bounds
  /// only the default number of workers.
  std::optional<std::pair<int, std::string>> granted_cores;
  /// Of the whole machine, as StarPU counts them.
  int all_cores = 1;
  int all_numa_nodes = 1;
  std::size_t memory = 0;
  /// What sets `memory`, for messages.
  std::string memory_source;
  /// False if that limit is this process's alone.
  bool shares_memory_limit = true;
  /// Among the ranks on the node that see the same GPUs.
  RankIndex of_gpus;
  /// Other ranks exist, and so there are threads that talk to them.
  bool has_peers = false;
};

Host inspect_host(int threads_per_core);

/// Lowers the host's memory to what `ulimit -v` leaves beside the program, its libraries and the
/// stacks of that many more threads. Refuses a limit that leaves too little for any work.
void fit_address_space(int threads, Host& host);

}  // namespace asterism::runtime
