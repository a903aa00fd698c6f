#include "runtime/report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace asterism::runtime {
namespace {

using Json = nlohmann::ordered_json;

constexpr int report_format = 1;

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string format_report(const Ledger& ledger, const Machine& machine, double wall_seconds) {
  Json gpus = Json::array();
  for (const Gpu& gpu : machine.gpus) gpus.push_back(gpu.name);

  Json tasks = Json::array();
  for (const Ledger::Row& row : ledger.rows()) {
    Json& task = tasks.emplace_back(Json{{"codelet", row.codelet->name},
                                         {"device", name_of(row.placement.device)},
                                         {"team_size", row.placement.team_size},
                                         {"variant", name_of(row.placement.variant)},
                                         {"count", row.count},
                                         {"seconds", row.seconds},
                                         {"work", row.work},
                                         {"unit", row.codelet->unit}});
    if (row.placement.device == Device::cuda) task["gpu"] = row.placement.gpu;
  }
  return to_text({{"format", report_format},
                  {"version", version()},
                  {"scheduler", machine.scheduler},
                  {"ranks", 1},
                  {"wall_seconds", wall_seconds},
                  {"cpu", machine.cpu_name},
                  {"simd", machine.simd},
                  {"cpu_workers", machine.cpu_workers},
                  {"gpus", gpus},
                  {"tasks", tasks}},
                 2);
}

std::string format_trace(const Ledger& ledger) {
  constexpr double microseconds = 1e6;
  Json events = Json::array();
  std::map<int, std::string> tracks;
  for (const auto& [codelet, outcome] : ledger.events()) {
    const Placement& placement = outcome.placement;
    for (const int worker : outcome.workers) {
      if (placement.device == Device::cuda) tracks[worker] = describe_placement(placement);
      tracks.try_emplace(worker, fmt::format("CPU worker {}", worker));
      events.push_back(
          {{"name", codelet->name},
           {"cat", name_of(placement.device)},
           {"ph", "X"},
           {"pid", 0},
           {"tid", worker},
           {"ts", outcome.start * microseconds},
           {"dur", (outcome.end - outcome.start) * microseconds},
           {"args",
            {{"team_size", placement.team_size}, {"variant", name_of(placement.variant)}}}});
    }
  }
  for (const auto& [worker, name] : tracks) {
    events.push_back({{"name", "thread_name"},
                      {"ph", "M"},
                      {"pid", 0},
                      {"tid", worker},
                      {"args", {{"name", name}}}});
  }
  return to_text({{"traceEvents", events}, {"displayTimeUnit", "ms"}}, -1);
}

std::string describe_machine(const Machine& machine) {
  std::string text = fmt::format("{} CPU worker{} ({})", machine.cpu_workers,
                                 machine.cpu_workers == 1 ? "" : "s", machine.simd);
  for (const Gpu& gpu : machine.gpus) text += ", " + gpu.name;
  return text + "; scheduler " + machine.scheduler;
}

std::string describe_placement(const Placement& placement) {
  if (placement.device == Device::cuda) return fmt::format("GPU {}", placement.gpu);
  std::string who =
      placement.team_size == 1 ? "one core" : fmt::format("team of {}", placement.team_size);
  if (placement.variant == Variant::none) return who;
  return fmt::format("{}, {}", who, name_of(placement.variant));
}

std::vector<std::string> describe_work(const Ledger& ledger) {
  std::map<std::string_view, double> totals;
  for (const Ledger::Row& row : ledger.rows()) totals[row.codelet->name] += row.work;

  std::map<std::string_view, std::vector<std::string>> shares;
  for (const Ledger::Row& row : ledger.rows()) {
    const double total = totals[row.codelet->name];
    shares[row.codelet->name].push_back(
        fmt::format("{:.0f}% {} ({:.2f} s)", total > 0 ? 100 * row.work / total : 100,
                    describe_placement(row.placement), row.seconds));
  }
  std::vector<std::string> lines;
  lines.reserve(shares.size());
  for (const auto& [name, parts] : shares) {
    lines.push_back(fmt::format("{}: {}", name, fmt::join(parts, "; ")));
  }
  return lines;
}

}  // namespace asterism::runtime
