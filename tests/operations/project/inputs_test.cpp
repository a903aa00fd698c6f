// The tables, pixel sizes and files of `asterism project`.

#include "reference/cryo/projection.hpp"
#include "support/inputs/maps.hpp"
#include "support/jobs/small_job.hpp"

namespace {

using support::expect_refusal;
using support::read_file;
using support::read_floats;
using support::relative_error;
using support::run_ok;
using testing::HasSubstr;
using testing::Not;

class Projecting : public support::SmallJob {
 protected:
  Projecting() { support::write_cube("in.mrc", map, 3); }

  static double error_of(const std::string& flags, const std::vector<double>& expected) {
    run_ok("asterism project -i in.mrc -o out " + flags);
    return relative_error(read_floats("out.mrcs"), expected);
  }

  support::Cube map = support::with_noise(support::empty_cube(20), 1);
  std::vector<double> images = project(map, 3, scene);
  const std::string line = "asterism project -i in.mrc --particles particles.star -o out ";
};

TEST_F(Projecting, WritesATableFromWhichTheMapComesBack) {
  scene = reference::random_scene({{.box = 24}}, 400);
  reference::write_scene(scene);
  map = reference::Specimen::cloud(15, 4).map(24, 3);
  support::write_cube("in.mrc", map, 3);
  support::fs::create_directory("a folder");
  run_ok("asterism project -i in.mrc --particles particles.star -o 'a folder/out.mrcs'");
  support::fs::remove("particles1.mrcs");
  run_ok("reconstruct_fourier -i 'a folder/out.star' -o back.mrc");
  EXPECT_GT(support::correlation(support::read_cube("back.mrc"), map), 0.999);
  EXPECT_NEAR(support::scale(support::read_cube("back.mrc"), map), 1, 0.02);
  for (const std::string flag : {"--no-ctf", "--ctf_phase_flip"}) {
    run_ok(line + flag);
    run_ok("reconstruct_fourier -i out.star -o back.mrc");
    EXPECT_GT(support::correlation(support::read_cube("back.mrc"), map), 0.999) << flag;
  }
}

TEST_F(Projecting, GivesTheImagesBackFromTheirMapAtAnyVoxelSize) {
  run_ok("asterism simulate particles -n 500 --box 64 --noise 0 -o p.star");
  const std::vector<double> before = read_floats("p.mrcs");
  for (const auto& [reconstruction, projection] : {std::pair("-i p.star --bin 2", "-i"),
                                                   {"-i p.star --angpix 3 --newbox 48", "-i"},
                                                   {"--i p.star --ctf --bin 2", "--ctf --i"}}) {
    run_ok(fmt::format("reconstruct_fourier {} -o m.mrc", reconstruction));
    run_ok(fmt::format("asterism project {} m.mrc --particles p.star -o out", projection));
    EXPECT_LT(relative_error(read_floats("out.mrcs"), before), 0.15) << reconstruction;
  }
}

TEST_F(Projecting, KeepsTheColumnsOfTheSelectedRowsAndTheOldNames) {
  run_ok(line + "--subtract --select rlnClassNumber=2 --rows 1,2,3,4,5");
  const std::string table = read_file("out.star");
  EXPECT_THAT(table, testing::ContainsRegex("000001@out.mrcs 1 [^\n]* 2@particles1.mrcs\n"
                                            "000002@out.mrcs 1 [^\n]* 5@particles1.mrcs\n$"));
  EXPECT_THAT(table, HasSubstr("_rlnParticleFigureOfMerit"));
  EXPECT_THAT(table, HasSubstr("_rlnImageOriginalName"));
  EXPECT_EQ(read_floats("out.mrcs").size(), 2U * 20 * 20);
}

TEST_F(Projecting, GivesCryosparcsParticlesATableThatMeansTheSame) {
  REQUIRE_REFERENCE_DATA();
  const std::string start = "asterism project -i in.mrc --angpix 12 --particles ";
  run_ok(start + (support::reference_data() / "parser/cryosparc_3d.cs").string() + " -o first");
  run_ok(start + "first.star -o second");
  EXPECT_LT(relative_error(read_floats("second.mrcs"), read_floats("first.mrcs")), 1e-5);
  EXPECT_THAT(read_file("first.star"), HasSubstr("_rlnDefocusU"));
}

TEST_F(Projecting, NeedsNoImagesAndTakesASingleView) {
  scene.shots.resize(1);
  scene.shots[0].angles = {10, 20, 30};
  scene.shots[0].shift = {1.5, -2};
  images = project(map, 3, scene, {.has_ctf = false});
  support::write_file("angles.star",
                      "data_\nloop_\n_rlnAngleRot\n_rlnAngleTilt\n_rlnAnglePsi\n_rlnOriginX\n"
                      "_rlnOriginY\n10 20 30 1.5 -2\n");
  EXPECT_LT(error_of("--particles angles.star", images), 2e-5);
  EXPECT_THAT(read_file("out.star"), HasSubstr("10 20 30 1.5 -2 000001@out.mrcs\n"));
  support::write_file("angles.xmd",
                      "# XMIPP_STAR_1 *\ndata_\nloop_\n_angleRot\n_angleTilt\n_anglePsi\n_shiftX\n"
                      "_shiftY\n_enabled\n1 2 3 0 0 -1\n10 20 30 1.5 -2 1\n");
  EXPECT_LT(error_of("--particles angles.xmd", images), 2e-5);
  EXPECT_THAT(read_file("out.xmd"), testing::StartsWith("# XMIPP_STAR_1"));
  EXPECT_LT(error_of("--rot 10 --tilt 20 --psi 30 --xoff 1.5 --yoff -2", images), 2e-5);
  support::fs::rename("out.star", "made.star");
  EXPECT_LT(error_of("--particles made.star", images), 2e-5);
}

TEST_F(Projecting, TakesAVoxelAsAPixelAfterACalibration) {
  support::write_cube("in.mrc", map, 2.91);
  EXPECT_THAT(support::run(line).err, HasSubstr("taking a voxel as one pixel"));
  EXPECT_LT(relative_error(read_floats("out.mrcs"), images), 2e-5);
  EXPECT_LT(error_of("--particles particles.star --angpix 2.91",
                     project(map, 2.91, scene, {.voxel_length = 0.97})),
            2e-5);
  support::write_cube("in.mrc", map, 1);
  EXPECT_LT(error_of("--particles particles.star", images), 2e-5);
}

TEST_F(Projecting, KeepsAHeaderThatGivesThePixelOfAnyGroup) {
  scene = reference::random_scene({{.box = 20, .pixel = 3.2}, {.box = 20, .pixel = 3}}, 6);
  reference::write_scene(scene);
  EXPECT_LT(error_of("--particles particles.star --strict", project(map, 3, scene)), 2e-5);
}

TEST_F(Projecting, LeavesTheCtfOutOnRelionsCommandLine) {
  const std::string relion = "asterism project --i in.mrc --ang particles.star --o out ";
  EXPECT_THAT(support::run(relion).err, Not(HasSubstr("warning")));
  EXPECT_LT(relative_error(read_floats("out.mrcs"), project(map, 3, scene, {.has_ctf = false})),
            2e-5);
  run_ok(relion + "--ctf");
  EXPECT_LT(relative_error(read_floats("out.mrcs"), images), 2e-5);
  EXPECT_THAT(support::run(relion + "--subtract_exp").err, HasSubstr("give --ctf, or --no-ctf"));
}

TEST_F(Projecting, CopiesATableOnlyIfItClaimsNoCtfThatIsLeftOut) {
  run_ok(line + "--no-ctf");
  EXPECT_THAT(read_file("out.star"), Not(HasSubstr("_rlnDefocusU")));
  for (reference::Shot& shot : scene.shots) shot.defocus_u = shot.defocus_v = shot.phase_shift = 0;
  reference::write_scene(scene);
  run_ok(line + "--no-ctf");
  EXPECT_THAT(read_file("out.star"), HasSubstr("_rlnParticleFigureOfMerit"));
}

TEST_F(Projecting, RefusesWhatItCannotDo) {
  expect_refusal(line + "--invert", {"--invert", "--subtract"});
  expect_refusal(line + "--add_noise", {"--add_noise"});
  expect_refusal(line + "--no-ctf --ctf_phase_flip", {"--ctf_phase_flip"});
  expect_refusal("asterism project -i in.mrc --subtract -o out", {"--subtract needs a file"});
  expect_refusal("asterism project -i in.mrc --particles particles.star -o particles",
                 {"particles.star", "input"});
  expect_refusal("asterism project -i in.mrc --particles particles.star --subtract -o particles1",
                 {"particles1.mrcs", "input"});
  support::write_cube("small.mrc", support::with_noise(support::empty_cube(10), 1), 0);
  expect_refusal(line + "--mask small.mrc", {"small.mrc has a box of 10"});
  expect_refusal("asterism project -i small.mrc --particles particles.star -o out",
                 {"cropped or binned", "--angpix"});
  scene.shots[4].pixels[7] = std::nan("");
  reference::write_scene(scene);
  expect_refusal(line + "--subtract", {"row 5", "nan"});
  reference::write_scene(reference::random_scene({{.box = 20}, {.box = 24}}, 4));
  expect_refusal(line, {"20 and of 24 pixels", "--select"});
}

class SubtractedMap : public testing::Test {
 protected:
  static void simulate(double noise) {
    run_ok(fmt::format("asterism simulate particles -n 600 --box 48 --noise {} -o p.star", noise));
  }
  template <class Factor>
  static void write_truth_times(const Factor& factor) {
    support::Cube map = support::read_cube("p_truth.mrc");
    map.for_each([&](int x, int y, int z) { map(x, y, z) *= factor(x); });
    support::write_cube("in.mrc", map, 0);
  }
  /// Multiplies the truth's transform by exp(-B s² / 4), one axis at a time.
  static void write_truth_with(double b_factor, double factor) {
    support::Cube map = support::read_cube("p_truth.mrc");
    std::array<double, 48> kernel{};
    for (int k = -24; k < 24; ++k) {
      for (int d = 0; double& value : kernel) {
        value += std::exp(-b_factor / 4 * std::pow(k / 96.0, 2)) *
                 std::cos(std::numbers::pi * k * d++ / 24) / 48;
      }
    }
    for (int axis = 0; axis < 3; ++axis) {
      const support::Cube before = map;
      map.for_each([&](int x, int y, int z) {
        double sum = 0;
        for (int d = 0; const double value : kernel)
          sum += value * before((z + 24 + d++) % 48 - 24, x, y);
        map(x, y, z) = (axis == 0 ? factor : 1) * sum;
      });
    }
    support::write_cube("in.mrc", map, 2);
  }
  static std::vector<double> rest_of(const std::string& flags) {
    run_ok(line + std::string("--strict -i ") + flags);
    return read_floats("out.mrcs");
  }

