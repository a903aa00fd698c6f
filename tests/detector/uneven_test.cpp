// What holds for every kind of detector that is no even grid.

#include <gmock/gmock.h>

#include <random>

#include "codelets/detector/rays.hpp"
#include "support/inputs/distortion_files.hpp"
#include "support/inputs/frame_files.hpp"

namespace {

using namespace asterism;
using detector::PixelPoint;
using testing::DoubleNear;
using testing::Pointwise;

/// A detector with frames of its own shape.
struct Mounted {
  explicit Mounted(const Poni& poni)
      : detector(poni),
        shape(detector.shape.value()),
        geometry(make_geometry(poni, detector, shape[1], shape[0], detector::unit_named("r_m"))) {}

  [[nodiscard]] std::array<double, 3> place(int row, int column, PixelPoint point) const {
    detector::RunVectors places{};
    geometry.surface->locate(
        {static_cast<std::size_t>(row), static_cast<std::size_t>(column), 1, point}, places);
    return {places[0][0], places[1][0], places[2][0]};
  }

  [[nodiscard]] double solid_angle(int row, int column) const {
    std::vector<double> responses(static_cast<std::size_t>(column) + detector::widest_vector);
    find_responses(geometry,
                   {static_cast<std::size_t>(row), 0, static_cast<std::size_t>(column) + 1},
                   responses.data());
    return responses[static_cast<std::size_t>(column)];
  }

  detector::Detector detector;
  detector::Pair shape;
  detector::RadialGeometry geometry;
};

class UnevenDetectors : public testing::Test {
 protected:
  UnevenDetectors() {
    support::write_file("a.spline", support::format_linear_spline(60, 150, -2, 0.03));
    support::DetectorItem corners = support::even_corners(60, 150, {1e-4, 2e-4});
    for (double& metres : corners.values)
      metres += 1e-5 * std::generate_canonical<double, 32>(random_);
    support::save_detector(
        "a.h5", {{"pixel_corners", corners}, {"IS_FLAT", {{}, {0}}}, {"IS_CONTIGUOUS", {{}, {0}}}});
    for (const char* name : {"ImXPadS140", "Xpad_flat", "Cirpad", "Jungfrau", "Rapid"})
      kinds.push_back({.detector = name});
    kinds.push_back({.spline = "a.spline"});
    kinds.push_back({.detector_file = "a.h5"});
    for (Poni& poni : kinds) poni.distance = 0.1;
  }

  int below(int end) { return std::uniform_int_distribution(0, end - 1)(random_); }

  support::Scratch scratch;
  std::vector<Poni> kinds;

 private:
  std::mt19937 random_{5};  // NOLINT(bugprone-random-generator-seed): a failure must repeat
};

TEST_F(UnevenDetectors, AnOrientationOnlyRenumbersThePixels) {
  for (Poni poni : kinds) {
    const Mounted plain(poni);
    for (const int orientation : {1, 2, 4}) {
      poni.orientation = orientation;
      SCOPED_TRACE(io::format_poni(poni));
      const Mounted flipped(poni);
      const PixelPoint top_left =
          std::array{PixelPoint::bottom_right, PixelPoint::bottom_left, PixelPoint::top_right}.at(
              static_cast<std::size_t>(orientation / 2));
      for (int trial = 0; trial < 50; ++trial) {
        const int row = trial == 0 ? 0 : below(plain.shape[0]);
        const int column = trial == 0 ? 0 : below(plain.shape[1]);
        const int own_row = poni.reverses(0) ? plain.shape[0] - 1 - row : row;
        const int own_column = poni.reverses(1) ? plain.shape[1] - 1 - column : column;
        EXPECT_THAT(
            flipped.place(row, column, PixelPoint::centre),
            Pointwise(DoubleNear(1e-12), plain.place(own_row, own_column, PixelPoint::centre)));
        EXPECT_THAT(flipped.place(row, column, PixelPoint::top_left),
                    Pointwise(DoubleNear(1e-12), plain.place(own_row, own_column, top_left)));
        EXPECT_NEAR(flipped.solid_angle(row, column), plain.solid_angle(own_row, own_column),
                    1e-10);
        EXPECT_GT(flipped.solid_angle(row, column), 0);
      }
    }
  }
}

TEST_F(UnevenDetectors, ABinnedPixelHasTheOuterCornersOfItsParts) {
  for (Poni poni : kinds) {
    const Mounted plain(poni);
    poni.pixel = {2 * plain.detector.pixel[0], 3 * plain.detector.pixel[1]};
    SCOPED_TRACE(io::format_poni(poni));
    const Mounted binned(poni);
    ASSERT_EQ(binned.shape, (std::array{plain.shape[0] / 2, plain.shape[1] / 3}));
    for (int trial = 0; trial < 50; ++trial) {
      const int row = below(binned.shape[0]);
      const int column = below(binned.shape[1]);
      for (const auto& [point, down, along] : {std::tuple(PixelPoint::top_left, 0, 0),
                                               {PixelPoint::bottom_left, 1, 0},
                                               {PixelPoint::bottom_right, 1, 2},
                                               {PixelPoint::top_right, 0, 2}})
        EXPECT_THAT(
            binned.place(row, column, point),
            Pointwise(DoubleNear(1e-12), plain.place(2 * row + down, 3 * column + along, point)));
    }
  }
}

TEST_F(UnevenDetectors, ALinearSplineStretchesTheGrid) {
  const Mounted stretched({.distance = 1e3, .spline = "a.spline"});
  for (int trial = 0; trial < 100; ++trial) {
    const int row = below(61);
    const int column = below(151);
    EXPECT_THAT(stretched.place(row, column, PixelPoint::top_left),
                Pointwise(DoubleNear(1e-10),
                          std::array{50e-6 * (1.03 * row - 2), 40e-6 * (1.03 * column - 2), 0.0}));
    EXPECT_NEAR(stretched.solid_angle(row % 60, column % 150), 1.03 * 1.03, 1e-6);
  }
}

TEST_F(UnevenDetectors, AHexagonIsSplitAsARectangleOfItsArea) {
  const Mounted hexagons({.detector = "Pixirad1", .distance = 1});
  const auto [top, left, depth] = hexagons.place(7, 9, PixelPoint::top_left);
  const auto [bottom, right, other_depth] = hexagons.place(7, 9, PixelPoint::bottom_right);
  EXPECT_NEAR((bottom - top) * (right - left), std::sqrt(0.75) * 60e-6 * 60e-6, 1e-18);
  EXPECT_THAT(
      hexagons.place(7, 9, PixelPoint::centre),
      Pointwise(DoubleNear(1e-12), std::array{(top + bottom) / 2, (left + right) / 2, 0.0}));
}

TEST_F(UnevenDetectors, AGapIsKeptInATableThatClaimsToHaveNone) {
  support::DetectorItem corners = support::even_corners(2, 2, {1e-4, 1e-4});
  for (std::size_t i = 25; i < 48; i += 3) corners.values[i] += 5e-4;
  support::save_detector("gap.h5", {{"pixel_corners", corners}, {"IS_CONTIGUOUS", {{}, {1}}}});
  const Mounted table({.distance = 1, .detector_file = "gap.h5"});
  EXPECT_NEAR(table.place(0, 0, PixelPoint::bottom_left)[0], 1e-4, 1e-10);
  EXPECT_NEAR(table.place(1, 0, PixelPoint::top_left)[0], 6e-4, 1e-10);
}

}  // namespace
