// The stored models: that they decide, and that nothing that happens to them does harm.

#include "runtime/models/models.hpp"

#include "codelets/fourier/batch_tasks.hpp"
#include "runtime/cuda/gpu.hpp"
#include "runtime/machine/host.hpp"
#include "runtime/starpu/dispatcher.hpp"
#include "support/jobs/small_job.hpp"

namespace {

using support::expect_refusal;

namespace rt = asterism::runtime;
namespace fs = support::fs;
using asterism::DeviceKind;
using rt::Variant;
using support::placements;
using support::run;
using support::run_ok;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* calibrated = "calibrated the missing models";

class Models : public support::SmallJob {
 protected:
  // Copies of the programs, so that no shipped models lie beside them.
  Models() {
    fs::create_directory("bin");
    for (const char* name : {"asterism", "reconstruct_fourier"})
      fs::copy(support::program_folder() / name, "bin");
  }

  static std::string with(const std::string& variables = "STARPU_NCUDA=0") {
    return "PATH=$PWD/bin:$PATH STARPU_PERF_MODEL_DIR=models STARPU_NCPU=2 " + variables;
  }

  /// Stores models by which insertion is a thousand times faster in one placement.
  static void favour(const rt::Placement& favourite) {
    const rt::Host host = rt::inspect_host(1);
    rt::Machine machine{host.cpu_name, host.simd, 2, {1, 2}};
    for (const rt::VisibleGpu& gpu : rt::visible_gpus()) machine.gpus.push_back({.name = gpu.name});
    const rt::Codelet& codelet = asterism::fourier::BlobInsertTask::codelet;
    fs::remove_all("models/codelets");
    rt::Models models("models", "", rt::ModelUpdate::discard);
    for (const rt::Placement& placement : placements_of(codelet, machine, {})) {
      models.set(codelet, machine, placement, {1, placement == favourite ? 1e-4 : 0.1, 3});
    }
    ASSERT_TRUE(models.save());
  }

