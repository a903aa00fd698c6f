// Angles as they are saved, and scans that have none.

#include <cstring>

#include "io/beamline/scan_file.hpp"
#include "io/core/file_series.hpp"
#include "io/core/number_table.hpp"
#include "io/images/npy_header.hpp"
#include "support/inputs/ball_scan.hpp"

namespace {

using support::even_angles;
using support::pages_of;
using support::relative_error;
using support::Stack;
using support::write_angles;
using support::write_tiff;
using testing::HasSubstr;

class ViewAngles : public support::ScanRuns {
 protected:
  /// Writes views.tif and right.txt, and returns the slices that those give.
  Stack prepare(const std::vector<double>& angles, double noise = 0) {
    scan.angles = angles;
    write_tiff("views.tif", views = support::with_noise(scan.line_integrals(), noise + 1e-9));
    write_angles("right.txt", angles);
    return slices(centred + "--angles right.txt");
  }

  const std::string plain = "backproject -i views.tif --line-integrals ";
  const std::string centred = plain + "--center 33.3 ";
  support::BallScan scan;
  Stack views;
};

TEST_F(ViewAngles, MayWrapAt360) {
  for (const double start : {270.0, -0.001}) {
    std::vector<double> angles = even_angles(91, 182);
    for (double& angle : angles) angle += start;
    const Stack right = prepare(angles);
    for (double& angle : angles) angle = std::fmod(angle + 360, 360);
    write_angles("wrapped.txt", angles);
    EXPECT_LT(relative_error(clean_slices(plain + "--angles wrapped.txt"), right), 0.01);
    clean_slices("sart -i views.tif --line-integrals --angles wrapped.txt");
    EXPECT_NEAR(printed("centre"), 33.3, 0.05);
  }
}

TEST_F(ViewAngles, InRadiansNeedTheirUnit) {
  const Stack right = prepare(even_angles(90, 180));
  write_angles("radians.txt", scan.angles, std::numbers::pi / 180);
  for (const std::string& line : {plain + "--angles radians.txt", centred + "--angles radians.txt",
                                  centred + "--overall-angle 3.14159"})
    expect_refused(line, {"--angle-unit radians"});
  EXPECT_LT(
      relative_error(clean_slices(centred + "--angles radians.txt --angle-unit radians"), right),
      1e-5);
  slices(centred + "--angles radians.txt --angle-unit degrees");
  EXPECT_THAT(last.err, HasSubstr("from 0 to 3.10669 degrees"));
  write_angles("narrow.txt", scan.angles, 0.08);
  slices(centred + "--angles narrow.txt");
  expect_refused(centred + "--angle-unit radians", {"needs angles"});
}

TEST_F(ViewAngles, AreRadiansIfTheirHeadingOrTheirGoldenStepSaysSo) {
  const Stack right = prepare(even_angles(90, 90 * 180 / std::numbers::phi));
  write_angles("golden.txt", scan.angles, std::numbers::pi / 180);
  EXPECT_LT(relative_error(clean_slices(centred + "--angles golden.txt"), right), 1e-5);
  // These steps differ from golden ones in radians by 2e-5 and 4e-5.
  for (const double step : {1.2, 2.4}) {
    prepare(even_angles(150, 150 * step));
    EXPECT_THAT(last.err, HasSubstr(fmt::format("from 0 to {:.6g} degrees", 149 * step)));
  }
  const Stack even = prepare(even_angles(90, 180));
  write_angles("radians.txt", scan.angles, std::numbers::pi / 180);
  support::write_file("headed.txt", "theta (rad)\n" + support::read_file("radians.txt"));
  EXPECT_LT(relative_error(clean_slices(centred + "--angles headed.txt"), even), 1e-5);
}

TEST_F(ViewAngles, MayBeSavedByNumPy) {
  const Stack right = prepare(even_angles(90, 180));
  const std::vector<float> angles(scan.angles.begin(), scan.angles.end());
  std::string bytes(angles.size() * sizeof(float), '\0');
  std::memcpy(bytes.data(), angles.data(), bytes.size());
  const std::string header = asterism::io::format_npy_header({90, 1});
  support::write_file("angles.npy", support::replaced(header, "90, 1", "90,  ") + bytes);
  EXPECT_LT(relative_error(clean_slices(centred + "--angles angles.npy"), right), 1e-6);
}

TEST_F(ViewAngles, MayFollowTheirCount) {
  const Stack right = prepare(even_angles(90, 180));
  support::write_file("counted.txt", "90\n" + support::read_file("right.txt"));
  EXPECT_LT(relative_error(clean_slices(centred + "--angles counted.txt"), right), 1e-6);
  std::vector<double> falling = even_angles(91, -182);
  for (double& angle : falling) angle += 90;
  write_angles("falling.txt", falling);
  slices(centred + "--angles falling.txt");
  EXPECT_THAT(last.err, HasSubstr("from 90 to -88 degrees"));
}

TEST_F(ViewAngles, ThatWereNeverWrittenAreRefused) {
  const Stack right = prepare(even_angles(90, 180));
  std::vector<double> angles = scan.angles;
  std::fill(angles.begin() + 75, angles.end(), 0);
  write_angles("zeros.txt", angles);
  expect_refused(centred + "--angles zeros.txt", {"last 15 views", "--overall-angle 180"});
  // A whole scan may return to its start.
  angles = scan.angles;
  angles.resize(95);
  EXPECT_LT(relative_error(prepare(angles), right), 1e-5);
}

TEST_F(ViewAngles, ShowAnArrayWhoseAxesAreInAnotherOrder) {
  const Stack right = prepare(even_angles(90, 180));
  write_tiff("astra.tif", support::make_stack(64, 90, 3, [&](int, int view, int column) {
               return views(view, 0, column);
             }));
  write_tiff("radon.tif", support::make_stack(90, 64, 1, [&](int, int column, int view) {
               return views(view, 0, column);
             }));
  const std::string line = "backproject --line-integrals --center 33.3 --angles right.txt -i ";
  expect_refused(line + "astra.tif", {"with 90 rows", "give --sinogram"});
  EXPECT_LT(relative_error(pages_of(clean_slices(line + "astra.tif --sinogram"), 1, 1), right),
            1e-5);
  expect_refused(line + "radon.tif --sinogram", {"with 90 columns", "transpose it"});
}

TEST_F(ViewAngles, ThatAreAbsentAreShownByTheViews) {
  for (const auto& [range, has_end] :
       {std::pair(180, false), {180, true}, {360, false}, {360, true}}) {
    const Stack right = prepare(even_angles(75, has_end ? range * 75.0 / 74 : range), 0.002);
    EXPECT_LT(relative_error(clean_slices(centred), right), 1e-5) << range << has_end << last.err;
  }
  clean_slices(plain);
  EXPECT_NEAR(printed("centre"), 33.3, 0.05);
}

TEST_F(ViewAngles, ThatTheViewsDoNotShowAreAskedFor) {
  for (const double range : {120, 270}) {
    const Stack right = prepare(even_angles(90, range));
    expect_refused(centred, {"180 or 360", "--overall-angle"});
    EXPECT_LT(relative_error(slices(centred + fmt::format("--overall-angle {}", range)), right),
              1e-5);
  }
  // Half a turn of four like rods is a whole turn of two.
  scan.balls = {{12, 0, 4, 0.1}, {-12, 0, 4, 0.1}, {0, 12, 4, 0.1}, {0, -12, 4, 0.1}};
  prepare(even_angles(90, 180));
  expect_refused(centred, {"--overall-angle"});
  scan.balls.resize(2);
  const Stack of_two = prepare(even_angles(90, 180));
  EXPECT_LT(relative_error(clean_slices(centred), of_two), 1e-5);
  write_tiff("views.tif", support::with_noise(support::filled(64, 1, 90, 0), 1));
  expect_refused(centred, {"--overall-angle"});
}

TEST_F(ViewAngles, MayOutnumberTheViewsOfAnAbortedScan) {
  write_angles("planned.txt", even_angles(180, 360));
  const Stack right = prepare(even_angles(100, 200));
  EXPECT_LT(relative_error(slices(centred + "--angles planned.txt"), right), 1e-5);
  EXPECT_THAT(last.err, HasSubstr("warning: planned.txt has 180 angles, but there are only 100"));
  prepare(even_angles(90, 360));
  expect_refused(centred + "--angles planned.txt", {"all 360 degrees", "not aborted"});
}

TEST_F(ViewAngles, FollowTheNumbersOfFilesWithAGap) {
  prepare(even_angles(36, 180));
  for (int view = 0; view < 36; ++view) {
    if (view / 3 != 4)
      write_tiff(fmt::format("p/v{:02}_20keV.tif", view + 1), pages_of(views, view, 1));
  }
  const std::string line = "backproject -i p --line-integrals --center 33.3 ";
  expect_refused(line + "--overall-angle 180", {"v12_20keV.tif and v16_20keV.tif"});
  const Stack right = slices(centred + "--angles right.txt --views 0,12 15,36");
  EXPECT_LT(relative_error(slices(line + "--angles right.txt"), right), 1e-6);
}

TEST(FileNumbers, ShowGapsButNotRoundedAnglesOrTimes) {
  const auto has_gap = [](const std::vector<int>& numbers) {
    std::vector<support::fs::path> files;
    files.reserve(numbers.size());
    for (const int number : numbers) files.emplace_back(fmt::format("s2_{}.tif", number));
    return asterism::io::find_gap(files).has_value();
  };
  EXPECT_TRUE(has_gap({0, 1, 2, 4, 5, 6, 7}));
  EXPECT_TRUE(has_gap({0, 1, 2, 3, 7, 9, 14, 15}));
  EXPECT_TRUE(has_gap({0, 22, 45, 67, 112, 135, 157}));
  EXPECT_FALSE(has_gap({0, 3, 6, 9}));
  EXPECT_FALSE(has_gap({0, 1, 3, 4, 6, 7, 9, 10}));
  EXPECT_FALSE(has_gap({1000, 1210, 1490, 1702, 2250}));
}

TEST(AngleLists, MayHaveFurtherColumns) {
  const support::Scratch scratch;
  const auto read = [](const std::string& text, const std::string& column = "") {
    support::write_file("list.txt", text);
    return asterism::io::read_angle_list("list.txt", column).values;
  };
  for (const char* text :
       {"0.0 3.1\n60.0 6.2\n120.0 9.3\n180.0 12.4\n", "0 0\n1 60\n2 120\n3 180\n",
        "1\t0\t5\n2\t60\t5\n3\t120\t5\n4\t180\t5",
        "Dose,Tilt angle\r\n9,0\r\n8,60\r\n7,120\r\n6,180\r\n",
        "a.tif 0\nb.tif 60\nc.tif 120\nd.tif 180\n", "0.0;200\n60.0;199\n120.0;198\n180.0;197\n",
        "[  0.  60.\n 120. 180.]\n", "0,60,120,180"})
    EXPECT_THAT(read(text), testing::ElementsAre(0, 60, 120, 180)) << text;
  for (const char* text : {"0,0\n0,9\n1,8\n", "0 0\n1 15\n2 30\n", "1000 0\n1001 90\n1002 180\n"})
    EXPECT_THROW(read(text), asterism::InputError) << text;
  EXPECT_THAT(read("0 0\n1 15\n2 30\n", "2"), testing::ElementsAre(0, 15, 30));
  for (const char* text : {"frame,angle\n0,\n1,\n2,\n", "Index\n0\n1\n2\n"}) {
    EXPECT_THROW(read(text), asterism::InputError) << text;
    EXPECT_THAT(read(text, "1"), testing::ElementsAre(0, 1, 2));
  }
  for (const char* text :
       {"index,angle,time\n0,,0.5\n1,90,0.5\n2,180,0.5\n",
        "index\tangle\ttime\n0\t0\t0.5\n1\t\t0.5\n2\t180\t0.5\n", "0,,0.5\n1,90,0.5\n2,180,0.5\n"})
    EXPECT_THROW(read(text), asterism::InputError) << text;
  for (const char* text :
       {"index;angle;note\n0;0,5;\n1;90,5;\n2;180,5;\n",
        "time,dose,angle\n7,,0.5\n8,3,90.5\n9,,180.5\n", "[0.5, 90.5,\n180.5,\n]"})
    EXPECT_THAT(read(text), testing::ElementsAre(0.5, 90.5, 180.5)) << text;
  EXPECT_THAT(read("View angle\n0\n1\n2\n"), testing::ElementsAre(0, 1, 2));
  EXPECT_THROW(read("0 0\n1 15\n", "3"), asterism::InputError);
}

TEST(NumberLists, MayBeQuoted) {
  const support::Scratch scratch;
  support::write_file("list.csv", "\"x\",\"y\"\n\"1.5\",\"-2\"\n");
  EXPECT_THAT(asterism::io::read_number_lines("list.csv").at(0).values,
              testing::ElementsAre(1.5, -2));
}

}  // namespace
