#include "runtime/machine/process.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>

#include "base/fail.hpp"

namespace asterism::runtime {
namespace {

std::atomic<pid_t> owner_of_threads = 0;

}  // namespace

void reserve_standard_descriptors() {
  int descriptor = 0;
  do descriptor = open("/dev/null", O_PATH | O_CLOEXEC);
  while (descriptor >= 0 && descriptor <= STDERR_FILENO);
  if (descriptor >= 0) close(descriptor);
}

void note_threads_started() {
  refuse_forked_child();
  owner_of_threads = getpid();
}

bool is_forked_child() { return owner_of_threads != 0 && owner_of_threads != getpid(); }

void refuse_forked_child() {
  if (!is_forked_child()) return;
  fail_run(
      "this process was forked after Asterism had started its threads, which a child does not "
      "inherit; fork before the first operation, or start a new program (in Python, with the "
      "'spawn' method)");
}

}  // namespace asterism::runtime
