#include "io/particles/star.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "asterism/error.hpp"
#include "io/particles/particles.hpp"
#include "pipeline/advice.hpp"
#include "support/inputs/files.hpp"

namespace {

using asterism::io::ParticleImage;
using asterism::io::ParticleRequest;
using asterism::io::ParticleSet;
using support::replaced;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* optics_block = R"(data_optics
loop_
_rlnOpticsGroup #1
_rlnImagePixelSize #2
_rlnVoltage #3
_rlnSphericalAberration #4
_rlnAmplitudeContrast #5
_rlnOddZernike #6
1 2.0 300 2.7 0.1 [0.5,0,-2]
2 4.0 200 2.0 0.07 [0,0]
)";

constexpr const char* particle_block = R"(data_particles
loop_
_rlnImageName #1
_rlnAngleRot #2
_rlnAngleTilt #3
_rlnAnglePsi #4
_rlnOriginXAngst #5
_rlnOriginYAngst #6
_rlnDefocusU #7
_rlnOpticsGroup #8
_rlnRandomSubset #9
000003@a.mrcs 10 20 30 3.0 -5.0 15000 1 1
000001@b.mrcs -40 50 60 2.0 6.0 21000 2 2
)";

class Star : public testing::Test {
 protected:
  static ParticleSet read(const std::string& text, const ParticleRequest& request = {.ctf = true}) {
    support::write_file("in.star", text);
    return asterism::io::read_particles("in.star", request);
  }

  static std::string refusal(const std::string& text,
                             const ParticleRequest& request = {.ctf = true}) {
    return support::message_of<asterism::InputError>(
        [&] { asterism::pipeline::with_advice([&] { return read(text, request); }); });
  }

  static void expect_the_two_particles(const std::string& text) {
    SCOPED_TRACE(text);
    const ParticleSet set = read(text);
    ASSERT_EQ(set.images.size(), 2);
    const auto values = [&](const ParticleImage& p) {
      const asterism::io::OpticsGroup& optics = set.optics[p.optics];
      return fmt::format("{}@{} {} {} {} {} {} {} {} {}", p.image, set.stacks[p.stack], p.rot,
                         p.tilt, p.psi, p.shift_x, p.shift_y, p.defocus_v, optics.kilovolts,
                         optics.odd_zernike[2]);
    };
    EXPECT_EQ(values(set.images[0]), "3@a.mrcs 10 20 30 1.5 -2.5 15000 300 -2");
    EXPECT_EQ(values(set.images[1]), "1@b.mrcs -40 50 60 0.5 1.5 21000 200 0");
  }

  support::Scratch scratch;
  std::string clean = std::string(optics_block) + particle_block;
};

TEST_F(Star, GivesTheSameParticlesHoweverItWasSaved) {
  for (const std::string& text :
       {clean, replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"),
        replaced(clean, " ", "\t"), "\xEF\xBB\xBF" + clean, replaced(clean, "\n", " \n\n  "),
        replaced(clean, "\n", "\n# a remark\n"), clean.substr(0, clean.size() - 1),
        replaced(clean, "_rlnAngle", "_RLNANGLE"),
        replaced(replaced(clean, "data_", "DATA_"), "loop_", "Loop_"),
        replaced(clean, "15000", "+1.5e+04"), replaced(clean, "21000 2 2", "21000 2.000000 2"),
        replaced(clean, "000003@a.mrcs", "\"3@a.mrcs\""),
        replaced(clean, "[0.5,0,-2]", "[0.5, 0, -2]"), replaced(clean, "#2", "in degrees"),
        std::string(particle_block) + optics_block,
        "data_general\n_rlnTomoSubTomosAre2DStacks 0\n" + clean}) {
    expect_the_two_particles(text);
  }
}

