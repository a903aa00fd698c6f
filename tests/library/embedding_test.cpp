// The library inside somebody else's program.

#include <starpu.h>

#include <csignal>
#include <future>

#include "asterism/backproject.hpp"
#include "asterism/error.hpp"
#include "asterism/fourier.hpp"
#include "asterism/integrate.hpp"
#include "asterism/regrid.hpp"
#include "asterism/sart.hpp"
#include "asterism/simulate.hpp"
#include "support/jobs/small_frames.hpp"
#include "support/refusal.hpp"

namespace {

namespace fs = support::fs;
using asterism::RunOptions;
using asterism::Runtime;
using Operation = std::function<void(Runtime&, const RunOptions&)>;

// Each writes files whose names start with "out".
std::map<std::string, Operation> list_operations() {
  asterism::FourierOptions fourier;
  fourier.input = "particles.star";
  fourier.output = "out.mrc";
  asterism::BackprojectOptions backproject;
  backproject.scan.input = "scan.h5";
  backproject.output = "out.tif";
  asterism::SartOptions sart;
  sart.scan.input = "scan.h5";
  sart.output = "out.tif";
  sart.sweeps = 3;
  asterism::IntegrateOptions integrate;
  integrate.frames.inputs = {"object.h5"};
  integrate.poni = "object.poni";
  integrate.output = "out.h5";
  asterism::RegridOptions regrid;
  regrid.frames = integrate.frames;
  regrid.poni = integrate.poni;
  regrid.angle_step = 1;
  regrid.side = 32;
  regrid.output = "out.cxi";
  asterism::FrameSimulation frames;
  frames.output = "out_master.h5";
  frames.shape = {20, 20};
  const auto bind = [](auto call, const auto& options) -> Operation {
    return [=](Runtime& runtime, const RunOptions& run) { call(runtime, options, run); };
  };
  return {{"fourier", bind(asterism::reconstruct_fourier, fourier)},
          {"backproject", bind(asterism::backproject_scan, backproject)},
          {"sart", bind(asterism::reconstruct_sart, sart)},
          {"integrate", bind(asterism::integrate_frames, integrate)},
          {"regrid", bind(asterism::regrid_frames, regrid)},
          {"simulate", bind(asterism::simulate_frames, frames)}};
}

class Embedded : public support::SmallFrames {
 protected:
  static void simulate_inputs() {
    support::run_ok(
        "asterism simulate particles -n 200 --box 32 -o particles.star && "
        "asterism simulate scan --width 64 --height 20 --views 60 -o scan.h5 && "
        "asterism simulate frames --sample object --shape 32,32 -n 180 -o object.h5");
  }

  static void integrate(Runtime& runtime, const std::string& output, const RunOptions& run = {}) {
    asterism::IntegrateOptions options;
    options.frames.inputs = {"frames.h5"};
    options.poni = "setup.poni";
    options.radial_bins = 40;
    options.output = output;
    asterism::integrate_frames(runtime, options, run);
  }

