// With the blob: each optical effect, simulated exactly, is undone by its correction and only by
// it.

#include <gmock/gmock.h>

#include "reference/cryo/scene.hpp"
#include "support/measures.hpp"
#include "support/process.hpp"

namespace {

using reference::Group;

constexpr int box = 32;

struct Effect {
  std::string name;
  /// The optics as they are, and as they are said to be when the correction is left out.
  std::vector<Group> real;
  std::vector<Group> naive;
  std::string flags = "--ctf";
  std::string naive_flags = "--ctf";
};

std::ostream& operator<<(std::ostream& out, const Effect& e) { return out << e.flags; }

std::vector<Effect> effects() {
  const Group plain{.box = box, .pixel = 1, .cs = 0.1};
  const auto with = [&](auto member, const auto& value) {
    Group group = plain;
    group.*member = value;
    return group;
  };
  const Group slow{.box = 56, .pixel = 0.025, .kilovolts = 80, .cs = 1e-9};
  const Group finer{.box = 40, .pixel = 0.75, .cs = 0.1};
  return {
      {"Premultiplied", {with(&Group::premultiplied, true)}, {plain}},
      {"BeamTilt", {with(&Group::tilt, std::array{30.0, -20.0})}, {plain}},
      {"OddZernike", {with(&Group::odd, std::vector{1.0, -2.0, 40.0, 0.0, 0.0, -30.0})}, {plain}},
      {"EvenZernike",
       {with(&Group::even, std::vector{0.0, 20.0, 0.0, -16.0, 80.0, 0.0, 0.0, 0.0, 60.0})},
       {plain}},
      {"Magnification", {with(&Group::magnification, std::array{1.12, 0.1, 0.05, 0.88})}, {plain}},
      {"PixelSizesAndBoxes", {plain, finer}, {plain, with(&Group::box, finer.box)}},
      {"EwaldSphere", {slow}, {slow}, "--ewald --mask_diameter 0.55 --skip_mask"},
      {"MaskedEwaldSphere", {slow}, {slow}, "--ewald --mask_diameter 0.55"},
      {"EwaldHand",
       {slow},
       {slow},
       "--ewald --mask_diameter 0.55",
       "--ewald --mask_diameter 0.55 --reverse_curvature"}};
}

double correlation_with(const support::Cube& truth, const std::string& flags) {
  support::run_ok("reconstruct_fourier -i particles.star -o map.mrc " + flags);
  return support::correlation(support::read_cube("map.mrc"), truth);
}

class Optics : public testing::TestWithParam<Effect> {};

TEST_P(Optics, ComesBackToTheTruthOnlyWhenCorrected) {
  const support::Scratch scratch;
  const Effect& effect = GetParam();
  const double pixel = effect.real.front().pixel;
  const bool curved = effect.flags.starts_with("--ewald");
  const auto specimen = reference::Specimen::cloud(9 * pixel, 0.9 * pixel);
  const support::Cube truth = specimen.map(effect.real.front().box, pixel);
  // As in a microscope, the defocus exceeds the particle's depth: that is what parts the two beams.
  const double spread = curved ? 50 : 8;
  reference::Scene scene = reference::random_scene(
      effect.real, curved ? 600 : 300, spread * pixel * pixel / effect.real.front().wavelength());
  for (reference::Shot& shot : scene.shots) {
    shot.b_factor = 0;
    shot.scale = 1;
  }
  reference::photograph(specimen, curved, scene);

  reference::write_scene(scene);
  const double corrected = correlation_with(truth, effect.flags);
  EXPECT_GT(corrected, 0.99);
  EXPECT_NEAR(support::scale(support::read_cube("map.mrc"), truth), 1, 0.05);

  scene.groups = effect.naive;
  reference::write_scene(scene);
  EXPECT_LT(correlation_with(truth, effect.naive_flags), 0.95);
}

INSTANTIATE_TEST_SUITE_P(Blob, Optics, testing::ValuesIn(effects()),
                         [](const auto& each) { return each.param.name; });

TEST(Helix, FillsInViewsThatWereNeverTaken) {
  const support::Scratch scratch;
  reference::Specimen helix;
  for (int unit = -20; unit <= 20; ++unit) {
    const double angle = unit * 50 * std::numbers::pi / 180;
    helix.gaussians.push_back({{6 * std::cos(angle), 6 * std::sin(angle), unit * 1.0}, 1.2});
  }
  // Side views from a quarter of the circle, in a box that holds all of the helix.
  reference::Scene scene = reference::random_scene({{.box = 56, .pixel = 1, .cs = 0.1}}, 60, 400);
  for (reference::Shot& shot : scene.shots) shot.angles = {shot.angles[0] / 4, 90, shot.angles[2]};
  reference::photograph(helix, false, scene);
  reference::write_scene(scene);

  const support::Cube middle = helix.map(28, 1);
  EXPECT_GT(correlation_with(
                middle,
                "--ctf --newbox 28 --pad 4 --nr_helical_asu 5 --helical_rise 1 --helical_twist 50"),
            0.99);
  EXPECT_LT(correlation_with(middle, "--ctf --newbox 28 --pad 4"), 0.9);
  EXPECT_LT(
      correlation_with(
          middle,
          "--ctf --newbox 28 --pad 4 --nr_helical_asu 5 --helical_rise 1 --helical_twist -50"),
      0.9);
}

}  // namespace
