// Each of these must end with one line that says what is wrong, and leave every file as it was.

#include "support/jobs/small_frames.hpp"

namespace {

namespace fs = support::fs;
using support::expect_refusal;
using support::format_edf;
using support::pages_of;
using support::random_stack;
using support::replaced;
using support::write_file;

class BadIntegration : public support::SmallFrames {
 protected:
  BadIntegration() { write_file("out.h5", "an earlier result"); }

  static void expect_refused(const std::string& flags, const std::vector<std::string>& parts) {
    expect_refusal(command + flags, parts);
  }
};

TEST_F(BadIntegration, PoniFilesThatCannotBeUsed) {
  const std::string good = method.calibration.text();
  const std::string config = good.substr(good.find('{'), good.find('}') - good.find('{') + 1);
  for (const auto& [text, parts] : std::vector<std::pair<std::string, std::vector<std::string>>>{
           {good + "SplineFile: frelon.spline", {"frelon.spline", "neither there nor beside"}},
           {replaced(good, "{", R"({"splineFile": "/a/b.spline", )"), {"/a/b.spline"}},
           {replaced(good, "2.1", "4"), {"line 1", "poni_version is '4'"}},
           {replaced(good, "Wavelength: 1e-10", ""), {"q_nm^-1 needs a wavelength"}},
           {replaced(good, "Rot2", "Rat2"), {"has no Rot2"}},
           {replaced(good, "0.02", "0,02"), {"Distance is '0,02'"}},
           {replaced(good, "0.02", "-1"), {"above 0"}},
           {replaced(good, "\"orientation\": 3", "\"orientation\": 5"), {"orientation is '5'"}},
           {replaced(good, "}", ""), {"JSON"}},
           {replaced(good, config, "{}") + "Detector: Homemade", {"Homemade", "no pixel size"}},
           {good + "Detector: ImXPadS540", {"ImXPadS540", "no even grid"}},
           {good + "Detector: Jungfrau8M", {"Jungfrau8M has 3333 x"}},
           {replaced(good, "{", R"({"x_offset_file": "x.edf", "y_offset_file": null, )"),
            {"x_offset_file x.edf"}},
           {replaced(good, "{", R"({"tilt": [2, 2], )"), {"tilt", "not supported"}},
           {replaced(good, "{", R"({"module_size": [9, 9], )"), {"module_size"}},
           {good + "Parallax: True", {"parallax", "Si, CdTe or GaAs"}},
           {replaced(good, config, "{}") + "Detector: Eiger4M",
            {"37 x 83", "Eiger4M has 2167 x 2070"}},
           {replaced(good, "{", R"({"max_shape": [83, 37], )"), {"37 x 83", "83 x 37"}}}) {
    write_file("setup.poni", text);
    expect_refused("-i frames.h5", parts);
  }
}

TEST_F(BadIntegration, DataFilesThatAreMissingOrTwiceNamed) {
  support::write_eiger("a", frames, 1, 3);
  expect_refused("-i a_*.h5", {"a_data_000001.h5", "name the master alone"});
  expect_refusal("asterism integrate --poni setup.poni -i a_master.h5 -o a_data_000002.h5",
                 {"a_data_000002.h5", "input"});
  for (const char* name : {"a_data_000003.h5", "a_data_000001.h5"}) {
    fs::remove(name);
    expect_refused("-i a_master.h5", {name, "missing"});
  }
  support::Hdf5Maker("virtual.h5").virtual_frames("/entry/data/data", frames, "gone.h5", 3);
  expect_refused("-i virtual.h5", {"gone.h5", "zeros"});
  std::vector<std::string> chunks = support::compress_frames(frames, {});
  chunks[1].clear();
  support::write_chunks("frames.h5", frames, {}, chunks);
  expect_refused("-i frames.h5", {"frame 1 of frames.h5", "never written"});
}

TEST_F(BadIntegration, FramesThatAnAbortedScanLeftUnwritten) {
  const support::ChunkStyle style;
  std::vector<std::string> rows = support::compress_frames({83, 1, frames.values}, style);
  std::fill(rows.begin() + 2 * 37, rows.end(), "");
  support::write_chunks("rows.h5", frames, style, rows, 1);
  expect_refused("-i rows.h5", {"frame 2 of rows.h5", "never written", "--frames 0,2"});
  support::Hdf5Maker("source.h5").frames("/frames", frames);
  support::Hdf5Maker("every_other.h5").virtual_frames("/frames", frames, "source.h5", 2, 2);
  expect_refused("-i every_other.h5", {"frame 1", "no source"});
}

TEST_F(BadIntegration, ASecondDarkIsNotTakenForAFrame) {
  expect_refused("-i frames.h5 --dark frames.h5 more.h5", {"more.h5", "quoted pattern"});
}

TEST_F(BadIntegration, ImageFilesThatAreCutOrDiffer) {
  const support::Stack one = pages_of(frames, 0, 1);
  for (const auto& [name, bytes] : {std::pair("a.edf", format_edf(frames, "<u2")),
                                    {"a.cbf", support::format_cbf(one)},
                                    {"a.npy", support::format_npy(one, "<u2")}}) {
    write_file(name, bytes.substr(0, bytes.size() - 100));
    expect_refused(fmt::format("-i {}", name), {name, "truncated"});
  }
  write_file("a.edf", format_edf(one, "<u2"));
  write_file("b.edf", format_edf(random_stack(37, 83, 1, 0, 9), "<u2"));
  expect_refused("-i a.edf b.edf", {"b.edf", "37 x 83", "83 x 37"});
  for (const char* flag : {"--mask", "--dark", "--flat"})
    expect_refused(fmt::format("-i a.edf {} b.edf", flag),
                   {flag, "83 rows and 37 columns", "expected 37 and 83"});
  write_file("c.edf", replaced(format_edf(one, "<u2"), "Dim_1 = 83", "Dim_1 = 99"));
  expect_refused("-i c.edf", {"c.edf", "Size"});
  write_file("c.edf", format_edf(one, "<u2", "Compression = ZCompression ;\n"));
  expect_refused("-i c.edf", {"Compression"});
  write_file("c.img", "something else");
  expect_refused("-i c.img", {"cannot tell the format of c.img"});
  {
    const support::Hdf5Maker file("two.h5");
    file.frames("/saxs", frames);
    file.frames("/waxs", frames);
  }
  expect_refused("-i two.h5", {"several", "two.h5::/saxs"});
}

TEST_F(BadIntegration, Monitors) {
  for (const auto& [text, part] :
       {std::pair("1\n2\n", "has 2 values; expected one for each of the 3"),
        {"0\n0\n0\n", "is 0 for frame 0"},
        {"1\nnan\n2\n", "line 2"},
        {"1,5\n2,5\n3,5\n", "found 2 numbers"}}) {
    write_file("monitor.txt", text);
    expect_refused("-i frames.h5 --monitor monitor.txt", {"monitor.txt", part});
  }
  expect_refused("-i frames.h5 --monitor mon", {"neither a file nor a key"});
}

TEST_F(BadIntegration, NothingLeftToIntegrate) {
  support::write_tiff("all.tif", random_stack(83, 37, 1, 1, 9));
  expect_refused("-i frames.h5 --mask all.tif", {"every pixel is masked"});
  expect_refused("-i frames.h5 --dummy 0 --delta-dummy 1000", {"no pixel falls in any bin"});
  expect_refused("-i frames.h5 --radial-range 200,300", {"no pixel falls in any bin"});
}

TEST_F(BadIntegration, ValuesOutOfRangeOrWithoutEffect) {
  for (const std::string flags : {"--npt-azim 0",
                                  "--npt-azim 1000000",
                                  "--unit q",
                                  "--split half",
                                  "--radial-range 5,1",
                                  "--radial-range 1",
                                  "--azimuth-range 0,400",
                                  "--azimuth-range 10,10",
                                  "--polarization 1.5",
                                  "--orientation 5",
                                  "--normalization-factor 0",
                                  "--delta-dummy 1",
                                  "--dummy nan",
                                  "--valid-range 5,1",
                                  "--valid-range 5",
                                  "--channel 1",
                                  "--sigma-clip 3 --split bbox",
                                  "--clip-rounds 2",
                                  "--frames 3",
                                  "--wavelength 0",
                                  "--variance-floor 0 --error-model azimuthal",
                                  "--empty inf",
                                  "--preview curve.jpg",
                                  "--energy 12400"}) {
    expect_refused("-i frames.h5 " + flags, {flags.substr(0, flags.find(' '))});
  }
  const std::string line = "asterism integrate --poni setup.poni -i frames.h5 -o ";
  expect_refusal(line + "out.dat", {"one curve", "3 frames"});
  expect_refusal(line + "out.dat --frames 0 --npt-azim 4", {"cake"});
  expect_refusal(line + "out.csv", {"out.csv", ".chi"});
  expect_refusal(line + "frames.h5", {"frames.h5", "input"});
}

TEST_F(BadIntegration, Simulations) {
  for (const std::string flags :
       {"--count 0", "--bits 12", "--detector Homemade", "--shape 0,5", "--counts -1"})
    expect_refusal("asterism simulate frames -o p_master.h5 " + flags,
                   {flags.substr(0, flags.find(' '))});
  expect_refusal("asterism simulate frames -o p_master.h5 --poni setup.poni", {"--shape"});
}

}  // namespace
