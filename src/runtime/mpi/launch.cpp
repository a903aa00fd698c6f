#include "asterism/launch.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <string_view>

#include "base/fail.hpp"
#include "runtime/machine/environment.hpp"
#include "runtime/machine/process.hpp"
#include "runtime/mpi/communicator.hpp"

namespace asterism {
namespace {

using runtime::count_in;

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

// The shell of `srun --pty` is a task of its step, but the commands that are typed there are not.
// A step that is started from it inherits its variables, but not its terminal.
bool is_in_srun_shell() {
  if (!is_set("SLURM_PTY_PORT")) return false;
  const long task = count_in("SLURM_TASK_PID");
  return task == 0 || (task != getpid() && std::ifstream("/dev/tty").is_open());
}

// Not by SLURM_NTASKS, which a batch script's own commands see too.
long launched_processes() {
  if (is_set("OMPI_COMM_WORLD_SIZE")) return count_in("OMPI_COMM_WORLD_SIZE");
  // The second is set by MPICH's own launcher.
  if (is_in_srun_shell() && !is_set("MPI_LOCALNRANKS")) return 1;
  if (is_set("PMI_SIZE")) return count_in("PMI_SIZE");
  const long tasks = count_in("SLURM_STEP_NUM_TASKS");
  if (tasks <= 1 || is_set("PMIX_RANK")) return tasks;
  // MPI would abort. The first task may be a shell too, and the others would repeat its work.
  if (count_in("SLURM_PROCID") == 0) return 1;
  fail_input(
      "srun started {} tasks without a way for MPI to join them; use srun --mpi=pmix, or set "
      "ASTERISM_MPI=off if each has work of its own",
      tasks);
}

}  // namespace

Launch::Launch() {
  runtime::reserve_standard_descriptors();
  const std::string_view wish = is_set("ASTERISM_MPI") ? std::getenv("ASTERISM_MPI") : "auto";
  if (wish == "off") return;
  if (wish != "auto") fail_input("ASTERISM_MPI is '{}'; expected auto or off", wish);
  runtime::undo_unasked_bindings();
  const long processes = launched_processes();
  if (processes <= 1) return;
  const runtime::World world = runtime::start_mpi();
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
