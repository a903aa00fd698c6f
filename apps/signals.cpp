#include "signals.hpp"

#include <malloc.h>
#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace asterism::apps {
namespace {

std::atomic<int> caught = 0;
std::atomic<bool> is_save_requested = false;

bool start_catching() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXCPU, SIGUSR2}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    // As under nohup, or in the background of a script.
    if (action.sa_handler == SIG_IGN) continue;
    action.sa_handler = [](int which) { caught = which; };
    // timeout, and a launcher inside a batch job, deliver one SIGTERM twice.
    action.sa_flags = static_cast<int>(number == SIGINT ? SA_RESETHAND | SA_RESTART : SA_RESTART);
    sigaction(number, &action, nullptr);
  }
  return true;
}

}  // namespace

void prepare_process() {
  // A limit on file size should fail the write, as a full disk does, and not kill the process.
  std::signal(SIGXFSZ, SIG_IGN);
  // Each thread's heap would take 64 MiB of the address space that the work is planned for.
  if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
    mallopt(M_ARENA_MAX, 1);
}

bool is_interrupted() {
  [[maybe_unused]] static const bool is_catching = start_catching();
  return caught != 0;
}

std::function<bool()> start_hearing_save_requests() {
  std::signal(SIGUSR1, [](int /*which*/) { is_save_requested = true; });
  return [] { return is_save_requested.exchange(false); };
}

void end_by_signal() {
  // SIGXCPU would dump the core.
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(caught, SIG_DFL);
  std::raise(caught);
}

}  // namespace asterism::apps
