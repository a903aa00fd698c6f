#include <gtest/gtest.h>

#include <numbers>

#include "operations/regrid/geometry/square.hpp"

namespace {

namespace regrid = asterism::regrid;

// Sample by sample, since counts would hide two samples that swap their voxels.
TEST(EwaldSphere, FewSamplesOfALargeFarDetectorLandInAnotherVoxelThanInDoublePrecision) {
  constexpr int side = 1024;
  constexpr double focus = 3.3 / 55e-6;
  const std::vector<double> angles = {0, 17.3, 45, 89.9, -131.2};
  for (const auto& [n, beam_x, beam_y] :
       {std::tuple(8, 509.37, 515.81), {7, 511.5, 511.5}, {7, 512.0, 512.0}}) {
    asterism::RegridOptions options;
    options.pixel_oversampling = n;
    options.angle_oversampling = 1;
    options.distance = 3.3;
    options.beam = {beam_x, beam_y};
    const asterism::Poni poni{.pixel = {55e-6, 55e-6}};
    const regrid::SquareGeometry geometry(
        options,
        regrid::make_instrument(options, poni, asterism::detector::Detector(poni), side, side, {}),
        {{side, side, side}, {1, 1, 1}, {}}, 0.2);
    const auto turns = geometry.turns_at(angles);
    double samples = 0;
    double misplaced = 0;
    for (int i = 0; i < side * n * side * n; i += 211) {
      const int along = i % (side * n), down = i / (side * n);
      const regrid::SpherePoint point =
          geometry.sampling().point(along / n, along % n, down / n, down % n);
      const double x = (along + 0.5) / n - 0.5 - beam_x, y = (down + 0.5) / n - 0.5 - beam_y;
      const double shortened = focus / std::hypot(x, y, focus);
      const double ex = x * shortened, ez = focus * (shortened - 1);
      for (std::size_t k = 0; k < angles.size(); ++k, ++samples) {
        const double angle = angles[k] * std::numbers::pi / 180;
        const bool is_same = point.layer == std::floor(y * shortened + 0.5) + side / 2.0 &&
                             std::floor(turned_x(point, turns[k])) ==
                                 std::floor(ex * std::cos(angle) + ez * std::sin(angle) + 0.5) &&
                             std::floor(turned_z(point, turns[k])) ==
                                 std::floor(ez * std::cos(angle) - ex * std::sin(angle) + 0.5);
        misplaced += is_same ? 0 : 1;
      }
    }
    EXPECT_LT(misplaced / samples, 2e-4) << n << ' ' << beam_x;
  }
}

}  // namespace
