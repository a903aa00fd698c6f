// What release 0.2.0 stored in its new formats must open whole, and those must keep their layout.

#include "released/stored_files.hpp"

namespace {

using support::read_cube;
using support::read_output;
using support::relative_error;
using support::run_ok;

class StoredBySecondRelease : public support::StoredFiles {
 protected:
  StoredBySecondRelease() : StoredFiles({"0.1.0", "0.2.0"}) {}
};

TEST_F(StoredBySecondRelease, TheCheckpointOfHalfMapsIsResumed) {
  expect_resumption(
      "reconstruct_fourier -i many.star --half-maps --padding 1 1 --checkpoint map.checkpoint -o "
      "x.mrc",
      "133342 of");
  EXPECT_LT(relative_error(read_cube("x_half1.mrc"), read_cube("whole_half1.mrc")), 1e-4);
  EXPECT_LT(relative_error(read_cube("x_half2.mrc"), read_cube("whole_half2.mrc")), 1e-4);
}

TEST_F(StoredBySecondRelease, SartsCheckpointIsResumed) {
  expect_resumption(
      "asterism sart -i scan.h5 --center 8 --sweeps 3000 --relaxation 0.0002 --checkpoint "
      "sart.checkpoint -o x.h5",
      "46752 of");
  EXPECT_LT(slice_error("sart_whole.h5"), 1e-4);
}

TEST_F(StoredBySecondRelease, ASolversCheckpointIsResumed) {
  expect_resumption(
      "asterism solve -i scan.h5 --center 8 --algorithm sirt --iterations 1000 --checkpoint "
      "solve.checkpoint -o x.h5",
      "775 of");
  EXPECT_LT(slice_error("solve_whole.h5"), 1e-4);
  expect_layout_of("solve_whole.h5", "x.h5");
}

TEST_F(StoredBySecondRelease, MaskedAndPostProcessedTablesWeightAMap) {
  for (const std::string table : {"masked_fsc", "sharp"}) {
    run_ok("reconstruct_fourier -i few.star --fsc " + table + ".star -o x.mrc");
    EXPECT_LT(map_error(("with_" + table + ".mrc").c_str()), 1e-4) << table;
  }
}

TEST_F(StoredBySecondRelease, CurvesAndVolumesKeepTheirLayoutAndAreKnownAsOurs) {
  for (const auto& [line, stored] :
       {std::pair<std::string, std::string>("integrate --npt 9", "curves.h5"),
        {"regrid --angle-step 30 --shape 12", "volume.cxi"}}) {
    const std::string again = "again_" + stored;
    support::fs::copy(stored, again);
    run_ok(fmt::format("asterism {} -i frames_master.h5 --poni frames.poni -o {}", line, again));
    expect_layout_of(stored.c_str(), again.c_str());
    EXPECT_LT(relative_error(read_output(again), read_output(stored)), 1e-4) << stored;
  }
}

}  // namespace
