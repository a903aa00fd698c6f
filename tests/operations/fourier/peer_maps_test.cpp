// The stored maps of RELION and Xmipp, and the truth behind them.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/measures.hpp"
#include "support/process.hpp"

namespace {

constexpr double unchecked = -1;

struct StoredCase {
  std::string name;
  std::string folder;
  std::string map;
  std::string flags;
  double least_correlation;
  double least_fsc = unchecked;
  double scale_tolerance = 0.03;
};

std::ostream& operator<<(std::ostream& out, const StoredCase& c) { return out << c.flags; }

std::vector<StoredCase> stored_cases() {
  const std::string relion = "-i particles.star --skip_gridding ";
  const std::string xmipp = "-i particles.xmd --xmipp-compatible ";
  std::vector<StoredCase> all = {
      {"Star31Truth", "star31", "truth.mrc", "-i particles.star --useCTF", 0.986},
      {"Star31TruthFromXmd", "star31", "truth.mrc", "-i particles.xmd --useCTF --sampling 4",
       0.986},
      {"FlipTruth", "xmd_flip", "truth.mrc", "-i particles.xmd --weight", 0.9955},
      {"SpaDefault", "real_spa", "xmipp.mrc", "-i particles.xmd", unchecked, 0.99, 0.2},
      {"TiltDefault", "real_tilt", "xmipp.mrc", "-i particles.star --no-ctf", unchecked, 0.99, 0.2},
      {"Star31Xmipp", "star31", "xmipp.mrc", xmipp + "--useCTF --sampling 4 --minCTF 0.1", 0.995},
      {"FlipXmipp", "xmd_flip", "xmipp.vol", xmipp + "--weight", 0.999},
      {"FlipXmippAccel", "xmd_flip", "xmipp_accel.mrc", xmipp + "--weight", 0.999},
      {"FlipXmippFast", "xmd_flip", "xmipp_fast.mrc", xmipp + "--weight --fast", 0.995},
      {"SpaXmipp", "real_spa", "xmipp.mrc", xmipp, 0.995},
      {"TiltXmipp", "real_tilt", "xmipp.mrc", xmipp, 0.995},
      {"Star31Relion", "star31", "relion.mrc", relion + "--ctf", 0.998},
      {"Star31RelionHalf", "star31", "relion_half1.mrc", relion + "--ctf --subset 1", 0.998},
      {"Star31RelionGridding", "star31", "relion_gridding.mrc", relion + "--ctf", 0.99},
      {"Star31RelionHelix", "star31", "relion_helix.mrc",
       relion + "--ctf --nr_helical_asu 3 --helical_twist 25 --helical_rise 10", 0.995},
      {"Star31RelionAberrations", "star31", "relion_aberrations.mrc",
       "--i aberrations.star --skip_gridding --ctf", unchecked, 0.985, 0.05},
      {"Star31RelionEwald", "star31", "relion_ewald.mrc",
       "--i ewald.star --skip_gridding --ctf --ewald --mask_diameter 10 --skip_mask", 0.995},
      {"SpaRelion", "real_spa", "relion.mrc", relion + "--ctf", 0.998},
      {"TiltRelion", "real_tilt", "relion.mrc", relion + "--ctf", 0.998}};
  for (const std::string group : {"c5", "d3", "t", "o", "i1", "i2", "i3", "i4"}) {
    const std::string of_relion = fmt::format("relion_{}.mrc", group);
    const std::string flag = "--sym " + group;
    all.push_back({"Relion_" + group, "symmetry", of_relion, relion + flag, 0.995});
    // RELION's symmetrised maps are a few per cent too weak; the blob's are corrected for that.
    all.push_back({"Default_" + group, "symmetry", of_relion, "-i particles.star " + flag, 0.995,
                   unchecked, 0.07});
    if (group != "t")
      all.push_back(
          {"Xmipp_" + group, "symmetry", fmt::format("xmipp_{}.mrc", group), xmipp + flag, 0.995});
  }
  return all;
}

class PeerMaps : public testing::TestWithParam<StoredCase> {
 protected:
  void expect_agreement(const std::string& device) const {
    const StoredCase& c = GetParam();
    const support::fs::path folder = support::reference_data() / c.folder;
    support::run_ok(
        fmt::format("cd '{}' && ASTERISM_DEVICE={} reconstruct_fourier {} -o '{}/map.mrc'",
                    folder.string(), device, c.flags, scratch_.path().string()));
    const support::Cube ours = support::read_cube("map.mrc");
    const support::Cube theirs = support::read_cube(folder / c.map);
    EXPECT_GE(support::correlation(ours, theirs), c.least_correlation);
    EXPECT_GE(support::lowest_fsc(ours, theirs), c.least_fsc);
    EXPECT_NEAR(support::scale(ours, theirs), 1, c.scale_tolerance);
  }

 private:
  support::Scratch scratch_;
};

TEST_P(PeerMaps, OnTheCpu) {
  REQUIRE_REFERENCE_DATA();
  expect_agreement("cpu");
}

TEST_P(PeerMaps, OnTheGpu) {
  REQUIRE_REFERENCE_DATA();
  REQUIRE_GPU();
  expect_agreement("cuda");
}

INSTANTIATE_TEST_SUITE_P(Stored, PeerMaps, testing::ValuesIn(stored_cases()),
                         [](const auto& each) { return each.param.name; });

}  // namespace
