// Every detector that pyFAI knows, and the files with which it describes others.

#include <zlib.h>

#include "detector/surface.hpp"
#include "support/ranks.hpp"
#include "support/refusal.hpp"

namespace {

namespace detector = asterism::detector;

class PyfaiDetectors : public testing::Test {
 protected:
  void SetUp() override {
    if (std::getenv("ASTERISM_TEST_PYTHON") == nullptr)
      GTEST_SKIP() << "ASTERISM_TEST_PYTHON is not set";
  }

  static void run_script(const std::string& task) {
    support::run_ok(
        fmt::format("\"$ASTERISM_TEST_PYTHON\" '{}' {}",
                    (support::source_folder() / "tests/peers/pyfai_detectors.py").string(), task));
  }

  support::Scratch scratch;
};

// In pixels.
double worst_misplacement(const nlohmann::json& expected, const detector::PixelSurface& surface) {
  const double pixel = std::ranges::min(expected.at("pixel").get<std::array<double, 2>>());
  double worst = 0;
  detector::RunVectors found{};
  for (std::size_t i = 0; const nlohmann::json& points : expected.at("places")) {
    const std::array<std::size_t, 2> index = expected.at("pixels").at(i++);
    for (int point = 0; const std::array<double, 3> place : points) {
      surface.locate({index[0], index[1], 1, static_cast<detector::PixelPoint>(point++)}, found);
      const double apart =
          std::hypot(found[0][0] - place[0], found[1][0] - place[1], found[2][0] - place[2]);
      worst = std::isnan(apart) ? HUGE_VAL : std::max(worst, apart / pixel);
    }
  }
  return worst;
}

void check_detector(const nlohmann::json& expected) {
  const std::string file = expected.at("poni");
  SCOPED_TRACE(file);
  const asterism::Poni poni = detector::resolve_calibration({}, file, {}, {});
  const detector::Detector found(poni);
  const detector::Pair shape = expected.at("shape");
  ASSERT_EQ(found.shape, shape);
  std::vector<std::uint8_t> mask(static_cast<std::size_t>(shape[0]) *
                                 static_cast<std::size_t>(shape[1]));
  found.mask_blind_pixels(shape[1], mask);
  EXPECT_EQ(crc32_z(0, mask.data(), mask.size()), expected.at("mask_crc").get<std::uint32_t>());
  const double worst = worst_misplacement(expected, *surface_of(poni, found, shape[1], shape[0]));
  EXPECT_LT(worst, 1e-3);
  testing::Test::RecordProperty(file, fmt::format("{:.1e}", worst));
}

TEST_F(PyfaiDetectors, HaveItsShapesMasksAndPlaces) {
  run_script("places");
  const nlohmann::json expected = support::read_json("places.json");
  EXPECT_GE(expected.at("aliases").size(), 300U);
  for (const auto& [alias, name] : expected.at("aliases").items()) {
    const auto [model, shape, is_cdte] = detector::find_named(alias);
    const detector::NamedDetector named = detector::find_named(name);
    EXPECT_TRUE(model != nullptr && model == named.model && shape == named.shape &&
                is_cdte == named.is_cdte)
        << alias;
  }
  EXPECT_GE(expected.at("detectors").size(), 140U);
  for (const nlohmann::json& one : expected.at("detectors"))
    EXPECT_NO_THROW(check_detector(one)) << one.at("poni");
}

TEST_F(PyfaiDetectors, GiveItsCurvesAndCakes) { run_script("curves"); }

}  // namespace
