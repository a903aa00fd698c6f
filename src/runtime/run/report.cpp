#include "runtime/run/report.hpp"
#include "base/numbers_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

namespace asterism::runtime {
namespace {

using Json = nlohmann::ordered_json;

constexpr int report_format = 1;

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json list_tasks(const TaskStats& stats, int rank) {
  Json tasks = Json::array();
  for (const TaskStats::Row& row : stats.rows()) {
    Json& task = tasks.emplace_back(Json{{"codelet", row.codelet->name},
                                         {"device", name_of(row.placement.device)},
                                         {"team_size", row.placement.team_size},
                                         {"variant", name_of(row.placement.variant)},
                                         {"count", row.count},
                                         {"seconds", row.seconds},
                                         {"work", row.work},
                                         {"unit", row.codelet->unit},
                                         {"rank", rank}});
    if (row.placement.device == DeviceKind::cuda) task["gpu"] = row.placement.gpu;
    if (row.predicted_seconds > 0) task["predicted_seconds"] = row.predicted_seconds;
  }
  return tasks;
}

Json list_events(const TaskStats& stats, int rank) {
  constexpr double microseconds = 1e6;
  Json events = Json::array();
  std::map<int, std::string> tracks;
  for (const auto& [codelet, record] : stats.events()) {
    const Placement& placement = record.placement;
    for (const int worker : record.workers) {
      if (placement.device == DeviceKind::cuda) tracks[worker] = describe_placement(placement);
      tracks.try_emplace(worker, fmt::format("CPU worker {}", worker));
      events.push_back(
          {{"name", codelet->name},
           {"cat", name_of(placement.device)},
           {"ph", "X"},
           {"pid", rank},
           {"tid", worker},
           {"ts", record.start * microseconds},
           {"dur", (record.end - record.start) * microseconds},
           {"args",
            {{"team_size", placement.team_size}, {"variant", name_of(placement.variant)}}}});
    }
  }
  for (const auto& [worker, name] : tracks) {
    events.push_back({{"name", "thread_name"},
                      {"ph", "M"},
                      {"pid", rank},
                      {"tid", worker},
                      {"args", {{"name", name}}}});
  }
  return events;
}

Json list_shares(const TaskStats& stats) {
  Json shares = Json::array();
  for (const TaskStats::Row& row : stats.rows())
    shares.push_back({row.codelet->name, describe_placement(row.placement), row.work, row.seconds,
                      row.predicted_seconds});
  return shares;
}

// The ranks' lists under this key, one after another.
Json joined(const std::vector<std::string>& rank_reports, const char* key) {
  Json all = Json::array();
  for (const std::string& rank_report : rank_reports) {
    const Json own = Json::parse(rank_report).at(key);
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

}  // namespace

std::string format_rank_report(const TaskStats& stats, const Machine& machine, int rank,
                               std::uint64_t sent_bytes) {
  Json gpus = Json::array();
  for (const Gpu& gpu : machine.gpus) gpus.push_back(gpu.name);
  const Json process = {{"rank", rank},
                        {"scheduler", machine.scheduler},
                        {"cpu", machine.cpu_name},
                        {"simd", machine.simd},
                        {"cpu_workers", machine.cpu_workers},
                        {"gpus", gpus},
                        {"sent_bytes", sent_bytes}};
  return to_text({{"processes", Json::array({process})},
                  {"tasks", list_tasks(stats, rank)},
                  {"events", list_events(stats, rank)},
                  {"shares", list_shares(stats)}},
                 -1);
}

std::string format_report(const std::vector<std::string>& rank_reports,
                          const std::vector<ModelChoice>& choices, double wall_seconds) {
  const Json processes = joined(rank_reports, "processes");
  Json report = {{"format", report_format},
                 {"version", version()},
                 {"ranks", rank_reports.size()},
                 {"wall_seconds", wall_seconds}};
  for (const char* key : {"scheduler", "cpu", "simd", "cpu_workers", "gpus"})
    report[key] = processes.front().at(key);
  report["processes"] = processes;
  report["choices"] = Json::array();
  for (const ModelChoice& choice : choices) {
    Json predictions = Json::object();
    for (const auto& [way, seconds] : choice.predictions) predictions[way] = seconds;
    report["choices"].push_back({{"subject", choice.subject},
                                 {"predicted_seconds", predictions},
                                 {"chosen", choice.chosen},
                                 {"seconds", choice.seconds}});
  }
  report["tasks"] = joined(rank_reports, "tasks");
  return to_text(report, 2);
}

std::string format_trace(const std::vector<std::string>& rank_reports) {
  return to_text({{"traceEvents", joined(rank_reports, "events")}, {"displayTimeUnit", "ms"}}, -1);
}

std::string describe_machine(const Machine& machine) {
  std::string text =
      fmt::format("{} ({})", counted(machine.cpu_workers, "CPU worker"), machine.simd);
  for (const Gpu& gpu : machine.gpus) text += ", " + gpu.name;
  return text + "; scheduler " + machine.scheduler;
}

std::string describe_choice(const ModelChoice& choice) {
  std::vector<std::string> ways;
  ways.reserve(choice.predictions.size());
  for (const auto& [way, seconds] : choice.predictions)
    ways.push_back(fmt::format("{:.2f} s for {}", seconds, way));
  if (ways.empty()) ways.emplace_back("nothing");
  return fmt::format("{}: predicted {}; chose {}, which took {:.2f} s", choice.subject,
                     fmt::join(ways, ", "), choice.chosen, choice.seconds);
}

std::string describe_placement(const Placement& placement) {
  if (placement.device == DeviceKind::cuda) return fmt::format("GPU {}", placement.gpu);
  std::string who =
      placement.team_size == 1 ? "one core" : fmt::format("team of {}", placement.team_size);
  if (placement.variant == Variant::none) return who;
  return fmt::format("{}, {}", who, name_of(placement.variant));
}

std::vector<std::string> describe_work(const std::vector<std::string>& rank_reports) {
  struct Share {
    double work = 0;
    double seconds = 0;
    double predicted = 0;
  };
  std::map<std::string, double> totals;
  std::map<std::string, nlohmann::ordered_map<std::string, Share>> shares;
  for (const Json& row : joined(rank_reports, "shares")) {
    const auto [codelet, placement, work, seconds, predicted] =
        row.get<std::tuple<std::string, std::string, double, double, double>>();
    totals[codelet] += work;
    shares[codelet][placement].work += work;
    shares[codelet][placement].seconds += seconds;
    shares[codelet][placement].predicted += predicted;
  }
  std::vector<std::string> lines;
  for (const auto& [codelet, total] : totals) {
    std::vector<std::string> parts;
    for (const auto& [placement, share] : shares[codelet]) {
      parts.push_back(fmt::format(
          "{:.0f}% {} ({:.2f} s{})", total > 0 ? 100 * share.work / total : 100, placement,
          share.seconds,
          share.predicted > 0 ? fmt::format(", predicted {:.2f}", share.predicted) : ""));
    }
    lines.push_back(fmt::format("{}: {}", codelet, fmt::join(parts, "; ")));
  }
  return lines;
}

}  // namespace asterism::runtime
