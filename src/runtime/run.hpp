#pragma once

#include <chrono>
#include <filesystem>
#include <list>
#include <vector>

#include "asterism/runtime.hpp"
#include "runtime/calibration.hpp"
#include "runtime/cancellation.hpp"
#include "runtime/engine.hpp"
#include "runtime/ledger.hpp"
#include "runtime/output_file.hpp"

namespace asterism::runtime {

/// What every operation does around its tasks: checks on its outputs, calibration, the report, and
/// putting the outputs in place together.
class Run {
 public:
  Run(Engine& engine, const RunOptions& options)
      : engine_(engine), options_(options), ledger_(!options.trace.empty()) {}

  /// Checks these outputs and those of the RunOptions.
  void check(std::vector<std::filesystem::path> outputs,
             const std::vector<std::filesystem::path>& inputs) const;

  /// Starts the workers and gives the probes' codelets the models that they lack.
  void prepare(const std::vector<Probe>& probes);

  /// Logs, as a detail, when the run got this far. It may be cancelled here.
  void mark(std::string_view stage) const;

  [[nodiscard]] Ledger& ledger() { return ledger_; }

  /// The file appears in finish(), once all are whole.
  const OutputFile& create(const std::filesystem::path& path) { return files_.emplace_back(path); }

  void adopt(std::list<OutputFile> files) { files_.splice(files_.begin(), files); }

  /// `main_codelet` is the one whose placement the log shows by default.
  void finish(const Codelet& main_codelet);

 private:
  [[nodiscard]] double seconds() const;

  Engine& engine_;
  const RunOptions& options_;
  Cancellation cancellation_{options_};
  Ledger ledger_;
  std::list<OutputFile> files_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace asterism::runtime
