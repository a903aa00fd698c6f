#include "runtime/mpi/communicator.hpp"

#include <starpu_mpi.h>

#include <algorithm>
#include <cstdlib>
#include <list>
#include <mutex>
#include <numeric>

#include "base/fail.hpp"
#include "base/scoped_variables.hpp"

namespace asterism::runtime {
namespace {

RankIndex place_in(MPI_Comm group) {
  RankIndex place;
  MPI_Comm_rank(group, &place.index);
  MPI_Comm_size(group, &place.count);
  return place;
}

std::vector<std::string> gather_in(MPI_Comm group, const std::string& own) {
  const auto size = static_cast<int>(own.size());
  std::vector<int> sizes(static_cast<std::size_t>(place_in(group).count));
  MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, group);
  std::vector<int> starts(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  std::string joined(static_cast<std::size_t>(starts.back() + sizes.back()), '\0');
  MPI_Allgatherv(own.data(), size, MPI_BYTE, joined.data(), sizes.data(), starts.data(), MPI_BYTE,
                 group);
  std::vector<std::string> all;
  all.reserve(sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) all.emplace_back(joined, starts[i], sizes[i]);
  return all;
}

using PartHandle = std::unique_ptr<_starpu_data_state, void (*)(starpu_data_handle_t)>;

// Handles on some bytes, for one transfer, for which their destructors wait.
std::vector<PartHandle> register_parts(std::span<const std::byte> bytes) {
  // StarPU-MPI counts a handle's bytes in an int.
  constexpr std::size_t largest = std::size_t{1} << 30U;
  std::vector<PartHandle> parts;
  for (std::size_t at = 0; at < bytes.size(); at += largest) {
    starpu_data_handle_t handle = nullptr;
    starpu_vector_data_register(
        &handle, STARPU_MAIN_RAM, reinterpret_cast<std::uintptr_t>(&bytes[at]),
        static_cast<std::uint32_t>(std::min(largest, bytes.size() - at)), 1);
    parts.emplace_back(handle, starpu_data_unregister);
  }
  return parts;
}

class MpiCommunicator final : public Communicator {
 public:
  explicit MpiCommunicator(MPI_Comm group) : place_(place_in(group)) {
    MPI_Comm_dup(group, &messages_);
    MPI_Comm_set_errhandler(messages_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_dup(messages_, &arrays_);
    MPI_Comm_split_type(messages_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node_);
  }

  // StarPU-MPI never forgets a communicator, and may outlive this object, so `arrays_` stays.
  ~MpiCommunicator() override {
    MPI_Comm_free(&node_);
    MPI_Comm_free(&messages_);
  }

  [[nodiscard]] RankIndex place() const override { return place_; }

  std::vector<std::string> all_gather(const std::string& own) override {
    return gather_in(messages_, own);
  }

  RankIndex place_on_node(const std::string& key) override {
    const std::vector<std::string> keys = gather_in(node_, key);
    return {static_cast<int>(std::count(keys.begin(), keys.begin() + place_in(node_).index, key)),
            static_cast<int>(std::count(keys.begin(), keys.end(), key))};
  }

  void post(int to, int tag, std::string body) override {
    const std::lock_guard lock(mutex_);
    Posted& message = posted_.emplace_back(Posted{std::move(body), {}});
    // A synchronous send ends only when it has been received, on which has_closed() relies.
    MPI_Issend(message.body.data(), static_cast<int>(message.body.size()), MPI_BYTE, to, tag,
               messages_, &message.request);
  }

  std::optional<Message> poll() override {
    forget_received();
    int found = 0;
    MPI_Message message{};
    MPI_Status status{};
    MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, messages_, &found, &message, &status);
    if (found == 0) return std::nullopt;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    std::string body(static_cast<std::size_t>(size), '\0');
    MPI_Mrecv(body.data(), size, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    return Message{status.MPI_SOURCE, status.MPI_TAG, std::move(body)};
  }

  bool has_closed() override {
    if (!forget_received()) return false;
    if (!barrier_) MPI_Ibarrier(messages_, &barrier_.emplace());
    if (!has_ended(*barrier_)) return false;
    barrier_.reset();
    return true;
  }

  // StarPU-MPI does not count its users, so the Runtimes of a process do.
  std::shared_ptr<void> start_transfers(bool are_the_hosts) override {
    static std::mutex mutex;
    static int users = 0;
    static std::optional<MPI_Comm> started_on;
    const std::lock_guard lock(mutex);
    if (users++ == 0 && !are_the_hosts) {
      ScopedVariables variables;
      // It would choose a core without regard to the other ranks.
      variables.set("STARPU_MPI_NOBIND", "1");
      // It would set this one for good.
      if (std::getenv("PIOM_ENABLE_PROGRESSION") == nullptr)
        variables.set("PIOM_ENABLE_PROGRESSION", "0");
      starpu_mpi_init_comm(nullptr, nullptr, 0, arrays_);
      started_on = arrays_;
    } else {
      starpu_mpi_comm_register(arrays_);
    }
    return {nullptr, [](void*) {
              const std::lock_guard leaving(mutex);
              if (--users > 0 || !started_on) return;
              starpu_mpi_shutdown_comm(*started_on);
              started_on.reset();
            }};
  }

  void send(int to, std::span<const std::byte> bytes) override {
    const std::vector<PartHandle> parts = register_parts(bytes);
    for (starpu_mpi_tag_t tag = 0; const PartHandle& part : parts)
      starpu_mpi_isend_detached(part.get(), to, tag++, arrays_, nullptr, nullptr);
  }

  void receive(int from, std::span<std::byte> bytes, const std::function<void()>& invite) override {
    const std::vector<PartHandle> parts = register_parts(bytes);
    for (starpu_mpi_tag_t tag = 0; const PartHandle& part : parts)
      starpu_mpi_irecv_detached(part.get(), from, tag++, arrays_, nullptr, nullptr);
    invite();
  }

 private:
  struct Posted {
    std::string body;
    MPI_Request request;
  };

  static bool has_ended(MPI_Request& request) {
    int ended = 0;
    MPI_Test(&request, &ended, MPI_STATUS_IGNORE);
    return ended != 0;
  }

  /// True if no message is left.
  bool forget_received() {
    const std::lock_guard lock(mutex_);
    posted_.remove_if([](Posted& message) { return has_ended(message.request); });
    return posted_.empty();
  }

  RankIndex place_;
  MPI_Comm messages_{};
  MPI_Comm arrays_{};
  MPI_Comm node_{};
  std::mutex mutex_;
  std::list<Posted> posted_;
  std::optional<MPI_Request> barrier_;
};

}  // namespace

const bool built_with_mpi = true;

std::unique_ptr<Communicator> connect(int fortran_handle) {
  int started = 0;
  int stopped = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&stopped);
  if (started == 0 || stopped != 0) fail_input("a communicator was given, but MPI is not running");
  MPI_Comm given = MPI_Comm_f2c(fortran_handle);
  if (given == MPI_COMM_NULL) fail_input("the communicator is MPI_COMM_NULL");
  if (place_in(given).count == 1) return nullptr;
  int threads = 0;
  MPI_Query_thread(&threads);
  if (threads != MPI_THREAD_MULTIPLE) fail_input("MPI does not run with MPI_THREAD_MULTIPLE");
  return std::make_unique<MpiCommunicator>(given);
}

World start_mpi() {
  int threads = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &threads);
  return {MPI_Comm_c2f(MPI_COMM_WORLD), place_in(MPI_COMM_WORLD)};
}

std::vector<std::string> gather_in_world(const std::string& own) {
  return gather_in(MPI_COMM_WORLD, own);
}

void stop_mpi() {
  // A launcher ends all ranks once one has failed, perhaps before the first has said why.
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}

}  // namespace asterism::runtime
