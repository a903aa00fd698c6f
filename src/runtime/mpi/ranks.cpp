#include "runtime/mpi/ranks.hpp"

#include <algorithm>
#include <utility>

#include "asterism/error.hpp"
#include "base/cancellation.hpp"
#include "runtime/mpi/communicator.hpp"

namespace asterism::runtime {
namespace {

/// Unwinds a rank to where it hears of the real error.
struct PeerFailed : RunError {
  PeerFailed() : RunError("another rank has failed") {}
};

bool is_peer_failure(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const PeerFailed&) {
    return true;
  } catch (...) {
    return false;
  }
}

struct Claim {
  int counter;
  std::size_t step;
};

struct Raise {
  SharedRequest which;
  int value;
};

}  // namespace

Ranks::Ranks(Communicator* communicator)
    : communicator_(communicator),
      place_(communicator != nullptr ? communicator->place() : RankIndex()) {
  if (communicator != nullptr)
    messages_ = std::make_unique<MessageThread>(
        *communicator, [this](MessageThread& messages) { serve(messages); });
}

Ranks::~Ranks() {
  if (has_finished_) return;
  fail(std::make_exception_ptr(RunError("the run was left unfinished")));
  try {
    finish_all();
  } catch (...) {  // NOLINT(bugprone-empty-catch): only the other ranks need to hear of it
  }
}

// The counters are served by message: once several threads call MPI, as StarPU-MPI's does, Open MPI
// 4 offers its own atomics between nodes only over RDMA.
void Ranks::serve(MessageThread& messages) {
  while (messages.take(MessageTag::alarm)) has_failed_ = true;
  while (const auto message = messages.take(MessageTag::claim)) {
    const auto [counter, step] = unpack<Claim>(message->body);
    messages.post(message->from, MessageTag::grant, pack(advance(counter, step)));
  }
  while (const auto message = messages.take(MessageTag::level)) {
    const auto [which, value] = unpack<Raise>(message->body);
    lift(which, value);
  }
  while (const auto message = messages.take(MessageTag::progress)) {
    const std::lock_guard lock(mutex_);
    progress_[message->from] = unpack<std::uint64_t>(message->body);
  }
  if (!has_failed_) return;
  while (const auto offer = messages.take(MessageTag::offer))
    messages.post(offer->from, MessageTag::answer, "no");
}

void Ranks::post_to_others(MessageTag tag, const std::string& body) {
  for (int rank = 0; rank < count(); ++rank) {
    if (rank != own()) messages_->post(rank, tag, body);
  }
}

void Ranks::fail(const std::exception_ptr& error) {
  if (error && !is_peer_failure(error)) {
    const std::lock_guard lock(mutex_);
    if (!error_) error_ = error;
  }
  if (!has_failed_.exchange(true)) post_to_others(MessageTag::alarm, {});
}

void Ranks::check() const {
  if (has_failed_) throw PeerFailed();
}

void Ranks::finish_all() {
  has_finished_ = true;
  messages_.reset();
  rethrow_on_all_ranks(communicator_, error_);
  check();
}

// Answers are always waited for: the other rank acts on them, and they must not arrive too late.
Message Ranks::wait_for(MessageTag tag, std::optional<int> from, Until until) {
  for (;;) {
    try {
      Cancellation::check();
    } catch (...) {
      fail(std::current_exception());
    }
    if (until == Until::failure) check();
    if (auto message = messages_->take(tag, from, std::chrono::milliseconds(20))) return *message;
  }
}

std::vector<std::string> Ranks::gather(const std::string& own) {
  if (!is_root()) {
    messages_->post(0, MessageTag::gathered, own);
    return {};
  }
  std::vector<std::string> all = {own};
  for (int rank = 1; rank < count(); ++rank)
    all.push_back(wait_for(MessageTag::gathered, rank, Until::failure).body);
  return all;
}

std::string Ranks::broadcast(const std::string& own) {
  if (!is_root()) return wait_for(MessageTag::broadcast, 0, Until::failure).body;
  post_to_others(MessageTag::broadcast, own);
  return own;
}

std::vector<double> Ranks::sum(const std::vector<double>& own) {
  std::vector<double> sums(own.size());
  for (const std::string& part : gather(pack(own)))
    std::ranges::transform(sums, unpack_all<double>(part), sums.begin(), std::plus());
  return sums;
}

std::size_t Ranks::advance(int counter, std::size_t step) {
  const std::lock_guard lock(mutex_);
  std::size_t& value = counters_.try_emplace(counter, count()).first->second;
  return std::exchange(value, value + step);
}

std::size_t Ranks::fetch_and_add(int counter, std::size_t step) {
  if (is_root()) return advance(counter, step);
  messages_->post(0, MessageTag::claim, pack(Claim{counter, step}));
  return unpack<std::size_t>(wait_for(MessageTag::grant, 0, Until::it_comes).body);
}

bool Ranks::lift(SharedRequest which, int value) {
  const std::lock_guard lock(mutex_);
  int& level = levels_[which];
  return std::exchange(level, std::max(level, value)) < value;
}

void Ranks::raise(SharedRequest which, int value) {
  if (lift(which, value)) post_to_others(MessageTag::level, pack(Raise{which, value}));
}

int Ranks::level(SharedRequest which) const {
  const std::lock_guard lock(mutex_);
  return levels_.contains(which) ? levels_.at(which) : 0;
}

std::uint64_t Ranks::add_progress(std::uint64_t own_done) {
  if (!is_root()) messages_->post(0, MessageTag::progress, pack(own_done));
  const std::lock_guard lock(mutex_);
  for (const auto& [rank, done] : progress_) own_done += done;
  return own_done;
}

void Ranks::send(int to, const std::string& label, std::span<const std::byte> bytes) {
  check();
  messages_->post(to, MessageTag::offer, pack(bytes.size()) + label);
  if (wait_for(MessageTag::answer, to, Until::it_comes).body != "yes") throw PeerFailed();
  communicator_->send(to, bytes);
  sent_bytes_ += bytes.size();
}

std::string Ranks::receive(std::optional<int> from,
                           const std::function<std::span<std::byte>(std::size_t)>& find_room) {
  const Message offer = wait_for(MessageTag::offer, from, Until::failure);
  const auto size = unpack<std::size_t>(offer.body);
  std::span<std::byte> room;
  try {
    room = find_room(size).first(size);
  } catch (...) {
    messages_->post(offer.from, MessageTag::answer, "no");
    throw;
  }
  communicator_->receive(offer.from, room,
                         [&] { messages_->post(offer.from, MessageTag::answer, "yes"); });
  return offer.body.substr(sizeof(size));
}

std::optional<std::size_t> WorkQueue::next() {
  if (!last_) {
    last_ = ranks_.own();
  } else if (*last_ < count_) {
    last_ = ranks_.fetch_and_add(counter_, 1);
  }
  return *last_ < count_ ? last_ : std::nullopt;
}

int WorkQueue::active_ranks() const {
  return static_cast<int>(std::min(count_, static_cast<std::size_t>(ranks_.count())));
}

std::size_t WorkQueue::claimed() const {
  return std::min(count_, ranks_.fetch_and_add(counter_, 0));
}

}  // namespace asterism::runtime
