// The Projector against Joseph's method in double precision, its transpose, and closed forms.

#include "asterism/projector.hpp"
#include "support/caller_memory.hpp"
#include "support/each_device.hpp"
#include "support/inputs/cone_scan.hpp"

namespace {

using namespace asterism;
using reference::Rays;
using reference::Voxels;
using support::relative_error;
using support::Stack;
using Shape = Rays::Shape;

ProjectionGeometry as_geometry(const Rays& rays) {
  ProjectionGeometry geometry{static_cast<BeamShape>(rays.shape), rays.columns, rays.rows, {}};
  for (const auto& [source, middle, u, v] : rays.views)
    geometry.views.push_back({source, middle, u, v});
  return geometry;
}

class Projections : public support::OnEachDevice {
 protected:
  [[nodiscard]] static bool is_on_gpu() { return GetParam() == "Gpu"; }
  static RuntimeOptions on_the_device(std::optional<std::size_t> memory = {}) {
    return {.device = is_on_gpu() ? DeviceKind::cuda : DeviceKind::cpu, .memory_limit = memory};
  }

  /// Through arrays of any layout.
  std::vector<float> apply(Projector& a, const Stack& values, bool is_transposed) {
    const bool is_there = layouts() % 2 == 0 && is_on_gpu();
    const support::CallerArray<float> given({values.values.begin(), values.values.end()},
                                            {values.pages(), values.height, values.width}, is_there,
                                            &layouts);
    support::CallerResult<float> result;
    is_transposed ? a.adjoint(given.view(), result.destination(is_there, &layouts))
                  : a.forward(given.view(), result.destination(is_there, &layouts));
    return result.array->values();
  }

  void expect_joseph(Runtime& runtime, const Voxels& voxels, const Rays& rays) {
    Projector a(runtime, {voxels.size, voxels.side, voxels.centre}, as_geometry(rays));
    const Stack x = support::random_stack(voxels.size[0], voxels.size[1], voxels.size[2], -300,
                                          1000, 1.0 / 1024);
    const Stack y = support::random_stack(
        rays.columns, rays.rows, static_cast<int>(rays.views.size()), -300, 1000, 1.0 / 1024);
    const std::vector<float> ax = apply(a, x, false);
    const std::vector<float> ty = apply(a, y, true);
    // The values are noise, so the rounding of a ray's place shows in full.
    const double tolerance =
        double{std::numeric_limits<float>::epsilon()} * std::max(voxels.size[2], 170);
    EXPECT_LT(relative_error(ax, joseph(x, voxels, rays).values), tolerance);
    EXPECT_LT(relative_error(ty, joseph(y, voxels, rays, true).values), tolerance);
    EXPECT_NEAR(std::inner_product(ax.begin(), ax.end(), y.values.begin(), 0.0) /
                    std::inner_product(ty.begin(), ty.end(), x.values.begin(), 0.0),
                1, 1e-5);
    EXPECT_LT(relative_error(apply(a, x, false), ax), 1e-6) << "a second call";
  }

  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  }
  int whole(int low, int high) { return std::uniform_int_distribution(low, high)(random); }

  std::mt19937 random{11};  // NOLINT(bugprone-random-generator-seed): the same cases
  /// Apart from `random`, so that both devices get the same geometries.
  std::mt19937 layouts{12};  // NOLINT(bugprone-random-generator-seed): the same cases
  const std::vector<double> angles = {0, 17, 44, 90, 133.3, 180, 251, 300};
};

TEST_P(Projections, AreJosephsForEachKindOfBeam) {
  Runtime runtime(on_the_device());
  const std::map<std::string, std::pair<Shape, reference::ViewVectors>> beams = {
      {"parallel", {Shape::parallel, {{{0, -1, 0}, {0, 0, 0}, {1, 0, 0}, {0, 0, 1}}}}},
      {"finer pixels", {Shape::parallel, {{{0, -1, 0}, {1.3, 0, 0.4}, {0.45, 0, 0}, {0, 0, 0.6}}}}},
      {"coarser pixels", {Shape::parallel, {{{0, -1, 0}, {0, 0, 0}, {2.5, 0, 0}, {0, 0, -3.1}}}}},
      {"laminography",
       {Shape::parallel, {{{0, -0.866, -0.5}, {0, 0, 0}, {1, 0, 0}, {0, -0.5, 0.866}}}}},
      {"steep", {Shape::parallel, {{{0, -0.5, -0.866}, {0, 0, 0}, {1, 0, 0}, {0, -0.866, 0.5}}}}},
      {"fan", {Shape::fan, {{{0, -60, 0}, {2, 30, 0}, {1.5, 0, 0}, {0, 0, 1}}}}},
      {"fan with tall rows", {Shape::fan, {{{0, -60, 0}, {2, 30, 0}, {1.5, 0, 0}, {0, 0, 1.5}}}}},
      {"cone", {Shape::cone, {{{0, -400, 0}, {0, 200, 0}, {1.5, 0, 0}, {0, 0, 1.5}}}}},
      {"cone with a shifted detector",
       {Shape::cone, {{{3, -300, 2}, {-7, 150, 5}, {-1.2, 0.1, 0}, {0, 0, -1.7}}}}},
      {"wide cone", {Shape::cone, {{{0, -35, 0}, {0, 35, 0}, {2, 0, 0}, {0, 0, 2}}}}},
      {"rolled cone",
       {Shape::cone, {{{0, -400, 0}, {0, 200, 0}, {1.5, 0, 0.2}, {-0.2, 0.1, 1.5}}}}}};
  // The kernels differ with the height of a column.
  for (const int height : {1, 20, 70, 290}) {
    for (const auto& [name, beam] : beams) {
      SCOPED_TRACE(fmt::format("{}, {} high", name, height));
      const int rows =
          7 + static_cast<int>(height / std::max(std::abs(beam.second[3][2]) / 1.5, 1.0));
      expect_joseph(runtime, {{23, 19, height}},
                    Rays::circle(beam.first, 27, rows + (rows + height) % 2, beam.second, angles));
    }
  }
}

