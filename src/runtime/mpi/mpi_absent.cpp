#include "base/fail.hpp"
#include "runtime/mpi/communicator.hpp"

namespace asterism::runtime {

const bool built_with_mpi = false;

std::unique_ptr<Communicator> connect(int /*fortran_handle*/) {
  fail_input("a communicator was given, but Asterism was built without MPI");
}

World start_mpi() {
  fail_input(
      "a launcher started several processes, but Asterism was built without MPI; if each has work "
      "of its own, set ASTERISM_MPI=off");
}

std::vector<std::string> gather_in_world(const std::string& own) { return {own}; }

void stop_mpi() {}

}  // namespace asterism::runtime
