#include "runtime/run.hpp"

#include <fmt/ranges.h>

#include "runtime/fail.hpp"
#include "runtime/log.hpp"
#include "runtime/report.hpp"

namespace asterism::runtime {

Run::Run(Engine& engine, const RunOptions& options)
    : engine_(engine),
      callers_(options),
      options_(options),
      wire_(engine.borrow_wire()),
      ranks_(wire_.get()),
      ledger_(!options.trace.empty()) {
  // Through the caller's own objects, which may keep a state.
  options_.log = [this](LogLevel level, std::string_view text) {
    if (callers_.log && ranks_.is_first()) callers_.log(level, text);
  };
  options_.progress = [this](const Progress& own) { report_progress(own); };
  options_.cancel = [this] {
    ranks_.check();
    const bool is_cancelled = callers_.cancel && callers_.cancel();
    if (takes_cancel) takes_cancel(is_cancelled);
    return is_cancelled && !takes_cancel;
  };
}

double Run::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Run::report_progress(const Progress& own) {
  own_progress_ = own;
  const Progress all{ranks_.add_progress(own.done), own.total, own.unit};
  if (callers_.progress && ranks_.is_first()) callers_.progress(all);
}

void Run::mark(std::string_view stage) const {
  Cancellation::check();
  log(options_, LogLevel::detail, "{:7.3f} s: {}", seconds(), stage);
}

void Run::check(std::vector<std::filesystem::path> outputs,
                const std::vector<std::filesystem::path>& inputs, Settings settings) {
  const std::string picture = options_.preview.extension();
  if (!options_.preview.empty() && picture != ".png" && picture != ".PNG")
    fail_input("--preview is '{}'; expected a .png file", options_.preview.string());
  outputs.insert(outputs.end(), {options_.report, options_.trace, options_.preview});
  if (ranks_.is_first()) check_outputs(outputs, inputs);
  if (ranks_.count() == 1) return;

  settings.add("version", version()).add("output", outputs.front().string());
  settings.add_files(inputs, Settings::Proof::samples);
  if (const auto difference = settings.difference_from(ranks_.broadcast(settings.text()))) {
    fail_input(
        "the first rank has another job than this one: {}; if each process has work of its own, "
        "set ASTERISM_MPI=off",
        *difference);
  }
}

const Resources& Run::resources() {
  if (!resources_) resources_ = agree_on_resources(engine_, ranks_);
  return *resources_;
}

void Run::prepare(std::vector<Probe> probes, const std::vector<Probe>& of_input) {
  probes.insert(probes.begin(), of_input.begin(), of_input.end());
  mark("checked the inputs");
  const std::string machine = describe_machine(engine_.machine());
  if (ranks_.count() == 1) {
    log(options_, LogLevel::info, "{}", machine);
  } else {
    log(options_, LogLevel::info, "{} ranks, of which the first has {}", ranks_.count(), machine);
  }
  const double started = seconds();
  mark("started the workers");
  if (calibrate(engine_, probes, Effort::brief) > 0) {
    log(options_, LogLevel::info, "calibrated the missing models in {:.2f} s", seconds() - started);
  }
}

void Run::finish(const Codelet& main_codelet) {
  // Ranks that share a GPU or a core would teach the models their waits.
  if (ranks_.count() == 1 && !learn_from(engine_, ledger_)) {
    log(options_, LogLevel::detail, "the models could not be stored in '{}'",
        engine_.models().cache().root().string());
  }
  const std::vector<std::string> accounts =
      ranks_.gather(format_account(ledger_, engine_.machine(), ranks_.own(), ranks_.sent_bytes()));
  if (!ranks_.is_first()) return;
  if (ranks_.count() > 1 && own_progress_) report_progress(*own_progress_);

  if (!options_.trace.empty()) create(options_.trace).write(format_trace(accounts));
  if (!options_.report.empty()) create(options_.report).write(format_report(accounts, seconds()));
  Cancellation::check();
  for (OutputFile& file : files_) file.commit();

  for (const std::string& line : describe_work(accounts)) {
    const bool is_main = line.starts_with(std::string(main_codelet.name) + ':');
    log(options_, is_main ? LogLevel::info : LogLevel::detail, "{}", line);
  }
  log_outputs();
}

void Run::log_outputs() const {
  std::vector<std::string> names;
  for (const OutputFile& file : files_) names.push_back(file.path().string());
  constexpr std::size_t most_names = 10;
  if (names.size() > most_names)
    names = {fmt::format("{} and {} more files", names[0], names.size() - 1)};
  if (names.empty()) names = {"no file"};
  log(options_, LogLevel::info, "wrote {} after {:.2f} s", fmt::join(names, ", "), seconds());
}

}  // namespace asterism::runtime
