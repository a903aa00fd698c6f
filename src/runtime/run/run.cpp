#include "runtime/run/run.hpp"

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/log.hpp"
#include "runtime/run/report.hpp"
#include "runtime/starpu/gpu_shortage.hpp"

namespace asterism::runtime {
namespace {

std::string list_files(const std::vector<std::filesystem::path>& paths) {
  constexpr std::size_t most_names = 10;
  if (paths.empty()) return "no file";
  if (paths.size() > most_names)
    return fmt::format("{} and {} more files", paths[0].string(), paths.size() - 1);
  return fmt::format("{}", fmt::join(std::vector<std::string>(paths.begin(), paths.end()), ", "));
}

}  // namespace

Run::Run(Engine& engine, const RunOptions& options)
    : engine_(engine),
      callers_(options),
      options_(options),
      communicator_(engine.borrow_communicator()),
      ranks_(communicator_.get()),
      stats_(!options.trace.empty()) {
  // Through the caller's own objects, which may keep a state.
  options_.log = [this](LogLevel level, std::string_view text) {
    if (callers_.log && ranks_.is_root()) callers_.log(level, text);
  };
  options_.progress = [this](const Progress& own) { report_progress(own); };
  options_.cancel = [this] {
    ranks_.check();
    warn_of_shortages();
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
  if (callers_.progress && ranks_.is_root()) callers_.progress(all);
}

void Run::log_stage(std::string_view stage) const {
  Cancellation::check();
  log(options_, LogLevel::detail, "{:7.3f} s: {}", seconds(), stage);
}

void Run::check_outputs(OutputPlan outputs, RunFingerprint fingerprint) {
  outputs.add({{{options_.report}, {options_.trace}}});
  outputs.add(plan_preview(options_.preview));
  if (ranks_.is_root())
    removals_ = asterism::check_outputs(outputs, inputs_.paths(), options_.overwrite);
  if (ranks_.count() == 1) return;

  fingerprint.add("version", version()).add("output", outputs.files.front().path.string());
  fingerprint.add_files(inputs_, InputRecord::FileIdentity::samples);
  if (const auto difference = fingerprint.difference_from(ranks_.broadcast(fingerprint.text()))) {
    fail_input(
        "the first rank has another job than this one: {}; if each process has work of its own, "
        "set ASTERISM_MPI=off",
        *difference);
  }
}

void Run::open_checkpoint(const CheckpointOptions& options, const RunFingerprint& fingerprint,
                          const std::vector<std::filesystem::path>& format_1_inputs,
                          CheckpointFile::Shape shape) {
  if (options.file.empty()) return;
  const auto in_format = [&](std::uint32_t format) {
    return format == 1
               ? RunFingerprint(fingerprint).add_format_1_files(format_1_inputs)
               : RunFingerprint(fingerprint).add_files(inputs_, InputRecord::FileIdentity::times);
  };
  checkpoint_ = std::make_unique<Checkpoint>(*this, options, in_format, shape);
}

const Resources& Run::resources() {
  if (!resources_) resources_ = agree_on_resources(engine_, ranks_);
  return *resources_;
}

void Run::warn_of_gpus_left_out() {
  const Machine& machine = engine_.machine();
  forget_shortages();
  gpus_ = machine.gpus;
  if (!machine.why_no_gpu.empty())
    log(options_, LogLevel::detail, "there is no GPU: {}", machine.why_no_gpu);
  const std::string own = fmt::to_string(fmt::join(machine.warnings, "; "));
  for (int rank = 0; const std::string& text : ranks_.gather(own)) {
    if (!text.empty()) {
      log(options_, LogLevel::warning, "{}{}", text,
          ranks_.count() > 1 ? fmt::format(" (on rank {})", rank) : "");
    }
    ++rank;
  }
}

void Run::warn_of_shortages() {
  const auto gpu = std::ranges::find_if(gpus_, is_short_of_memory, &Gpu::device_number);
  if (gpu == gpus_.end()) return;
  const std::string text = fmt::format(
      "GPU {} is out of memory: another process has taken it since the start", gpu->device_number);
  gpus_.erase(gpu);
  if (engine_.environment().overrides.device == DeviceKind::cuda ||
      engine_.machine().cpu_workers == 0)
    throw RunError(text);
  log(options_, LogLevel::warning, "{}; the run goes on without it", text);
}

void Run::expect_at_least(const Forecast& forecast) {
  if (!engine_.may_do_without_gpus()) return;
  const std::optional<ModelChoice> choice = weigh_gpu_start(engine_, forecast);
  if (!choice || choice->chosen != "gpu") return;
  engine_.begin_opening_gpus();
  log_stage("began to start CUDA");
}

void Run::start_workers(const Workloads& workloads, const Forecast& forecast) {
  log_stage("checked the inputs");
  checks_seconds_ = seconds();
  std::size_t measured = 0;
  double calibrating = 0;
  const auto calibrate = [&] {
    const double started = seconds();
    measured += runtime::calibrate(engine_, workloads, CalibrationDepth::brief);
    calibrating += seconds() - started;
  };

  std::optional<ModelChoice> choice;
  if (engine_.may_do_without_gpus()) {
    if (!weigh_gpu_start(engine_, forecast)) {
      engine_.start_without_gpus();
      calibrate();
    }
    choice = weigh_gpu_start(engine_, forecast);
    choice && choice->chosen == "cores" ? engine_.start_without_gpus()
                                        : engine_.begin_opening_gpus();
  }
  warn_of_gpus_left_out();
  log(options_, LogLevel::info, "{}{}",
      ranks_.count() > 1 ? fmt::format("{} ranks, of which the first has ", ranks_.count()) : "",
      describe_machine(engine_.machine()));
  log_stage("started the workers");
  const double waited = seconds() - checks_seconds_ - calibrating;
  calibrate();
  if (measured > 0)
    log(options_, LogLevel::info, "calibrated the missing models in {:.2f} s", calibrating);

  checks_seconds_ += calibrating;
  record(choice && choice->chosen == "cores"
             ? *choice
             : describe_devices(engine_, forecast.part(1.0 / ranks_.count()), waited));
}

void Run::publish(std::list<OutputFile>& files) {
  commit_outputs(files, removals_);
  log_removals();
  removals_.clear();
  for (const OutputFile& file : files) published_.push_back(file.path());
}

void Run::finish(const Codelet& main_codelet) {
  choices_.front().seconds = seconds() - checks_seconds_;
  // Ranks that share a GPU or a core would teach the models their waits.
  if (ranks_.count() == 1 && !learn_from(engine_, stats_)) {
    log(options_, LogLevel::detail, "the models could not be stored in '{}'",
        engine_.models().cache().root().string());
  }
  inputs_.check_unchanged();
  const std::vector<std::string> rank_reports = ranks_.gather(
      format_rank_report(stats_, engine_.machine(), ranks_.own(), ranks_.sent_bytes()));
  if (!ranks_.is_root()) return;
  if (ranks_.count() > 1 && own_progress_) report_progress(*own_progress_);

  if (!options_.trace.empty()) create(options_.trace).write(format_trace(rank_reports));
  if (!options_.report.empty())
    create(options_.report).write(format_report(rank_reports, choices_, seconds()));
  Cancellation::check();
  // The checkpoint may go only once the outputs are on the disk.
  commit_outputs(files_, removals_, checkpoint_ ? Durability::flushed : Durability::cached);
  if (checkpoint_) checkpoint_->file.remove();

  for (const std::string& line : describe_work(rank_reports)) {
    const bool is_main = line.starts_with(std::string(main_codelet.name) + ':');
    log(options_, is_main ? LogLevel::info : LogLevel::detail, "{}", line);
  }
  for (const ModelChoice& choice : choices_)
    log(options_, LogLevel::detail, "{}", describe_choice(choice));
  log_outputs();
}

void Run::log_removals() const {
  if (!removals_.empty())
    log(options_, LogLevel::info, "removed an earlier run's {}", list_files(removals_));
}

void Run::log_outputs() const {
  std::vector<std::filesystem::path> written = published_;
  for (const OutputFile& file : files_) written.push_back(file.path());
  log_removals();
  log(options_, LogLevel::info, "wrote {} after {:.2f} s", list_files(written), seconds());
}

}  // namespace asterism::runtime
