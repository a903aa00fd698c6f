// The stored results of ASTRA's CPU SART, and of a double-precision model of its SART_CUDA.

#include "support/each_device.hpp"
#include "support/jobs/sart_problem.hpp"

namespace {

using support::read_tiff;
using support::relative_error;

constexpr double gate = 2e-3;

class PeerSart : public support::AgainstPeers {
 protected:
  /// ASTRA's CPU rule differs from its CUDA rule by `difference`. Returns the last residual.
  static double expect_match(const std::string& flags, const std::string& files,
                             double difference) {
    const std::string out = run_there("asterism sart -o out.tif " + flags);
    const auto error_against = [&](const char* maker) {
      return relative_error(read_tiff("out.tif"), read_tiff(support::replaced(files, "*", maker)));
    };
    EXPECT_LT(error_against("model_sart_cuda"), gate) << flags;
    EXPECT_LT(error_against("astra_sart"), 1.5 * difference) << flags;
    return support::residuals_in(out).back();
  }
};

TEST_P(PeerSart, OfTheToothFromEachOfItsFiles) {
  for (const std::string file :
       {"tooth.h5 --rows 0 --order data/tooth/order.txt", "tooth_virtual.nx --rows 0",
        "tooth_linked.nxs", "sinogram_row0.tif --sinogram"}) {
    EXPECT_NEAR(expect_match("--center 296 --size 384 --relaxation 0.25 --min 0 --sweeps 3 -i "
                             "data/tooth/" +
                                 file,
                             "data/tooth/*_row0.tif", 0.0076),
                4.598, gate * 4.598);
  }
}

TEST_P(PeerSart, OfAMeasuredFan) {
  std::string angles;
  for (int view = 0; view < 181; ++view) angles += fmt::format("{}\n", 75 + view / 2.0);
  support::write_file("angles.txt", angles);
  EXPECT_NEAR(
      expect_match("-i data/fan/sinogram.tif --sinogram --angles angles.txt --geometry fanflat "
                   "--detector-width 0.2 --source-origin 410.66 --origin-detector 143.08 --size "
                   "256 --voxel-size 0.3 --mask data/fan/mask.tif --order data/fan/order.txt "
                   "--relaxation 0.5 --min 0 --max 0.035 --iterations 905",
                   "data/fan/*.tif", 0.037),
      7.502, gate * 7.502);
}

TEST_P(PeerSart, OfAFanFromVectors) {
  expect_match(
      "-i data/fan_vec/sinogram.tif --sinogram --geometry fanflat_vec --vectors "
      "data/fan_vec/vectors.txt --size 96,80 --voxel-size 0.5 --mask data/fan_vec/mask.tif --order "
      "data/fan_vec/order.txt --relaxation 0.8 --min 0 --max 0.045 --iterations 450",
      "data/fan_vec/*.tif", 0.047);
  EXPECT_NEAR(relative_error(read_tiff("out.tif"), read_tiff("data/fan_vec/phantom.tif")), 0.113,
              0.001);
}

ON_EACH_DEVICE(PeerSart);

}  // namespace
