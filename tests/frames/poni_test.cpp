#include "detector/detector.hpp"
#include "support/jobs/small_frames.hpp"

namespace {

using asterism::Poni;
using asterism::detector::Detector;
using support::replaced;

using PoniFiles = support::SmallFrames;

TEST_F(PoniFiles, AsUsersSaveThem) {
  const std::string clean = method.calibration.text();
  const std::string old = "PixelSize1: 1e-3\nPixelSize2: 1e-3\nDistance: 3\nSplineFile: None\n";
  for (const std::string& text :
       {"\xEF\xBB\xBF" + replaced(clean, "\n", "\r\n\r\n"), replaced(clean, "\n", "\r"),
        replaced(replaced(clean, "Distance: ", "  DIST\t:\t"), "Rot1", "rot1"),
        "# Calibration done at 12:00\n" + old + clean.substr(0, clean.size() - 1),
        replaced(clean, "Poni1: 0.0041", "Poni1: +4.1E-3 # refined"),
        clean + "PixelSize1: 2e-4\nPixelSize2: 1.5e-4\nSplineFile: none\nParallax: False\n"}) {
    support::write_file("setup.poni", text);
    SCOPED_TRACE(text);
    expect_right_patterns("-i frames.h5");
  }
}

TEST_F(PoniFiles, FlagsOverrideTheWavelength) {
  support::write_file("setup.poni", replaced(method.calibration.text(), "Wavelength: 1e-10", ""));
  method.radial_range = {2, 12};
  expect_right_patterns("-i frames.h5 --radial-range 2,12 --wavelength 1");
  expect_right_patterns("-i frames.h5 --radial-range 2,12 --energy 12.398419843320026");
}

// The counts are those of pyFAI's masks.
TEST(NamedDetectors, HaveTheirShapesAndGaps) {
  for (const auto& [name, rows, columns, blind] : {std::tuple("Pilatus1M", 1043, 981, 73533),
                                                   {"Pilatus 1M CdTe", 1043, 981, 79383},
                                                   {"Pilatus4_1M", 1080, 1033, 69120},
                                                   {"EIGER 4M", 2167, 2070, 250330},
                                                   {"Eiger2CdTe_1M", 1062, 1028, 41112},
                                                   {"Jungfrau1M", 1064, 1030, 37080},
                                                   {"Lambda2M", 1556, 1556, 61840},
                                                   {"Lambda7M5", 2596, 2596, 185616},
                                                   {"Lambda 10M", 2596, 4676, 342416},
                                                   {"Rayonix133", 2048, 2048, 900016},
                                                   {"Maxipix2x2", 516, 516, 4112},
                                                   {"Perkin", 2048, 2048, 0},
                                                   {"Mar345", 3450, 3450, 2554284},
                                                   {"RayonixSx165", 4096, 4096, 3600424}}) {
    const Detector detector(Poni{.detector = name});
    EXPECT_EQ(detector.shape, (std::array{rows, columns})) << name;
    std::vector<std::uint8_t> mask(static_cast<std::size_t>(rows * columns));
    detector.mask_blind_pixels(columns, mask);
    EXPECT_EQ(std::ranges::count(mask, 1), blind) << name;
  }
}

TEST(NamedDetectors, APlateHasItsScanSizes) {
  for (const auto& [pixel, sides] : {std::pair(100e-6, std::array{1800, 2400, 3000, 3450}),
                                     {150e-6, {1200, 1600, 2000, 2300}}}) {
    const Detector plate(Poni{.detector = "Mar345", .pixel = {pixel, pixel}});
    for (const int side : sides) EXPECT_TRUE(plate.can_have({side, side})) << side;
    EXPECT_FALSE(plate.can_have({pixel < 120e-6 ? 2300 : 3450, pixel < 120e-6 ? 2300 : 3450}));
  }
}

TEST(NamedDetectors, OfOnePieceMayBeTurnedOrCropped) {
  const Detector panel(Poni{.detector = "Dexela2923"});
  EXPECT_TRUE(panel.can_have({3072, 3888}));
  EXPECT_FALSE(panel.can_have({1944, 1536}));
  EXPECT_FALSE(panel.can_have({3000, 3000}));
  EXPECT_TRUE(Detector(Poni{.detector = "Dexela2923", .shape = std::array{3000, 3000}})
                  .can_have({3000, 3000}));
  // Its real pixels are larger than the 51 µm of pyFAI's table.
  EXPECT_TRUE(
      Detector(Poni{.detector = "ADSC_Q4", .pixel = {81.6e-6, 81.6e-6}}).can_have({2304, 2304}));
  EXPECT_TRUE(Detector(Poni{.detector = "ADSC_Q315", .pixel = {102.6e-6, 102.6e-6}})
                  .can_have({3072, 3072}));
  EXPECT_TRUE(Detector(Poni{.detector = "ADSC_Q270", .pixel = {129.6e-6, 129.6e-6}})
                  .can_have({2084, 2084}));
}

TEST(NamedDetectors, TakeAnotherModuleSize) {
  const Detector detector(Poni{.detector = "Pilatus100k", .module = std::array{100, 487}});
  std::vector<std::uint8_t> mask(195 * 487);
  detector.mask_blind_pixels(487, mask);
  EXPECT_EQ(std::ranges::count(mask, 1), 17 * 487);
}

TEST_F(PoniFiles, AnUnknownKeyIsNamed) {
  const std::string line = std::string(command) + "-i frames.h5 --strict";
  support::write_file("setup.poni", method.calibration.text() + "Calibrant: LaB6\n");
  support::run_ok(line);
  support::write_file("setup.poni", method.calibration.text() + "Tilt: 3\n");
  support::expect_refusal(line, {"setup.poni", "Tilt"});
}

TEST(NamedDetectors, CanBeBinned) {
  const Detector eiger(Poni{.detector = "Eiger1M", .pixel = {150e-6, 150e-6}});
  EXPECT_EQ(eiger.shape, (std::array{532, 515}));
  std::vector<std::uint8_t> mask(532 * 515);
  eiger.mask_blind_pixels(515, mask);
  EXPECT_EQ(std::ranges::count(mask, 1), 19 * 515);
  EXPECT_EQ(Detector(Poni{.detector = "MAR165", .pixel = {79e-6, 79e-6}}).shape,
            (std::array{2048, 2048}));
}

}  // namespace
