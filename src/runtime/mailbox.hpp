#pragma once

#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "runtime/mpi.hpp"

namespace asterism::runtime {

enum class Topic { alarm, level, progress, claim, grant, offer, answer, gathered, broadcast };

/// Receives a run's letters on a thread of its own, so that other ranks get their answers whatever
/// this one is doing. It naps between looks, because a wait inside MPI would spin.
class Mailbox {
 public:
  /// `serve` is called on that thread after every look.
  Mailbox(Wire& wire, std::function<void(Mailbox&)> serve);
  /// Goes on serving until every rank has got this far and every letter has arrived.
  ~Mailbox();
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  void post(int to, Topic topic, std::string body = {});

  /// The oldest such letter, if there is one in time.
  std::optional<Letter> take(Topic topic, std::optional<int> from = {},
                             std::chrono::milliseconds patience = {});

 private:
  using Clock = std::chrono::steady_clock;

  void attend();

  Wire& wire_;
  std::function<void(Mailbox&)> serve_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::condition_variable roused_;
  std::list<Letter> letters_;
  Clock::time_point last_used_ = Clock::now();
  bool is_closing_ = false;
  std::thread thread_{[this] { attend(); }};
};

}  // namespace asterism::runtime
