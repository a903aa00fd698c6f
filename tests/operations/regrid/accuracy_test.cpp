#include <hwy/targets.h>

#include <random>

#include "asterism/regrid.hpp"
#include "support/jobs/small_series.hpp"
#include "support/ranks.hpp"

namespace {

using support::random_stack;
using support::read_cxi;
using support::run_ok;
using support::Stack;

using Volumes = support::OnEachImplementation<support::SmallSeries>;

ON_EACH_IMPLEMENTATION(Volumes);

TEST_P(Volumes, AgreeWithTheOriginalKernel) {
  REQUIRE_REFERENCE_DATA();
  support::fs::create_directory_symlink(support::reference_data("diffraction") / "regrid", "data");
  for (const auto& [side, scale, per_side, turns] : {std::array{48, 1, 3, 3}, {25, 2, 2, 4}}) {
    method = {55e-6, 0.011, 27.3, 20.6, side, 1.0 * scale, per_side, turns};
    run_ok(command() +
           "-i data/input.h5::/frames --mask data/input.h5::/mask --angles data/input.h5::/phi_deg "
           "--angle-step 3");
    const std::vector<double> counts = read_cxi("counts");
    const auto expected =
        support::read_dataset("data/seed_result.h5", fmt::format("/n{}/count", side));
    const auto filled = std::ranges::count_if(expected, [](double count) { return count > 0; });
    EXPECT_LT(std::inner_product(counts.begin(), counts.end(), expected.begin(), 0.0, std::plus(),
                                 std::not_equal_to()),
              0.005 * static_cast<double>(filled));
    const auto means =
        support::read_dataset("data/seed_result.h5", fmt::format("/n{}/volume", side));
    std::vector<bool> in_both(counts.size());
    for (std::size_t i = 0; i < counts.size(); ++i)
      in_both[i] = counts[i] > 0 && !std::isnan(means.at(i));
    EXPECT_LT(support::relative_error(read_cxi("data"), means, in_both), 1e-3);
  }
}

TEST_P(Volumes, OfEveryOversamplingAndScale) {
  for (const auto& [per_side, turns, scale, side] : {std::tuple(1, 1, 1.0, 32),
                                                     {7, 7, 1.0, 33},
                                                     {8, 8, 2.0, 20},
                                                     {13, 19, 1.0, 24},
                                                     {2, 5, 3.7, 9},
                                                     {6, 3, 0.3, 64}}) {
    method.per_side = per_side;
    method.turns = turns;
    method.scale = scale;
    method.side = side;
    expect_right_volume();
  }
}

// The pixels at the edge each cover some hundred voxels.
TEST_P(Volumes, FromWideStepsAtAShortDistance) {
  method.per_side = 5;
  method.turns = 41;
  method.scale = 0.5;
  method.side = 64;
  for (const auto& [step, distance] : {std::pair(120.0, 0.011), {-330.0, 6e-4}, {7.0, 1e-4}}) {
    method.angle_step = step;
    method.distance = distance;
    use(random_stack(37, 27, 2, 1, 120));
    expect_right_volume(fmt::format("-i frames.h5 --angles angles.txt --angle-step {}", step));
  }
}

TEST_P(Volumes, WithTheBeamBesideTheDetector) {
  method.beam_x = -6.2;
  method.beam_y = 30.9;
  variables += " STARPU_LIMIT_CPU_MEM=1";
  method.side = 60;
  expect_right_volume();
}

TEST_P(Volumes, LeaveOutMaskedAndNonFinitePixels) {
  Stack values = random_stack(37, 27, 9, -60, 60, 0.25);
  values(0, 12, 17) = NAN;
  values(4, 10, 20) = HUGE_VAL;
  use(values, {"<f4"});
  Stack mask = random_stack(37, 27, 1, 0, 5);
  for (double& value : mask.values) value = value < 1 ? 256 : 0;
  support::write_tiff("mask.tif", mask);
  method.mask = mask.values;
  expect_right_volume("-i frames.h5 --angles angles.txt --mask mask.tif");
}

TEST_P(Volumes, AreCorrectedByEachOfDarkFlatAndMonitor) {
  const std::string plain = "-i frames.h5 --angles angles.txt";
  for (const bool is_on_arm : {false, true}) {
    if (is_on_arm) use_arm();
    expect_right_volume(plain + use_corrections());
    const reference::Regridding all = method;
    method.flat = method.monitor = {};
    expect_right_volume(plain + " --dark dark.tif");
    method.dark = {};
    method.flat = all.flat;
    expect_right_volume(plain + " -f flat.tif");
    method.flat = {};
    method.monitor = all.monitor;
    method.monitor[0] = 0;
    method.monitor[5] = -3;
    support::write_file("monitor.txt", fmt::format("{}", fmt::join(method.monitor, " ")));
    expect_right_volume(plain + " --monitor monitor.txt");
  }
}

TEST_P(Volumes, NeedNotBeCubes) {
  for (const std::array<int, 3> size : {std::array{41, 12, 20}, {7, 33, 50}, {30, 1, 1}}) {
    method.size = size;
    method.axis[1] *= -1;
    expect_right_volume("-i frames.h5 --angles angles.txt --report report.json");
    EXPECT_THAT(support::placements("report.json", "regrid_scatter_general"), testing::IsEmpty());
  }
}

TEST_P(Volumes, FromTiltedDetectorsWithOblongPixelsInEveryOrientation) {
  method.calibration.emplace();
  method.calibration->poni2 = 0.002;
  for (const int orientation : {1, 2, 3, 4}) {
    method.calibration->orientation = orientation;
    method.size = {60, 50, 40};
    method.centre = {0, 0, 0};
    expect_right_volume("-i frames.h5 --angles angles.txt --report report.json");
    EXPECT_THAT(support::placements("report.json", "regrid_scatter_general"),
                testing::Each(testing::StartsWith(GetParam() == "Gpu" ? "cuda" : "cpu")));
    EXPECT_THAT(support::placements("report.json", "regrid_scatter_general"),
                testing::Not(testing::IsEmpty()));
  }
}

TEST_P(Volumes, AboutAnyAxis) {
  for (const reference::Triple axis :
       {reference::Triple{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0.3, -2, 0.7}}) {
    method.axis = axis;
    expect_right_volume();
  }
}

TEST_P(Volumes, FromADetectorOnAnArm) {
  use_arm();
  for (const auto& [per_side, turns] : {std::pair(1, 1), {7, 7}, {8, 2}, {13, 19}}) {
    method.per_side = per_side;
    method.turns = turns;
    expect_right_volume();
  }
  // Backwards, on two circles.
  method.per_side = method.turns = 3;
  method.arm = {{"y+", 95}, {"x-", 21.5}};
  method.centre = method.q_of(frames, 13, 18, method.angles[4]);
  method.voxel_size = {2e-4, 5e-4, 1.1e-4};
  expect_right_volume();
}

// A pixel then has far more voxels than either kernel counts at once.
TEST_P(Volumes, FromWideStepsAboutAnOddAxis) {
  method = {.distance = 6e-4, .side = 64, .scale = 0.3, .per_side = 5, .turns = 41};
  method.axis = {1, 1, 0.4};
  for (const double step : {120.0, -330.0}) {
    method.angle_step = step;
    use(random_stack(37, 27, 2, 1, 120));
    expect_right_volume(fmt::format("-i frames.h5 --angles angles.txt --angle-step {}", step));
  }
}

TEST_P(Volumes, AreCorrectedAndMaskedInEveryPixelType) {
  use_arm(3);
  Stack mask = random_stack(37, 27, 1, 0, 5);
  for (double& value : mask.values) value = value < 1 ? 1 : 0;
  support::write_tiff("mask.tif", mask);
  method.mask = mask.values;
  for (const char* type : {"<i1", "<u1", "<i2", "<u2", "<i4", "<u4", "<f4"}) {
    for (const bool is_on_arm : {true, false}) {
      const reference::Regridding on_arm = method;
      if (!is_on_arm) method = {.mask = mask.values};
      use(random_stack(37, 27, 3, type[1] == 'u' ? 0 : -20, 120), {type});
      std::ranges::replace(frames.values, 7, NAN);
      expect_right_volume("-i frames.h5 --angles angles.txt --mask mask.tif --dummy 7" +
                          use_corrections());
      method = on_arm;
    }
  }
}

// Everything about the geometry comes from the seed.
TEST_P(Volumes, OfRandomGeometries) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    const auto any = [&](double least, double most) {
      return std::uniform_real_distribution(least, most)(random);
    };
    const auto whole = [&](int least, int most) {
      return std::uniform_int_distribution(least, most)(random);
    };
    const double distance = std::pow(10, any(-2.5, 0.5));
    method = {.scale = any(0.5, 2), .per_side = whole(1, 5), .turns = whole(1, 5)};
    method.calibration = {any(5e-5, 1e-4),  any(5e-5, 1e-4),  distance,   any(-1e-3, 3e-3),
                          any(-1e-3, 3e-3), any(-2, 2),       any(-1, 1), any(-3, 3),
                          whole(1, 4),      any(5e-11, 2e-10)};
    method.axis = {any(-1, 1), any(-1, 1), any(-1, 1)};
    method.angle_step = any(-0.02, 0.02) / distance;
    use(random_stack(whole(15, 150), whole(15, 40), whole(2, 9), 1, 120));
    method.centre = method.q_of(frames, any(0, 14), any(0, 14), method.angles[1]);
    method.size = {whole(8, 60), whole(8, 60), whole(8, 60)};
    expect_right_volume(
        fmt::format("-i frames.h5 --angles angles.txt --angle-step {}", method.angle_step) +
        (seed % 2 == 0 ? use_corrections() : ""));
  }
}

