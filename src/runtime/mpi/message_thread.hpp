#pragma once

#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "runtime/mpi/communicator.hpp"

namespace asterism::runtime {

/// The kind of a message between ranks.
enum class MessageTag { alarm, level, progress, claim, grant, offer, answer, gathered, broadcast };

/// The thread that receives a run's messages, so that other ranks get their answers whatever this
/// one is doing. It naps between looks, because a wait inside MPI would spin.
class MessageThread {
 public:
  /// `serve` is called on that thread after every look.
  MessageThread(Communicator& communicator, std::function<void(MessageThread&)> serve);
  /// Goes on serving until every rank has got this far and every message has arrived.
  ~MessageThread();

  void post(int to, MessageTag tag, std::string body = {});

  /// The oldest such message, if there is one in time.
  std::optional<Message> take(MessageTag tag, std::optional<int> from = {},
                              std::chrono::milliseconds patience = {});

 private:
  using Clock = std::chrono::steady_clock;

  void attend();

  Communicator& communicator_;
  std::function<void(MessageThread&)> serve_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::condition_variable roused_;
  std::list<Message> received_;
  Clock::time_point last_used_ = Clock::now();
  bool is_closing_ = false;
  std::thread thread_{[this] { attend(); }};
};

}  // namespace asterism::runtime
