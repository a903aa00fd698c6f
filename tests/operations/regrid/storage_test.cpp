// However a detector stores its frames, they give the same volume.

#include "support/jobs/small_series.hpp"
#include "support/ranks.hpp"

namespace {

using StoredFrames = support::OnEachImplementation<support::SmallSeries>;

ON_EACH_IMPLEMENTATION(StoredFrames);

TEST_P(StoredFrames, EveryOrientationInOnePassAndInMany) {
  method.side = 96;
  for (const int orientation : {1, 2, 3, 4}) {
    support::Stack stored = frames;
    for (int page = 0; page < frames.pages(); ++page) {
      for (int i = 0; i < 37 * 27; ++i) {
        stored(page, orientation <= 2 ? 26 - i / 37 : i / 37,
               orientation % 3 == 1 ? 36 - i % 37 : i % 37) = frames(page, 0, i);
      }
    }
    support::write_packed("stored.h5", stored);
    support::write_file(
        "setup.poni",
        fmt::format(
            "Detector_config: {{\"pixel1\": 55e-6, \"pixel2\": 55e-6, \"orientation\": {}}}\n"
            "Distance: 0.011\nPoni1: {}\nPoni2: {}\nRot1: 0\nRot2: 0\nRot3: 0\n",
            orientation, 13.1 * 55e-6, 17.8 * 55e-6));
    const support::Outcome outcome = support::run(
        variables + (orientation % 2 == 0 && GetParam() != "Gpu" ? "STARPU_LIMIT_CPU_MEM=4" : "") +
        " asterism regrid stored.h5 --angles angles.txt -s 96 --oversampling-img 3 "
        "--oversampling-rot 3 --poni setup.poni --dummy 7 -o out.cxi");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, testing::HasSubstr(fmt::format(": {} with a dummy",
                                                            std::ranges::count(frames.values, 7))));
    support::Stack valid = frames;
    std::ranges::replace(valid.values, 7, NAN);
    expect_volume(method.regrid(valid));
  }
}

TEST_P(StoredFrames, MixedDepthsWithTheirMarkers) {
  frames(1, 4, 4) = 65535;
  frames(7, 20, 30) = 4294967295;
  support::write_packed("a_data_000001.h5", support::pages_of(frames, 0, 4), {"<u2"});
  support::write_packed("a_data_000002.h5", support::pages_of(frames, 4, 5), {"<u4"});
  frames(1, 4, 4) = frames(7, 20, 30) = NAN;
  const int ranks = asterism::runtime::built_with_mpi && GetParam() == "Dynamic" ? 2 : 0;
  variables += support::on_ranks(ranks);
  EXPECT_THAT(support::run(command() + "-i 'a_data_*.h5' --angles angles.txt").err,
              testing::HasSubstr("9 frames: 2 with the detector's marker"));
  expect_right_file();
}

}  // namespace
