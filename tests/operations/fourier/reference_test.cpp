// Pins the reference itself to known values, before the product is held against it.

#include <gmock/gmock.h>

#include "reference/cryo/reconstruction.hpp"
#include "support/measures.hpp"

namespace reference {
namespace {

TEST(Reference, HasTheKnownPoseMatrix) {
  const Rotation to_volume = Shot{.angles = {30, 40, 50}}.to_volume();
  EXPECT_NEAR(to_volume[0][0], 0.043412, 1e-6);
  EXPECT_NEAR(to_volume[1][0], 0.909616, 1e-6);
  EXPECT_NEAR(to_volume[2][1], 0.492404, 1e-6);
  EXPECT_NEAR(to_volume[0][2], 0.556670, 1e-6);
}

TEST(Reference, HasTheKnownCtf) {
  const Wave wave({.pixel = 1}, {.defocus_u = 15000, .defocus_v = 14000, .defocus_angle = 30}, 2, 1,
                  20);
  EXPECT_NEAR(std::sin(wave.gamma), -0.797165, 1e-6);
}

TEST(Reference, HasTheKnownBlob) {
  const KaiserBessel blob;
  EXPECT_NEAR(blob.value(1), 0.114981, 1e-6);
  EXPECT_NEAR(blob.transform(0), 1.720606, 1e-6);
  EXPECT_NEAR(blob.transform(0.25) / blob.transform(0), 0.770301, 1e-6);
}

TEST(Reference, RecoversAnAnalyticSpecimen) {
  const Specimen specimen = Specimen::cloud(9, 3.6);
  Scene scene = random_scene({{.box = 20}}, 100, 1500);
  photograph(specimen, false, scene);
  for (const auto kernel :
       {Method::Kernel::blob, Method::Kernel::nearest, Method::Kernel::trilinear}) {
    const support::Cube map = reconstruct(scene, {.kernel = kernel});
    EXPECT_GT(support::correlation(map, specimen.map(20, 3)), 0.99);
    EXPECT_NEAR(support::scale(map, specimen.map(20, 3)), 1, 0.03);
  }
}

}  // namespace
}  // namespace reference
