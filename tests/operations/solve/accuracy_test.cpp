// The solvers against their formulas in double precision, and against the truth.

#include "support/each_device.hpp"
#include "support/inputs/cone_scan.hpp"
#include "support/jobs/sart_problem.hpp"

namespace {

using reference::Rays;
using support::ConeScan;
using support::error_inside;
using support::even_angles;
using support::relative_error;
using support::Stack;
using testing::HasSubstr;

/// keep · a + factor · b.
Stack combined(double keep, Stack a, double factor, const Stack& b) {
  for (std::size_t i = 0; i < a.values.size(); ++i)
    a.values[i] = keep * a.values[i] + factor * b.values[i];
  return a;
}

Stack divided(Stack a, const Stack& b) {
  for (std::size_t i = 0; i < a.values.size(); ++i)
    a.values[i] = b.values[i] > 1e-6 ? a.values[i] / b.values[i] : 0;
  return a;
}

double square_of(const Stack& a) {
  return std::inner_product(a.values.begin(), a.values.end(), a.values.begin(), 0.0);
}

Stack ones_like(Stack a) {
  std::ranges::fill(a.values, 1);
  return a;
}

class Solvers : public support::FixtureOnEachDevice<support::ScanRuns> {
 protected:
  /// A stack of fans, whose unknowns are just its slices. Returns the command for it.
  std::string write_fans() {
    const ConeScan scan{
        .shape = Rays::Shape::fan, .rows = 5, .angles = even_angles(15, 360), .pixel = 1.5};
    rays = scan.rays();
    const std::string line = "solve --center 32" + scan.write(0.01);
    b = support::read_tiff("scan.tif");
    return line;
  }

