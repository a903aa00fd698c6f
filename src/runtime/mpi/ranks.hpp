#pragma once

#include <atomic>
#include <exception>
#include <map>

#include "base/packing.hpp"
#include "runtime/mpi/message_thread.hpp"

namespace asterism::runtime {

/// Numbers that any rank can raise for all.
enum class SharedRequest { stop, requested_saves, timed_saves };

/// The processes that share one run, or this one alone. Once any has failed, every wait throws, so
/// that all reach finish_all() and learn why.
class Ranks {
 public:
  /// `communicator` may be null.
  explicit Ranks(Communicator* communicator);
  ~Ranks();

  [[nodiscard]] int own() const { return place_.index; }
  [[nodiscard]] int count() const { return place_.count; }
  [[nodiscard]] bool is_root() const { return own() == 0; }

  /// From any thread. The first error that is given becomes this rank's; none only stops the ranks.
  void fail(const std::exception_ptr& error = {});
  /// Throws if a rank has failed.
  void check() const;
  /// Waits for all ranks to end, and throws if one has failed; see rethrow_on_all_ranks().
  void finish_all();

  /// What each rank gave, on rank 0; nothing on the others, which do not wait.
  std::vector<std::string> gather(const std::string& own);
  /// What rank 0 gave.
  std::string broadcast(const std::string& own);
  /// Rank 0 gets the sums, and the others zeros.
  std::vector<double> sum(const std::vector<double>& own);

  /// Rank 0 gets the values of all ranks, one rank after another, and the others get none.
  template <class T>
  std::vector<T> join(const std::vector<T>& own) {
    std::string all;
    for (const std::string& part : gather(pack(own))) all += part;
    return unpack_all<T>(all);
  }

  /// What `make` gives on rank 0, where alone it is called.
  template <class Make>
  auto from_root(Make make) {
    return unpack<decltype(make())>(broadcast(is_root() ? pack(make()) : std::string()));
  }

  /// The same for a vector.
  template <class Make>
  auto list_from_root(Make make) {
    return unpack_all<typename decltype(make())::value_type>(
        broadcast(is_root() ? pack(make()) : std::string()));
  }

  /// All ranks make the same counters in the same order. They start at count().
  int new_counter() { return counters_made_++; }
  /// Adds to a counter, and returns what it was.
  std::size_t fetch_and_add(int counter, std::size_t step);

  void raise(SharedRequest which, int value);
  [[nodiscard]] int level(SharedRequest which) const;

  /// Rank 0 gets what all have done, as far as it has heard.
  std::uint64_t add_progress(std::uint64_t own_done);

  /// Waits until the other rank has taken the bytes.
  void send(int to, const std::string& label, std::span<const std::byte> bytes);
  /// Takes what that rank or any sends, into the room that is found for its size. Returns the
  /// label.
  std::string receive(std::optional<int> from,
                      const std::function<std::span<std::byte>(std::size_t)>& find_room);
  [[nodiscard]] std::uint64_t sent_bytes() const { return sent_bytes_; }

 private:
  enum class Until { failure, it_comes };

  Message wait_for(MessageTag tag, std::optional<int> from, Until until);
  void post_to_others(MessageTag tag, const std::string& body);
  void serve(MessageThread& messages);
  std::size_t advance(int counter, std::size_t step);
  bool lift(SharedRequest which, int value);

  Communicator* communicator_;
  RankIndex place_;
  std::atomic<bool> has_failed_ = false;
  std::atomic<std::uint64_t> sent_bytes_ = 0;
  bool has_finished_ = false;
  int counters_made_ = 0;

  mutable std::mutex mutex_;
  std::exception_ptr error_;
  std::map<SharedRequest, int> levels_;
  /// These two are rank 0's.
  std::map<int, std::size_t> counters_;
  std::map<int, std::uint64_t> progress_;

  std::unique_ptr<MessageThread> messages_;
};

/// The queue of the numbers below `count`, each of which goes to one rank. A rank's first is its
/// own number, so that all have work at once; the rest go to whichever asks first.
class WorkQueue {
 public:
  WorkQueue(Ranks& ranks, std::size_t count)
      : ranks_(ranks), count_(count), counter_(ranks.new_counter()) {}

  std::optional<std::size_t> next();

  /// The lowest ranks, which get at least one number.
  [[nodiscard]] int active_ranks() const;

  /// How many numbers are gone. It holds once no rank asks any more.
  [[nodiscard]] std::size_t claimed() const;

 private:
  Ranks& ranks_;
  std::size_t count_;
  int counter_;
  std::optional<std::size_t> last_;
};

}  // namespace asterism::runtime
