#include "support/jobs/small_scan.hpp"

namespace {

using support::Stack;
using testing::HasSubstr;

class BadPixels : public support::SmallScan {
 protected:
  void expect_repair(const std::string& device) {
    Stack expected = scan.transmissions();
    for (int view = 0; view < 12; ++view) {
      expected(view, 3, 0) = expected(view, 3, 1);
      expected(view, 4, 7) = (2 * expected(view, 4, 6) + expected(view, 4, 9)) / 3;
      expected(view, 4, 8) = (expected(view, 4, 6) + 2 * expected(view, 4, 9)) / 3;
    }
    expected(5, 9, 20) = (expected(5, 9, 19) + expected(5, 9, 21)) / 2;
    expected(6, 10, 11) = (expected(6, 10, 10) + expected(6, 10, 12)) / 2;
    for (int x = 4; x < 8; ++x) {
      expected(7, 2, x) = 1e-6;
      scan.views(7, 2, x) = 0;
    }

    for (int frame = 0; frame < 3; ++frame) scan.flats(frame, 3, 0) = scan.flats(frame, 4, 7) = 0;
    scan.flats(1, 4, 8) = HUGE_VAL;
    scan.views(5, 9, 20) = std::nan("");
    scan.views(6, 10, 11) = 0;
    support::write_tiff("views.tif", scan.views);
    support::write_tiff("flats.tif", scan.flats);
    const std::string log = support::run("ASTERISM_DEVICE=" + device + command +
                                         "-i views.tif --flats flats.tif --darks scan.h5")
                                .err;
    EXPECT_THAT(log, testing::AllOf(HasSubstr("38 pixels"), HasSubstr("\n4 pixels")));
    EXPECT_LT(support::relative_error(support::read_tiff("out.tif"),
                                      slices_of(support::minus_log(expected))),
              1e-5);
  }
};

TEST_F(BadPixels, AreRepairedAndCountedOnTheCpu) { expect_repair("cpu"); }

TEST_F(BadPixels, AreRepairedAndCountedOnTheGpu) {
  REQUIRE_GPU();
  expect_repair("cuda");
}

}  // namespace