  static constexpr const char* line = "asterism project --particles p.star --subtract -o out ";

 private:
  support::Scratch scratch_;
};

TEST_F(SubtractedMap, IsBroughtToTheScaleOfTheImages) {
  simulate(1);
  run_ok("asterism mask --box_size 48 --outer_radius 8 --center_x 6 -o part.mrc");
  for (const std::string mask : {"", " --mask part.mrc"}) {
    const std::vector<double> right = rest_of("p_truth.mrc" + mask);
    for (const double factor : {0.01, 0.8, 12.0}) {
      write_truth_times([&](int) { return factor; });
      EXPECT_LT(relative_error(rest_of("in.mrc" + mask), right), 0.01) << factor;
    }
    EXPECT_GT(relative_error(rest_of("in.mrc --scale 1" + mask), right), 1);
  }
  write_truth_times([](int) { return -1; });
  expect_refusal(line + std::string("-i in.mrc"), {"opposite contrast", "--invert"});
  EXPECT_LT(relative_error(rest_of("in.mrc --scale -1"), rest_of("p_truth.mrc")), 1e-5);
}

TEST_F(SubtractedMap, LosesABFactorThatTheImagesDoNotHave) {
  simulate(0.3);
  run_ok("asterism mask --box_size 48 --outer_radius 8 --center_x 6 -o part.mrc");
  for (const std::string mask : {"", " --mask part.mrc"}) {
    const std::vector<double> right = rest_of("p_truth.mrc" + mask);
    for (const auto& [b_factor, factor] : {std::pair(-30.0, 1.0), {-60, 0.5}, {60, 1}, {150, 3}}) {
      write_truth_with(b_factor, factor);
      EXPECT_LT(relative_error(rest_of("in.mrc" + mask), right), 0.01) << b_factor;
    }
  }
  write_truth_with(60, 1);
  EXPECT_GT(relative_error(rest_of("in.mrc --scale 1"), rest_of("p_truth.mrc")), 0.1);
}

TEST_F(SubtractedMap, IsRefusedIfAFilterHasCutOffWhatTheImagesShow) {
  simulate(1);
  run_ok("reconstruct_fourier -i p.star --half-maps -o m.mrc");
  const std::string filter =
      "asterism postprocess -i m_half1.mrc --mask none --bfactor 0 -o cut --low_pass ";
  run_ok(filter + "12");
  expect_refusal(line + std::string("-i cut.mrc"), {"low-pass filtered", "--scale"});
  EXPECT_LT(relative_error(rest_of("cut.mrc --maxres 14"), rest_of("m.mrc --maxres 14")), 0.01);
  run_ok(filter + "-1");
  EXPECT_LT(relative_error(rest_of("cut.mrc"), rest_of("cut.mrc --scale 1")), 1e-4);
}

TEST_F(SubtractedMap, IsRefusedIfItIsSharpened) {
  simulate(1);
  run_ok("reconstruct_fourier -i p.star --half-maps -o m.mrc");
  run_ok("asterism postprocess -i m_half1.mrc --bfactor -200 -o sharp");
  expect_refusal(line + std::string("-i sharp.mrc"), {"not on the scale of the images", "--scale"});
}

TEST_F(SubtractedMap, StaysAsItIsInAnyNoiseAsAHalfMapAndAsAPart) {
  for (const double noise : {0, 3, 30}) {
    simulate(noise);
    run_ok("reconstruct_fourier -i p.star --half-maps -o m.mrc");
    write_truth_times([](int x) { return std::clamp((x - 2) / 4.0, 0.0, 1.0); });
    for (const std::string name :
         {"p_truth.mrc", "m.mrc", "m_half1.mrc", "in.mrc", "m.mrc --rows 1,2"})
      EXPECT_LT(relative_error(rest_of(name), rest_of(name + " --scale 1")), 1e-4) << name << noise;
  }
}

TEST_F(SubtractedMap, OfAFewMeasuredParticlesStaysAsItIs) {
  REQUIRE_REFERENCE_DATA();
  const std::string folder = support::reference_data() / "real_spa";
  const std::string start = fmt::format(
      "asterism project -i {0}/relion.mrc --particles {0}/particles.star --subtract -o ", folder);
  run_ok(start + "found && " + start + "given --scale 1");
  EXPECT_LT(relative_error(read_floats("found.mrcs"), read_floats("given.mrcs")), 1e-4);
}

}  // namespace
