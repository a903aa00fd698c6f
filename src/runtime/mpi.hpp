#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

// What the runtime asks of MPI, in a form that a build without MPI can refuse.

namespace asterism::runtime {

extern const bool built_with_mpi;

struct Letter {
  int from;
  int topic;
  std::string body;
};

/// One of several equal takers.
struct Portion {
  int index = 0;
  int count = 1;
};

/// Private copies of a communicator. Short letters go through MPI, and arrays through StarPU-MPI.
class Wire {
 public:
  virtual ~Wire() = default;

  [[nodiscard]] virtual Portion place() const = 0;

  /// These two wait for all ranks, and are not for use while letters are under way.
  virtual std::vector<std::string> all_gather(const std::string& own) = 0;
  /// Among the ranks on this node that give the same key.
  virtual Portion place_on_node(const std::string& key) = 0;

  /// From any thread; does not wait.
  virtual void post(int to, int topic, std::string body) = 0;
  virtual std::optional<Letter> poll() = 0;
  /// To be asked in turn with poll(). True once all ranks ask and every letter has arrived.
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
std::unique_ptr<Wire> connect(int communicator);

struct World {
  int communicator;
  Portion place;
};

World start_mpi();
std::vector<std::string> gather_in_world(const std::string& own);
void stop_mpi();

}  // namespace asterism::runtime
