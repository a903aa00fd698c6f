#include "runtime/ranks.hpp"

#include <algorithm>
#include <utility>

#include "asterism/error.hpp"
#include "runtime/cancellation.hpp"
#include "runtime/verdict.hpp"

namespace asterism::runtime {
namespace {

/// Unwinds a rank to where it hears of the real error.
struct Halted : RunError {
  Halted() : RunError("another rank has failed") {}
};

bool is_an_echo(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const Halted&) {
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
  Level which;
  int value;
};

}  // namespace

Ranks::Ranks(Wire* wire) : wire_(wire), place_(wire != nullptr ? wire->place() : Portion()) {
  if (wire != nullptr)
    mailbox_ = std::make_unique<Mailbox>(*wire, [this](Mailbox& mailbox) { serve(mailbox); });
}

Ranks::~Ranks() {
  if (has_concluded_) return;
  fail(std::make_exception_ptr(RunError("the run was left unfinished")));
  try {
    conclude();
  } catch (...) {  // NOLINT(bugprone-empty-catch): only the other ranks need to hear of it
  }
}

// The counters are served by letter: once several threads call MPI, as StarPU-MPI's does, Open MPI
// 4 offers its own atomics between nodes only over RDMA.
void Ranks::serve(Mailbox& mailbox) {
  while (mailbox.take(Topic::alarm)) is_halted_ = true;
  while (const auto letter = mailbox.take(Topic::claim)) {
    const auto [counter, step] = unpack<Claim>(letter->body);
    mailbox.post(letter->from, Topic::grant, pack(advance(counter, step)));
  }
  while (const auto letter = mailbox.take(Topic::level)) {
    const auto [which, value] = unpack<Raise>(letter->body);
    lift(which, value);
  }
  while (const auto letter = mailbox.take(Topic::progress)) {
    const std::lock_guard lock(mutex_);
    progress_[letter->from] = unpack<std::uint64_t>(letter->body);
  }
  if (!is_halted_) return;
  while (const auto offer = mailbox.take(Topic::offer))
    mailbox.post(offer->from, Topic::answer, "no");
}

void Ranks::post_to_others(Topic topic, const std::string& body) {
  for (int rank = 0; rank < count(); ++rank) {
    if (rank != own()) mailbox_->post(rank, topic, body);
  }
}

void Ranks::fail(const std::exception_ptr& error) {
  if (error && !is_an_echo(error)) {
    const std::lock_guard lock(mutex_);
    if (!error_) error_ = error;
  }
  if (!is_halted_.exchange(true)) post_to_others(Topic::alarm, {});
}

void Ranks::check() const {
  if (is_halted_) throw Halted();
}

void Ranks::conclude() {
  has_concluded_ = true;
  mailbox_.reset();
  share_verdict(wire_, error_);
  check();
}

// Answers are always waited for: the other rank acts on them, and they must not arrive too late.
Letter Ranks::wait_for(Topic topic, std::optional<int> from, Until until) {
  for (;;) {
    try {
      Cancellation::check();
    } catch (...) {
      fail(std::current_exception());
    }
    if (until == Until::failure) check();
    if (auto letter = mailbox_->take(topic, from, std::chrono::milliseconds(20))) return *letter;
  }
}

std::vector<std::string> Ranks::gather(const std::string& own) {
  if (!is_first()) {
    mailbox_->post(0, Topic::gathered, own);
    return {};
  }
  std::vector<std::string> all = {own};
  for (int rank = 1; rank < count(); ++rank)
    all.push_back(wait_for(Topic::gathered, rank, Until::failure).body);
  return all;
}

std::string Ranks::broadcast(const std::string& own) {
  if (!is_first()) return wait_for(Topic::broadcast, 0, Until::failure).body;
  post_to_others(Topic::broadcast, own);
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
  if (is_first()) return advance(counter, step);
  mailbox_->post(0, Topic::claim, pack(Claim{counter, step}));
  return unpack<std::size_t>(wait_for(Topic::grant, 0, Until::it_comes).body);
}

bool Ranks::lift(Level which, int value) {
  const std::lock_guard lock(mutex_);
  int& level = levels_[which];
  return std::exchange(level, std::max(level, value)) < value;
}

void Ranks::raise(Level which, int value) {
  if (lift(which, value)) post_to_others(Topic::level, pack(Raise{which, value}));
}

int Ranks::level(Level which) const {
  const std::lock_guard lock(mutex_);
  return levels_.contains(which) ? levels_.at(which) : 0;
}

std::uint64_t Ranks::add_progress(std::uint64_t own_done) {
  if (!is_first()) mailbox_->post(0, Topic::progress, pack(own_done));
  const std::lock_guard lock(mutex_);
  for (const auto& [rank, done] : progress_) own_done += done;
  return own_done;
}

void Ranks::send(int to, const std::string& label, std::span<const std::byte> bytes) {
  check();
  mailbox_->post(to, Topic::offer, pack(bytes.size()) + label);
  if (wait_for(Topic::answer, to, Until::it_comes).body != "yes") throw Halted();
  wire_->send(to, bytes);
  sent_bytes_ += bytes.size();
}

std::string Ranks::receive(std::optional<int> from,
                           const std::function<std::span<std::byte>(std::size_t)>& find_room) {
  const Letter offer = wait_for(Topic::offer, from, Until::failure);
  const auto size = unpack<std::size_t>(offer.body);
  std::span<std::byte> room;
  try {
    room = find_room(size).first(size);
  } catch (...) {
    mailbox_->post(offer.from, Topic::answer, "no");
    throw;
  }
  wire_->receive(offer.from, room, [&] { mailbox_->post(offer.from, Topic::answer, "yes"); });
  return offer.body.substr(sizeof(size));
}

std::optional<std::size_t> Deal::next() {
  if (!last_) {
    last_ = ranks_.own();
  } else if (*last_ < count_) {
    last_ = ranks_.fetch_and_add(counter_, 1);
  }
  return *last_ < count_ ? last_ : std::nullopt;
}

int Deal::players() const {
  return static_cast<int>(std::min(count_, static_cast<std::size_t>(ranks_.count())));
}

std::size_t Deal::dealt() const { return std::min(count_, ranks_.fetch_and_add(counter_, 0)); }

}  // namespace asterism::runtime