TEST_F(Star, NamesTheRowAndTheValueThatItRefuses) {
  EXPECT_THAT(refusal(replaced(clean, "-40 50 60", "-40 50")),
              AllOf(HasSubstr("in.star, row 2"), HasSubstr("found 8 values; expected 9")));
  EXPECT_THAT(refusal(replaced(clean, "-40", "nan")),
              AllOf(HasSubstr("row 2"), HasSubstr("rlnAngleRot is 'nan'")));
  EXPECT_THAT(refusal(replaced(clean, "3.0", "3,0")), HasSubstr("rlnOriginXAngst is '3,0'"));
  EXPECT_THAT(refusal(replaced(clean, "21000", "2e100")),
              AllOf(HasSubstr("row 2"), HasSubstr("rlnDefocusU is '2e100'")));
  EXPECT_THAT(refusal(replaced(replaced(clean, "-5.0", "-5e20"), "2.0 300", "1e-30 300")),
              HasSubstr("the shift is too large"));
  EXPECT_THAT(refusal(replaced(clean, "21000 2", "21000 7")), HasSubstr("rlnOpticsGroup is '7'"));
  EXPECT_THAT(refusal(replaced(clean, "000003@", "0@")), HasSubstr("counted from 1"));
  EXPECT_THAT(refusal(replaced(clean, "2.0 300", "2.0 300000")), HasSubstr("expected kilovolts"));
  EXPECT_THAT(refusal(replaced(clean, "_rlnAnglePsi", "_rlnAngleRot")), HasSubstr("appears twice"));
  EXPECT_THAT(refusal(replaced(clean, "2 4.0", "1 4.0")),
              HasSubstr("optics group 1 appears twice"));
  EXPECT_THAT(refusal(replaced(clean, "2 2\n", "2 3\n"), {.halves = true}),
              HasSubstr("expected 1 or 2"));
  EXPECT_THAT(refusal(""), HasSubstr("no table with an rlnImageName"));
  EXPECT_THAT(refusal(clean.substr(0, clean.find("000003"))), HasSubstr("lists no particles"));
  EXPECT_THAT(refusal(std::string("d\0a\0t\0a\0", 8)), HasSubstr("UTF-16"));
}

TEST_F(Star, RefusesByNameAColumnThatWouldChangeTheMap) {
  const std::string fifth_order = replaced(clean, "[0,0]", "[0,0,0,0,0,0,1]");
  EXPECT_THAT(refusal(fifth_order), HasSubstr("`ignored_columns` rlnOddZernike"));
  EXPECT_EQ(read(fifth_order, {.ctf = true, .ignored_columns = {"rlnOddZernike"}}).images.size(),
            2);
  for (const std::string label : {"rlnCtfImage", "transformMatrix", "scale", "ctfEnergyLoss"}) {
    EXPECT_THAT(refusal(replaced(clean, "rlnRandomSubset", label)),
                HasSubstr("`ignored_columns` " + label));
  }
  EXPECT_THAT(refusal(replaced(clean, "rlnRandomSubset", "rlnTomoVisibleFrames")),
              HasSubstr("tilt series, but not their tomograms"));
}

TEST_F(Star, RefusesOpticsInOtherUnitsButTakesOddOnes) {
  EXPECT_THAT(refusal(replaced(clean, "300 2.7", "300 2700")), HasSubstr("expected millimetres"));
  EXPECT_THAT(refusal(replaced(clean, "2.7 0.1", "2.7 -0.1")), HasSubstr("a fraction of 1"));
  const ParticleSet corrected = read(replaced(clean, "2.7 0.1", "-0.01 0"));
  EXPECT_EQ(corrected.optics[0].cs_millimetres, -0.01);
  EXPECT_EQ(corrected.optics[0].amplitude_contrast, 0);
}

TEST_F(Star, RefusesHalfAShiftUnlessTheOtherHalfIsIgnored) {
  EXPECT_THAT(refusal(replaced(clean, "rlnOriginYAngst", "rlnOriginYAngs")),
              HasSubstr("no rlnOriginYAngst column"));
  const ParticleImage image = read(clean, {.ignored_columns = {"rlnOriginYAngst"}}).images[0];
  EXPECT_EQ(std::pair(image.shift_x, image.shift_y), std::pair(1.5F, 0.0F));
}

