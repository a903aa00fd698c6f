#include "runtime/run.hpp"

#include "runtime/fail.hpp"
#include "runtime/log.hpp"
#include "runtime/report.hpp"

namespace asterism::runtime {

double Run::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Run::mark(std::string_view stage) const {
  Cancellation::check();
  log(options_, LogLevel::detail, "{:7.3f} s: {}", seconds(), stage);
}

void Run::check(std::vector<std::filesystem::path> outputs,
                const std::vector<std::filesystem::path>& inputs) const {
  const std::string picture = options_.preview.extension();
  if (!options_.preview.empty() && picture != ".png" && picture != ".PNG")
    fail_input("--preview is '{}'; expected a .png file", options_.preview.string());
  outputs.insert(outputs.end(), {options_.report, options_.trace, options_.preview});
  check_outputs(outputs, inputs);
}

void Run::prepare(const std::vector<Probe>& probes) {
  mark("checked the inputs");
  log(options_, LogLevel::info, "{}", describe_machine(engine_.machine()));
  const double started = seconds();
  mark("started the workers");
  if (calibrate(engine_, probes, Effort::brief) > 0) {
    log(options_, LogLevel::info, "calibrated the missing models in {:.2f} s", seconds() - started);
  }
}

void Run::finish(const Codelet& main_codelet) {
  if (!learn_from(engine_, ledger_)) {
    log(options_, LogLevel::detail, "the models could not be stored in '{}'",
        engine_.models().cache().root().string());
  }
  if (!options_.trace.empty()) create(options_.trace).write(format_trace(ledger_));
  if (!options_.report.empty()) {
    create(options_.report).write(format_report(ledger_, engine_.machine(), seconds()));
  }
  Cancellation::check();
  for (OutputFile& file : files_) file.commit();

  for (const std::string& line : describe_work(ledger_)) {
    const bool is_main = line.starts_with(std::string(main_codelet.name) + ':');
    log(options_, is_main ? LogLevel::info : LogLevel::detail, "{}", line);
  }
  std::vector<std::string> names;
  for (const OutputFile& file : files_) names.push_back(file.path().string());
  constexpr std::size_t most_names = 10;
  if (names.size() > most_names)
    names = {fmt::format("{} and {} more files", names[0], names.size() - 1)};
  log(options_, LogLevel::info, "wrote {} after {:.2f} s", fmt::join(names, ", "), seconds());
}

}  // namespace asterism::runtime
