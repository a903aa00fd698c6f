#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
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
  std::unique_ptr<StarpuSession> session_;
  /// Last, because StarPU-MPI must stop before StarPU.
  std::shared_ptr<void> transfers_;
};

}  // namespace asterism::runtime
