// Projections against the double-precision reference and closed forms, and their adjoint.

#include <hwy/targets.h>

#include "asterism/project.hpp"
#include "base/scoped_variables.hpp"
#include "reference/cryo/projection.hpp"
#include "support/caller_memory.hpp"
#include "support/each_device.hpp"
#include "support/inputs/maps.hpp"
#include "support/measures.hpp"

namespace {

using reference::Group;
using reference::ProjectionMethod;
using support::Cube;
using support::read_floats;
using support::relative_error;

std::vector<asterism::Particle> particles_of(const reference::Scene& scene) {
  std::vector<asterism::Particle> particles;
  for (const reference::Shot& s : scene.shots) {
    particles.push_back({s.angles[0], s.angles[1], s.angles[2], s.shift[0], s.shift[1], s.defocus_u,
                         s.defocus_v, s.defocus_angle, s.phase_shift});
    particles.back().b_factor = s.b_factor;
    particles.back().scale = s.scale;
  }
  return particles;
}

template <class A, class B>
double dot(const std::vector<A>& a, const std::vector<B>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

class MapProjections : public support::OnEachDevice {
 protected:
  static constexpr double tolerance = 2e-5;

  static bool is_on_gpu() { return GetParam() == "Gpu"; }
  static asterism::RuntimeOptions on_the_device() {
    return {.device = is_on_gpu() ? asterism::DeviceKind::cuda : asterism::DeviceKind::cpu};
  }
  static void run_here(const std::string& line) {
    support::call_ok(fmt::format("ASTERISM_DEVICE={} {}", is_on_gpu() ? "cuda" : "cpu", line));
  }

  /// Of a map of noise, in which every frequency counts.
  static double error_with(const std::vector<Group>& groups, const std::string& flags,
                           const ProjectionMethod& method = {}, int box = 0, double voxel = 0) {
    const Group& first = groups.front();
    reference::Scene scene = reference::random_scene(groups, 9, 900 * std::pow(first.pixel, 2));
    scene.shots[0].angles = {0, 0, 0};
    scene.shots[1].angles = {0, 90, 90};
    scene.shots[2].angles = {45, 90, 0};
    scene.shots[3].flip = scene.shots[4].flip = true;
    reference::write_scene(scene);
    const Cube map = support::with_noise(support::empty_cube(box > 0 ? box : first.box), 1);
    if (voxel == 0) voxel = first.pixel;
    support::write_cube("map.mrc", map, voxel);
    run_here("asterism project -i map.mrc --particles particles.star -o out " + flags);
    return relative_error(read_floats("out.mrcs"), project(map, voxel, scene, method));
  }

  /// Through arrays of any layout.
  std::vector<float> apply(asterism::MapProjector& a, const std::vector<double>& values, int box,
                           bool is_adjoint, const std::vector<int>& chosen = {}) {
    const bool is_there = random() % 2 == 0 && is_on_gpu();
    const support::CallerArray<float> given({values.begin(), values.end()},
                                            {std::ssize(values) / box / box, box, box}, is_there,
                                            &random);
    support::CallerResult<float> result;
    is_adjoint ? a.adjoint(given.view(), result.destination(is_there, &random), chosen)
               : a.forward(given.view(), result.destination(is_there, &random), chosen);
    return result.array->values();
  }

  std::vector<double> noise(std::size_t count) {
    std::vector<double> values(count);
    for (double& value : values) value = std::normal_distribution<float>()(random);
    return values;
  }

  std::mt19937 random{5};  // NOLINT(bugprone-random-generator-seed): the same cases
};

TEST_P(MapProjections, FollowTheFormulasForEachBox) {
  for (const int box : {4, 5, 16, 21, 22, 36})
    EXPECT_LT(error_with({{.box = box}}, ""), tolerance) << box;
}

TEST_P(MapProjections, FollowTheFormulasForEachSetting) {
  EXPECT_LT(error_with({Group()}, "--no-ctf", {.has_ctf = false}), tolerance);
  EXPECT_LT(error_with({Group()}, "--ctf_phase_flip", {.phase_flipped = true}), tolerance);
  EXPECT_LT(error_with({Group()}, "--ctf_intact_first_peak", {.intact_first_peak = true}),
            tolerance);
  EXPECT_LT(error_with({Group()}, "--maxres 17", {.radius = 8}), tolerance);
  EXPECT_LT(error_with({Group()}, "--maxres 100", {.radius = 2}), tolerance);
}

TEST_P(MapProjections, HaveTheOpticsOfEachGroup) {
  EXPECT_LT(error_with({{.pixel = 1.1,
                         .tilt = {1.5, -1},
                         .odd = {0.5, -0.7, 4, 0, 0, -6},
                         .even = {2.1, 1, 3, -2, 5, -0.3, 2, 1, -4},
                         .magnification = {1.03, 0.03, -0.01, 0.98}},
                        {.pixel = 1.23, .kilovolts = 200, .premultiplied = true}},
                       "--angpix 1.1"),
            tolerance);
}

TEST_P(MapProjections, ResampleAMapOfAnotherBoxOrPixel) {
  EXPECT_LT(error_with({{.box = 24, .pixel = 2}}, "", {.voxel_length = 2}, 12, 4), tolerance);
  EXPECT_LT(error_with({{.box = 14, .pixel = 4}}, "", {.voxel_length = 0.5}, 28, 2), tolerance);
  EXPECT_LT(error_with({{.box = 23, .pixel = 2}}, "", {}, 17, 2), tolerance);
}

TEST_P(MapProjections, AreTheLineIntegralsOfGaussians) {
  reference::Scene scene = reference::random_scene({{.box = 48, .pixel = 2}}, 5, 2000);
  const auto specimen = reference::Specimen::cloud(8, 4);
  reference::photograph(specimen, false, scene);
  reference::write_scene(scene);
  support::write_cube("map.mrc", specimen.map(48, 2), 2);
  run_here("asterism project -i map.mrc --particles particles.star -o out");
  EXPECT_LT(relative_error(read_floats("out.mrcs"), read_floats("particles1.mrcs")), 0.01);
}

TEST_P(MapProjections, AreSubtractedWithinTheMask) {
  const reference::Scene scene = reference::random_scene({Group()}, 7);
  reference::write_scene(scene);
  Cube map = support::with_noise(support::empty_cube(20), 0.1);
  Cube mask = support::empty_cube(20);
  mask.for_each([&](int x, int y, int z) { mask(x, y, z) = x > y + z ? 0.75 : 0; });
  support::write_cube("map.mrc", map, 3);
  support::write_cube("mask.mrc", mask, 3);
  map.for_each([&](int x, int y, int z) { map(x, y, z) *= mask(x, y, z); });
  for (const double sign : {1, -1}) {
    std::vector<double> expected = read_floats("particles1.mrcs");
    std::ranges::transform(expected, project(map, 3, scene), expected.begin(),
                           [&](double stored, double seen) { return sign * stored - seen; });
    run_here(
        fmt::format("asterism project -i map.mrc --mask mask.mrc --particles particles.star "
                    "--subtract -o out {}",
                    sign < 0 ? "--invert" : ""));
    EXPECT_LT(relative_error(read_floats("out.mrcs"), expected), tolerance);
  }
}

TEST_P(MapProjections, HaveAnExactAdjoint) {
  asterism::Runtime runtime(on_the_device());
  for (int trial = 0; trial < 12; ++trial) {
    const int box = 4 + static_cast<int>(random() % 30);
    const reference::Scene scene =
        reference::random_scene({{.box = box}}, 1 + static_cast<int>(random() % 12));
    asterism::MapProjector a(runtime,
                             {.max_resolution = trial % 3 == 0 ? 13 : 1,
                              .image_pixel_size = 3,
                              .particles = particles_of(scene),
                              .optics_groups = {{300, 2.7, 0.1}}},
                             box);
    const Cube x = support::with_noise(support::empty_cube(box), 1);
    const std::vector<float> ax = apply(a, x.values, box, false);
    const std::vector<double> y = noise(ax.size());
    const std::vector<float> ty = apply(a, y, box, true);
    EXPECT_NEAR(dot(ax, y), dot(ty, x.values), 1e-6 * std::sqrt(dot(ax, ax) * dot(y, y))) << box;
    EXPECT_LT(relative_error(apply(a, y, box, true), ty), 1e-6) << "a second call";
    if (trial % 3 != 0) {
      EXPECT_LT(relative_error(ax, project(x, 3, scene)), tolerance) << box;
    }
  }
}

// Enough images for several batches, and for several chunks of each on a GPU.
TEST_P(MapProjections, OfChosenImagesAreThoseOfAll) {
  constexpr int box = 96;
  constexpr std::ptrdiff_t size = std::ptrdiff_t{box} * box;
  const reference::Scene scene = reference::random_scene({{.box = 4}}, 1001);
  asterism::Runtime runtime(on_the_device());
  asterism::MapProjector a(
      runtime,
      {.image_pixel_size = 3, .particles = particles_of(scene), .optics_groups = {{300, 2.7, 0.1}}},
      box);
  const std::vector<double> x = noise(size * box);
  const std::vector<float> all = apply(a, x, box, false);
  const std::vector<int> chosen = {1000, 3, 600, 3, 0};
  std::vector<double> expected;
  std::vector<double> spread(all.size());
  for (const int image : chosen) {
    for (std::ptrdiff_t i = image * size; i < (image + 1) * size; ++i) {
      expected.push_back(all.begin()[i]);
      spread.begin()[i] += expected.back();
    }
  }
  EXPECT_LT(relative_error(apply(a, x, box, false, chosen), expected), 2e-6);
  EXPECT_LT(relative_error(apply(a, expected, box, true, chosen), apply(a, spread, box, true)),
            2e-6);
}

// Insertion drops each image's mean and changes the map near its edge, and the two treat the rim of
// their spheres differently. So the images have no mean and no fine detail, and the map no edge.
TEST_P(MapProjections, AreTheAdjointOfTrilinearInsertion) {
  constexpr int box = 32;
  reference::Scene scene = reference::random_scene({{.box = box}}, 40);
  reference::photograph(reference::Specimen::cloud(20, 5), false, scene);
  for (reference::Shot& shot : scene.shots) {
    const double mean = std::accumulate(shot.pixels.begin(), shot.pixels.end(), 0.0) / (box * box);
    for (double& pixel : shot.pixels) pixel -= mean;
  }
  reference::write_scene(scene);
  Cube x = support::with_noise(support::empty_cube(box), 1);
  x.for_each([&](int i, int j, int k) { x(i, j, k) *= std::hypot(i, j, k) < 15 ? 1 : 0; });
  support::write_cube("map.mrc", x, 3);
  run_here("asterism project -i map.mrc --particles particles.star -o out");
  run_here("reconstruct_fourier -i particles.star --interpolation trilinear --iter 0 -o sum.mrc");
  // Projection divides its inverse FFT by the image's pixels, and insertion by the padded voxels.
  const double ours = dot(read_floats("out.mrcs"), read_floats("particles1.mrcs"));
  EXPECT_NEAR(8 * box * dot(x.values, read_floats("sum.mrc")) / ours, 1, 1e-5);
}

ON_EACH_DEVICE(MapProjections);

TEST(ProjectionTeams, AndSimdTargetsAllGiveTheSameImagesAndAdjoint) {
  const reference::Scene scene = reference::random_scene({Group()}, 15);
  const Cube map = support::with_noise(support::empty_cube(20), 1);
  const std::vector<double> expected = project(map, 3, scene);
  const std::vector<float> x(map.values.begin(), map.values.end());
  const support::CallerArray<float> given(x, {20, 20, 20}, false);
  for (int team = 1; const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    asterism::ScopedVariables variables;
    team = 4 - team;
    variables.set("STARPU_NCPU", std::to_string(team));
    variables.set("ASTERISM_TEAM_SIZE", std::to_string(team));
    asterism::Runtime runtime({.device = asterism::DeviceKind::cpu});
    asterism::MapProjector a(runtime,
                             {.image_pixel_size = 3,
                              .particles = particles_of(scene),
                              .optics_groups = {{300, 2.7, 0.1}}},
                             20);
    support::CallerResult<float> ax;
    support::CallerResult<float> back;
    a.forward(given.view(), ax.destination(false));
    a.adjoint(ax.array->view(), back.destination(false));
    EXPECT_LT(relative_error(ax.array->values(), expected), 2e-5) << hwy::TargetName(target);
    EXPECT_NEAR(dot(back.array->values(), x) / dot(expected, expected), 1, 1e-5);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
