#include "signals.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace asterism::apps {
namespace {

std::atomic<int> caught = 0;
std::atomic<bool> is_save_requested = false;

bool start_catching() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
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
  std::signal(caught, SIG_DFL);
  std::raise(caught);
}

}  // namespace asterism::apps