  Rays rays{};
  const reference::Voxels voxels{{64, 64, 5}, {1, 1, 1.5}};
  Stack b;
  Stack x = support::filled(64, 64, 5, 0);
};

TEST_P(Solvers, SirtAndOrderedSubsetsFollowTheirFormula) {
  const std::string line = write_fans() + "--iterations 3 --relaxation 0.8 --min 0.001 --max 0.03 ";
  for (const std::vector<int>& order : {std::vector{0}, {0, 2, 1}}) {
    const auto subsets = static_cast<int>(order.size());
    std::ranges::fill(x.values, 0);
    std::vector<double> residuals;
    for (int step = 0; step < 3 * subsets; ++step) {
      Rays some{rays.shape, rays.columns, rays.rows, {}};
      std::vector<Stack> views;
      for (int view = order[static_cast<std::size_t>(step % subsets)]; view < 15; view += subsets) {
        some.views.push_back(rays.views[static_cast<std::size_t>(view)]);
        views.push_back(support::pages_of(b, view, 1));
      }
      const Stack r = divided(combined(1, support::joined(views), -1, joseph(x, voxels, some)),
                              joseph(ones_like(x), voxels, some));
      x = combined(
          1, x, 0.8,
          divided(joseph(r, voxels, some, true), joseph(ones_like(r), voxels, some, true)));
      for (double& value : x.values) value = std::clamp(value, 0.001, 0.03);
      if ((step + 1) % subsets == 0)
        residuals.push_back(std::sqrt(square_of(combined(1, b, -1, joseph(x, voxels, rays)))));
    }
    EXPECT_LT(relative_error(slices(line + (subsets > 1 ? "--subsets 3" : "--algorithm sirt")), x),
              1e-4);
    EXPECT_LT(support::worst_error(support::residuals_in(last.out), residuals), 1e-4);
  }
}

TEST_P(Solvers, CglsFollowsItsFormula) {
  const std::string line = write_fans();
  Stack r = b;
  Stack p = joseph(r, voxels, rays, true);
  double square = square_of(p);
  for (int i = 0; i < 4; ++i) {
    const Stack q = joseph(p, voxels, rays);
    x = combined(1, x, square / square_of(q), p);
    r = combined(1, r, -square / square_of(q), q);
    const Stack s = joseph(r, voxels, rays, true);
    p = combined(square_of(s) / square, p, 1, s);
    square = square_of(s);
  }
  EXPECT_LT(relative_error(slices(line + "--algorithm cgls --iterations 4"), x), 1e-4);
  EXPECT_NEAR(support::residuals_in(last.out).back() / std::sqrt(square_of(r)), 1, 1e-4);
}

TEST_P(Solvers, BeatFilteredBackprojectionOnFewNoisyViewsByDefault) {
  const ConeScan scan{.angles = even_angles(21, 360)};
  const std::string flags = scan.write(0.02);
  const Stack filtered = slices("backproject --center 32" + flags);
  const Stack truth = scan.truth_for(filtered);
  const double of_filtered = error_inside(filtered, truth);
  for (const auto& [algorithm, share] :
       {std::pair("sirt", 0.9), {"os-sart", 0.9}, {"cgls", 0.9}, {"tv", 0.5}})
    EXPECT_LT(error_inside(clean_slices(fmt::format("solve --center 32 {} --algorithm {}", flags,
                                                    algorithm)),
                           truth),
              share * of_filtered)
        << algorithm;
}

TEST_P(Solvers, TakeLaminographyOffsetDetectorsAndHelices) {
  const double sine = std::sqrt(0.75);
  const std::vector<reference::Sphere> plate = {
      {{0, 0, 0}, 5, 0.02}, {{9, 3, 2}, 3, 0.04}, {{-4, 8, -3}, 4, 0.03}};
  const Rays tilted =
      Rays::circle(Rays::Shape::parallel, 32, 32,
                   {{{0, -sine, -0.5}, {}, {1, 0, 0}, {0, -0.5, sine}}}, even_angles(40, 360));
  support::write_tiff("plate.tif", project_spheres(plate, tilted));
  const std::string flags =
      " -i plate.tif --line-integrals --overall-angle 360 --center 16 --lamino-angle 60 ";
  const Stack truth = reference::sample_spheres(plate, {{32, 32, 32}});
  EXPECT_LT(relative_error(slices("solve --min 0 --sample-in-regions" + flags), truth),
            0.5 * relative_error(slices("backproject" + flags), truth));

  // A sample that is taller than the slices must not pile up in the first and the last.
  const Rays low =
      Rays::circle(Rays::Shape::parallel, 32, 8, tilted.views[0], even_angles(40, 360));
  support::write_tiff("plate.tif", project_spheres({{{0, 0, 0}, 13, 0.02}}, low));
  const Stack ball = slices("solve" + flags);
  for (int z = 0; z < 8; ++z) EXPECT_NEAR(ball(z, 16, 16), 0.02, 0.006) << z;

  const ConeScan offset{.columns = 42, .angles = even_angles(120, 360), .centre = 10};
  const Stack wide = clean_slices("solve" + offset.write());
  EXPECT_LT(error_inside(wide, offset.truth_for(wide)), 0.07);

  const ConeScan scan{.rows = 16, .angles = even_angles(240, 4 * 360)};
  Rays helix = scan.rays();
  for (double height = -30.125; reference::ViewVectors & view : helix.views)
    view[0][2] = view[1][2] = height += 0.25;
  support::write_tiff("helix.tif", project_spheres(support::chiral_spheres(), helix));
  support::write_vectors("helix.txt", helix);
  const Stack tall = slices(
      "solve -i helix.tif --line-integrals --geometry cone_vec --vectors helix.txt --iterations 5");
  EXPECT_EQ(tall.pages(), 76);
  EXPECT_LT(error_inside(tall, scan.truth_for(tall)), 0.08);
}

TEST_P(Solvers, GiveARegionAsWellAsTheWhole) {
  const ConeScan scan{.rows = 40, .angles = even_angles(180, 360)};
  const std::string line = "solve --center 32 --iterations 4" + scan.write();
  const Stack whole = slices(line);
  const Stack part = slices(line + "--x-region 9.5,-10,-1 --y-region -4.5,10,1 --region 2.5,6,1");
  EXPECT_THAT(last.err, testing::Not(HasSubstr("40 rows of each view")));
  const auto region_of = [](const Stack& all) {
    return support::make_stack(20, 15, 4,
                               [&](int z, int y, int i) { return all(22 + z, 27 + y, 41 - i); });
  };
  const Stack truth = region_of(scan.truth_for(whole));
  EXPECT_LT(relative_error(part, truth), 1.1 * relative_error(region_of(whole), truth));
}

TEST_P(Solvers, TotalVariationDoesNotDependOnTheSlabs) {
  const ConeScan scan{.columns = 96,
                      .rows = 70,
                      .angles = even_angles(10, 360),
                      .source_origin = 400,
                      .origin_detector = 200};
  const std::string line =
      "solve --center 48 --algorithm tv --iterations 8 --verbose" + scan.write(0.02);
  const Stack in_one = slices(line);
  EXPECT_THAT(last.err, HasSubstr(": 1 slabs"));
  variables += " STARPU_LIMIT_CPU_MEM=90";
  EXPECT_LT(relative_error(slices(line), in_one), 1e-5);
  EXPECT_THAT(last.err, HasSubstr(": 3 slabs"));
}

ON_EACH_DEVICE(Solvers);

}  // namespace
