#include <zlib.h>

#include <csignal>
#include <cstring>
#include <random>

#include "asterism/fourier.hpp"
#include "asterism/sart.hpp"
#include "support/jobs/sart_problem.hpp"
#include "support/jobs/small_frames.hpp"
#include "support/jobs/small_series.hpp"
#include "support/measures.hpp"
#include "support/ranks.hpp"

namespace {

namespace fs = support::fs;
using support::on_ranks;
using support::run_ok;
using testing::HasSubstr;

class Checkpoints : public testing::TestWithParam<std::string> {
 protected:
  [[nodiscard]] static bool is_sart() { return GetParam().starts_with("Sart"); }

  // Jobs of a second or two, in many small steps.
  void SetUp() override {
    if (GetParam().ends_with("Gpu")) {
      REQUIRE_GPU();
    }
    const bool on_gpu = GetParam().ends_with("Gpu");
    command = on_gpu ? "env ASTERISM_DEVICE=cuda " : "env ASTERISM_DEVICE=cpu STARPU_NCPU=2 ";
    if (is_sart()) {
      run_ok("asterism simulate scan --width 64 --height 90 --views 48 -o in.h5");
      command +=
          "asterism sart -i in.h5 --relaxation 0.05 --sweeps 400 --tolerance 0.02 -o out.tif ";
    } else {
      run_ok("asterism simulate particles -n 4000 --box 48 -o in.star");
      command +=
          "reconstruct_fourier -i in.star --useCTF --half-maps --sym c2 --batchSize 4 -o out.mrc ";
    }
  }

  static std::vector<double> take_output() {
    std::vector<double> values = is_sart() ? support::read_tiff("out.tif").values
                                           : support::read_cube("out_half2.mrc").values;
    run_ok("rm out*");
    return values;
  }

  void run_whole() {
    printed = run_ok(command);
    expected = take_output();
  }

  void expect_right(const support::Outcome& outcome) const {
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_LT(support::relative_error(take_output(), expected), 1e-5);
    EXPECT_FALSE(fs::exists("run.ckpt"));
    if (!is_sart()) return;
    EXPECT_LT(
        support::worst_error(support::residuals_in(outcome.out), support::residuals_in(printed)),
        1e-4);
  }

  void expect_resumption(int ranks) const {
    const support::Outcome outcome =
        support::run(on_ranks(ranks) + command + "--checkpoint run.ckpt");
    EXPECT_THAT(outcome.err, HasSubstr("resuming from run.ckpt"));
    expect_right(outcome);
  }