TEST_P(Volumes, FromEveryPixelType) {
  for (const char* type : {"<i1", "<u1", "<i2", "<u2", "<i4"}) {
    use(random_stack(37, 27, 3, type[1] == 'u' ? 0 : -20, 120), {type});
    expect_right_volume();
  }
}

TEST_P(Volumes, HaveTheDirectBeamInTheMiddleVoxel) {
  Stack beam = random_stack(37, 27, 9, 0, 1, 0);
  for (int frame = 0; frame < 9; ++frame) beam(frame, 12, 17) = 1000;
  use(beam);
  for (const int side : {8, 9}) {
    method = {.beam_x = 17, .beam_y = 12, .side = side, .per_side = 1};
    run_ok(command() + "-i frames.h5 --angles angles.txt --empty 0");
    const std::vector<double> means = read_cxi("data");
    EXPECT_EQ(means.at(static_cast<std::size_t>(side / 2 * (side * side + side + 1))), 1000);
    EXPECT_EQ(std::reduce(means.begin(), means.end()), 1000);
  }
}

TEST_P(Volumes, HaveTheSameCountsInAnySlabs) {
  use(random_stack(150, 140, 5, 1, 120));
  support::write_file("frames.edf", support::format_edf(frames, "<u2"));
  for (const auto& [scale, side] : {std::pair(1.0, 128), {2.0, 75}}) {
    method = {55e-6, 0.006, 71.4, 66.5, side, scale, 3, 2, method.angles};
    expect_right_volume();
    const std::vector<double> counts = read_cxi("counts");
    const std::vector<double> means = read_cxi("data");
    for (const char* input : {"frames.h5", "frames.edf"}) {
      run_ok(fmt::format("STARPU_LIMIT_CPU_MEM=3 {} -i {} --angles angles.txt --report report.json",
                         command(), input));
      EXPECT_TRUE(read_cxi("counts") == counts) << scale << input;
      EXPECT_LT(
          support::relative_error(read_cxi("data"), means, support::equally_filled(counts, counts)),
          1e-7);
      int tasks = 0;
      for (const auto& row : support::read_tasks("report.json"))
        tasks += row.codelet == "regrid_scatter" ? row.count : 0;
      EXPECT_GT(tasks, 5);
    }
  }
}

