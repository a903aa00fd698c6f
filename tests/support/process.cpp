#include "support/process.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "runtime/cuda/gpu.hpp"
#include "support/inputs/files.hpp"

namespace support {

fs::path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

fs::path source_folder() { return program_folder().parent_path() / "source"; }

Outcome run(const std::string& command) {
  const std::string stem = fs::temp_directory_path() / fmt::format("asterism-test-{}", getpid());
  // Some tests start this program again, for one test that no shard may drop.
  const std::string line = fmt::format(
      "unset GTEST_TOTAL_SHARDS GTEST_SHARD_INDEX; PATH='{0}':$PATH; ({1}\n) >'{2}.out' "
      "2>'{2}.err'",
      program_folder().string(), command, stem);
  const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor): our own
  Outcome outcome{WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(stem + ".out"),
                  read_file(stem + ".err")};
  // The library's marks on options must all have become flags.
  if (command.find("asterism_tests") == std::string::npos) {
    EXPECT_THAT(outcome.err, testing::Not(testing::ContainsRegex("`[a-z_.]+( = [a-z_ 0-9]+)?`")))
        << command;
  }
  fs::remove(stem + ".out");
  fs::remove(stem + ".err");
  return outcome;
}

std::string run_ok(const std::string& command) {
  const Outcome outcome = run(command);
  if (outcome.status != 0) {
    throw std::runtime_error(
        fmt::format("{}\nexited with {}: {}", command, outcome.status, outcome.err));
  }
  return outcome.out;
}

bool has_gpu() { return !asterism::runtime::visible_gpus().empty(); }

std::vector<TaskRow> read_tasks(const fs::path& report) {
  const nlohmann::json json = nlohmann::json::parse(read_file(report));
  std::vector<TaskRow> rows;
  for (const nlohmann::json& task : json.at("tasks")) {
    rows.push_back({task.at("codelet"), task.at("device"), task.at("team_size"), task.at("variant"),
                    task.at("count")});
  }
  return rows;
}

std::set<std::string> placements(const fs::path& report, const std::string& prefix) {
  std::set<std::string> found;
  for (const TaskRow& row : read_tasks(report)) {
    if (row.codelet.starts_with(prefix))
      found.insert(fmt::format("{} {} {}", row.device, row.team_size, row.variant));
  }
  return found;
}

}  // namespace support
