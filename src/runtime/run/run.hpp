#pragma once

#include <chrono>
#include <filesystem>
#include <list>
#include <vector>

#include "asterism/runtime.hpp"
#include "base/cancellation.hpp"
#include "base/files/output_file.hpp"
#include "base/files/output_plan.hpp"
#include "runtime/machine/process.hpp"
#include "runtime/models/calibration.hpp"
#include "runtime/mpi/ranks.hpp"
#include "runtime/run/checkpoint.hpp"
#include "runtime/run/device_choice.hpp"
#include "runtime/run/engine.hpp"
#include "runtime/run/fingerprint.hpp"
#include "runtime/tasks/task_stats.hpp"

namespace asterism::runtime {

/// The workers and the memory that a plan may count on, on every rank.
struct Resources {
  Machine machine;
  std::size_t memory;
  int ranks = 1;
};

/// The least memory of any rank, and the workers of the one with the smallest GPU, or else with the
/// fewest cores. A plan for GPUs also runs on cores alone.
Resources agree_on_resources(Engine& engine, Ranks& ranks);

/// One run of an operation, with the steps around its tasks: checks on its outputs, calibration,
/// the report, putting the outputs in place together, and ending alike on all ranks.
class Run {
 public:
  Run(Engine& engine, const RunOptions& options);

  /// A whole run: `body(run)`, and its end.
  template <class Body>
  static auto perform(Engine& engine, const RunOptions& options, Body body) {
    Run run(engine, options);
    auto result = run.attempt([&] { return body(run); });
    run.ranks().finish_all();
    return result;
  }

  /// A part of a run, which may be cancelled. If it throws, the run ends on all ranks.
  template <class Body>
  auto attempt(Body body) {
    try {
      const WithoutOpenMpBinding unbound;
      const InputRecord::Scope recording(&inputs_);
      const Cancellation cancellation(options_);
      return body();
    } catch (...) {
      checkpoint_.reset();
      files_.clear();
      ranks_.fail(std::current_exception());
      ranks_.finish_all();
      throw;
    }
  }

  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] Ranks& ranks() { return ranks_; }
  [[nodiscard]] InputRecord& inputs() { return inputs_; }
  [[nodiscard]] TaskStats& stats() { return stats_; }

  /// The caller's, with callbacks that speak for all ranks on rank 0 and are silent elsewhere.
  [[nodiscard]] const RunOptions& options() const { return options_; }

  /// While this is set, it hears the answers of the caller's `cancel`, and they end nothing.
  std::function<void(bool is_cancelled)> takes_cancel;

  /// Checks these outputs and those of the RunOptions against all that has been read, and that all
  /// ranks have the same job.
  void check_outputs(OutputPlan outputs, RunFingerprint fingerprint);

  /// Does nothing if the options name no file. Call it after check_outputs(). `format_1_inputs` is
  /// the list of files by which a checkpoint of that format knows its job.
  void open_checkpoint(const CheckpointOptions& options, const RunFingerprint& fingerprint,
                       const std::vector<std::filesystem::path>& format_1_inputs,
                       CheckpointFile::Shape shape);
  /// Null if there is none. finish() removes its file.
  [[nodiscard]] Checkpoint* checkpoint() const { return checkpoint_.get(); }

  /// Starts the workers. All ranks get the same answer, and so make the same plan.
  const Resources& resources();

  /// For checks that take a while: if the least that the run will do repays the start of CUDA, that
  /// begins now, and the checks go on meanwhile.
  void expect_at_least(const Forecast& forecast);

  /// Starts the workers, with the GPUs unless the forecast says that they would not repay it, and
  /// gives the workloads' codelets the models that they lack.
  void start_workers(const Workloads& workloads, const Forecast& forecast);

  /// For the log and the report.
  void record(ModelChoice choice) { choices_.push_back(std::move(choice)); }

  /// Since the run began.
  [[nodiscard]] double seconds() const;

  /// Logs, as a detail, when the run got this far. It may be cancelled here.
  void log_stage(std::string_view stage) const;

  /// The file appears in finish(), once all are whole.
  const OutputFile& create(const std::filesystem::path& path) { return files_.emplace_back(path); }

  void adopt(std::list<OutputFile> files) { files_.splice(files_.begin(), files); }

  /// Puts these files in place now, in a run whose results are read while it lasts.
  void publish(std::list<OutputFile>& files);

  /// `main_codelet` is the one whose placement the log shows by default.
  void finish(const Codelet& main_codelet);

 private:
  void report_progress(const Progress& own);
  void warn_of_gpus_left_out();
  void warn_of_shortages();
  void log_removals() const;
  void log_outputs() const;

  Engine& engine_;
  const RunOptions& callers_;
  RunOptions options_;
  std::shared_ptr<Communicator> communicator_;
  Ranks ranks_;
  TaskStats stats_;
  /// The first is that of the devices, which was made after `checks_seconds_`.
  std::vector<ModelChoice> choices_;
  double checks_seconds_ = 0;
  std::optional<Resources> resources_;
  std::optional<Progress> own_progress_;
  InputRecord inputs_;
  std::list<OutputFile> files_;
  std::vector<std::filesystem::path> removals_;
  std::vector<std::filesystem::path> published_;
  /// Those that the run began with, and that have not run short of memory.
  std::vector<Gpu> gpus_;
  std::unique_ptr<Checkpoint> checkpoint_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace asterism::runtime
