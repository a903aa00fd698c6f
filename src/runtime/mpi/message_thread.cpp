#include "runtime/mpi/message_thread.hpp"

#include <algorithm>

namespace asterism::runtime {

MessageThread::MessageThread(Communicator& communicator, std::function<void(MessageThread&)> serve)
    : communicator_(communicator), serve_(std::move(serve)) {}

MessageThread::~MessageThread() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
    last_used_ = Clock::now();
  }
  roused_.notify_one();
  thread_.join();
}

void MessageThread::post(int to, MessageTag tag, std::string body) {
  communicator_.post(to, static_cast<int>(tag), std::move(body));
  const std::lock_guard lock(mutex_);
  last_used_ = Clock::now();
  roused_.notify_one();
}

std::optional<Message> MessageThread::take(MessageTag tag, std::optional<int> from,
                                           std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  auto found = received_.end();
  const auto is_there = [&] {
    found = std::ranges::find_if(received_, [&](const Message& message) {
      return message.tag == static_cast<int>(tag) && message.from == from.value_or(message.from);
    });
    return found != received_.end();
  };
  if (!(patience.count() > 0 ? arrived_.wait_for(lock, patience, is_there) : is_there()))
    return std::nullopt;
  Message message = std::move(*found);
  received_.erase(found);
  return message;
}

void MessageThread::attend() {
  using std::chrono::microseconds;
  for (;;) {
    while (std::optional<Message> message = communicator_.poll()) {
      const std::lock_guard lock(mutex_);
      received_.push_back(std::move(*message));
      last_used_ = Clock::now();
      arrived_.notify_all();
    }
    serve_(*this);
    std::unique_lock lock(mutex_);
    if (is_closing_ && communicator_.has_closed()) return;
    // So a message is late by a small part of the time since the last.
    roused_.wait_for(lock, std::clamp<Clock::duration>((Clock::now() - last_used_) / 100,
                                                       microseconds(50), microseconds(5000)));
  }
}

}  // namespace asterism::runtime