  static std::string log_of(const std::string& variables, const std::string& flags = "") {
    const support::Outcome outcome = run(variables + command + flags);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.err;
  }
};

TEST_F(Models, ChooseTheTeamAndTheVariant) {
  for (const int team : {1, 2}) {
    for (const Variant variant : {Variant::lookup, Variant::dynamic}) {
      favour({DeviceKind::cpu, 0, team, variant});
      expect_right_map(with("STARPU_NCUDA=0 STARPU_CALIBRATE=0"), "--batchSize 6");
      EXPECT_THAT(placements("report.json", "fourier_insert"),
                  ElementsAre(fmt::format("cpu {} {}", team, name_of(variant))));
    }
  }
}

TEST_F(Models, ChooseTheDevice) {
  REQUIRE_GPU();
  for (const std::string scheduler : {"pheft", "dmdas"}) {
    for (const DeviceKind device : {DeviceKind::cpu, DeviceKind::cuda}) {
      favour({device, 0, 1, Variant::dynamic});
      expect_right_map(with("STARPU_CALIBRATE=0 STARPU_SCHED=" + scheduler), "--batchSize 6");
      EXPECT_THAT(placements("report.json", "fourier_insert"),
                  ElementsAre(fmt::format("{} 1 dynamic", rt::name_of(device))));
    }
  }
}

TEST_F(Models, AreMadeOnceAndServeOtherBoxes) {
  EXPECT_THAT(log_of(with()), HasSubstr(calibrated));
  EXPECT_THAT(log_of(with(), "--newbox 44"), Not(HasSubstr(calibrated)));
  const std::string info = run_ok(with() + " asterism info");
  EXPECT_THAT(info, testing::ContainsRegex("fourier_insert +4 of 4"));
  EXPECT_THAT(info, testing::ContainsRegex("fourier_insert_trilinear +0 of 2"));
  EXPECT_THAT(log_of(with("STARPU_NCUDA=0 STARPU_CALIBRATE=2")), HasSubstr(calibrated));
}

TEST_F(Models, ChangeWithRealRunsOnlyIfAllowed) {
  const auto stored = [] { return run_ok("cat models/codelets/45/fourier_insert_v*"); };
  favour({DeviceKind::cpu, 0, 1, Variant::dynamic});
  const std::string before = stored();
  log_of(with("STARPU_NCUDA=0 STARPU_CALIBRATE=0"), "--batchSize 4");
  EXPECT_EQ(stored(), before);
  log_of(with("STARPU_NCUDA=0 STARPU_CALIBRATE=1"), "--batchSize 4");
  EXPECT_NE(stored(), before);
}

TEST_F(Models, OfAnotherCoreCountAreAddedTo) {
  log_of(with());
  EXPECT_THAT(log_of(with("STARPU_NCUDA=0 STARPU_NCPU=3")), HasSubstr(calibrated));
  EXPECT_THAT(log_of(with("STARPU_NCUDA=0 STARPU_HOSTNAME=another-node")),
              Not(HasSubstr(calibrated)));
}

TEST_F(Models, ThatAreShippedSeedTheCache) {
  log_of(with());
  fs::create_directories("share/asterism");
  fs::rename("models", "share/asterism/perfmodels");
  EXPECT_THAT(log_of(with()), Not(HasSubstr(calibrated)));
  EXPECT_EQ(support::files_in("models/codelets"),
            support::files_in("share/asterism/perfmodels/codelets"));
}

TEST_F(Models, ThatAreShippedAreWhole) {
  const rt::CacheFolder shipped(rt::shipped_model_folder());
  const std::vector<std::string> names = support::files_in(shipped.root() / "codelets");
  EXPECT_FALSE(names.empty());
  for (const std::string& name : names) {
    EXPECT_FALSE(rt::parse_model(shipped.read("codelets/" + name).value_or("")).empty()) << name;
  }
}

TEST_F(Models, CutInHalfAreMadeAgain) {
  log_of(with());
  for (const std::string& name : support::files_in("models")) {
    fs::resize_file("models/" + name, fs::file_size("models/" + name) / 2);
  }
  expect_right_map(with());
  EXPECT_THAT(log_of(with()), Not(HasSubstr(calibrated)));
}

TEST_F(Models, AreNotNeededToBeStored) {
  // A file in a folder's place stops even the superuser.
  support::write_file("blocked", "");
  expect_right_map("env -u XDG_CACHE_HOME -u HOME");
  expect_right_map("env -u XDG_CACHE_HOME HOME=$PWD/blocked");
  expect_refusal("STARPU_PERF_MODEL_DIR=blocked/models asterism calibrate",
                 {"cannot write blocked/models"});
}

TEST_F(Models, SurviveFiftyJobsAtOnce) {
  const std::string one_core = with("STARPU_NCUDA=0 STARPU_NCPU=1");
  run_ok("seq 50 | " + one_core +
         " xargs -P 50 -I N reconstruct_fourier -i particles.star --ctf -o mapN.mrc");
  const rt::CacheFolder cache("models");
  for (const std::string& name : support::files_in("models")) EXPECT_TRUE(cache.read(name)) << name;
  EXPECT_THAT(log_of(one_core), Not(HasSubstr(calibrated)));
  for (int job = 1; job <= 50; ++job) {
    EXPECT_LT(support::relative_error(support::read_cube(fmt::format("map{}.mrc", job)),
                                      support::read_cube("map.mrc")),
              1e-4);
  }
}

TEST_F(Models, CanBeReadByStarpusOwnTool) {
  favour({DeviceKind::cpu, 0, 2, Variant::lookup});
  const rt::Host host = rt::inspect_host(1);
  const std::string shown =
      run_ok(fmt::format("STARPU_PERF_MODEL_DIR=models STARPU_HOSTNAME={} "
                         "{}/starpu_perfmodel_display -s fourier_insert_v{}",
                         hardware_key(rt::Machine{host.cpu_name, host.simd}, {}), STARPU_TOOLS,
                         asterism::fourier::BlobInsertTask::codelet.version));
  EXPECT_THAT(shown, testing::ContainsRegex("impl1 .Comb1.[^\n]*\n[^\n]*\n[^\n]*1.000000e\\+02"));
}

TEST_F(Models, CalibrateMeasuresEverythingAndDrawsIt) {
  const std::string table = run_ok(with() + " asterism calibrate --plot rates.svg");
  for (const char* row :
       {"fourier_insert +cpu +2 +lookup +[1-9]", "fourier_insert +cpu +1 +dynamic +[1-9]",
        "fourier_insert_trilinear +cpu", "sart_update_stack +cpu +2 +lookup +[1-9]"}) {
    EXPECT_THAT(table, testing::ContainsRegex(row));
  }
  EXPECT_THAT(support::read_file("rates.svg"), HasSubstr("fourier_transform: team of 2"));
  for (const char* flags :
       {"--sym c3", "--skip_gridding", "--fast", "--ewald --mask_diameter 40", "--blob 2 2 30"}) {
    EXPECT_THAT(log_of(with(), flags), Not(HasSubstr(calibrated))) << flags;
  }
}

}  // namespace
