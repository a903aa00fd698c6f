// The files that a PONI file names, as users have them.

#include "detector/detector.hpp"
#include "support/inputs/distortion_files.hpp"
#include "support/jobs/small_frames.hpp"

namespace {

using support::replaced;
using support::write_file;

/// Its spline, offsets and table all describe the even grid of `method`, in ways of their own.
class DetectorFiles : public support::SmallFrames {
 protected:
  DetectorFiles() {
    method.calibration.pixel1 = 200e-6;
    method.calibration.pixel2 = 160e-6;
    write_file("a.spline", spline);
    support::save_detector("a.h5", table);
  }

  void calibrate(const std::string& lines, const std::string& file = "setup.poni") const {
    const std::string text = method.calibration.text();
    write_file(file, lines + "\n" + text.substr(text.find("Distance")));
  }

  void expect_right(const std::string& lines) const {
    SCOPED_TRACE(lines);
    calibrate(lines);
    support::run_ok(std::string(command) + "-i frames.h5 --strict --overwrite --no-solid-angle");
    reference::Integration plain = method;
    plain.solid_angle = false;
    // The files hold single precision.
    EXPECT_LT(support::worst_error(support::read_result("data"),
                                   plain.integrate(frames).intensities.values, 1),
              1e-5);
  }

  void expect_refused(const std::string& lines, const std::vector<std::string>& parts) const {
    calibrate(lines);
    support::expect_refusal(std::string(command) + "-i frames.h5 --strict --overwrite", parts);
  }

  static std::string configured(const std::string& detector, const std::string& settings) {
    return fmt::format("Detector: {}\nDetector_config: {{{}}}", detector, settings);
  }

  const std::string spline = support::format_linear_spline(37, 83, 0, 3);
  const support::DetectorItems table = {
      {"pixel_corners", support::even_corners(37, 83, {200e-6, 160e-6})}};
};

TEST_F(DetectorFiles, UnderEachOfTheirKeys) {
  write_file("binned.spline", support::format_linear_spline(74, 166, 0, 1));
  for (const std::string& lines :
       {std::string("SplineFile: a.spline"), configured("Detector", R"("splineFile": "a.spline")"),
        configured("Detector", R"("splinefile": "a.spline", "pixel1": 1e-4, "pixel2": 8e-5)"),
        configured("Detector", R"("splineFile": "binned.spline", "pixel1": 1e-4, "pixel2": 8e-5)"),
        configured("Detector", R"("splineFile": "binned.spline", "binning": 2)"),
        configured("NexusDetector", R"("filename": "a.h5", "max_shape": [37, 83])"),
        std::string("Detector: a.h5"),
        configured("Detector", R"("splineFile": "gone.spline")") + "\n" + configured("a.h5", "")})
    expect_right(lines);
}

TEST_F(DetectorFiles, ASplineAsUsersSaveIt) {
  for (const std::string& text :
       {replaced(spline, "\n", "\r\n"), replaced(replaced(spline, "E+", "D+"), "\n", "  \n\n"),
        replaced(spline, "VALID REGION", "Valid  Region"), spline.substr(0, spline.size() - 1),
        replaced(spline, "8.3000000E+01 3.7000000E+01\n", "82 36\n")}) {
    write_file("a.spline", text);
    expect_right("SplineFile: a.spline");
  }
}

TEST_F(DetectorFiles, AreFoundBesideThePoniFileAndNamedInTheOutput) {
  std::filesystem::create_directory("visit");
  std::filesystem::rename("a.spline", "visit/my taper.spline");
  const std::string found = std::filesystem::absolute("visit/my taper.spline");
  for (const std::string name :
       {"my taper.spline", "/data/id11/my taper.spline", R"(C:\Users\me\my taper.spline)"}) {
    calibrate("SplineFile: " + name + "\r", "visit/far.poni");
    const support::Outcome outcome =
        support::run("asterism integrate -i frames.h5 --poni visit/far.poni --overwrite -o out.h5");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, testing::HasSubstr(found + ", which visit/far.poni names as " + name));
    EXPECT_THAT(support::read_file("out.h5"), testing::HasSubstr("\"splineFile\":\"" + found));
  }
  write_file("my taper.spline", spline + "\n");
  calibrate("SplineFile: my taper.spline", "visit/far.poni");
  support::expect_refusal("asterism integrate -i frames.h5 --poni visit/far.poni -o new.h5",
                          {"my taper.spline may be", "differ"});
}

