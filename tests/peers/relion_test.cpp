// The flags for which no map is stored, against relion_reconstruct itself where it is installed.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "reference/cryo/scene.hpp"
#include "support/measures.hpp"
#include "support/process.hpp"

namespace {

using reference::Group;

struct RelionCase {
  std::string name;
  std::string flags;
  std::vector<Group> groups = {{.box = 32}};
  double defocus = 6000;
};

std::ostream& operator<<(std::ostream& out, const RelionCase& c) { return out << c.flags; }

std::vector<RelionCase> relion_cases() {
  const std::vector<Group> curved = {{.box = 32, .pixel = 0.3, .kilovolts = 100, .cs = 0.001}};
  return {{"Class", "--ctf --class 2"},
          {"MaxRes", "--ctf --maxres 14"},
          {"FinerPixel", "--ctf --angpix 2.6"},
          {"CoarserPixel", "--ctf --angpix 3.5"},
          {"NewBox", "--ctf --newbox 28"},
          {"Pad1", "--ctf --pad 1"},
          {"PhaseFlipped", "--ctf --ctf_phase_flipped"},
          {"OnlyFlip", "--ctf --only_flip_phases"},
          {"OnlyFlipOfFlipped", "--ctf --only_flip_phases --ctf_phase_flipped"},
          {"IntactPeak", "--ctf --ctf_intact_first_peak"},
          {"Merit", "--ctf --fom_weighting"},
          {"Wiener", "--ctf --fsc fsc.star"},
          {"EvenHelix", "--ctf --sym c2 --nr_helical_asu 4 --helical_twist -40 --helical_rise 4"},
          {"Premultiplied", "--ctf", {{.box = 32, .premultiplied = true}}},
          {"TwoBoxes", "--ctf", {{.box = 32}, {.box = 40, .pixel = 2.7}}},
          {"EwaldMasked", "--ewald --mask_diameter 5", curved, 100},
          {"EwaldSectors",
           "--ewald --mask_diameter 5 --sectors 3 --width_mask_edge 2 --reverse_curvature", curved,
           100},
          {"EwaldUnweighted", "--ewald --skip_mask --skip_weighting", curved, 30}};
}

class Relion : public testing::TestWithParam<RelionCase> {};

TEST_P(Relion, GivesTheSameMapFromTheSameCommand) {
  if (support::run("command -v relion_reconstruct").status != 0)
    GTEST_SKIP() << "RELION is not installed";
  const support::Scratch scratch;
  const double pixel = GetParam().groups.front().pixel;
  reference::Scene scene = reference::random_scene(GetParam().groups, 150, GetParam().defocus);
  reference::photograph(reference::Specimen::cloud(7 * pixel, pixel), false, scene);
  // Every other image is of nothing like it, so that the rows and their weights matter.
  for (std::size_t i = 0; i < scene.shots.size(); i += 2)
    scene.shots[i].angles[0] += 60 * scene.shots[i].weight;
  reference::write_scene(scene);
  std::string curve = "data_\nloop_\n_rlnSpectralIndex\n_rlnGoldStandardFsc\n";
  for (int shell = 0; shell <= 16; ++shell)
    curve += fmt::format("{} {}\n", shell, std::exp(-shell * shell / 20.0));
  support::write_file("fsc.star", curve);

  const std::string arguments = " --i particles.star --skip_gridding " + GetParam().flags;
  support::run_ok("relion_reconstruct --o theirs.mrc" + arguments);
  support::run_ok("reconstruct_fourier --o ours.mrc" + arguments);
  const support::Cube ours = support::read_cube("ours.mrc");
  const support::Cube theirs = support::read_cube("theirs.mrc");
  EXPECT_GT(support::correlation(ours, theirs), 0.999);
  EXPECT_NEAR(support::scale(ours, theirs), 1, 0.01);
}

INSTANTIATE_TEST_SUITE_P(Flags, Relion, testing::ValuesIn(relion_cases()),
                         [](const auto& each) { return each.param.name; });

}  // namespace
