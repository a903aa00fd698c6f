#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

// What the runtime asks of MPI, in a form that a build without MPI can refuse.
namespace asterism::runtime {

extern const bool built_with_mpi;

/// A short message from another rank.
struct Message {
  int from;
  int tag;
  std::string body;
};

/// The place of one rank among several that take equal shares.
struct RankIndex {
  int index = 0;
  int count = 1;
};

/// Private copies of a communicator. Short messages go through MPI, and arrays through StarPU-MPI.
class Communicator {
 public:
  virtual ~Communicator() = default;

  [[nodiscard]] virtual RankIndex place() const = 0;

  /// These two wait for all ranks, and are not for use while messages are under way.
  virtual std::vector<std::string> all_gather(const std::string& own) = 0;
  /// Among the ranks on this node that give the same key.
  virtual RankIndex place_on_node(const std::string& key) = 0;

  /// From any thread; does not wait.
  virtual void post(int to, int tag, std::string body) = 0;
  virtual std::optional<Message> poll() = 0;
  /// To be asked in turn with poll(). True once all ranks ask and every message has arrived.
  virtual bool has_closed() = 0;

  /// StarPU-MPI runs for as long as the result lives. StarPU must run longer.
  virtual std::shared_ptr<void> start_transfers(bool are_the_hosts) = 0;
  /// Neither can be interrupted, so the two ranks must have agreed on the transfer.
  virtual void send(int to, std::span<const std::byte> bytes) = 0;
  /// Calls `invite` once it is ready.
  virtual void receive(int from, std::span<std::byte> bytes,
                       const std::function<void()>& invite) = 0;
};

/// Of a Fortran handle. Null if the communicator has one rank.
std::unique_ptr<Communicator> connect(int fortran_handle);

/// The Fortran handle of MPI_COMM_WORLD, and this rank's place in it.
struct World {
  int communicator;
  RankIndex place;
};

World start_mpi();
std::vector<std::string> gather_in_world(const std::string& own);
void stop_mpi();

/// All ranks call this, each with its own error or none. If any has one, all throw: each its own,
/// or else one with the type and message of the lowest rank's. `communicator` may be null.
void rethrow_on_all_ranks(Communicator* communicator, const std::exception_ptr& own);

/// An even part of the items, or one of them in turn if there are too few.
template <class T>
std::vector<T> portion_of(const std::vector<T>& items, const RankIndex& rank_index) {
  const auto size = std::ssize(items);
  if (size == 0) return {};
  if (size < rank_index.count) return {items[static_cast<std::size_t>(rank_index.index % size)]};
  return {items.begin() + size * rank_index.index / rank_index.count,
          items.begin() + size * (rank_index.index + 1) / rank_index.count};
}

}  // namespace asterism::runtime