TEST_F(DetectorFiles, AreNotOverwritten) {
  calibrate("Detector: a.h5");
  support::expect_refusal("asterism integrate -i frames.h5 --poni setup.poni --overwrite -o a.h5",
                          {"a.h5", "input"});
}

TEST_F(DetectorFiles, KeepTheirNamesInAFormattedPoniFile) {
  const asterism::Poni poni{.distance = 1,
                            .spline = "a \"b\".spline",
                            .x_offset_file = "x",
                            .y_offset_file = "y",
                            .detector_file = "d.h5",
                            .binning = std::array{2, 3},
                            .radius = 0.2};
  write_file("setup.poni", asterism::io::format_poni(poni));
  const auto files = [](const asterism::Poni& p) {
    return std::tuple(p.spline, p.x_offset_file, p.y_offset_file, p.detector_file, p.binning,
                      p.radius);
  };
  EXPECT_EQ(files(asterism::io::read_poni("setup.poni")), files(poni));
}

TEST_F(DetectorFiles, SplinesThatCannotBeUsed) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"1 2 3\n", "has no VALID REGION"},
           {spline.substr(0, spline.find("Y-DIST") - 2), "has no Y-DISTORTION"},
           {spline.substr(0, spline.size() - 15), "44 numbers below Y-DISTORTION; expected 45"},
           {spline.substr(0, spline.size() - 5), "ends within a number"},
           {spline + spline, "line 32: found 'SPATIAL"},
           {spline + "VALID REGION\n", "a second time"},
           {replaced(spline, "2.5000000E+03", "2,5"), "line 7: found '2,5"},
           {replaced(spline, "2.5000000E+03", "NaN"), "expected numbers"},
           {replaced(spline, "     9     9", "9 4101"), "8 to 4100"},
           {replaced(spline, "3.3200000E+01", "99"),
            "x-knots for its X-DISTORTION that do not rise"},
           {replaced(spline, "8.3000000E+01 3.7000000E+01\n", "0 37\n"),
            "valid region 0, 0, 0, 37"},
           {replaced(spline, "4.0000000E+01", "0"), "pixels of 50 x 0"}}) {
    write_file("a.spline", text);
    expect_refused("SplineFile: a.spline", {"a.spline", cause});
  }
  write_file("a.spline", support::format_linear_spline(74, 166, 0, 1));
  expect_refused("SplineFile: a.spline", {"37 x 83", "74 x 166", "\"binning\": [2, 2]"});
}

TEST_F(DetectorFiles, OffsetsMoveThePixelsBack) {
  const auto write_offsets = [](const char* name, double hundredths) {
    support::Stack image = support::random_stack(83, 37, 1, 0, 1);
    std::ranges::fill(image.values, hundredths);
    write_file(name, support::format_edf(image, "<f4"));
  };
  for (const auto& [name, hundredths] : {std::pair("x.edf", 50.0), {"y.edf", -25.0}})
    write_offsets(name, hundredths);
  const std::string grid = R"("max_shape": [37, 83], "pixel1": 2e-4, "pixel2": 1.6e-4, )";
  calibrate(configured("Pilatus", grid + R"("x_offset_file": "x.edf", "y_offset_file": "y.edf")"));
  method.calibration.poni1 -= 0.25 * 200e-6;
  method.calibration.poni2 += 0.5 * 160e-6;
  expect_right_patterns("-i frames.h5");

  const std::string both = R"("x_offset_file": "x.edf", "y_offset_file": "y.edf")";
  expect_refused(configured("Pilatus", grid + R"("x_offset_file": "x.edf")"), {"only one of"});
  expect_refused(configured("Pilatus100k", both), {"y.edf has 1 x 37 x 83", "1 x 195 x 487"});
  expect_refused(configured("Eiger", grid + both), {"offset files", "is Eiger"});
  expect_refused(configured("Pilatus100k", R"("binning": 2, )" + both),
                 {"no binning with offset files"});
  write_offsets("y.edf", NAN);
  expect_refused(configured("Pilatus", grid + both), {"y.edf", "finite"});
}

