// What runs leave to the models: whether to start a GPU, and how to fill slabs that do not fit it.

#include "asterism/tuning.hpp"
#include "runtime/models/cache_folder.hpp"
#include "runtime/models/models.hpp"
#include "support/cards.hpp"
#include "support/jobs/commands.hpp"
#include "support/measures.hpp"
#include "support/ranks.hpp"

namespace {

using support::run_ok;
using testing::ContainsRegex;
using testing::HasSubstr;

nlohmann::json choice_of(const std::string& subject) {
  const nlohmann::json report = support::read_json("report.json");
  for (const nlohmann::json& choice : report.at("choices")) {
    if (choice.at("subject") == subject) return choice;
  }
  return {};
}

using EveryOperationsForecast = support::EachCommand;

TEST_P(EveryOperationsForecast, StandsBesideTheTimeInTheLogAndTheReport) {
  const support::Outcome outcome =
      support::run(fmt::format("STARPU_NCUDA=0 {} -o {} --verbose --report report.json",
                               GetParam().line, GetParam().outputs.front()));
  EXPECT_THAT(
      outcome.err,
      ContainsRegex("devices: predicted [0-9.]+ s for cores; chose cores, which took [0-9.]+ s"));
  EXPECT_THAT(outcome.err, ContainsRegex("% .*\\([0-9.]+ s, predicted [0-9.]+\\)"));
  const nlohmann::json report = support::read_json("report.json");
  EXPECT_GT(choice_of("devices").at("predicted_seconds").at("cores"), 0);
  EXPECT_THAT(choice_of("devices").at("seconds").get<double>(),
              testing::AllOf(testing::Gt(0), testing::Lt(report.at("wall_seconds").get<double>())));
  EXPECT_THAT(report.at("tasks"), testing::Contains(testing::Truly([](const nlohmann::json& task) {
                return task.value("predicted_seconds", 0.0) > 0;
              })));
}

TEST(TheStartOfAGpu, IsRememberedAtOnceIfItIsQuickerAndStepByStepIfItIsSlower) {
  const support::Scratch scratch;
  asterism::runtime::Models models("models", "", asterism::runtime::ModelUpdate::settle);
  const auto after = [&](double seconds) {
    const asterism::runtime::Machine machine{
        .cpu_name = "Core",
        .gpus = {{.name = "Card", .bus_bytes_per_second = 5e10, .start_seconds = seconds}}};
    models.remember_gpu(machine);
    return models.remembered_gpu(machine).start_seconds;
  };
  EXPECT_EQ(after(1.2), 1.2);
  EXPECT_EQ(after(0.1), 0.1);
  EXPECT_EQ(after(1.2), 0.2);
  EXPECT_EQ(after(0.3), 0.3);
}

#ifdef ASTERISM_WITH_CUDA

TEST(TheStartOfAGpu, IsNotLearntFromAHostThatMayHaveStartedCuda) {
  REQUIRE_GPU();
  const support::Scratch scratch;
  asterism::Runtime runtime({.device = asterism::DeviceKind::cuda, .cache_folder = "models"});
  EXPECT_THAT(asterism::describe_runtime(runtime), HasSubstr("gpu 0"));
  EXPECT_FALSE(support::fs::exists("models/gpu"));
}

using support::card;
using support::take_opened_cards;

// The models of a machine whose GPU has been seen to take this long to start.
std::string with_gpu_that_starts_in(double seconds, const std::string& line) {
  const std::string machine =
      support::with_cards(card("Card")) + "STARPU_SCHED=pheft STARPU_PERF_MODEL_DIR=models ";
  support::run(machine + "ASTERISM_DEVICE=cuda " + line);
  take_opened_cards();
  const support::fs::path file = support::files_in("models/gpu").at(0);
  asterism::runtime::CacheFolder("models").write("gpu" / file,
                                                 fmt::format("{} 5e10 Card\n", seconds));
  return machine + line;
}

TEST_P(EveryOperationsForecast, StartsAGpuOnlyIfThatIsRepaid) {
  const std::string line =
      GetParam().line + " --report report.json --overwrite -o " + GetParam().outputs.front();
  run_ok(with_gpu_that_starts_in(100, line));
  EXPECT_THAT(take_opened_cards(), testing::IsEmpty());
  EXPECT_EQ(choice_of("devices").at("chosen"), "cores");
  EXPECT_GT(choice_of("devices").at("predicted_seconds").at("gpu"), 100);
  const std::vector<double> on_cores = support::read_output(GetParam().outputs.front());
  EXPECT_LT(support::relative_error(on_cores, result("STARPU_NCUDA=0")), 1e-5);

  // Blank results may be refused at the end.
  support::run(with_gpu_that_starts_in(0, line));
  EXPECT_EQ(take_opened_cards().size(), 1);
}

class SlabsThatDoNotFit : public testing::Test {
 protected:
  // Each half takes 0.2 GB, and the ninth image is bad.
  SlabsThatDoNotFit() {
    run_ok("asterism simulate particles -n 41 --box 192 -o in.star");
    support::write_file("in.mrcs", support::read_file("in.mrcs").replace(
                                       1024 + 8 * 192 * 192 * 4, 4, support::bytes_of(NAN)));
  }