  support::Scratch scratch;
  std::string command;
  std::string printed;
  std::vector<double> expected;
};

TEST_P(Checkpoints, KillsAtRandomMomentsOnAnyRanksLoseNothing) {
  run_whole();
  std::minstd_rand random(7);  // NOLINT(bugprone-random-generator-seed): the same moments
  int resumed = 0;
  // Saves follow one another closely, so that many kills fall inside one.
  for (int round = 0; round < 12; ++round) {
    const int ranks =
        asterism::runtime::built_with_mpi ? std::array{0, 2, 0, 3}.at(random() % 4) : 0;
    const support::Outcome outcome =
        support::run(fmt::format("stamp() {{ stat -c %y run.ckpt 2>&1; }}; before=$(stamp); {} "
                                 "--checkpoint run.ckpt --checkpoint-interval 0.004 & pid=$!; "
                                 "while [ \"$(stamp)\" = \"$before\" ] && kill -0 $pid; do sleep "
                                 "0.005; done; sleep 0.{:03}; "
                                 "kill -9 $(cat /proc/$pid/task/*/children) $pid; wait $pid",
                                 on_ranks(ranks) + command, random() % 100));
    resumed += outcome.err.find("resuming") != std::string::npos ? 1 : 0;
    ASSERT_THAT(outcome.err, testing::Not(HasSubstr("error: ")));
    if (outcome.status == 0) expect_right(outcome);
  }
  EXPECT_GT(resumed, 3);
  expect_right(support::run(command + "--checkpoint run.ckpt"));
}

TEST_P(Checkpoints, SigtermSavesAndEndsAndSigusr1SavesAndGoesOn) {
  run_whole();
  const std::vector<std::string> inputs = support::files_in(".");
  const auto signalled = [&](const std::string& name, const std::string& then) {
    return support::run(
        fmt::format("{} --checkpoint run.ckpt & pid=$!; while [ ! -e .run.ckpt.partial ] && kill "
                    "-0 $pid; do sleep 0.01; done; "
                    "kill -{} $pid; {} wait $pid",
                    command, name, then));
  };
  const support::Outcome ended = signalled("TERM", "sleep 0.003; kill -TERM $pid;");
  EXPECT_EQ(ended.status, 128 + SIGTERM) << ended.err;
  EXPECT_THAT(ended.err, HasSubstr("the same command goes on from run.ckpt"));
  EXPECT_EQ(support::files_in(".").size(), inputs.size() + 1);
  expect_resumption(0);

  expect_right(signalled(
      "USR1", "while [ ! -e run.ckpt ] && kill -0 $pid; do sleep 0.01; done; ln run.ckpt kept;"));
  fs::rename("kept", "run.ckpt");
  expect_resumption(0);
}

TEST(SkippingCheckpoints, KeepTheImagesThatAnyRankLeftOut) {
  const support::Scratch scratch;
  run_ok("asterism simulate particles -n 1500 --box 32 -o in.star");
  std::string stack = support::read_file("in.mrcs");
  for (const std::size_t row : {2U, 6U, 1499U})
    stack.replace(1024 + (row - 1) * 32 * 32 * 4, 4, support::bytes_of(1e7F));
  support::write_file("in.mrcs", stack);
  const std::string line =
      "env ASTERISM_DEVICE=cpu reconstruct_fourier -i in.star --skip-bad-images --batchSize 4 -o "
      "out.mrc ";
  run_ok(line + "&& mv out.mrc whole.mrc");
  run_ok(on_ranks(asterism::runtime::built_with_mpi ? 2 : 0) + line +
         "--checkpoint run.ckpt --checkpoint-interval 0.01 & pid=$!; while [ ! -e run.ckpt ] && "
         "kill -0 $pid; do sleep 0.002; done; kill -9 $(cat /proc/$pid/task/*/children) $pid; wait "
         "$pid; true");
  const support::Outcome resumed = support::run(line + "--checkpoint run.ckpt");
  EXPECT_THAT(resumed.err, testing::AllOf(HasSubstr("resuming"), HasSubstr("rows 2, 6, 1499")));
  EXPECT_LT(support::relative_error(support::read_cube("out.mrc"), support::read_cube("whole.mrc")),
            1e-5);
}

TEST_P(Checkpoints, ASignalToOneRankSavesTheWorkOfAll) {
  REQUIRE_MPI();
  run_whole();
  for (const auto& [before, after] : {std::pair(3, 2), {2, 0}}) {
    const support::Outcome ended = support::run(
        fmt::format("{} --checkpoint run.ckpt & pid=$!; while [ ! -e .run.ckpt.partial ] && kill "
                    "-0 $pid; do sleep 0.01; done; "
                    "set -- $(cat /proc/$pid/task/*/children); kill -TERM $2; wait $pid",
                    on_ranks(before) + command));
    EXPECT_NE(ended.status, 0);
    EXPECT_THAT(ended.err, HasSubstr("the same command goes on from run.ckpt"));
    expect_resumption(after);
  }
}

INSTANTIATE_TEST_SUITE_P(Of, Checkpoints,
                         testing::Values("Fourier", "Sart", "FourierGpu", "SartGpu"),
                         [](const auto& each) { return each.param; });

/// Checkpoints that were stopped after a known amount of work.
class Stopped : public testing::Test {
 protected:
  static constexpr const char* fourier =
      "reconstruct_fourier -i in.star --no-ctf --checkpoint run.ckpt -o out.mrc ";
  static constexpr const char* sart =
      "asterism sart -i in.tif --sinogram --center 11.3 --sweeps 5 --checkpoint run.ckpt -o "
      "out.tif ";

  static asterism::RunOptions stop_after_some() {
    asterism::RunOptions run;
    const auto has_begun = std::make_shared<bool>(false);
    run.progress = [has_begun](const asterism::Progress& progress) {
      *has_begun = progress.done > 0;
    };
    run.cancel = [has_begun] { return *has_begun; };
    return run;
  }

  static void stop_fourier() {
    run_ok("asterism simulate particles -n 40 --box 16 -o in.star");
    asterism::Runtime runtime;
    EXPECT_THROW(asterism::reconstruct_fourier(runtime,
                                               {.input = "in.star",
                                                .output = "out.mrc",
                                                .ctf = asterism::CtfMode::off,
                                                .batch_size = 4,
                                                .checkpoint = {"run.ckpt"}},
                                               stop_after_some()),
                 asterism::Cancelled);
  }