TEST_F(DetectorFiles, TheLatestDetectorOfAFileCounts) {
  support::save_detector("b.h5", {{"pixel_corners", support::even_corners(37, 83, {1e-4, 1e-4})}});
  support::DetectorItems finer = {
      {"pixel_corners", support::even_corners(74, 83, {100e-6, 160e-6})},
      {"shape", {{2}, {37, 83}}},
      {"orientation", {{}, {2}}},
      {"dummy", {{}, {0}}}};
  support::save_detector("b.h5", finer, "entry_0001");
  method.calibration.orientation = 2;
  expect_right("Detector: b.h5");
  expect_right(configured("NexusDetector", R"("filename": "b.h5")"));
  expect_refused(configured("b.h5", R"("orientation": 4)"), {"orientation 4", "in orientation 2"});
  method.calibration.orientation = 4;
  expect_right(configured("NexusDetector", R"("filename": "b.h5", "orientation": 4)"));
}

TEST_F(DetectorFiles, APilatusInAFileKeepsItsMarkers) {
  for (const double pixel : {172e-6, 150e-6}) {
    const std::string file = fmt::format("{}.h5", pixel);
    support::save_detector(file, {{"shape", {{2}, {195, 487}}}, {"pixel_size", {{2}, {pixel}}}});
    EXPECT_EQ(asterism::detector::Detector({.detector_file = file}).has_markers(), pixel > 160e-6);
  }
}

TEST_F(DetectorFiles, NexusFilesThatCannotBeUsed) {
  const support::DetectorItem shape{{2}, {37, 83}};
  const support::DetectorItem pixel{{2}, {1e-4, 1e-4}};
  for (const auto& [items, cause] : std::vector<std::pair<support::DetectorItems, std::string>>{
           {{{"pixel_size", pixel}}, "shape is missing"},
           {{{"shape", shape}}, "no pixel_size"},
           {{{"shape", shape}, {"pixel_size", {{2}, {1e-4, -1}}}}, "pixel_size is 0.0001, -1"},
           {{{"shape", shape}, {"orientation", {{}, {7}}}}, "orientation is 7"},
           {{{"pixel_corners", {{37, 83, 3, 3}, {1}}}},
            "37 x 83 x 3 x 3; expected 37 x 83 x 4 x 3"},
           {{{"pixel_corners", {{37, 83, 4, 3}, {}}}}, "never written"},
           {{{"pixel_corners", {{6000, 6000, 4, 3}, {}}}}, "at most 33554432"},
           {{{"shape", shape}, {"pixel_corners", {{74, 166, 6, 3}, {1}}}}, "hexagons"},
           {{{"shape", shape}, {"mask", {{83, 37}, {0}}}}, "mask has the shape 83 x 37"},
           {{{"shape", shape}, {"flatfield", {{74, 166}, {1}}}},
            "flatfield has the shape 74 x 166"}}) {
    std::filesystem::remove("b.h5");
    support::save_detector("b.h5", items);
    expect_refused("Detector: b.h5", {"b.h5", cause});
  }
  expect_refused("Detector: frames.h5", {"frames.h5 has no NXdetector"});
  expect_refused("Detector: /far/away.h5", {"/far/away.h5", "beside"});
  expect_refused(configured("NexusDetector", R"("filename": "a.spline")"), {"a.spline", "HDF5"});
}

TEST_F(DetectorFiles, SettingsThatDoNotGoTogether) {
  for (const auto& [detector, settings, cause] : std::vector<std::array<std::string, 3>>{
           {"NexusDetector", R"("pixel1": 1e-4, "pixel2": 1e-4)", "filename"},
           {"Detector", R"("filename": "a.h5", "splineFile": "a.spline")", "more than one of"},
           {"Jungfrau", R"("splineFile": "a.spline")", "a spline, but its detector is Jungfrau"},
           {"Perkin", R"("radius": 0.1)", "Aarhus or Rapid"},
           {"Perkin", R"("pitch": 1e-4)", "no hexagonal pixels"},
           {"Pixirad1", R"("binning": 2)", "no binning with hexagonal pixels"},
           {"Perkin", R"("binning": 1.5)", "whole numbers"},
           {"Mythen", R"("binning": 2)", "no pixel"},
           {"Detector", R"("splineFile": "a\u0000b")", "the name of a file"}})
    expect_refused(configured(detector, settings), {"setup.poni", cause});
}

TEST_F(DetectorFiles, OnlyTheOptionFlipsAnXpad) {
  calibrate(configured("ImXPadS10", R"("orientation": 2)"));
  const auto resolve = [](std::optional<int> given, bool is_strict) {
    return asterism::detector::resolve_calibration({}, "setup.poni", given, {.strict = is_strict})
        .orientation;
  };
  EXPECT_EQ(resolve({}, false), 3);
  EXPECT_EQ(resolve(2, true), 2);
  EXPECT_THROW(resolve({}, true), asterism::InputError);
}

}  // namespace
