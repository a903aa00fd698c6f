#include "runtime/mailbox.hpp"

#include <algorithm>

namespace asterism::runtime {

Mailbox::Mailbox(Wire& wire, std::function<void(Mailbox&)> serve)
    : wire_(wire), serve_(std::move(serve)) {}

Mailbox::~Mailbox() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
    last_used_ = Clock::now();
  }
  roused_.notify_one();
  thread_.join();
}

void Mailbox::post(int to, Topic topic, std::string body) {
  wire_.post(to, static_cast<int>(topic), std::move(body));
  const std::lock_guard lock(mutex_);
  last_used_ = Clock::now();
  roused_.notify_one();
}

std::optional<Letter> Mailbox::take(Topic topic, std::optional<int> from,
                                    std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  auto found = letters_.end();
  const auto is_there = [&] {
    found = std::ranges::find_if(letters_, [&](const Letter& letter) {
      return letter.topic == static_cast<int>(topic) && letter.from == from.value_or(letter.from);
    });
    return found != letters_.end();
  };
  if (!(patience.count() > 0 ? arrived_.wait_for(lock, patience, is_there) : is_there()))
    return std::nullopt;
  Letter letter = std::move(*found);
  letters_.erase(found);
  return letter;
}

void Mailbox::attend() {
  using std::chrono::microseconds;
  for (;;) {
    while (std::optional<Letter> letter = wire_.poll()) {
      const std::lock_guard lock(mutex_);
      letters_.push_back(std::move(*letter));
      last_used_ = Clock::now();
      arrived_.notify_all();
    }
    serve_(*this);
    std::unique_lock lock(mutex_);
    if (is_closing_ && wire_.has_closed()) return;
    // So a letter is late by a small part of the time since the last.
    roused_.wait_for(lock, std::clamp<Clock::duration>((Clock::now() - last_used_) / 100,
                                                       microseconds(50), microseconds(5000)));
  }
}

}  // namespace asterism::runtime