TEST_P(Volumes, OfAnyGeometryHaveTheSameCountsInAnySlabs) {
  use(random_stack(150, 140, 5, 1, 120));
  const auto dummies = std::ranges::count(frames.values, 7);
  std::ranges::replace(frames.values, 7, NAN);
  const std::string flags = "-i frames.h5 --angles angles.txt --dummy 7" + use_corrections();
  const auto masked = [&](int frame, int row, int column) {
    return std::isnan(frames(frame, row, column)) ? 1 : 0;
  };
  int hidden = 0;
  for (int frame = 0; frame < 5; ++frame)
    hidden += masked(frame, 3, 5) + masked(frame, 9, 11) + masked(frame, 10, 11);
  method.per_side = method.turns = 2;
  method.size = {110, 230, 100};
  // Layers rise with the rows, fall with them, or have little to do with them.
  for (const auto& [roll, axis] :
       {std::pair(0.1, reference::Triple{0.1, -1, 0}), {3.0, {0, 1, 0.1}}, {1.5, {1, 0, 0}}}) {
    method.calibration = {55e-6, 55e-6, 0.02, 0.0038, 0.0041, 0.02, -0.03, roll};
    method.axis = axis;
    expect_right_volume(flags);
    const std::vector<double> counts = read_cxi("counts");
    const support::Outcome outcome =
        support::run("STARPU_LIMIT_CPU_MEM=8 " + command() + flags + " --verbose");
    EXPECT_THAT(outcome.err, testing::ContainsRegex("[1-9][0-9] passes"));
    EXPECT_THAT(outcome.err,
                testing::HasSubstr(fmt::format(": {} with a dummy", dummies - hidden)));
    EXPECT_TRUE(read_cxi("counts") == counts) << roll;
    expect_right_file();
  }
}

