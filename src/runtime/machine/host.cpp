#include "runtime/machine/host.hpp"

#include <hwloc.h>
#include <hwy/targets.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <memory>

#include "base/fail.hpp"
#include "runtime/machine/environment.hpp"
#include "runtime/machine/process.hpp"

namespace asterism::runtime {
namespace {

namespace fs = std::filesystem;

template <class T>
void lower_to(std::optional<T>& limit, T value) {
  limit = std::min(limit.value_or(value), value);
}

// Whatever the host program's locale.
std::ifstream read_numbers(const fs::path& path) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  return file;
}

// "max", -1 and missing files all mean no limit, and all fail these reads or tests.
void read_group(const fs::path& group, CgroupLimits& limits) {
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    std::size_t bytes = 0;
    if (read_numbers(group / name) >> bytes) lower_to(limits.memory, bytes);
  }
  double quota = 0;
  double period = 0;
  const bool found = (read_numbers(group / "cpu.max") >> quota >> period) ||
                     ((read_numbers(group / "cpu.cfs_quota_us") >> quota) &&
                      (read_numbers(group / "cpu.cfs_period_us") >> period));
  if (found && quota > 0 && period > 0) lower_to(limits.cores, quota / period);
}

void inspect_cores(int threads_per_core, Host& host) {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) fail_run("hwloc cannot start");
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(topology,
                                                                          hwloc_topology_destroy);
  const std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)> mask(hwloc_bitmap_alloc(),
                                                                       hwloc_bitmap_free);
  if (hwloc_topology_load(topology) != 0 ||
      hwloc_get_cpubind(topology, mask.get(), HWLOC_CPUBIND_THREAD) != 0) {
    fail_run("hwloc cannot read this machine's topology");
  }

  hwloc_obj_t previous_core = nullptr;
  int on_this_core = 0;
  for (hwloc_obj_t thread = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0); thread != nullptr;
       thread = thread->next_cousin) {
    if (hwloc_bitmap_isset(mask.get(), thread->os_index) == 0) continue;
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, thread);
    on_this_core = core != nullptr && core == previous_core ? on_this_core + 1 : 1;
    previous_core = core;
    if (on_this_core <= threads_per_core) host.cores.push_back(thread->logical_index);
  }

  hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
  const char* model =
      package != nullptr ? hwloc_obj_get_info_by_name(package, "CPUModel") : nullptr;
  host.cpu_name = model != nullptr ? model : "unnamed processor";
  host.cpu_name.erase(host.cpu_name.find_last_not_of(' ') + 1);
  host.all_cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);
  if (host.all_cores == 0) host.all_cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
  host.all_numa_nodes = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE);
}

// Not every batch system confines a job to what it has granted.
void read_grants(Host& host) {
  for (const char* name :
       {"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NSLOTS", "PBS_NUM_PPN", "OMP_NUM_THREADS"}) {
    if (count_in(name) == 0) continue;
    host.granted_cores = {static_cast<int>(std::min(count_in(name), 1L << 20U)), name};
    break;
  }
  const double per_node = static_cast<double>(count_in("SLURM_MEM_PER_NODE"));
  const double bytes =
      0x1p20 * (per_node > 0 ? per_node
                             : static_cast<double>(count_in("SLURM_MEM_PER_CPU")) *
                                   static_cast<double>(count_in("SLURM_CPUS_ON_NODE")));
  if (bytes == 0 || bytes >= static_cast<double>(host.memory)) return;
  host.memory = static_cast<std::size_t>(bytes);
  host.memory_source =
      per_node > 0 ? "SLURM_MEM_PER_NODE" : "SLURM_MEM_PER_CPU times the job's cores";
}

std::size_t thread_stack_bytes() {
  pthread_attr_t attributes;
  std::size_t bytes = 0;
  pthread_getattr_default_np(&attributes);
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes;
}

std::string best_simd_target() {
  const auto targets = hwy::SupportedTargets() & HWY_TARGETS;
  const std::string name = hwy::TargetName(targets & -targets);
  return name.starts_with("AVX3") ? "AVX-512" : name;
}

}  // namespace

CgroupLimits read_cgroup_limits(const fs::path& membership, const fs::path& mount) {
  CgroupLimits limits;
  std::ifstream lines(membership);
  for (std::string id, controllers, group; std::getline(lines, id, ':') &&
                                           std::getline(lines, controllers, ':') &&
                                           std::getline(lines, group);) {
    fs::path folder = mount / controllers;
    read_group(folder, limits);
    for (const fs::path& step : fs::path(group).relative_path()) read_group(folder /= step, limits);
  }
  return limits;
}

Host inspect_host(int threads_per_core) {
  Host host;
  fit_address_space(0, host);
  const WithoutOpenMpBinding unbound;
  inspect_cores(threads_per_core, host);
  host.simd = best_simd_target();

  const CgroupLimits limits = read_cgroup_limits();
  const auto cores = static_cast<double>(host.cores.size());
  // Workers spin, so one more than the quota pays for would get them all throttled.
  host.usable_cores = std::max(1, static_cast<int>(std::min(cores, limits.cores.value_or(cores))));

  host.memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  host.memory_source = "this machine's memory";
  if (limits.memory && *limits.memory < host.memory) {
    host.memory = *limits.memory;
    host.memory_source = "the control group's memory limit";
  }
  read_grants(host);
  return host;
}

// StarPU, FFTW and OpenMP abort if a small allocation or a new thread fails, so room is left for
// them.
void fit_address_space(int threads, Host& host) {
  constexpr std::size_t for_libraries = std::size_t{48} << 20U;
  rlimit space{};
  if (getrlimit(RLIMIT_AS, &space) != 0 || space.rlim_cur == RLIM_INFINITY) return;
  std::size_t pages = 0;
  read_numbers("/proc/self/statm") >> pages;
  const std::size_t taken = pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE)) +
                            for_libraries +
                            static_cast<std::size_t>(threads) * thread_stack_bytes();
  if (taken >= space.rlim_cur) {
    fail_input(
        "the address-space limit (ulimit -v) is {}, but the program and its threads alone need {}",
        describe_bytes(static_cast<double>(space.rlim_cur)),
        describe_bytes(static_cast<double>(taken)));
  }
  if (space.rlim_cur - taken >= host.memory) return;
  host.memory = space.rlim_cur - taken;
  host.memory_source = "what the address-space limit (ulimit -v) leaves";
  host.shares_memory_limit = false;
}

}  // namespace asterism::runtime
