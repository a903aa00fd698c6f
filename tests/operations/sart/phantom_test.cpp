// Objects whose projections are known without any projector.

#include <numeric>

#include "support/each_device.hpp"
#include "support/jobs/sart_problem.hpp"

namespace {

using reference::Sart;
using support::even_angles;
using support::read_tiff;
using support::relative_error;
using support::Stack;

struct Disc {
  double x;
  double y;
  double radius;
  double density;
};

constexpr std::array<Disc, 3> discs = {
    {{0, 0, 40, 0.01}, {18, 12, 9, 0.02}, {-15, -20, 7, -0.005}}};

Stack chords(const Sart& method) {
  Stack sinogram{method.rays, static_cast<int>(method.views.size()), {}};
  for (int i = 0; i < sinogram.height * method.rays; ++i) {
    const auto [x, y, run, rise] = method.ray(i / method.rays, i % method.rays);
    double& sum = sinogram.values.emplace_back();
    for (const Disc& disc : discs) {
      const double miss = ((disc.x - x) * rise - (disc.y - y) * run) / std::hypot(run, rise);
      sum += 2 * disc.density * std::sqrt(std::max(0.0, disc.radius * disc.radius - miss * miss));
    }
  }
  return sinogram;
}

// Each pixel is the mean of 8 x 8 samples.
Stack picture(int columns, int rows) {
  Stack image{columns, rows, std::vector<double>(static_cast<std::size_t>(columns * rows))};
  for (int v = 0; v < 8 * rows; ++v) {
    for (int u = 0; u < 8 * columns; ++u) {
      for (const Disc& disc : discs) {
        if (std::hypot((u + 0.5) / 8 - columns / 2.0 - disc.x,
                       rows / 2.0 - (v + 0.5) / 8 - disc.y) < disc.radius)
          image(0, v / 8, u / 8) += disc.density / 64;
      }
    }
  }
  return image;
}

double mean_around(const Stack& slices, int page, int row, int column) {
  double sum = 0;
  for (int i = 0; i < 36; ++i) sum += slices(page, row - 3 + i / 6, column - 3 + i % 6);
  return sum / 36;
}

class SartPhantom : public support::OnEachDevice {
 protected:
  static Stack slices(const std::string& flags) {
    run_there("asterism sart -o out.tif " + flags);
    return read_tiff("out.tif");
  }

  /// The discs' scan, with all its lengths multiplied by `unit`.
  static std::string scan_discs(bool is_fan, double unit = 1) {
    const reference::Circle circle{is_fan ? 1.5 : 1, is_fan ? 200.0 : 0, is_fan ? 100.0 : 0, 3.25};
    support::write_tiff(
        "sino.tif", chords({.rays = 120,
                            .is_fan = is_fan,
                            .views = vectors_of(even_angles(150, is_fan ? 360 : 180), circle)}));
    std::string flags = fmt::format(
        "-i sino.tif --sinogram --size 100,90 --center 56.75 --voxel-size {} --detector-width {} ",
        unit, circle.detector_width * unit);
    if (!is_fan) return flags;
    return flags + fmt::format("--geometry fanflat --source-origin {} --origin-detector {} ",
                               200 * unit, 100 * unit);
  }
};

TEST_P(SartPhantom, OneViewOfAConstantGivesItBackEvenBeyondTheDetector) {
  for (const bool is_fan : {false, true}) {
    const Sart method{80, 70,     40,
                      1,  is_fan, reference::vectors_of({33, 120}, {1, is_fan ? 150.0 : 0, 0, 0})};
    const Stack constant{80, 70, std::vector<double>(std::size_t{80} * 70, 0.375)};
    support::write_tiff("sino.tif", method.project(constant));
    support::write_vectors("vectors.txt", method.views);
    const Stack ours = slices(fmt::format(
        "-i sino.tif --sinogram --size 80,70 --iterations 1 --vectors vectors.txt --geometry {}",
        is_fan ? "fanflat_vec" : "parallel_vec"));
    EXPECT_THAT(ours.values, testing::Each(testing::DoubleNear(0.375, 1e-6)));
  }
}

TEST_P(SartPhantom, DiscsProjectToTheirChords) {
  support::write_tiff("discs.tif", picture(100, 90));
  for (const bool is_fan : {false, true}) {
    // With next to no relaxation, the residual is that of the start.
    const std::string out = run_there("asterism sart -o out.tif " + scan_discs(is_fan) +
                                      "--start discs.tif --iterations 1 --relaxation 1e-9");
    const std::vector<double> exact = read_tiff("sino.tif").values;
    const double norm =
        std::sqrt(std::inner_product(exact.begin(), exact.end(), exact.begin(), 0.0));
    EXPECT_LT(support::residuals_in(out).at(0), 0.015 * norm);
  }
}

TEST_P(SartPhantom, DiscsComeBackInPlace) {
  for (const bool is_fan : {false, true}) {
    const Stack ours = slices(scan_discs(is_fan) + "--sweeps 4 --relaxation 0.5 --min 0");
    EXPECT_LT(relative_error(ours, picture(100, 90)), 0.06);
    EXPECT_NEAR(mean_around(ours, 0, 45 - 12, 50 + 18), 0.03, 3e-4);
    EXPECT_NEAR(mean_around(ours, 0, 45 + 20, 50 - 15), 0.005, 1e-4);
  }
}

TEST_P(SartPhantom, EveryUnitOfLengthGivesTheSamePicture) {
  for (const bool is_fan : {false, true}) {
    const Stack usual = slices(scan_discs(is_fan));
    for (const double unit : {1e-4, 7e-4, 1e3}) {
      Stack ours = slices(scan_discs(is_fan, unit));
      for (double& value : ours.values) value *= unit;
      EXPECT_LT(relative_error(ours, usual), 1e-5) << unit;
    }
  }
}

TEST_P(SartPhantom, ARawScanGetsTheCentreAndGreyValuesOfBackproject) {
  support::run_ok(
      "asterism simulate scan --width 96 --height 24 --views 150 --center 46.5 -o s.h5");
  const std::string flags = " -i s.h5 --pixel-size 2e-6 --remove-rings 5 ";
  const std::string centre = run_there("asterism backproject -o direct.tif" + flags);
  const std::string out =
      run_there("asterism sart -o out.tif --flip-rows --sweeps 4 --relaxation 0.5" + flags);
  EXPECT_THAT(out, testing::StartsWith(centre));
  const Stack direct = read_tiff("direct.tif");
  const Stack ours = read_tiff("out.tif");
  const double middle = mean_around(direct, 12, 48, 48);
  EXPECT_NEAR(mean_around(ours, 12, 48, 48), middle, 0.02 * middle);
  EXPECT_LT(relative_error(ours, direct), 0.15);
}

ON_EACH_DEVICE(SartPhantom);

}  // namespace