/// Their references take seconds, so each serves all the variants of a device.
class FineVolumes : public support::SmallSeries, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() != "Gpu") return;
    REQUIRE_GPU();
    placements_ = {"ASTERISM_DEVICE=cuda"};
  }

  void expect_right_in_each_variant() const {
    const reference::Volume expected = method.regrid(frames);
    for (const std::string& placement : placements_) {
      SCOPED_TRACE(placement + command());
      support::call_ok(placement + command() + "-i frames.h5 --angles angles.txt");
      expect_volume(expected);
    }
  }

 private:
  std::vector<std::string> placements_ = {"ASTERISM_DEVICE=cpu ASTERISM_CPU_VARIANT=dynamic",
                                          "ASTERISM_DEVICE=cpu ASTERISM_CPU_VARIANT=lookup"};
};

ON_EACH_DEVICE(FineVolumes);

// A strip of a 1024² frame at 3.3 m, where the sphere is nearly flat and its sag cancels.
TEST_P(FineVolumes, PlaceSamplesAsDoublePrecisionDoes) {
  method = {55e-6, 3.3, 0, 0, 160, 6.4, 7, 3, {}, 41};
  use(random_stack(1024, 96, 2, 1, 120));
  for (const auto& [x, y] : {std::pair(511.5, 47.5), {509.37, 505.81}}) {
    method.beam_x = x;
    method.beam_y = y;
    expect_right_in_each_variant();
  }
  // At scale 1, counts would hide samples that swap voxels, so each pixel has one sample.
  method = {55e-6, 3.3, 120.5, 120.5, 256, 1, 1, 1, {}, 41};
  use(random_stack(250, 250, 3, 1, 120));
  expect_right_in_each_variant();
}

// Each pixel has one sample, so that the counts hide no two that swap their voxels.
TEST_P(FineVolumes, PlaceSamplesOnALongArmAsDoublePrecisionDoes) {
  method = {.per_side = 1, .turns = 1, .angle_step = 0.003};
  method.calibration = {55e-6, 55e-6, 5, 0.01, 0.012, 0.5, -1.1, 0.2};
  method.axis = {-1, 0.02, 0};
  use(random_stack(516, 516, 3, 1, 120));
  method.size = {200, 200, 200};
  method.centre = method.q_of(frames, 430, 440, -31);
  expect_right_in_each_variant();
}

TEST_P(Volumes, LoseNothingOnTheAxisOverManyFrames) {
  method = {.beam_x = 3.3,
            .beam_y = 2.6,
            .side = 4,
            .scale = 2,
            .per_side = 7,
            .turns = 7,
            .angle_step = 0.1};
  Stack constant = random_stack(8, 6, 3000, 0, 1);
  std::ranges::fill(constant.values, 1000.3F);
  use(constant, {"<f4"});
  expect_right_volume();
  EXPECT_EQ(read_cxi("data").at(2 * 21), 1000.3F);
}

TEST_P(Volumes, OfASimulatedObjectAreItsTransform) {
  run_ok(
      "asterism simulate frames --sample object --shape 96,96 -n 240 --counts 1e4 --truth "
      "truth.npy -o o_master.h5");
  const std::string line = variables +
                           "asterism regrid -i o_master.h5 --poni o.poni --shape 96 "
                           "--oversampling-img 3 --oversampling-rot 3 -o out.npy ";
  // Each voxel counts alike, but for those at the peak, which are too few to resolve it.
  const auto error = [](const std::vector<double>& found) {
    const std::vector<double> truth = support::read_cube("truth.npy", 96);
    double squares = 0, count = 0;
    for (std::size_t i = 0; i < truth.size(); ++i) {
      if (std::isnan(found[i]) || truth[i] > 1e6) continue;
      squares += std::pow(found[i] / truth[i] - 1, 2);
      ++count;
    }
    return count > 6e5 ? std::sqrt(squares / count) : HUGE_VAL;
  };
  run_ok(line + "--angles o_master.h5::/entry/sample/rotation_angle");
  EXPECT_LT(error(support::read_cube("out.npy", 96)), 0.03);
  run_ok(line + "--angle-step -0.75");
  EXPECT_GT(error(support::read_cube("out.npy", 96)), 0.5);
}

using VolumePlacements = support::SmallSeries;

