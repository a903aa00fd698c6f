#include <nlohmann/json.hpp>

#include "support/jobs/small_job.hpp"

namespace {

using support::expect_refusal;
using support::placements;
using support::run_ok;
using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::StartsWith;

class Environment : public support::SmallJob {
 protected:
  static nlohmann::json report() {
    return nlohmann::json::parse(support::read_file("report.json"));
  }

  void expect_every_scheduler(const std::string& variables) {
    for (const char* name :
         {"eager", "lws", "ws", "prio", "dm", "dmda", "dmdar", "dmdas", "peager", "pheft"}) {
      expect_right_map(fmt::format("{} STARPU_NCPU=3 STARPU_SCHED={}", variables, name),
                       "--batchSize 4");
      EXPECT_EQ(report().at("scheduler"), name);
    }
  }
};

TEST_F(Environment, EverySchedulerGivesTheRightMap) {
  expect_every_scheduler("STARPU_NCUDA=0");
  expect_every_scheduler("STARPU_NCUDA=0 ASTERISM_CPU_VARIANT=lookup");
  EXPECT_THAT(placements("report.json", "fourier_insert"), Each(testing::EndsWith("lookup")));
}

TEST_F(Environment, EverySchedulerGivesTheRightMapWithAGpu) {
  REQUIRE_GPU();
  expect_every_scheduler("STARPU_NCUDA=1");
  EXPECT_EQ(report().at("gpus").size(), 1);
  expect_every_scheduler("ASTERISM_DEVICE=cuda");
  EXPECT_THAT(placements("report.json", "fourier_insert"), Each(StartsWith("cuda")));
}

TEST_F(Environment, CountsOfWorkersAreObeyed) {
  expect_right_map("STARPU_NCPU=1 STARPU_NCUDA=0");
  EXPECT_EQ(report().at("cpu_workers"), 1);
  EXPECT_THAT(placements("report.json", ""), Each(StartsWith("cpu 1 ")));
}

TEST_F(Environment, AGpuWorksWithoutCpuWorkers) {
  REQUIRE_GPU();
  expect_right_map("STARPU_NCPU=0", "--batchSize 5");
  EXPECT_EQ(report().at("cpu_workers"), 0);
  EXPECT_THAT(placements("report.json", "fourier_insert"), Each(StartsWith("cuda")));
}

TEST_F(Environment, WorkerSizesBoundTheTeams) {
  const std::string eight = "STARPU_NCUDA=0 STARPU_NCPU=8 ";
  EXPECT_THAT(run_ok(eight + "asterism info"), HasSubstr("teams       1, 4, 8\n"));
  EXPECT_THAT(run_ok(eight + "STARPU_MIN_WORKERSIZE=5 asterism info"),
              HasSubstr("teams       1, 8\n"));
  EXPECT_THAT(run_ok(eight + "STARPU_MAX_WORKERSIZE=3 asterism info"),
              HasSubstr("teams       1, 3\n"));
  expect_right_map("STARPU_NCUDA=0 STARPU_NCPU=4 STARPU_MAX_WORKERSIZE=2");
  EXPECT_THAT(placements("report.json", ""), Each(testing::ContainsRegex("^cpu [12] ")));
}

TEST_F(Environment, TheAffinityMaskBoundsTheWorkers) {
  expect_right_map(fmt::format("STARPU_NCUDA=0 taskset -c {}", sched_getcpu()), "--thr 8");
  EXPECT_EQ(report().at("cpu_workers"), 1);
}

TEST_F(Environment, AMemoryLimitShrinksTheBatches) {
  run_ok("asterism simulate particles -n 600 --box 64 -o s.star");
  const std::string line =
      " STARPU_NCUDA=0 reconstruct_fourier -i s.star --ctf --batchSize 600 --report report.json "
      "-o ";
  run_ok(line + "free.mrc && STARPU_LIMIT_CPU_MEM=130" + line + "limited.mrc");
  int batches = 0;
  for (const support::TaskRow& row : support::read_tasks("report.json"))
    batches += row.codelet == "fourier_read" ? row.count : 0;
  EXPECT_GT(batches, 3);
  EXPECT_LT(
      support::relative_error(support::read_cube("limited.mrc"), support::read_cube("free.mrc")),
      1e-4);
}

TEST_F(Environment, AVolumeFourTimesTheGpusMemoryReconstructs) {
  REQUIRE_GPU();
  // The sums of box 256 take 0.9 GB.
  run_ok("asterism simulate particles -n 400 --box 256 -o s.star");
  for (const std::string flags : {"", "--half-maps --sym c3"}) {
    const std::string line =
        " ASTERISM_DEVICE=cuda reconstruct_fourier -i s.star --ctf --report report.json " + flags +
        " -o ";
    run_ok(line + "free.mrc && STARPU_LIMIT_CUDA_MEM=210" + line + "limited.mrc");
    EXPECT_THAT(placements("report.json", "fourier_insert"), Each(StartsWith("cuda")));
    EXPECT_LT(
        support::relative_error(support::read_cube("limited.mrc"), support::read_cube("free.mrc")),
        1e-4);
  }
}

TEST_F(Environment, AMalformedValueGetsOurError) {
  for (const std::string setting :
       {"STARPU_NCPU=two", "STARPU_NCPU=-1", "STARPU_NCUDA=1.5", "STARPU_SCHED=fastest",
        "STARPU_CALIBRATE=yes", "STARPU_CALIBRATE=3", "STARPU_MAX_WORKERSIZE=0",
        "STARPU_LIMIT_CUDA_MEM=4G", "STARPU_LIMIT_CPU_MEM=0", "STARPU_SCHED_BETA=fast",
        "STARPU_WORKERS_CPUID=a", "STARPU_SILENT=true", "STARPU_CUDA_PIPELINE=x",
        "ASTERISM_CPU_VARIANT=table", "ASTERISM_SLABS=both", "ASTERISM_TEAM_SIZE=0",
        "ASTERISM_TEAM_SIZE=999", "ASTERISM_DEVICE=gpu"}) {
    expect_refusal(setting + command, {setting.substr(0, setting.find('='))});
  }
  expect_refusal(std::string("STARPU_NCPU=0 STARPU_NCUDA=0") + command, {"no CPU worker"});
  expect_refusal(std::string("ASTERISM_DEVICE=cuda STARPU_NCUDA=0") + command, {"no GPU"});
  expect_refusal(std::string("STARPU_SCHED=dmdas STARPU_NCPU=2 ASTERISM_TEAM_SIZE=2") + command,
                 {"dmdas forms no such team"});
}

TEST_F(Environment, InfoShowsWhatIsInForce) {
  EXPECT_THAT(
      run_ok("STARPU_SCHED=dmdas STARPU_NCPU=1 STARPU_CALIBRATE=2 asterism info"),
      AllOf(HasSubstr("scheduler   dmdas"), HasSubstr("workers     1,"), HasSubstr("simd "),
            HasSubstr("  STARPU_NCPU=1\n"), testing::ContainsRegex("fourier_insert +0 of")));
}

}  // namespace
