// What job scripts and batch systems set and limit.

#include "support/jobs/commands.hpp"

namespace {

using support::expect_refusal;
using support::run_ok;
using testing::HasSubstr;

std::string info_with(const std::string& variables) {
  return run_ok("env -u STARPU_NCPU STARPU_NCUDA=0 " + variables + " asterism info");
}

std::string workers_with(const std::string& variables) {
  const std::string info = info_with(variables);
  const std::size_t start = info.find("workers ");
  return info.substr(start, info.find(',', start) - start);
}

TEST(BatchSystems, OpenMpsBindingLeavesAllTheCores) {
  const std::string all = workers_with("");
  for (const char* binding :
       {"OMP_PROC_BIND=true", "OMP_PLACES=cores", "OMP_PROC_BIND=spread OMP_PLACES=threads"}) {
    EXPECT_EQ(workers_with(binding), all) << binding;
    // The library, without the programs' Launch.
    EXPECT_EQ(workers_with(std::string(binding) + " ASTERISM_MPI=off"), all) << binding;
  }
  EXPECT_EQ(workers_with(fmt::format("OMP_PROC_BIND=true taskset -c {}", sched_getcpu())),
            "workers     1");
}

TEST(BatchSystems, TheGrantedCoresAndMemoryBoundTheDefaults) {
  for (const std::string name :
       {"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NSLOTS", "OMP_NUM_THREADS"}) {
    EXPECT_EQ(workers_with(name + "=1"), "workers     1");
    EXPECT_EQ(workers_with(name + "=1 STARPU_NCPU=2"), "workers     2");
    EXPECT_EQ(workers_with(name + "=9999"), workers_with(""));
  }
  EXPECT_THAT(info_with("NSLOTS=1"), HasSubstr("NSLOTS is 1"));
  EXPECT_EQ(workers_with("SLURM_CPUS_PER_TASK=9999 OMP_NUM_THREADS=1"), workers_with(""));
  EXPECT_THAT(info_with("SLURM_MEM_PER_NODE=900"), HasSubstr("900 MiB (SLURM_MEM_PER_NODE)"));
  EXPECT_THAT(info_with("SLURM_MEM_PER_CPU=200 SLURM_CPUS_ON_NODE=3"),
              HasSubstr("600 MiB (SLURM_MEM_PER_CPU"));
  EXPECT_THAT(info_with("SLURM_MEM_PER_NODE=0"), testing::Not(HasSubstr("(SLURM")));
}

TEST(BatchSystems, CommandsInTheShellOfSrunAreNoRanks) {
  const support::Scratch scratch;
  const std::string step =
      "SLURM_STEP_NUM_TASKS=4 SLURM_JOB_ID=7 SLURM_STEP_ID=0 SLURM_NODELIST=localhost ";
  for (const char* shell : {"SLURM_PROCID=0", "SLURM_PROCID=0 SLURM_PTY_PORT=1 PMIX_RANK=0",
                            "SLURM_PROCID=0 SLURM_PTY_PORT=1 PMI_SIZE=4"})
    EXPECT_THAT(info_with(step + shell), testing::StartsWith("version"));
  expect_refusal(step + "SLURM_PROCID=2 asterism info", {"--mpi=pmix", "ASTERISM_MPI=off"});
}

using AddressLimit = support::EachCommand;

// From where the loader has room, up to where the job has.
TEST_P(AddressLimit, EndsARunInOneLineOrLetsItWork) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer needs terabytes of address space";
#endif
  const std::string variables = "CUDA_VISIBLE_DEVICES= STARPU_NCPU=2";
  const std::vector<double> expected = result(variables);
  const std::string& output = GetParam().outputs.front();
  support::fs::remove(output);
  const std::vector<std::string> inputs = support::files_in(".");
  int refusals = 0;
  int successes = 0;
  for (int mebibytes = 20; successes < 3 && mebibytes<2000; mebibytes += refusals> 0 ? 5 : 16) {
    const support::Outcome outcome =
        support::run(fmt::format("ulimit -v {}; {} timeout 60 {} --quiet -o {}", mebibytes << 10,
                                 variables, GetParam().line, output));
    SCOPED_TRACE(fmt::format("{} MiB: {}", mebibytes, outcome.err));
    if (outcome.status == 0) {
      ++successes;
      EXPECT_LT(support::relative_error(support::read_output(output), expected), 1e-5);
      support::fs::remove(output);
    } else if (refusals > 0 || outcome.err.find(": error: ") != std::string::npos) {
      ++refusals;
      EXPECT_THAT(outcome.status, testing::AnyOf(1, 2));
      EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1);
    }
    ASSERT_EQ(support::files_in("."), inputs);
  }
  EXPECT_GT(refusals, 0);
  EXPECT_EQ(successes, 3);
}

FOR_EACH_COMMAND(AddressLimit);

}  // namespace
