#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "asterism/error.hpp"
#include "asterism/option_table.hpp"

namespace asterism {

namespace runtime {
class Engine;
}

[[nodiscard]] ASTERISM_API std::string_view version();

struct RuntimeOptions {
  /// CPU workers. 0 takes STARPU_NCPU, or else every core that the process may use.
  int cpu_workers = 0;
  /// CUDA device numbers. Empty takes STARPU_NCUDA, or else every visible GPU that can be used.
  std::vector<int> gpus;
  /// Lets StarPU print its own messages.
  bool verbose = false;
  /// MPI_Comm_c2f() of the ranks that share every operation. All of them then make the same calls
  /// in the same order, this constructor included. MPI must run with MPI_THREAD_MULTIPLE until the
  /// Runtime is gone.
  std::optional<int> communicator;
  /// Set this if the program has started StarPU-MPI itself, which StarPU does not let on.
  bool starpu_mpi_is_running = false;
  /// False leaves every GPU alone.
  bool use_gpus = true;

  /// Each of these five takes the place of a variable, if it is set: ASTERISM_DEVICE, STARPU_SCHED,
  /// STARPU_LIMIT_CPU_MEM (but in bytes), STARPU_PERF_MODEL_DIR and ASTERISM_CUFFT_DIR.
  std::optional<DeviceKind> device{};
  std::string scheduler{};
  std::optional<std::size_t> memory_limit{};
  std::filesystem::path cache_folder{};
  std::filesystem::path cufft_folder{};

  /// Says that the Runtime will run one operation. It then starts no GPU if the models predict that
  /// this would take longer than it saves.
  bool serves_one_operation = false;
};

/// The workers that operations run on. They start with the first operation and sleep between two.
/// Several threads may run operations on one Runtime at once, unless it has a communicator. If
/// StarPU is already running in the process, its workers and scheduler are used, and the options
/// cannot choose any.
class ASTERISM_API Runtime {
 public:
  explicit Runtime(const RuntimeOptions& options = {});
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /// For the library's own use: Engine is not part of the API.
  [[nodiscard]] runtime::Engine& engine();

 private:
  std::unique_ptr<runtime::Engine> engine_;
};

enum class LogLevel { detail, info, warning };

struct Progress {
  std::uint64_t done = 0;
  /// 0 while a running scan is followed.
  std::uint64_t total = 0;
  std::string_view unit;
};

/// What every operation can tell about a run. Callbacks are called on the caller's thread. Of
/// several ranks, only the first writes files, logs, reports progress and gets the whole result.
struct RunOptions {
  std::function<void(LogLevel, std::string_view)> log;
  std::function<void(const Progress&)> progress;
  /// JSON: which codelets ran where, and for how long.
  std::filesystem::path report;
  /// JSON in the Trace Event format: every task on its workers.
  std::filesystem::path trace;
  /// PNG: a quick look at the result.
  std::filesystem::path preview;
  /// Asked many times a second. Once it returns true, the operation waits for the tasks that have
  /// started, leaves every file as it was, and throws Cancelled.
  std::function<bool()> cancel;
  /// Makes each warning an InputError.
  bool strict = false;
  /// Lets outputs replace files that Asterism did not write as such, and removes the files of other
  /// settings from a folder or pattern.
  bool overwrite = false;
};

ASTERISM_API OptionTable options_of(RunOptions& options);

}  // namespace asterism
