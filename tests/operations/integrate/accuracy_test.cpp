#include <hwy/targets.h>

#include "asterism/integrate.hpp"
#include "support/jobs/small_frames.hpp"

namespace {

using support::random_stack;
using support::read_result;
using support::Stack;
using support::worst_error;
using support::write_file;
using support::write_packed;

class Curves : public support::OnEachImplementation<support::SmallFrames> {
 protected:
  // Outlines around the beam cross themselves, and have no one right area.
  void mask_the_beam() {
    Stack mask = random_stack(frames.width, frames.height, 1, 0, 9, 0);
    for (int i = 0; i < 36; ++i) mask(0, 11 + i / 6, 42 + i % 6) = 1;
    method.mask = mask.values;
    support::write_tiff("beam.tif", mask);
  }
};

ON_EACH_IMPLEMENTATION(Curves);

TEST_P(Curves, EverySplittingWithEveryCorrection) {
  mask_the_beam();
  Stack dark = random_stack(frames.width, frames.height, 1, 0, 40, 0.25);
  Stack flat = random_stack(frames.width, frames.height, 1, 48, 80, 1 / 64.0);
  dark(0, 3, 5) = flat(0, 30, 70) = NAN;
  flat(0, 20, 20) = 0;
  support::write_tiff("dark.tif", dark);
  support::write_tiff("flat.tif", flat);
  write_file("monitor.txt", "1.5\n0.25\n3\n");
  // A dummy in the dark leaves its pixel out too.
  method.dark = dark.values;
  for (double& value : method.dark) value = value >= 8.5 ? NAN : value;
  method.flat = flat.values;
  method.monitor = {3, 0.5, 6};
  method.polarization = 0.9;
  method.is_dummy = [](double raw) { return raw >= 9 && raw <= 11; };
  for (const char* split : {"no", "bbox", "full"}) {
    for (const char* model : {"poisson", "azimuthal"}) {
      method.split = split;
      method.error_model = model;
      expect_right_patterns(fmt::format(
          "-i frames.h5 --mask beam.tif --dark dark.tif --flat flat.tif --monitor monitor.txt "
          "--normalization-factor 2 --polarization 0.9 --dummy 10 --delta-dummy 1.5 --split {} "
          "--error-model {}",
          split, model));
    }
  }
}

TEST_P(Curves, EveryUnitAndOrientation) {
  for (const char* unit :
       {"q_A^-1", "2th_deg", "2th_rad", "r_mm", "r_m", "d_A", "d_nm", "d*2_A^-2", "d*2_nm^-2"}) {
    method.unit = unit;
    method.calibration.orientation = method.calibration.orientation % 4 + 1;
    expect_right_patterns(fmt::format("-i frames.h5 --unit '{}' --orientation {}", unit,
                                      method.calibration.orientation));
  }
}

TEST_P(Curves, ADetectorBehindTheSample) {
  method.calibration.rot1 = 1.7;
  method.solid_angle = false;
  method.split = "full";
  write_file("setup.poni", method.calibration.text());
  expect_right_patterns("-i frames.h5 --no-solid-angle --split full");
}

TEST_P(Curves, RangesDropWhatLiesOutsideAndSectorsWrap) {
  mask_the_beam();
  method.radial_range = {3, 14};
  for (const char* split : {"no", "bbox", "full"}) {
    method.split = split;
    for (const auto& [text, sector] : {std::pair("150,200", std::array{150.0, 200.0}),
                                       {"150,-160", {150, 200}},
                                       {"-400,-41", {-400, -41}}}) {
      method.sector = sector;
      const std::string flags = fmt::format(
          "-i frames.h5 --mask beam.tif --radial-range 3,14 --split {} --azimuth-range {}", split,
          text);
      method.chi_bins = 0;
      expect_right_patterns(flags);
      method.chi_bins = 9;
      expect_right_patterns(flags + " --npt-azim 9");
    }
  }
}

TEST_P(Curves, AWholeTurnKeepsEveryPixelWhereverItStarts) {
  for (const std::string split : {"no", "bbox", "full"}) {
    for (const char* flags :
         {"", "--npt-azim 100", "--azimuth-range 0,360", "--azimuth-range 0,360 --npt-azim 7"}) {
      support::run_ok(fmt::format("{}{} -i frames.h5 --frames 0 --split {} {}", variables, command,
                                  split, flags));
      const std::vector<double> counts = read_result("count");
      const std::vector<double> signals = read_result("sum_signal");
      const Stack first = support::pages_of(frames, 0, 1);
      EXPECT_NEAR(std::reduce(counts.begin(), counts.end()), frames.width * frames.height, 1e-4)
          << split << flags;
      EXPECT_NEAR(std::reduce(signals.begin(), signals.end()),
                  std::reduce(first.values.begin(), first.values.end()), 1e-2);
    }
  }
}

TEST_P(Curves, BinsFarNarrowerThanAPixel) {
  mask_the_beam();
  frames = support::pages_of(frames, 0, 1);
  method.split = "full";
  method.radial_bins = 2500;
  support::run_ok(variables +
                  "asterism integrate -i frames.h5 --frames 0 --poni setup.poni --mask beam.tif "
                  "--split full --npt 2500 -o out.h5");
  EXPECT_LT(worst_error(read_result("data"), method.integrate(frames).intensities.values, 1), 1e-6);
}

TEST_P(Curves, SigmaClippingWithEachModel) {
  frames = random_stack(83, 37, 11, 90, 110);
  for (std::size_t i = 0; i < frames.values.size(); i += 31) frames.values[i] += std::pow(4, i % 9);
  write_packed("frames.h5", frames);
  method.split = "no";
  method.clip = 2.5;
  method.solid_angle = false;
  for (const char* model : {"azimuthal", "hybrid", "poisson"}) {
    for (const int rounds : {1, 5}) {
      method.error_model = model;
      method.clip_rounds = rounds;
      expect_right_patterns(fmt::format(
          "-i frames.h5 --no-solid-angle --sigma-clip 2.5 --clip-rounds {} --error-model {}",
          rounds, model));
    }
  }
}

TEST_P(Curves, ClippingLeavesAFlatFrameWhole) {
  std::ranges::fill(frames.values, 1234567);
  write_packed("frames.h5", frames);
  support::run_ok(variables + command + "-i frames.h5 --no-solid-angle --sigma-clip");
  const std::vector<double> counts = read_result("count");
  EXPECT_EQ(std::reduce(counts.begin(), counts.end()), static_cast<double>(frames.values.size()));
}

TEST_P(Curves, EveryPixelType) {
  method.variance_floor = 1;
  for (const std::string type : {"<i1", "<u1", "<i2", "<u2", "<i4", "<f4", "<f8", ">u2"}) {
    frames = random_stack(83, 37, 2, type[1] == 'u' ? 0 : -20, 120, type[1] == 'f' ? 0.125 : 1);
    if (type[1] == 'f') {
      frames(0, 5, 5) = NAN;
      frames(1, 6, 70) = HUGE_VAL;
      frames(1, 30, 7) = -HUGE_VAL;
    }
    write_packed("frames.h5", frames, {type});
    SCOPED_TRACE(type);
    method.error_model = "poisson";
    expect_right_patterns("-i frames.h5 --variance-floor 1");
    method.error_model = "azimuthal";
    expect_right_patterns("-i frames.h5 --error-model azimuthal");
  }
}

TEST_P(Curves, SumsKeepASingleCountBesideBillions) {
  for (std::size_t i = 0; i < frames.values.size(); ++i)
    frames.values[i] = i % 3 == 0 ? 4294967291 : 1;
  write_packed("frames.h5", frames);
  support::run_ok(variables + command + "-i frames.h5 --split no");
  const std::vector<double> signals = read_result("sum_signal");
  EXPECT_EQ(std::reduce(signals.begin(), signals.end()),
            std::reduce(frames.values.begin(), frames.values.end()));
}

TEST_P(Curves, FramesKeepTheirOrderOverManyBatches) {
  frames = random_stack(70, 20, 523, 0, 1000);
  write_packed("frames.h5", frames);
  expect_right_patterns("-i frames.h5 --report report.json");
  const std::string place = GetParam() == "Gpu" ? "cuda" : "cpu";
  for (const support::TaskRow& row : support::read_tasks("report.json")) {
    if (row.codelet != "integrate_bin" && row.codelet != "frames_decode") continue;
    EXPECT_EQ(row.device, place);
    EXPECT_EQ(row.variant == "lookup", row.codelet == "integrate_bin" && GetParam() == "Lookup");
  }
}

using Placements = support::SmallFrames;

TEST_F(Placements, TeamsOfOneAndTwoAgree) {
  method.sector = {-170, 170};
  method.chi_bins = 60;
  for (const int size : {1, 2}) {
    for (const char* variant : {"dynamic", "lookup"}) {
      variables =
          fmt::format("STARPU_NCUDA=0 STARPU_NCPU=2 ASTERISM_TEAM_SIZE={} ASTERISM_CPU_VARIANT={}",
                      size, variant);
      expect_right_patterns(
          "-i frames.h5 --azimuth-range -170,170 --npt-azim 60 --report report.json");
      EXPECT_THAT(support::placements("report.json", "integrate_bin"),
                  testing::ElementsAre(fmt::format("cpu {} {}", size, variant)));
    }
  }
}

TEST_F(Placements, OneFrameNeedsNoTableAndManyGetOne) {
  variables = "STARPU_NCUDA=0 STARPU_NCPU=1";
  expect_right_patterns("-i frames.h5 --report report.json");
  EXPECT_THAT(support::placements("report.json", "integrate_bin"),
              testing::ElementsAre("cpu 1 dynamic"));
  support::run_ok("asterism simulate frames --shape 400,400 --count 200 -o many.h5");
  const std::string line =
      variables + " asterism integrate -i many.h5 --poni many.poni -o out.h5 --verbose";
  EXPECT_THAT(support::run(line).err, testing::HasSubstr("made a table"));
  EXPECT_THAT(support::run(line + " --frames 7").err, testing::HasSubstr("needs no table"));
}

TEST_F(Placements, OtherSchedulersAndLittleMemory) {
  frames = random_stack(83, 37, 150, 0, 1000);
  write_packed("frames.h5", frames);
  for (const char* setting : {"STARPU_SCHED=dmdas", "STARPU_SCHED=eager", "STARPU_SCHED=peager",
                              "STARPU_LIMIT_CPU_MEM=1"}) {
    variables = setting;
    expect_right_patterns("-i frames.h5");
  }
}

TEST_F(Placements, EverySimdLevel) {
  asterism::Runtime runtime;
  frames = random_stack(83, 37, 11, 0, 60000);
  const reference::Curves expected = method.integrate(frames);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const char* type : {"<u2", "<u4"}) {
      write_packed("frames.h5", frames, {type});
      asterism::integrate_frames(
          runtime,
          {.frames = {{"frames.h5"}}, .output = "out.h5", .poni = "setup.poni", .radial_bins = 40});
      EXPECT_LT(worst_error(read_result("data"), expected.intensities.values), 1e-6)
          << hwy::TargetName(target);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