TEST_F(Star, GivesTheOnlyOpticsGroupToRowsThatNameNone) {
  const std::string unnamed = replaced(clean, "rlnOpticsGroup #8", "rlnClassNumber");
  EXPECT_THAT(refusal(unnamed), HasSubstr("no rlnOpticsGroup column"));
  const ParticleSet set = read(replaced(unnamed, "2 4.0 200 2.0 0.07 [0,0]\n", ""));
  ASSERT_EQ(set.optics.size(), 1);
  EXPECT_EQ(set.optics[0].kilovolts, 300);
  EXPECT_EQ(set.images[1].shift_y, 3);
}

TEST_F(Star, DropsCryosparcsMarkBeforeAPath) {
  EXPECT_THAT(read(replaced(clean, "@a.mrcs", "@>J1/a.mrcs")).stacks,
              ElementsAre("J1/a.mrcs", "b.mrcs"));
}

TEST_F(Star, HalfADefocusIsNotTakenForNone) {
  EXPECT_THAT(refusal(replaced(clean, "rlnDefocusU", "rlnDefocusV")), HasSubstr("rlnDefocusU"));
  EXPECT_TRUE(asterism::io::has_ctf("in.star", {}));
}

TEST_F(Star, SelectsRows) {
  EXPECT_EQ(read(clean, {.subset = 2}).particles.at(0).row, 2);
  EXPECT_EQ(
      read(replaced(clean, "rlnRandomSubset", "rlnClassNumber"), {.class_number = 1}).images.size(),
      1);
  EXPECT_THAT(refusal(clean, {.class_number = 1}), HasSubstr("no rlnClassNumber column"));
}

TEST_F(Star, TakesThePixelSizeOfRelion30FromTheDetector) {
  const ParticleSet set = read(
      "data_\nloop_\n_rlnImageName\n_rlnAngleRot\n_rlnAngleTilt\n_rlnAnglePsi\n_rlnOriginX\n"
      "_rlnOriginY\n_rlnDetectorPixelSize\n_rlnMagnification\n1@a.mrcs 0 0 0 2.5 0 5 40000\n",
      {});
  EXPECT_EQ(set.optics.front().pixel_size, 1.25);
  EXPECT_EQ(set.images[0].shift_x, 2.5);
}

TEST_F(Star, ReadsXmippsBlocksAndCtfFiles) {
  const std::string labels =
      "loop_\n_image\n_angleRot\n_angleTilt\n_anglePsi\n_enabled\n_weight\n_flip\n_ctfModel\n";
  support::write_file("two.xmd", "# XMIPP_STAR_1 *\ndata_first\n" + labels +
                                     "1@a.stk 1 2 3 1 1 0 a.ctfparam\n" + "data_second\n" + labels +
                                     "1@a.stk 1 2 3 -1 1 0 a.ctfparam\n2@a.stk 4 5 6 1 0.5 1 "
                                     "a.ctfparam\n3@a.stk 7 8 9 1 0 0 a.ctfparam\n");
  support::write_file("a.ctfparam",
                      "data_fullMicrograph\n_ctfVoltage 200\n_ctfDefocusU 9000\n_ctfK 2\n");
  EXPECT_EQ(asterism::io::read_particles("two.xmd", {}).images.at(0).rot, 1);

  const ParticleSet set =
      asterism::io::read_particles("second@two.xmd", {.ctf = true, .weights = true});
  ASSERT_EQ(set.images.size(), 1);
  const ParticleImage& p = set.images[0];
  EXPECT_THAT(
      (std::vector<double>{p.rot, p.weight, p.defocus_u, p.ctf_scale, set.optics[0].kilovolts}),
      ElementsAre(4, 0.5, 9000, 4, 200));
  EXPECT_TRUE(p.flip);
}

}  // namespace
