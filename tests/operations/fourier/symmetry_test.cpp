// The warning of a symmetry that the particles lack, and its silence where they have it.

#include <random>

#include "support/each_device.hpp"
#include "support/jobs/small_job.hpp"

namespace {

using testing::HasSubstr;
using testing::Not;

class SymmetryCheck : public support::OnEachDevice {
 protected:
  /// Each of `places` gives the rotation about z and the rise of a copy of one lopsided unit.
  static void photograph(const std::vector<std::pair<double, double>>& places, bool two_fold_on_y,
                         double noise, double widest_rot = 360) {
    reference::Specimen specimen;
    for (const auto& [turn, rise] : places) {
      for (const reference::Point& centre :
           {reference::Point{20, 3, 6}, {9, 12, -11}, {14, -5, 17}}) {
        reference::Point p = reference::rotated(reference::about_axis({0, 0, 1}, turn), centre);
        p[2] += rise;
        specimen.gaussians.push_back({p, 3});
        if (two_fold_on_y) specimen.gaussians.push_back({{-p[0], p[1], -p[2]}, 3});
      }
    }
    reference::Scene scene = reference::random_scene({{.box = 28}}, 100, 3000);
    for (reference::Shot& shot : scene.shots) shot.angles[0] *= widest_rot / 360;
    reference::photograph(specimen, false, scene);
    std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): the same noise every time
    for (reference::Shot& shot : scene.shots) {
      for (double& pixel : shot.pixels)
        pixel += noise * (static_cast<double>(random()) * 0x1p-32 - 0.5);
    }
    reference::write_scene(scene);
  }

  static std::string log_of(const std::string& flags) {
    return run_there("reconstruct_fourier -i particles.star -o map.mrc " + flags + " 2>&1");
  }

  const std::vector<std::pair<double, double>> ring = {{0, 0}, {120, 0}, {240, 0}};
};

TEST_P(SymmetryCheck, TellsTheAxesOfADihedralGroupApart) {
  // Refinement with a symmetry leaves the poses in one wedge.
  photograph(ring, true, 5, 120);
  for (const char* flags : {"--sym c3", "--sym d3y --half-maps", "--sym d3y --fast",
                            "--sym d3y --pad 1 --interpolation trilinear"})
    EXPECT_THAT(log_of(flags), Not(HasSubstr("warning"))) << flags;
  EXPECT_THAT(log_of("--sym D3"), HasSubstr("poses from cryoSPARC need --sym d3y"));
  for (const char* flags :
       {"--sym c2", "--sym c6 --half-maps", "--sym o --interpolation trilinear"})
    EXPECT_THAT(log_of(flags), HasSubstr("lack the symmetry")) << flags;
}

TEST_P(SymmetryCheck, DoesNotTakeNoiseForAsymmetry) {
  for (const double noise : {30.0, 100.0, 1e4}) {
    photograph(ring, false, noise);
    EXPECT_THAT(log_of("--sym c3"), Not(HasSubstr("warning"))) << noise;
  }
}

TEST_P(SymmetryCheck, TellsTheHandOfAHelix) {
  std::vector<std::pair<double, double>> helix;
  for (int unit = -3; unit <= 3; ++unit) helix.emplace_back(70 * unit, 6 * unit);
  photograph(helix, false, 0);
  const std::string flags = "--nr_helical_asu 3 --helical_rise 6 --helical_twist ";
  EXPECT_THAT(log_of(flags + "70"), Not(HasSubstr("warning")));
  EXPECT_THAT(log_of(flags + "-70"), HasSubstr("the sign of the twist"));
}

ON_EACH_DEVICE(SymmetryCheck);

}  // namespace
