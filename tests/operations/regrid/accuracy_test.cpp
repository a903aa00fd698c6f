#include <hwy/targets.h>

#include "asterism/regrid.hpp"
#include "support/jobs/small_series.hpp"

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
    const asterism::RegridResult result = asterism::regrid_frames(runtime, options);
    expect_right_file();
    const std::vector<double> counts = read_cxi("counts");
    EXPECT_EQ(static_cast<double>(result.samples), std::reduce(counts.begin(), counts.end()));
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
