#include "cryo/maps/view_histogram.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace {

constexpr std::size_t histogram_side = 48;

/// As [row][column], from views that are given as rot and tilt.
std::vector<float> shades_of_views(const std::vector<std::pair<double, double>>& views) {
  std::vector<asterism::io::ParticleImage> images;
  for (const auto& [rot, tilt] : views)
    images.emplace_back().set_angles(std::array{rot, tilt, 70.0});
  asterism::cryo::ViewHistogram histogram;
  histogram.add(images);
  asterism::io::Picture picture{1, std::vector<float>(histogram_side)};
  histogram.draw_beside(picture);
  std::vector<float> shades;
  for (auto end = picture.shades.begin(); end != picture.shades.end();) {
    end += static_cast<std::ptrdiff_t>(picture.width);
    shades.insert(shades.end(), end - histogram_side, end);
  }
  return shades;
}

TEST(ViewHistogram, HasZInTheMiddleAndJoinsOppositeViews) {
  const std::vector<float> shades = shades_of_views({{45, 1}, {225, 179}, {1, 89}, {89, 89}});
  const auto at = [&](std::size_t row, std::size_t column) {
    return shades.at(row * histogram_side + column);
  };
  EXPECT_EQ(at(23, 24), 1);
  EXPECT_EQ(at(23, 47), 0.625F);
  EXPECT_EQ(at(0, 24), 0.625F);
  EXPECT_EQ(at(23, 0), 0);
}

TEST(ViewHistogram, IsEvenForViewsFromAllSides) {
  std::mt19937 random(4);  // NOLINT(bugprone-random-generator-seed): the same views
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<std::pair<double, double>> views(500000);
  for (auto& view : views)
    view = {180 * uniform(random), std::acos(uniform(random)) * 180 / std::numbers::pi};
  const std::vector<float> shades = shades_of_views(views);
  const auto middle_row = shades.begin() + 24 * histogram_side;
  EXPECT_GT(*std::min_element(middle_row, middle_row + histogram_side), 0.7);
}

}  // namespace
