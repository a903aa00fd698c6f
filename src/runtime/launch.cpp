#include "asterism/launch.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "runtime/environment.hpp"
#include "runtime/fail.hpp"
#include "runtime/mpi.hpp"

namespace asterism {
namespace {

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

// Not SLURM_NTASKS, which a batch script's own commands see too.
long launched_processes() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (is_set(name)) return std::strtol(std::getenv(name), nullptr, 10);
  }
  return 1;
}

// Unless told otherwise, Open MPI 4 binds each of one or two ranks to a single core, and each of
// more to a socket. The ranks would leave most of their nodes idle.
void undo_unasked_binding() {
  constexpr std::array wishes = {
      "OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_bind_to_core",
      "OMPI_MCA_hwloc_base_bind_to_socket", "OMPI_MCA_hwloc_base_cpu_set",
      "OMPI_MCA_hwloc_base_cpu_list",       "OMPI_MCA_rmaps_base_cpus_per_rank",
      "OMPI_MCA_rmaps_rank_file_path",      "OMPI_MCA_orte_rankfile"};
  const char* mapping = std::getenv("OMPI_MCA_rmaps_base_mapping_policy");
  const bool names_cores =
      mapping != nullptr && std::string_view(mapping).find('=') != std::string::npos;
  if (!is_set("OMPI_MCA_orte_bound_at_launch") || names_cores ||
      std::ranges::any_of(wishes, is_set))
    return;
  cpu_set_t launchers;
  if (sched_getaffinity(getppid(), sizeof(launchers), &launchers) == 0)
    sched_setaffinity(0, sizeof(launchers), &launchers);
}

// Open MPI spends 0.2 s on loading the drivers of networks, which ranks on one node do not use.
runtime::World start_mpi_for(long processes) {
  runtime::ScopedVariables variables;
  const char* on_this_node = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (on_this_node != nullptr && std::strtol(on_this_node, nullptr, 10) == processes &&
      std::ranges::none_of(std::array{"OMPI_MCA_pml", "OMPI_MCA_btl", "OMPI_MCA_mtl"}, is_set)) {
    variables.set("OMPI_MCA_pml", "ob1");
    variables.set("OMPI_MCA_btl", "self,vader");
  }
  return runtime::start_mpi();
}

}  // namespace

Launch::Launch() {
  const std::string_view wish = is_set("ASTERISM_MPI") ? std::getenv("ASTERISM_MPI") : "auto";
  if (wish == "off") return;
  if (wish != "auto") fail_input("ASTERISM_MPI is '{}'; expected auto or off", wish);
  undo_unasked_binding();
  const long processes = launched_processes();
  if (processes <= 1) return;
  const runtime::World world = start_mpi_for(processes);
  if (world.place.count != processes) {
    runtime::stop_mpi();
    fail_input(
        "the launcher started {} processes, but MPI joined {}; use the mpirun of the MPI that "
        "Asterism was built with, or srun --mpi=pmix, or set ASTERISM_MPI=off",
        processes, world.place.count);
  }
  communicator_ = world.communicator;
  rank_ = world.place.index;
  ranks_ = world.place.count;
}

std::vector<std::string> Launch::exchange(const std::string& own) const {
  return communicator_ ? runtime::gather_in_world(own) : std::vector{own};
}

Launch::~Launch() {
  if (communicator_) runtime::stop_mpi();
}

}  // namespace asterism