TEST_F(VolumePlacements, TeamsAndVariantsGiveTheSameCounts) {
  expect_right_volume();
  const std::vector<double> counts = read_cxi("counts");
  for (const int size : {1, 2}) {
    for (const char* variant : {"dynamic", "lookup"}) {
      variables =
          fmt::format("STARPU_NCUDA=0 STARPU_NCPU=2 ASTERISM_TEAM_SIZE={} ASTERISM_CPU_VARIANT={}",
                      size, variant);
      expect_right_volume("-i frames.h5 --angles angles.txt --report report.json");
      EXPECT_TRUE(read_cxi("counts") == counts);
      EXPECT_THAT(support::placements("report.json", "regrid_scatter"),
                  testing::ElementsAre(fmt::format("cpu {} {}", size, variant)));
    }
  }
}

TEST_F(VolumePlacements, TeamsAndRanksGiveTheSameCountsOnAnArm) {
  use_arm(20);
  const std::string flags =
      "-i frames.h5 --angles angles.txt --report report.json" + use_corrections();
  expect_right_volume(flags);
  const std::vector<double> counts = read_cxi("counts");
  for (const int size : {1, 2}) {
    variables = fmt::format("STARPU_NCUDA=0 STARPU_NCPU=2 ASTERISM_TEAM_SIZE={}", size);
    expect_right_volume(flags);
    EXPECT_TRUE(read_cxi("counts") == counts);
    EXPECT_THAT(support::placements("report.json", "regrid_scatter_general"),
                testing::ElementsAre(testing::StartsWith(fmt::format("cpu {}", size))));
  }
  if (!asterism::runtime::built_with_mpi) return;
  variables = "STARPU_NCUDA=0" + support::on_ranks(2);
  expect_right_volume(flags);
  EXPECT_TRUE(read_cxi("counts") == counts);
}

TEST_F(VolumePlacements, AnArmGivesTheSameCountsOnTheGpu) {
  REQUIRE_GPU();
  use_arm();
  use(random_stack(300, 300, 6, 1, 120));
  method.size = {320, 300, 200};
  method.centre = method.q_of(frames, 150, 150, -31);
  const std::string flags = "-i frames.h5 --angles angles.txt" + use_corrections();
  variables = "ASTERISM_DEVICE=cpu";
  expect_right_volume(flags);
  const std::vector<double> counts = read_cxi("counts");
  variables = "ASTERISM_DEVICE=cuda STARPU_LIMIT_CUDA_MEM=100";
  expect_right_volume(flags);
  EXPECT_TRUE(read_cxi("counts") == counts);
}

TEST_F(VolumePlacements, OtherSchedulers) {
  use(random_stack(37, 27, 200, 1, 120));
  for (const char* scheduler : {"dmdas", "eager", "peager"}) {
    variables = fmt::format("STARPU_SCHED={} STARPU_LIMIT_CPU_MEM=1", scheduler);
    expect_right_volume();
  }
}

TEST_F(VolumePlacements, AVolumeLargerThanTheGpu) {
  REQUIRE_GPU();
  method = {55e-6, 0.02, 150.4, 148.5, 320, 1, 4, 4, {}, 23};
  use(random_stack(300, 300, 4, 1, 120));
  variables = "ASTERISM_DEVICE=cpu";
  expect_right_volume();
  const std::vector<double> counts = read_cxi("counts");
  variables = "ASTERISM_DEVICE=cuda STARPU_LIMIT_CUDA_MEM=100";
  expect_right_volume("-i frames.h5 --angles angles.txt --report report.json");
  EXPECT_TRUE(read_cxi("counts") == counts);
  EXPECT_THAT(support::placements("report.json", "regrid_scatter"),
              testing::ElementsAre("cuda 1 dynamic"));
}

TEST_F(VolumePlacements, EverySimdLevel) {
  asterism::Runtime runtime;
  method.per_side = 9;
  asterism::RegridOptions options;
  options.frames.inputs = {"frames.h5"};
  options.output = "out.cxi";
  options.angles = "angles.txt";
  options.distance = method.distance;
  options.pixel_size = method.pixel_size;
  options.beam = {method.beam_x, method.beam_y};
  options.side = method.side;
  options.pixel_oversampling = method.per_side;
  options.angle_oversampling = method.turns;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    SCOPED_TRACE(hwy::TargetName(target));
    for (const reference::Triple axis : {reference::Triple{0, -1, 0}, {1, 2, 3}}) {
      method.axis = axis;
      options.axis = fmt::to_string(fmt::join(axis, ","));
      const asterism::RegridResult result = asterism::regrid_frames(runtime, options);
      expect_right_file();
      const std::vector<double> counts = read_cxi("counts");
      EXPECT_EQ(static_cast<double>(result.samples), std::reduce(counts.begin(), counts.end()));
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
