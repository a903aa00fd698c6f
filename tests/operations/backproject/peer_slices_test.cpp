// The stored results of UFO, ASTRA and algotom.

#include <numbers>

#include "support/each_device.hpp"
#include "support/jobs/small_scan.hpp"

namespace {

using support::read_tiff;
using support::relative_error;
using support::Stack;

constexpr double gate = 1e-4;
constexpr const char* tooth_slice =
    " --center 296,0.5 --x-region -192,192,1 --y-region -192,192,1 --region 0,1,1 ";

Stack ramp_filtered(const Stack& views) {
  std::vector<double> taps = {0.25};
  for (int n = 1; n < views.width; ++n)
    taps.push_back(n % 2 == 0 ? 0 : -1 / std::pow(std::numbers::pi * n, 2));
  Stack result = views;
  for (std::size_t i = 0; i < views.values.size(); ++i) {
    const int x = static_cast<int>(i) % views.width;
    const double* row = &views.values[i] - x;
    const double* tap = taps.data();
    double sum = 0;
    for (int k = 0; k < views.width; ++k) sum += tap[x > k ? x - k : k - x] * row[k];
    result.values[i] = sum;
  }
  return result;
}

class PeerSlices : public support::AgainstPeers {
 protected:
  static Stack slices(const std::string& flags) {
    run_there("asterism backproject -o out.tif " + flags);
    return read_tiff("out.tif");
  }

  static Stack tilted(const std::string& flags,
                      const std::string& input =
                          "data/lamino/projections.tif --x-region -36,36,1 --y-region -32,32,1") {
    return slices("--line-integrals --padding zero --lamino-angle 60 --center 51.25,30.5 -i " +
                  input + " " + flags);
  }
};

TEST_P(PeerSlices, OfTheToothFromEachOfItsFiles) {
  const Stack ufo = read_tiff("data/tooth/ufo_fbp_row0.tif");
  for (const std::string file : {"tooth.h5", "tooth_virtual.nx", "sinogram_row0.tif --sinogram"}) {
    EXPECT_LT(relative_error(slices("-i data/tooth/" + file + tooth_slice), ufo), gate) << file;
  }
  // This file's counts are rounded, which changes its sinogram by 3.5e-5. The ramp would amplify
  // that.
  const std::string unfiltered = std::string(tooth_slice) + "--filter none";
  EXPECT_LT(relative_error(slices("-i data/tooth/tooth_linked.nxs" + unfiltered),
                           slices("-i data/tooth/sinogram_row0.tif --sinogram" + unfiltered)),
            3.5e-5);
}

TEST_P(PeerSlices, OfTheToothOnAstrasGrid) {
  const Stack ours = slices(
      "-i data/tooth/tooth.h5 --center 296,0.5 --z 0 --padding zero --x-region -191.5,192,1 "
      "--y-region 191.5,-192,-1");
  EXPECT_LT(relative_error(ours, read_tiff("data/tooth/astra_fbp_row0.tif")), 1.5 * 0.033);
}

TEST_P(PeerSlices, OfTheToothWithoutRings) {
  const std::string unfiltered = std::string(tooth_slice) + "--filter none";
  const Stack algotom =
      slices("-i data/tooth/algotom_ring_sort21_row0.tif --sinogram" + unfiltered);
  const double untreated = relative_error(slices("-i data/tooth/tooth.h5" + unfiltered), algotom);
  const double treated =
      relative_error(slices("-i data/tooth/tooth.h5 --remove-rings" + unfiltered), algotom);
  EXPECT_LT(treated, 1.5e-4);
  EXPECT_LT(treated, untreated / 20);
}

TEST_P(PeerSlices, OfTheToothHaveTheirCentreFound) {
  for (const std::string file : {"tooth.h5", "tooth_virtual.nx", "tooth_linked.nxs"}) {
    EXPECT_NEAR(
        std::stod(
            support::run_ok("asterism backproject -o out.tif -i data/tooth/" + file).substr(8)),
        296, 1)
        << file;
  }
}

TEST_P(PeerSlices, InLaminography) {
  EXPECT_LT(relative_error(tilted("--region -6,7,1"), read_tiff("data/lamino/ufo_z.tif")), gate);
  EXPECT_LT(relative_error(tilted("--parameter x-center --z 3 --region 47.25,55.5,1"),
                           read_tiff("data/lamino/ufo_x-center.tif")),
            gate);
  // UFO's roll is not a true rotation, and comes after a filter along the detector's rows.
  support::write_tiff("filtered.tif", ramp_filtered(read_tiff("data/lamino/projections.tif")));
  EXPECT_LT(relative_error(
                tilted("--filter none --overall-angle 360 --roll-angle 5.729578 --region 3,4,1",
                       "filtered.tif --x-region -36,36,1 --y-region -32,32,1"),
                read_tiff("data/lamino/ufo_roll.tif")),
            1.5 * 0.025);
}

TEST_P(PeerSlices, InLaminographyAtUfosScale) {
  const auto sine = [](double degrees) { return std::sin(degrees * std::numbers::pi / 180); };
  Stack unfiltered = tilted("--filter none --region -4,5,4");
  for (double& value : unfiltered.values) value *= 2 / sine(60);
  EXPECT_LT(relative_error(unfiltered, read_tiff("data/lamino/ufo_unfiltered.tif")), gate);

  Stack sweep = tilted("--parameter lamino-angle --z 3 --region 40,82.5,5");
  for (int i = 0; double& value : sweep.values) {
    const int slice = i++ / (sweep.width * sweep.height);
    value *= sine(60) / sine(40 + 5 * slice);
  }
  EXPECT_LT(relative_error(sweep, read_tiff("data/lamino/ufo_lamino-angle.tif")), gate);
}

TEST_P(PeerSlices, InLaminographyOfCroppedFrames) {
  // UFO's frames were cropped after the filter.
  const Stack views = ramp_filtered(read_tiff("data/lamino/projections.tif"));
  Stack cropped{84, 58, {}};
  for (int row = 0; row < views.pages() * cropped.height; ++row) {
    for (int x = 8; x < 8 + cropped.width; ++x)
      cropped.values.push_back(views(row / cropped.height, 4 + row % cropped.height, x));
  }
  support::write_tiff("cropped.tif", cropped);
  const Stack ours = tilted(
      "--filter none --projection-offset 8,4 --overall-angle -360 --x-region -21,20,3 --y-region "
      "-10,25,2 --region -1.5,2,1.5",
      "cropped.tif");
  EXPECT_LT(relative_error(ours, read_tiff("data/lamino/ufo_roi.tif")), gate);
}

ON_EACH_DEVICE(PeerSlices);

}  // namespace
