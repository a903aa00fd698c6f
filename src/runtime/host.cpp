#include "runtime/host.hpp"

#include <fmt/format.h>
#include <hwloc.h>
#include <hwy/targets.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <memory>

#include "runtime/fail.hpp"

namespace asterism::runtime {
namespace {

namespace fs = std::filesystem;

template <class T>
void lower_to(std::optional<T>& limit, T value) {
  limit = std::min(limit.value_or(value), value);
}

// "max", -1 and missing files all mean no limit, and all fail these reads or tests.
void read_group(const fs::path& group, CgroupLimits& limits) {
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    std::size_t bytes = 0;
    if (std::ifstream(group / name) >> bytes) lower_to(limits.memory, bytes);
  }
  double quota = 0;
  double period = 0;
  const bool found = (std::ifstream(group / "cpu.max") >> quota >> period) ||
                     ((std::ifstream(group / "cpu.cfs_quota_us") >> quota) &&
                      (std::ifstream(group / "cpu.cfs_period_us") >> period));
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
  host.layout = fmt::format("{}c{}n", hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE),
                            hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE));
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
  if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur < host.memory) {
    host.memory = space.rlim_cur;
    host.memory_source = "the address-space limit (ulimit -v)";
    host.shares_memory_limit = false;
  }
  return host;
}

}  // namespace asterism::runtime
