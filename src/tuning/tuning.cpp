#include "asterism/tuning.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/files/output_file.hpp"
#include "base/files/output_plan.hpp"
#include "base/log.hpp"
#include "frames/frame_loader.hpp"
#include "io/plots/svg.hpp"
#include "operations/list.hpp"
#include "runtime/run/report.hpp"
#include "scan/tasks/preprocessor.hpp"

namespace asterism {
namespace {

using runtime::Codelet;
using runtime::Placement;

runtime::Workloads every_workload() {
  runtime::Workloads workloads = scan::all_workloads() + frames::all_workloads();
  for (const Operation& operation : all_operations()) workloads = workloads + operation.workloads();
  return workloads;
}

struct ModelRow {
  const Codelet* codelet;
  Placement placement;
  runtime::CostCurve curve;
};

std::vector<ModelRow> model_rows(runtime::Engine& engine) {
  std::vector<ModelRow> rows;
  for (const runtime::CalibrationWorkload& workload : every_workload()) {
    for (const Codelet* codelet : workload.codelets) {
      for (const Placement& placement :
           placements_of(*codelet, engine.machine(), engine.environment().overrides)) {
        rows.push_back(
            {codelet, placement, engine.models().curve(*codelet, engine.machine(), placement)});
      }
    }
  }
  return rows;
}

std::string describe_models(runtime::Engine& engine) {
  std::map<std::string_view, std::pair<int, int>> counts;
  for (const ModelRow& row : model_rows(engine)) {
    auto& [known, all] = counts[row.codelet->name];
    known += row.curve.empty() ? 0 : 1;
    all += 1;
  }
  const std::filesystem::path& folder = engine.models().cache().root();
  std::string text = fmt::format("models      {}\n",
                                 folder.empty() ? "not stored: HOME is not set" : folder.string());
  for (const auto& [name, count] : counts) {
    text += fmt::format("  {:26}{} of {} placements calibrated\n", name, count.first, count.second);
  }
  return text;
}

}  // namespace

std::string describe_runtime(Runtime& runtime) {
  runtime::Engine& engine = runtime.engine();
  const runtime::Machine& machine = engine.machine();
  const runtime::Host& host = engine.host();
  std::string text = fmt::format("version     {}, {} CUDA, {} MPI\n", version(),
                                 runtime::built_with_cuda ? "with" : "without",
                                 runtime::built_with_mpi ? "with" : "without");
  text +=
      fmt::format("cpu         {} (models '{}')\n", machine.cpu_name, hardware_key(machine, {}));
  text += fmt::format("simd        {}\n", machine.simd);
  text += fmt::format("workers     {}, of {} cores that this process may use{}\n",
                      machine.cpu_workers, host.usable_cores,
                      host.granted_cores ? fmt::format("; {} is {}", host.granted_cores->second,
                                                       host.granted_cores->first)
                                         : "");
  text += fmt::format("teams       {}\n", fmt::join(machine.team_sizes, ", "));
  text += fmt::format("memory      {} ({})\n", describe_bytes(static_cast<double>(host.memory)),
                      host.memory_source);
  for (int i = 0; const runtime::Gpu& gpu : machine.gpus) {
    text += fmt::format("gpu {:<8}{}, {} (models '{}')\n", gpu.device_number, gpu.name,
                        describe_bytes(static_cast<double>(gpu.memory)),
                        hardware_key(machine, {DeviceKind::cuda, i}));
    ++i;
  }
  if (machine.gpus.empty())
    text += fmt::format("gpu         none{}{}\n", machine.why_no_gpu.empty() ? "" : ": ",
                        machine.why_no_gpu);
  for (const std::string& warning : machine.warnings)
    text += fmt::format("warning     {}\n", warning);
  text += fmt::format("scheduler   {}\n", machine.scheduler);
  text += describe_models(engine);
  text += fmt::format("shipped     {}\n", runtime::shipped_model_folder().string());
  text += engine.environment().variables.empty() ? "variables   none\n" : "variables\n";
  for (const auto& [name, value] : engine.environment().variables)
    text += fmt::format("  {}={}\n", name, value);
  return text;
}

std::string calibrate(Runtime& runtime, const std::filesystem::path& plot, const RunOptions& run) {
  runtime::Engine& engine = runtime.engine();
  const runtime::CacheFolder& cache = engine.models().cache();
  check_outputs({{{plot}}}, {}, run.overwrite);
  cache.require_writable();
  for (const std::string& warning : engine.machine().warnings)
    log(run, LogLevel::warning, "{}", warning);
  engine.models().discard_stored();
  runtime::calibrate(engine, every_workload(), runtime::CalibrationDepth::thorough);

  const std::string machine = describe_machine(engine.machine());
  std::string text = fmt::format("{}\n{:26}{:8}{:>4}  {:9}{:>12}\n", machine, "codelet", "device",
                                 "team", "variant", "millions/s");
  io::BarChart chart{machine, "Millions of units of work a second", {}};
  for (const auto& [codelet, placement, curve] : model_rows(engine)) {
    if (curve.empty()) continue;
    const double rate = 1e-6 / curve.points().rbegin()->second.seconds_per_unit();
    const std::string device =
        placement.device == DeviceKind::cpu ? "cpu" : fmt::format("cuda {}", placement.gpu);
    text += fmt::format("{:26}{:8}{:>4}  {:9}{:12.0f}  {}\n", codelet->name, device,
                        placement.team_size, name_of(placement.variant), rate, codelet->unit);
    chart.bars.emplace_back(fmt::format("{}: {}", codelet->name, describe_placement(placement)),
                            rate);
  }
  if (!plot.empty()) {
    OutputFile file(plot);
    file.write(io::draw(chart));
    file.commit();
  }
  return text + fmt::format("stored in {}\n", cache.root().string());
}

}  // namespace asterism
