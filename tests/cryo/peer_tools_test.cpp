// Post-processing, masks and projections against RELION's stored results, and against its programs.

#include "reference/cryo/scene.hpp"
#include "support/each_device.hpp"
#include "support/inputs/maps.hpp"
#include "support/measures.hpp"

namespace {

using support::correlation;
using support::read_cube;
using support::read_floats;
using support::relative_error;
using support::run_ok;
using support::star_value;

class RelionsData : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_REFERENCE_DATA();
    support::fs::create_directory_symlink(support::reference_data() / "postprocess", "data");
  }

  static void expect_same_sharpening(const std::string& ours, const std::string& theirs) {
    constexpr double width = 48 * 2;
    const auto both = [&](const char* label) {
      return std::pair(star_value(ours + ".star", label), star_value(theirs + ".star", label));
    };
    const auto [resolution, their_resolution] = both("rlnFinalResolution");
    EXPECT_NEAR(width / resolution, width / their_resolution, 1.001);
    const auto [b_factor, their_b_factor] = both("rlnBfactorUsedForSharpening");
    EXPECT_NEAR(b_factor, their_b_factor, 0.02 * std::abs(their_b_factor));
    EXPECT_GT(correlation(read_cube(ours + ".mrc"), read_cube(theirs + ".mrc")), 0.999);
    EXPECT_NEAR(support::scale(read_cube(ours + ".mrc"), read_cube(theirs + ".mrc")), 1, 0.03);
  }

 private:
  support::Scratch scratch_;
};

TEST_F(RelionsData, GiveItsSharpenedMap) {
  run_ok("asterism postprocess -i data/a_half1.mrc --mask data/m.mrc --autob_lowres 12 -o ours");
  expect_same_sharpening("ours", "data/q");
  for (const char* label : {"rlnParticleBoxFractionSolventMask", "rlnRandomiseFrom",
                            "rlnFittedInterceptGuinierPlot", "rlnCorrelationFitGuinierPlot"})
    EXPECT_NEAR(star_value("ours.star", label) / star_value("data/q.star", label), 1, 0.02)
        << label;
}

TEST_F(RelionsData, GiveItsMask) {
  run_ok(
      "asterism mask -i data/t.mrc --lowpass 15 --ini_threshold 0.1 --extend_inimask 2 "
      "--width_soft_edge 5 -o ours.mrc");
  EXPECT_LT(relative_error(read_cube("ours.mrc"), read_cube("data/m.mrc")), 1e-3);
}

TEST_F(RelionsData, GiveItsProjection) {
  run_ok("asterism project -i data/t.mrc --particles data/a.star -o ours");
  // That is a correlation above 0.9999995.
  EXPECT_LT(relative_error(read_floats("ours.mrcs"), read_floats("data/pr.mrcs")), 1e-3);
}

class RelionsPrograms : public RelionsData {
 protected:
  void SetUp() override {
    if (support::run("command -v relion_project").status != 0)
      GTEST_SKIP() << "RELION is not installed";
    RelionsData::SetUp();
  }

  static void run_both(const std::string& ours, const std::string& theirs, const std::string& flags,
                       const std::string& extension = "") {
    run_ok(fmt::format("relion_{} --o ./theirs{} {}", theirs, extension, flags));
    run_ok(fmt::format("asterism {} --o ours{} {}", ours, extension, flags));
  }
};

TEST_F(RelionsPrograms, SharpenAlikeFromTheSameCommand) {
  support::write_file("mtf.star",
                      "data_\nloop_\n_rlnResolutionInversePixel\n_rlnMtfValue\n"
                      "0 1\n0.1 0.9\n0.2 0.75\n0.3 0.6\n0.4 0.5\n0.5 0.4\n0.6 0.3\n");
  // RELION 3.1 needs a mask.
  for (const std::string flags :
       {"", "--adhoc_bfac -100", "--auto_bfac --autob_lowres 14",
        "--auto_bfac --autob_lowres 15 --autob_highres 7 --low_pass 7",
        "--skip_fsc_weighting --adhoc_bfac -30 --low_pass 8 --filter_edge_width 4",
        "--adhoc_bfac -50 --mtf mtf.star",
        "--auto_bfac --autob_lowres 14 --mtf mtf.star --mtf_angpix 1"}) {
    SCOPED_TRACE(flags);
    run_both("postprocess", "postprocess",
             "--i data/a_half1.mrc --mask data/m.mrc --angpix 2 " + flags);
    expect_same_sharpening("ours", "theirs");
  }
}

TEST_F(RelionsPrograms, ReadOurSummary) {
  run_ok("asterism postprocess -i data/a_half1.mrc --mask data/m.mrc -o ours");
  const std::string shells =
      run_ok("relion_star_printtable ours.star data_fsc rlnFourierShellCorrelationCorrected");
  EXPECT_EQ(std::ranges::count(shells, '\n'), 25);
}

TEST_F(RelionsPrograms, MakeTheSameMasksFromTheSameCommand) {
  for (const std::string flags :
       {"--i data/t.mrc", "--i data/t.mrc --ini_threshold 0.2 --extend_inimask 3 --invert",
        "--i data/t.mrc --lowpass 20 --ini_threshold 0.05 --extend_inimask -2 --width_soft_edge 3",
        "--i data/t.mrc --width_soft_edge 4 --helix --z_percentage 0.4",
        "--i data/m.mrc --ini_threshold 0.3 --and_not data/t.mrc",
        "--denovo --box_size 32 --inner_radius 4 --outer_radius 11 --center_x 2"}) {
    run_both("mask", "mask_create", flags, ".mrc");
    EXPECT_LT(relative_error(read_cube("ours.mrc"), read_cube("theirs.mrc")), 1e-5) << flags;
  }
}

TEST_F(RelionsPrograms, ProjectAlikeFromTheSameCommand) {
  reference::write_scene(reference::random_scene({{.box = 48, .pixel = 2}}, 20));
  for (const std::string flags : {"", "--ctf", "--ctf --ctf_phase_flip", "--ctf --maxres 9",
                                  "--ctf --ctf_intact_first_peak --mask data/m.mrc",
                                  "--ctf --subtract_exp --mask data/m.mrc"}) {
    run_both("project", "project", "--i data/t.mrc --ang particles.star --angpix 2 " + flags);
    // Rounding decides about the samples on the cutoff. The wider limit is a correlation of 0.9999.
    EXPECT_LT(relative_error(read_floats("ours.mrcs"), read_floats("theirs.mrcs")),
              flags.find("maxres") == std::string::npos ? 1e-3 : 0.014)
        << flags;
  }
  run_ok("relion_reconstruct --i ours.star --ctf --o map.mrc");
}

}  // namespace
