// The same answer however the work is cut up and placed.

#include <random>

#include "support/jobs/commands.hpp"

namespace {

using support::relative_error;

class Stress : public support::EachCommand {
 protected:
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }

  std::string random_variables() {
    const std::string scheduler = one_of({"pheft", "pheft", "pheft", "peager", "peager", "dmdas",
                                          "dmdar", "dmda", "dm", "lws", "ws", "eager", "prio"});
    const std::string workers = one_of({"1", "2", "2", "3", "4"});
    const bool has_teams = scheduler == "pheft" || scheduler == "peager";
    const std::string team = has_teams ? one_of({"auto", "1", workers}) : "auto";
    const std::string variant = one_of({"auto", "lookup", "dynamic"});
    std::vector<std::string> limits = {"4000"};
    // A table needs room of its own.
    for (const int limit : GetParam().tight_memory)
      limits.push_back(variant == "lookup" ? "4000" : std::to_string(limit));
    return fmt::format(
        "STARPU_SCHED={} STARPU_NCPU={} ASTERISM_TEAM_SIZE={} ASTERISM_CPU_VARIANT={} "
        "STARPU_LIMIT_CPU_MEM={}",
        scheduler, workers, team, variant, one_of(limits));
  }

  void expect_equal_runs(int runs) {
    const std::vector<double> expected = result("");
    for (int run = 0; run < runs; ++run) {
      const std::string variables = random_variables();
      const std::string flags =
          GetParam().name == "Fourier" ? "--batchSize " + one_of({"1", "7", "32", "500"}) : "";
      ASSERT_LT(relative_error(result(variables, flags), expected), 1e-5)
          << variables << ' ' << flags;
    }
  }

 private:
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat
};

TEST_P(Stress, TenRunsNeitherHangNorDiffer) { expect_equal_runs(10); }

TEST_P(Stress, AHundredRunsNeitherHangNorDiffer) { expect_equal_runs(100); }

TEST_P(Stress, SlabsAndBatchesDoNotMatter) {
  const auto tasks = [] {
    int count = 0;
    for (const support::TaskRow& row : support::read_tasks("report.json")) count += row.count;
    return count;
  };
  const std::vector<double> expected = result("", "--report report.json");
  std::set<int> ways = {tasks()};
  for (const int limit : GetParam().tight_memory) {
    const std::string variables = fmt::format("STARPU_LIMIT_CPU_MEM={}", limit);
    EXPECT_LT(relative_error(result(variables, "--report report.json"), expected), 1e-5)
        << variables;
    ways.insert(tasks());
  }
  EXPECT_EQ(ways.size(), 1 + GetParam().tight_memory.size());
}

FOR_EACH_COMMAND(Stress);

}  // namespace
