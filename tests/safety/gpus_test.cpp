// Several unequal GPUs, over the stand-in for CUDA. It shows placement and memory, not values.

#ifdef ASTERISM_WITH_CUDA

#include <cuda_runtime_api.h>

#include "asterism/fourier.hpp"
#include "runtime/cuda/cuda_worker.hpp"
#include "support/cards.hpp"
#include "support/jobs/commands.hpp"
#include "support/ranks.hpp"

namespace {

using support::card;
using support::CardUse;
using support::expect_refusal;
using support::gpu_log;
using support::run;
using support::run_ok;
using support::take_opened_cards;
using support::with_cards;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;

class UnequalGpus : public testing::Test {
 protected:
  UnequalGpus() { run_ok("asterism simulate particles -n 40 --box 32 -o in.star"); }
  ~UnequalGpus() override { support::fs::remove(gpu_log()); }

  static std::string log_of(const std::string& line) {
    const support::Outcome outcome = run(line);
    EXPECT_EQ(outcome.status, 0) << line << '\n' << outcome.err;
    return outcome.err;
  }

  const std::string job =
      " timeout -s KILL 30 reconstruct_fourier -i in.star --ctf --quiet -o out.mrc ";

 private:
  support::Scratch scratch_;
};

TEST_F(UnequalGpus, ThoseThatARunDoesNotUseAreNeverOpened) {
  const std::string cards =
      with_cards(card("Full", 0) + card("Free") + card("Held", -1) + card("Idle"));
  for (const std::string& choice : {job + "--device 1", "STARPU_WORKERS_CUDAID=1" + job}) {
    EXPECT_EQ(log_of(cards + choice), "");
    EXPECT_THAT(take_opened_cards(), ElementsAre(Key("Free"))) << choice;
  }
  for (const char* none :
       {"STARPU_NCUDA=0", "ASTERISM_DEVICE=cpu", "STARPU_BUS_CALIBRATE=1 STARPU_NCUDA=0"}) {
    EXPECT_EQ(log_of(cards + none + job), "");
    EXPECT_THAT(take_opened_cards(), IsEmpty()) << none;
  }
}

TEST_F(UnequalGpus, OneThatCannotServeIsLeftOutWithItsCause) {
  const std::string cards =
      with_cards(card("Old", 9000, 61) + card("Full", 100) + card("Held", -1) + card("Good"));
  EXPECT_THAT(
      log_of(cards + job + "--report report.json"),
      AllOf(
          HasSubstr(
              "warning: GPU 0 (Old) cannot be used: it is too old: its compute capability is 6.1"),
          HasSubstr("GPU 1 (Full) cannot be used: out of memory: 100 of"),
          HasSubstr("GPU 2 (Held) cannot be used: CUDA-capable device(s) is/are busy")));
  EXPECT_EQ(support::read_json("report.json").at("gpus"), nlohmann::json({"Good"}));
  EXPECT_THAT(take_opened_cards(), ElementsAre(Key("Full"), Key("Good")));
  EXPECT_THAT(run_ok(cards + "STARPU_NCUDA=1 asterism info"),
              AllOf(HasSubstr("gpu 3       Good"), HasSubstr("too old")));
  expect_refusal(cards + job + "--strict", {"GPU 0 (Old)", "--strict"});

  const int least = asterism::runtime::least_compute_capability();
  EXPECT_EQ(log_of(with_cards(card("JustEnough", 9000, least)) + job), "");
}

TEST_F(UnequalGpus, TheCoresDoTheJobIfNoneCanServe) {
  run_ok("ASTERISM_DEVICE=cpu" + job);
  const std::vector<double> expected = support::read_output("out.mrc");
  for (const char* damaged : {"libcufft.so.11", "libcufft.so.12"}) support::write_file(damaged, "");
  for (const auto& [machine, cause] :
       {std::pair(with_cards(card("Old", 9000, 70)), "too old"),
        {with_cards(card("Good")) + "ASTERISM_CUFFT_DIR=.", "cuFFT cannot be loaded"},
        {with_cards(card("Full", 0)), "out of memory"},
        {with_cards(card("New")) + "ASTERISM_TEST_DRIVER=11040", "the driver is for CUDA 11.4"}}) {
    support::fs::remove("out.mrc");
    EXPECT_THAT(log_of(machine + job), AllOf(HasSubstr("warning: "), HasSubstr(cause)));
    EXPECT_LT(support::relative_error(support::read_output("out.mrc"), expected), 1e-5);
    EXPECT_THAT(run_ok(machine + " asterism info"), HasSubstr(cause));
    for (const std::string& demand : {job + "--device 0", " ASTERISM_DEVICE=cuda" + job,
                                      " STARPU_WORKERS_CUDAID=0" + job, " STARPU_NCPU=0" + job})
      expect_refusal(machine + demand, {cause}, 1);
  }
  EXPECT_EQ(log_of(with_cards("") + job), "");
  expect_refusal(with_cards(card("A") + card("B")) + "STARPU_WORKERS_CUDAID=5" + job,
                 {"GPU 5", "sees 2"});
}

TEST_F(UnequalGpus, EachIsPlannedForItsOwnFreeMemory) {
  const std::string cards = with_cards(card("Large", 30720) + card("Small", 1280));
  const auto shows = [](const char* large, const char* small) {
    return AllOf(HasSubstr(fmt::format("Large, {} (", large)),
                 HasSubstr(fmt::format("Small, {} (", small)));
  };
  EXPECT_THAT(run_ok(cards + "asterism info"), shows("27.0 GiB", "1.0 GiB"));
  EXPECT_THAT(run_ok(cards + "STARPU_WORKERS_CUDAID=0-1 asterism info"),
              shows("27.0 GiB", "1.0 GiB"));
  EXPECT_THAT(run_ok(cards + "STARPU_LIMIT_CUDA_1_MEM=500 asterism info"),
              shows("27.0 GiB", "500 MiB"));
  EXPECT_THAT(run_ok(cards + "STARPU_LIMIT_CUDA_MEM=2048 asterism info"),
              shows("2.0 GiB", "1.0 GiB"));
}

TEST_F(UnequalGpus, BothWorkOnAVolumeThatTheSmallOneCannotHold) {
  // The sums take 0.4 GB.
  run_ok("asterism simulate particles -n 64 --box 192 -o in.star");
  log_of(with_cards(card("Large") + card("Small", 500)) + "ASTERISM_DEVICE=cuda" + job +
         "--half-maps");
  const std::map<std::string, CardUse> cards = take_opened_cards();
  EXPECT_GT(cards.at("Large").launches, 0);
  EXPECT_GT(cards.at("Small").launches, 0);
  EXPECT_LE(cards.at("Small").peak_mebibytes, 500);
}

TEST_F(UnequalGpus, NoRunWaitsForEverForMemoryThatIsTakenLater) {
  // Its arrays are large, so a few refusals would use up all that StarPU thinks it has.
  run_ok("asterism simulate particles -n 40 --box 128 -o in.star");
  const std::string cards = with_cards(card("Taken", 39000, 120, 1));
  expect_refusal(cards + "ASTERISM_DEVICE=cuda" + job, {"out of memory"}, 1);
  const support::Outcome ended = run(cards +
                                     "ASTERISM_DEVICE=cuda timeout --preserve-status -k 10 0.5 "
                                     "reconstruct_fourier -i in.star -o out.mrc");
  EXPECT_EQ(ended.status, 128 + SIGTERM) << ended.err;
}

TEST_F(UnequalGpus, TheCoresGoOnWhenMemoryIsTakenLater) {
  run_ok("asterism simulate frames --shape 64,64 -n 400 -o frames.h5");
  EXPECT_THAT(log_of(with_cards(card("Taken", 39000, 120, 1)) +
                     "timeout -s KILL 30 asterism regrid -i frames.h5 --distance 1 --beam 32,32 "
                     "--pixel-size 1e-4 --angle-step 1 --shape 64 -o out.npy"),
              HasSubstr("warning: GPU 0 is out of memory: another process"));
}

TEST_F(UnequalGpus, RanksShareOnlyTheCardsThatAreTheSame) {
  REQUIRE_MPI();
  const auto gpus_of_ranks = [&](const std::string& first, const std::string& second) {
    const std::string line = "CUDA_VISIBLE_DEVICES=0,1" + job + "--report report.json";
    run_ok(support::on_ranks(1) + with_cards(first) + line + " : -np 1" + with_cards(second) +
           line);
    const nlohmann::json ranks = support::read_json("report.json").at("processes");
    return std::vector{ranks.at(0).at("gpus").size(), ranks.at(1).at("gpus").size()};
  };
  const std::string pair = card("A100.a") + card("A100.b");
  EXPECT_THAT(gpus_of_ranks(pair, card("A100.c") + card("A100.d")), ElementsAre(2, 2));
  EXPECT_THAT(gpus_of_ranks(pair, pair), ElementsAre(1, 1));
}

using EveryOperationOnTwoGpus = support::EachCommand;

TEST_P(EveryOperationOnTwoGpus, LeavesAThirdAlone) {
  // Blank results may be refused at the end.
  run(with_cards(card("Unused") + card("Large") + card("Small", 700)) +
      "STARPU_WORKERS_CUDAID='1 2' ASTERISM_DEVICE=cuda timeout -s KILL 60 " + GetParam().line +
      " -o " + GetParam().outputs.front());
  const std::map<std::string, CardUse> cards = take_opened_cards();
  ASSERT_THAT(cards, ElementsAre(Key("Large"), Key("Small")));
  EXPECT_EQ(cards.at("Large").launches + cards.at("Small").launches > 0, GetParam().has_cuda);
}

FOR_EACH_COMMAND(EveryOperationOnTwoGpus);

// As a host program would: it keeps a number on GPU 0 while the library works on its last GPU.
void act_as_host() {
  int count = 0;
  void* own = nullptr;
  int number = 42;
  ASSERT_EQ(cudaGetDeviceCount(&count), cudaSuccess);
  ASSERT_EQ(cudaMalloc(&own, sizeof(number)), cudaSuccess);
  ASSERT_EQ(cudaMemcpy(own, &number, sizeof(number), cudaMemcpyHostToDevice), cudaSuccess);
  const auto expect_unharmed = [&] {
    int device = -1;
    cudaGetDevice(&device);
    EXPECT_EQ(device, 0);
    EXPECT_EQ(cudaMemcpy(&(number = 0), own, sizeof(number), cudaMemcpyDeviceToHost), cudaSuccess);
    EXPECT_EQ(number, 42);
  };
  setenv("STARPU_PERF_MODEL_DIR", "/dev/null/none", 1);
  setenv("STARPU_SCHED", "eager", 1);
  for (const bool use_gpus : {false, true}) {
    if (use_gpus) setenv("ASTERISM_DEVICE", "cuda", 1);
    {
      asterism::Runtime runtime(
          {.gpus = use_gpus ? std::vector{count - 1} : std::vector<int>(), .use_gpus = use_gpus});
      asterism::RunOptions run;
      run.progress = [&](const asterism::Progress&) { expect_unharmed(); };
      reconstruct_fourier(runtime, {.input = "in.star", .batch_size = 2}, run);
      expect_unharmed();
    }
    expect_unharmed();
  }
}

class HostsGpu : public UnequalGpus {
 protected:
  /// In a process of its own, in which StarPU has never run.
  static void try_in_new_process(const std::string& prefix) {
    if (std::getenv("ASTERISM_TEST_IS_HOST") != nullptr) return act_as_host();
    const support::Outcome outcome =
        run(fmt::format("ASTERISM_TEST_IS_HOST=1 {} asterism_tests --gtest_filter=HostsGpu.{}",
                        prefix, testing::UnitTest::GetInstance()->current_test_info()->name()));
    EXPECT_THAT(outcome.out, HasSubstr("[  PASSED  ] 1 test")) << outcome.err;
  }
};

TEST_F(HostsGpu, KeepsItsMemoryAndStaysCurrent) {
  try_in_new_process(with_cards(card("Hosts") + card("Ours")));
}

TEST_F(HostsGpu, KeepsItsMemoryOnTheGpu) {
  REQUIRE_GPU();
  try_in_new_process("");
}

}  // namespace

#endif