  static void stop_sart(int slices) {
    support::write_tiff("in.tif", support::random_stack(24, 12, slices, 0, 9));
    asterism::Runtime runtime;
    EXPECT_THROW(asterism::reconstruct_sart(runtime,
                                            {.scan = {.input = "in.tif", .sinograms = true},
                                             .output = "out.tif",
                                             .centre = 11.3,
                                             .sweeps = 5,
                                             .checkpoint = {"run.ckpt"}},
                                            stop_after_some()),
                 asterism::Cancelled);
  }

  /// The first record, by the format in docs/internals/checkpoint.md.
  struct Saved {
    std::string settings;
    std::uint64_t progress;
    std::vector<float> values;

    explicit Saved(const std::string& file) {
      const auto number = [&]<class T>(std::size_t at, T value) {
        std::memcpy(&value, &file.at(at), sizeof(T));
        return value;
      };
      const auto crc = [](const std::string& bytes) {
        return crc32(0, reinterpret_cast<const Bytef*>(bytes.data()),
                     static_cast<uInt>(bytes.size()));
      };
      EXPECT_EQ(file.substr(0, 20), "asterism checkpoint\n");
      EXPECT_EQ(number(20, 0U), 2);
      settings = file.substr(32, number(24, 0U));
      EXPECT_EQ(number(28, 0U), crc(settings));
      progress = number(4096, 0UL);
      const std::string record = file.substr(8192, number(4104, 0UL));
      EXPECT_EQ(number(4112, 0U),
                crc(support::bytes_of(0UL) + support::bytes_of(progress) + record));
      values.resize(record.size() / sizeof(float));
      std::memcpy(values.data(), record.data(), record.size());
    }
  };