  void expect_right(const std::string& output) const {
    EXPECT_LT(support::worst_error(support::read_result("data", output),
                                   method.integrate(frames).intensities.values),
              1e-6);
  }
};

TEST_F(Embedded, EveryOperationCanBeCancelledAtAnyMomentAndLeavesNothing) {
  simulate_inputs();
  const std::vector<std::string> inputs = support::files_in(".");
  Runtime runtime;
  for (const auto& [name, operation] : list_operations()) {
    int cancelled = 0;
    for (int patience = 0;; patience += 1 + patience / 4, ++cancelled) {
      RunOptions run;
      run.cancel = [asked = 0, patience, caller = std::this_thread::get_id()]() mutable {
        EXPECT_TRUE(std::this_thread::get_id() == caller);
        return asked++ >= patience;
      };
      try {
        operation(runtime, run);
        break;
      } catch (const asterism::Cancelled&) {
        ASSERT_EQ(support::files_in("."), inputs) << name << " after " << patience;
      }
    }
    EXPECT_GT(cancelled, 2) << name;
    EXPECT_GT(support::files_in(".").size(), inputs.size()) << name;
    support::run_ok("rm out*");
  }
}

TEST_F(Embedded, ACallbacksOwnExceptionComesThrough) {
  Runtime runtime;
  RunOptions run;
  run.progress = [](const asterism::Progress& progress) {
    if (progress.done > 0) throw std::logic_error("the host's");
  };
  EXPECT_THROW(integrate(runtime, "out.h5", run), std::logic_error);
  EXPECT_FALSE(fs::exists("out.h5"));
  integrate(runtime, "out.h5");
  expect_right("out.h5");
}

TEST_F(Embedded, ItPrintsNothingAndKeepsNoHandlerOrVariable) {
  simulate_inputs();
  const auto state = [] {
    std::vector<std::string> found;
    for (const int number : {SIGINT, SIGTERM, SIGSEGV, SIGABRT, SIGTRAP, SIGUSR1, SIGXFSZ}) {
      struct sigaction action {};
      sigaction(number, nullptr, &action);
      found.push_back(fmt::to_string(reinterpret_cast<const void*>(action.sa_handler)));
    }
    for (char** entry = environ; *entry != nullptr; ++entry) found.emplace_back(*entry);
    return found;
  };
  const std::vector<std::string> before = state();
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  {
    Runtime runtime;
    for (const auto& [name, operation] : list_operations()) operation(runtime, {});
  }
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  EXPECT_THAT(state(), testing::UnorderedElementsAreArray(before));
}

TEST_F(Embedded, ItStartsAgainAfterShuttingDown) {
  for (const int workers : {2, 1, 0}) {
    Runtime runtime({.cpu_workers = workers});
    integrate(runtime, fmt::format("out{}.h5", workers));
    expect_right(fmt::format("out{}.h5", workers));
  }
  EXPECT_EQ(starpu_is_initialized(), 0);
}

TEST_F(Embedded, TwoJobsRunAtOnceOnOneRuntimeOrOnTwo) {
  frames = support::random_stack(83, 37, 200, 0, 120);
  support::write_packed("frames.h5", frames);
  for (const bool is_shared : {true, false}) {
    auto first = std::make_shared<Runtime>();
    auto second = is_shared ? first : std::make_shared<Runtime>();
    // Neither goes past its first batch until the other is there too.
    std::array<std::promise<void>, 2> arrived;
    const auto work = [&](std::size_t own, std::shared_ptr<Runtime> runtime) {
      RunOptions run;
      bool has_met = false;
      run.progress = [&](const asterism::Progress& progress) {
        if (progress.done == 0 || std::exchange(has_met, true)) return;
        arrived.at(own).set_value();
        EXPECT_EQ(arrived.at(1 - own).get_future().wait_for(std::chrono::seconds(100)),
                  std::future_status::ready);
      };
      for (std::size_t round = 0; round < 1 + 3 * own; ++round)
        integrate(*runtime, fmt::format("out{}.h5", own), run);
      runtime.reset();
    };
    std::future<void> other = std::async(std::launch::async, work, 1, std::move(second));
    work(0, std::move(first));
    other.get();
    expect_right("out0.h5");
    expect_right("out1.h5");
    EXPECT_EQ(starpu_is_initialized(), 0);
  }
}

TEST_F(Embedded, ItUsesTheHostsStarpuAndLeavesItRunning) {
  setenv("STARPU_PERF_MODEL_DIR", (scratch.path() / "models").c_str(), 1);
  starpu_codelet count{};
  count.cpu_funcs[0] = [](void**, void* calls) { ++*static_cast<int*>(calls); };
  for (const std::string policy : {"lws", "dmdas", "pheft"}) {
    starpu_conf conf{};
    starpu_conf_init(&conf);
    conf.sched_policy_name = policy.c_str();
    conf.catch_signals = 0;
    ASSERT_EQ(starpu_init(&conf), 0);
    {
      Runtime runtime;
      RunOptions run;
      run.report = "report.json";
      integrate(runtime, policy + ".h5", run);
      Runtime choosy({.cpu_workers = 1});
      EXPECT_THROW(integrate(choosy, "out.h5"), asterism::InputError);
    }
    expect_right(policy + ".h5");
    EXPECT_THAT(support::read_file("report.json"), testing::HasSubstr('"' + policy + '"'));
    int calls = 0;
    starpu_task* task = starpu_task_create();
    task->cl = &count;
    task->cl_arg = &calls;
    task->synchronous = 1;
    EXPECT_EQ(starpu_task_submit(task), 0);
    EXPECT_EQ(calls, 1);
    EXPECT_EQ(starpu_profiling_status_get(), STARPU_PROFILING_DISABLE);
    starpu_shutdown();
  }
  unsetenv("STARPU_PERF_MODEL_DIR");
}

TEST_F(Embedded, ASignalEndsAProgramByThatSignalAndLeavesNothing) {
  simulate_inputs();
  support::write_file("out.h5", "an earlier result");
  const std::vector<std::string> before = support::files_in(".");
  for (const auto& [name, number] : {std::pair("INT", SIGINT), {"TERM", SIGTERM}}) {
    for (const char* line :
         {"sart -i scan.h5 --sweeps 1000000", "simulate frames -n 1000000 --shape 500,500"}) {
      // The signal comes once the program has had a partial file for some time.
      const support::Outcome outcome = support::run(
          fmt::format("env --default-signal=INT asterism {} -o out.h5 & seen=0; while [ $seen -lt "
                      "3 ] && kill -0 $!; do sleep 0.1; "
                      "ls .asterism-* && seen=$((seen + 1)); done; kill -{} $!; wait $!",
                      line, name));
      EXPECT_EQ(outcome.status, 128 + number) << line << outcome.err;
      EXPECT_THAT(outcome.err, testing::HasSubstr("interrupted"));
      EXPECT_EQ(support::files_in("."), before);
      EXPECT_EQ(support::read_file("out.h5"), "an earlier result");
    }
  }
}

}  // namespace
