#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <mutex>

#include "asterism/runtime.hpp"
#include "runtime/machine/environment.hpp"
#include "runtime/machine/host.hpp"
#include "runtime/models/models.hpp"
#include "runtime/starpu/starpu_session.hpp"

namespace asterism::runtime {

/// The state behind a Runtime: the settings, the models and, once started, StarPU.
class Engine {
 public:
  explicit Engine(RuntimeOptions options);

  [[nodiscard]] const Environment& environment() const { return environment_; }
  [[nodiscard]] const Host& host() const { return host_; }
  [[nodiscard]] Models& models() { return models_; }

  /// These two start StarPU if it is not running yet.
  StarpuSession& session();
  const Machine& machine() { return session().machine(); }

  /// Whether the GPUs are yet to be started, and the models may decide if they ever are.
  [[nodiscard]] bool may_do_without_gpus();
  /// The workers that the cores alone would give, without starting them.
  [[nodiscard]] Machine machine_without_gpus() const;
  /// These two are for use only while may_do_without_gpus(). The first starts the workers on the
  /// cores alone. The second stops those, and begins to open the GPUs on another thread.
  void start_without_gpus();
  void begin_opening_gpus();

  /// The other ranks, or null. One run at a time may have them.
  std::shared_ptr<Communicator> borrow_communicator();

  /// Refuses work that needs more host memory than this process may have.
  void require_memory(double bytes, std::string_view purpose) const;

  /// An OpenMP loop on the workers' cores, for use while they sleep. If iterations throw, the
  /// error of the lowest one is rethrown.
  void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) const;

  /// The same as a function, for code that knows no Engine.
  [[nodiscard]] auto loop() const { return std::bind_front(&Engine::parallel_for, this); }

 private:
  RuntimeOptions options_;
  std::unique_ptr<Communicator> communicator_;
  std::atomic<bool> is_communicator_lent_ = false;
  Environment environment_;
  Host host_;
  Models models_;
  std::mutex mutex_;
  std::future<GpuChoice> opening_;
  bool has_left_gpus_out_ = false;
  std::unique_ptr<StarpuSession> session_;
  /// Last, because StarPU-MPI must stop before StarPU.
  std::shared_ptr<void> transfers_;
};

}  // namespace asterism::runtime