  support::Scratch scratch;
};

// Users' checkpoints hold these very words, so a change here needs a new format and a migration.
TEST_F(Stopped, FourierWritesFormatTwo) {
  stop_fourier();
  const Saved saved(support::read_file("run.ckpt"));
  EXPECT_THAT(saved.settings,
              testing::StartsWith(
                  "operation: fourier\nblock: \n--ignore-columns: \n"
                  "--subset: not given\n--class: not given\n--weight: false\n"
                  "--fom_weighting: false\n--half-maps: false\n--sampling: not given\n"
                  "--angpix: not given\n--newbox: not given\n--interpolation: blob\n"
                  "--padding: 2 2\n--blob: 1.9 0 15\n--max_resolution: 0.5\n"
                  "--maxres: not given\n--xmipp-compatible: false\n--iter: 1\n"
                  "--ctf-mode: off\n--minCTF: 0.01\n--phaseFlipped: false\n"
                  "--only_flip_phases: false\n--ctf_intact_first_peak: false\n--ewald: false\n"
                  "--mask_diameter: not given\n--width_mask_edge: 3\n--sectors: 2\n"
                  "--skip_mask: false\n--skip_weighting: false\n--reverse_curvature: false\n"
                  "--sym: c1\nhelix: 1 0 0\nparticles: 40\n"
                  "input in.star: "));
  EXPECT_THAT(saved.progress, testing::AllOf(testing::Gt(0), testing::Lt(40)));
  // Bricks of 16^3 real parts, imaginary parts and weights, by z, y and x. All views meet at the
  // origin.
  constexpr std::size_t voxels = 4096;
  ASSERT_EQ(saved.values.size() % (3 * voxels), 0);
  std::vector<float> weights;
  for (std::size_t at = 2 * voxels; at < saved.values.size(); at += 3 * voxels)
    weights.insert(weights.end(), &saved.values[at], &saved.values[at] + voxels);
  // A sphere of radius 16 reaches into seven, of which three come before the origin's.
  EXPECT_EQ(weights.size() / voxels, 7);
  EXPECT_EQ(std::ranges::max_element(weights) - weights.begin(), 3 * voxels);
}

TEST_F(Stopped, SartWritesFormatTwo) {
  stop_sart(1);
  const Saved saved(support::read_file("run.ckpt"));
  EXPECT_THAT(saved.settings,
              testing::StartsWith(
                  "operation: sart\n-i: given\n--flats: not given\n"
                  "--darks: not given\n--angles: not given\n--image-keys: not given\n"
                  "--overall-angle: not given\nsignal: counts\n--sinogram: true\n"
                  "--remove-rings: not given\n--delta-beta: not given\n--energy: not given\n"
                  "--distance: not given\n--pixel-size: not given\n--rows: 0,1\n"
                  "--geometry: parallel\n--detector-width: not given\n--source-origin: not given\n"
                  "--origin-detector: not given\n--center: 11.3\nfan's --center auto: false\n"
                  "--half-acquisition: false\n--size: 24,24\n--voxel-size: 1\n"
                  "--flip-rows: false\n--iterations, or --sweeps times the views: 60\n"
                  "--tolerance: not given\n"
                  "--relaxation: 1\n--order: golden\n--seed: not given\n"
                  "--min: not given\n--max: not given\n--mask: not given\n"
                  "--sinogram-mask: not given\n--start: not given\n"
                  "input in.tif: "));
  run_ok(fmt::format("asterism sart -i in.tif --sinogram --center 11.3 --iterations {} -o part.tif",
                     saved.progress));
  const std::vector<double> image = support::read_tiff("part.tif").values;
  ASSERT_EQ(saved.values.size(), image.size() + 4 * saved.progress / 12);
  std::vector<float> slice = saved.values;
  slice.resize(image.size());
  EXPECT_LT(support::relative_error(slice, image), 1e-6);
}

TEST_F(Stopped, OtherSettingsAndOtherInputAreRefused) {
  stop_fourier();
  for (const char* flags : {"--invert", "--keep-background", "--sym c2", "--half-maps",
                            "--subset 1", "--padding 1 1", "--newbox 12"})
    support::expect_refusal(fourier + std::string(flags), {"run.ckpt", "other input or settings"});
  support::expect_refusal(
      "mkdir -p copy && cp -p in.* run.ckpt copy && cd copy && touch in.mrcs; " +
          std::string(fourier) + "; s=$?; rm -r ../copy; exit $s",
      {"input in.mrcs", "modified at"});
  run_ok(std::string("mkdir moved && cp -p in.* moved && mv run.ckpt moved && cd moved && ") +
         fourier + "--batchSize 7");

  stop_sart(3);
  for (const char* flags : {"--relaxation 0.5", "--order random", "--min 0", "--size 20",
                            "--rows 0,2", "--overall-angle 170", "--flip-rows"})
    support::expect_refusal(sart + std::string(flags), {"run.ckpt", "other input or settings"});
  support::expect_refusal(fourier, {"operation: sart"});
  support::write_tiff("in.tif", support::random_stack(24, 12, 3, 1, 9));
  support::expect_refusal(sart, {"input in.tif"});
}

TEST_F(Stopped, DamageAndOtherFilesAreRefusedAndLeftAlone) {
  stop_sart(3);
  const std::string whole = support::read_file("run.ckpt");
  for (const std::size_t at : {25UL, 40UL, 4096UL, 4105UL, 4116UL, 8200UL, whole.size() - 1}) {
    std::string changed = whole;
    changed[at] ^= 1;
    for (const std::string& bytes : {changed, whole.substr(0, at)}) {
      support::write_file("run.ckpt", bytes);
      support::expect_refusal(sart, {"run.ckpt", "damaged"});
    }
  }
  support::write_file("run.ckpt", std::string(whole).replace(20, 1, "\3"));
  support::expect_refusal(sart, {"has format 3"});
  support::write_file("run.ckpt", "my notes");
  support::expect_refusal(sart, {"not a checkpoint"});
  support::expect_refusal(
      "asterism sart -i in.tif --sinogram --center 9 --checkpoint in.tif -o out.tif",
      {"also the input"});
  support::expect_refusal(
      "asterism sart -i in.tif --sinogram --center 9 --checkpoint out.tif -o out.tif",
      {"both named"});
  support::write_file("run.ckpt", whole);
  support::expect_refusal(std::string("flock run.ckpt ") + sart, {"in use"});
}

TEST_F(Stopped, SlicesThatWereSavedInOtherGroupsAreRegrouped) {
  stop_sart(70);
  run_ok("asterism sart -i in.tif --sinogram --center 11.3 --sweeps 5 -o whole.tif");
  // As after a kill within a commit: some slices of a group have no record.
  std::string file = support::read_file("run.ckpt");
  for (const std::size_t slice : {0U, 5U, 6U, 17U}) file.replace(4096 + 32 * slice, 32, 32, '\0');
  support::write_file("run.ckpt", file);
  EXPECT_THAT(support::run(sart).err, HasSubstr("resuming"));
  EXPECT_LT(support::relative_error(support::read_tiff("out.tif"), support::read_tiff("whole.tif")),
            1e-5);
}

}  // namespace