TEST_P(Projections, AreJosephsForRandomGeometriesInManySlabsAndBlocks) {
  Runtime runtime(on_the_device(std::size_t{2} << 20U));
  for (int round = 0; round < 60; ++round) {
    SCOPED_TRACE(round);
    const auto sided = [&](double low, double high) {
      return between(low, high) * (random() % 4 == 0 ? -1 : 1);
    };
    const Voxels voxels{{whole(1, 40), whole(1, 40), whole(1, 45)},
                        {sided(0.7, 1.4), sided(0.7, 1.4), sided(0.5, 2)},
                        {between(-2, 2), between(-2, 2), between(-1, 1)}};
    const auto shape = static_cast<Shape>(round % 3);
    const double lean = shape == Shape::fan || round % 2 == 0 ? 0 : 0.4;
    const auto leaning = [&] { return lean * between(-1, 1); };
    const double height = between(-1, 1);
    const reference::ViewVectors first = {
        {{between(-9, 9), -between(90, 300), shape == Shape::fan ? height : 100 * leaning()},
         {between(-3, 3), between(0, 99), height},
         {sided(0.6, 2), between(-0.2, 0.2), leaning()},
         {leaning(), leaning(), sided(0.6, 2)}}};
    std::vector<double> degrees(static_cast<std::size_t>(whole(3, 37)));
    for (double& angle : degrees) angle = between(-400, 400);
    expect_joseph(runtime, voxels,
                  Rays::circle(shape, whole(20, 50), whole(8, 40), first, degrees));
  }
}

TEST_P(Projections, OfSpheresAreTheirClosedForm) {
  const support::ConeScan scan{.rows = 64, .angles = angles};
  const Stack volume =
      reference::sample_spheres(support::chiral_spheres(), {{128, 128, 128}, {0.5, 0.5, 0.5}});
  support::write_tiff("volume.tif", volume);
  support::write_angles("angles.txt", angles);
  const auto error_of = [&](const std::string& flags, const Rays& rays) {
    support::fs::remove("views.tif");
    run_there("asterism forward -i volume.tif -o views.tif --strict --voxel-size 0.5 " + flags);
    return relative_error(support::read_tiff("views.tif"),
                          project_spheres(support::chiral_spheres(), rays));
  };
  // Voxels round the spheres' edges off.
  constexpr double tolerance = 0.012;
  const std::string listed = " --angles angles.txt --detector 64,64 ";
  EXPECT_LT(error_of(listed + scan.beam_flags(), scan.rays()), tolerance);
  EXPECT_GT(error_of(listed + scan.beam_flags() + "--reverse-rotation", scan.rays()),
            4 * tolerance);
  EXPECT_GT(error_of(listed + scan.beam_flags() + "--center 32.5", scan.rays()), 2 * tolerance);
  const support::ConeScan offset{
      .columns = 50, .rows = 30, .angles = support::even_angles(7, 360), .centre = 20.25};
  EXPECT_LT(
      error_of(scan.beam_flags() + "--detector 50,30 --views 7 --center 20.25", offset.rays()),
      tolerance);
  const double sine = std::sqrt(0.75);
  const Rays tilted = Rays::circle(Shape::parallel, 64, 64,
                                   {{{0, -sine, -0.5}, {}, {1, 0, 0}, {0, -0.5, sine}}}, angles);
  EXPECT_LT(error_of(listed + "--lamino-angle 60", tilted), tolerance);
  support::write_vectors("tilted.txt", tilted);
  EXPECT_LT(error_of("--detector 64,64 --geometry parallel3d_vec --vectors tilted.txt", tilted),
            tolerance);
  support::write_vectors("cone.txt", scan.rays());
  EXPECT_LT(error_of("--detector 64,64 --geometry cone_vec --vectors cone.txt", scan.rays()),
            tolerance);
  const support::ConeScan fans{.shape = Shape::fan, .rows = 64, .angles = angles};
  support::write_tiff("volume.tif", reference::sample_spheres(support::chiral_spheres(),
                                                              {{128, 128, 64}, {0.5, 0.5, 1.5}}));
  EXPECT_LT(error_of(listed + fans.beam_flags(), fans.rays()), tolerance);
}

TEST_P(Projections, OfAHelixRiseByItsPitch) {
  Runtime runtime(on_the_device());
  const std::vector<double> turns = {-360, -100, 0, 250, 540};
  Rays rays = support::ConeScan{.angles = turns}.rays();
  for (std::size_t i = 0; i < turns.size(); ++i)
    rays.views[i][0][2] = rays.views[i][1][2] = 8 * turns[i] / 360;
  Projector a(runtime, {{128, 128, 128}, {0.5, 0.5, 0.5}},
              geometry_of({.beam = BeamShape::cone,
                           .columns = 64,
                           .rows = 24,
                           .angles = turns,
                           .detector_width = 1.5,
                           .source_origin = 150,
                           .origin_detector = 75,
                           .pitch = 8}));
  const Stack volume =
      reference::sample_spheres(support::chiral_spheres(), {{128, 128, 128}, {0.5, 0.5, 0.5}});
  EXPECT_LT(relative_error(apply(a, volume, false),
                           project_spheres(support::chiral_spheres(), rays).values),
            0.012);
}

ON_EACH_DEVICE(Projections);

}  // namespace
