// Where the box is placed, and how the outputs say so.

#include "io/hdf5/hdf5.hpp"
#include "support/jobs/small_series.hpp"

namespace {

using support::read_cxi;
using support::run_ok;

class Boxes : public support::SmallSeries {
 protected:
  /// Runs without the method's box, and then gives the method the box that out.cxi states.
  void place_box(const std::string& flags) {
    support::write_file("setup.poni", method.calibration.value().text());
    run_ok(fmt::format(
        "asterism regrid -i frames.h5 --angles angles.txt --poni setup.poni --oversampling-img 3 "
        "--oversampling-rot 3 --axis {} -o out.cxi {}",
        fmt::join(method.axis, ","), flags));
    method.size = {0, 0, 0};
    method.centre = method.voxel_size = {0, 0, 0};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::vector<double> q =
          support::read_dataset("out.cxi", fmt::format("/entry_1/data_1/q{}", "xyz"[axis]));
      (*method.size)[axis] = static_cast<int>(q.size());
      (*method.centre)[axis] = q.at(q.size() / 2);
      (*method.voxel_size)[axis] = (q.back() - q.front()) / static_cast<double>(q.size() - 1);
    }
    expect_right_file();
  }

  static double samples() {
    const std::vector<double> counts = read_cxi("counts");
    return std::reduce(counts.begin(), counts.end());
  }

  /// The most empty planes that any face of the box has.
  [[nodiscard]] int widest_margin() const {
    const std::array size = method.size.value();
    std::array first = size, last = size;
    for (int i = 0; const double count : read_cxi("counts")) {
      const std::array place = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
      for (std::size_t axis = 0; axis < 3 && count > 0; ++axis) {
        first[axis] = std::min(first[axis], place[axis]);
        last[axis] = std::min(last[axis], size[axis] - 1 - place[axis]);
      }
      ++i;
    }
    return std::max(std::ranges::max(first), std::ranges::max(last));
  }
};

TEST_F(Boxes, OnAnArmJustHoldTheScan) {
  use_arm();
  place_box("");
  EXPECT_EQ(samples(), 27 * 37 * 27 * 9);
  EXPECT_LE(widest_margin(), 2);
  const reference::Triple centre = method.centre.value();
  const std::array size = method.size.value();

  place_box("--shape 9,10,12");
  EXPECT_EQ(method.centre, centre);
  EXPECT_THAT(method.size.value(), testing::ElementsAre(12, 10, 9));

  place_box(fmt::format("--center {},{},{}", centre[0] + 2e-3, centre[1], centre[2]));
  EXPECT_NEAR(method.centre.value()[0], centre[0] + 2e-3, 1e-12);
  EXPECT_EQ(samples(), 27 * 37 * 27 * 9);

  support::Stack mask = support::random_stack(37, 27, 1, 0, 1, 0);
  std::fill_n(mask.values.begin(), 37 * 20, 1);
  support::write_tiff("mask.tif", mask);
  method.mask = mask.values;
  place_box("--mask mask.tif");
  EXPECT_EQ(samples(), 27 * 37 * 7 * 9);
  EXPECT_LE(widest_margin(), 2);
  EXPECT_NE(method.size, size);
}

// Its arcs bulge far beyond where the first and the last frame are.
TEST_F(Boxes, HoldAWideScan) {
  method.calibration = {55e-6, 55e-6, 0.003, 7e-4, 9e-4, 0.7, -0.3, 0};
  method.axis = {0.2, 1, 0.5};
  for (const double step : {25.0, 50.0}) {
    method.angle_step = step;
    use(frames);
    place_box("--scale 2");
    EXPECT_EQ(samples(), 27 * 37 * 27 * 9);
    EXPECT_LE(widest_margin(), 3);
  }
}

TEST_F(Boxes, StayOnTheOriginUnlessTheDetectorIsTurnedOutOfTheBeam) {
  // The beam is on a tilted detector, just beside one, and far beside one that is not tilted.
  for (const auto& [poni2, tilt] : {std::pair(9e-4, 0.01), {0.0, 0.01}, {-1e-3, 0.0}}) {
    method.calibration = {55e-6, 55e-6, 0.011, 7e-4, poni2, tilt, 0, 0};
    place_box("--shape 60");
    EXPECT_THAT(method.centre.value(), testing::Each(0));
  }
  place_box("--center auto");
  EXPECT_EQ(samples(), 27 * 37 * 27 * 9);
  EXPECT_LE(widest_margin(), 2);
}

TEST_F(Boxes, AreStatedByEveryOutput) {
  use_arm();
  method.arm = {{"z+", 4}};
  method.voxel_size = {2e-4, 3e-4, 4e-4};
  method.centre = method.q_of(frames, 13, 18, method.angles[4]);
  const std::string flags = "-i frames.h5 --angles angles.txt" + use_corrections();
  expect_right_volume(flags + " --preview out.png");
  const asterism::io::Hdf5File file("out.cxi");
  EXPECT_EQ(file.attribute("/", "asterism_format"), "2");
  run_ok(file.text("/entry_1/data_1/process_1/command") + " -o again.cxi");
  EXPECT_THAT(read_cxi("data", "again.cxi"),
              testing::Pointwise(testing::NanSensitiveFloatEq(), read_cxi("data")));
  // A PNG's width and height, of the three sections side by side.
  EXPECT_EQ(support::read_file("out.png").substr(16, 8), std::string({0, 0, 0, 118, 0, 0, 0, 35}));

  const std::string line = "asterism regrid" + method.flags() + flags;
  EXPECT_THAT(support::run(line + " -o out.npy").err,
              testing::HasSubstr(fmt::format("voxel 22,17,15 is at q = {:.9g} and a voxel is "
                                             "0.0002,0.0003,0.0004 1/Å wide",
                                             fmt::join(*method.centre, ","))));
  EXPECT_THAT(support::read_file("out.npy").substr(0, 128), testing::HasSubstr("(30, 35, 44)"));
  run_ok(line + " -o out.mrc");
  std::array<float, 52> header{};
  std::memcpy(header.data(), support::read_file("out.mrc").data(), sizeof header);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const int side = (*method.size)[axis], middle = side / 2;
    const double voxel = (*method.voxel_size)[axis];
    EXPECT_NEAR(header[10 + axis], side * voxel, 1e-8);
    EXPECT_NEAR(header[49 + axis], (*method.centre)[axis] - middle * voxel, 0.01 * voxel);
  }
}

TEST_F(Boxes, FollowADistanceOrAPixelSizeThatOverridesATiltedCalibration) {
  use_arm();
  const reference::Calibration right = method.calibration.value();
  method.calibration->distance = 2;
  for (double* length : {&method.calibration->pixel1, &method.calibration->pixel2,
                         &method.calibration->poni1, &method.calibration->poni2})
    *length *= 3;
  run_ok(command() + "-i frames.h5 --angles angles.txt --distance 1.5 --pixel-size 55e-6");
  method.calibration = right;
  expect_right_file();
}

}  // namespace