  static double work_of(const std::string& codelet) {
    return support::work_by_rank("report.json", codelet).at(0);
  }

  static std::set<std::string> inserting_devices() {
    std::set<std::string> devices;
    for (const std::string& placement : support::placements("report.json", "fourier_insert"))
      devices.insert(placement.substr(0, placement.find(' ')));
    return devices;
  }

  const std::string job =
      " timeout -s KILL 60 reconstruct_fourier -i in.star --ctf --half-maps --skip-bad-images "
      "--overwrite --report report.json -o out.mrc ";
  static constexpr double image_bytes = 41 * 192 * 192 * 4;

 private:
  support::Scratch scratch_;
};

TEST_F(SlabsThatDoNotFit, GoThroughTheGpuInPassesOrStayOnBothDevices) {
  for (const auto& [limit, repeats] : {std::pair(400, 1), {200, 2}}) {
    const support::Outcome outcome =
        support::run(support::with_cards(card("Small")) +
                     fmt::format("STARPU_LIMIT_CUDA_MEM={} ASTERISM_SLABS=passes", limit) + job);
    EXPECT_THAT(outcome.err, HasSubstr("not finite: row 9\n"));
    EXPECT_THAT(support::read_file("out.mrc"), HasSubstr("40 particles"));
    EXPECT_EQ(choice_of("slabs").at("chosen"), "passes");
    EXPECT_EQ(work_of("fourier_read"), repeats * image_bytes);
    EXPECT_THAT(inserting_devices(), testing::ElementsAre("cuda"));
    EXPECT_LE(take_opened_cards().at("Small").peak_mebibytes, limit + 64);
  }
  run_ok(support::with_cards(card("Small")) + "STARPU_LIMIT_CUDA_MEM=200 ASTERISM_SLABS=split" +
         job);
  take_opened_cards();
  EXPECT_EQ(choice_of("slabs").at("chosen"), "split");
  EXPECT_EQ(work_of("fourier_read"), image_bytes);
  EXPECT_THAT(inserting_devices(), testing::ElementsAre("cpu", "cuda"));
}

TEST_F(SlabsThatDoNotFit, GiveTheSameMapsOnTheGpu) {
  REQUIRE_GPU();
  const auto maps = [] {
    std::vector<double> all;
    for (const char* name : {"out.mrc", "out_half1.mrc", "out_half2.mrc"})
      std::ranges::copy(support::read_output(name), std::back_inserter(all));
    return all;
  };
  run_ok("ASTERISM_DEVICE=cuda" + job);
  EXPECT_TRUE(choice_of("slabs").is_null());
  const std::vector<double> expected = maps();
  for (const std::string way : {"passes", "split"}) {
    for (const int ranks : {0, asterism::runtime::built_with_mpi ? 2 : 0}) {
      run_ok("STARPU_LIMIT_CUDA_MEM=200 ASTERISM_SLABS=" + way + support::on_ranks(ranks) + job);
      EXPECT_EQ(choice_of("slabs").at("chosen"), way);
      EXPECT_LT(support::relative_error(maps(), expected), 1e-5) << way << " on " << ranks;
    }
  }
}

#endif

FOR_EACH_COMMAND(EveryOperationsForecast);

}  // namespace
