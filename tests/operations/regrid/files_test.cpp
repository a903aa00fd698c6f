
#include <fmt/ranges.h>

#include "io/hdf5/hdf5.hpp"
#include "support/jobs/small_series.hpp"

namespace {

using support::Hdf5Maker;
using support::pages_of;
using support::random_stack;
using support::read_cxi;
using support::read_dataset;
using support::read_file;
using support::run_ok;
using support::Stack;
using support::write_file;

class SeriesFiles : public support::SmallSeries {
 protected:
  static void add_scan(const Hdf5Maker& file, const std::string& entry, const std::string& title,
                       const Stack& images, double angle) {
    file.nexus_class(entry, "NXentry");
    file.text(entry + "/title", title);
    file.nexus_class(entry + "/instrument", "NXinstrument");
    file.nexus_class(entry + "/instrument/diode", "NXdetector");
    file.numbers(entry + "/instrument/diode/data", {1, 2});
    file.nexus_class(entry + "/instrument/positioners", "NXcollection");
    file.numbers(entry + "/instrument/positioners/ths", {angle});
    file.numbers(entry + "/instrument/positioners/phi", {-angle});
    if (images.values.empty()) return;
    file.nexus_class(entry + "/instrument/maxipix", "NXdetector");
    file.text(entry + "/instrument/maxipix/type", "lima");
    file.frames(entry + "/instrument/maxipix/data", images);
  }
};

TEST_F(SeriesFiles, BlissScansLessTheirBackgrounds) {
  {
    const Hdf5Maker file("bliss.h5");
    add_scan(file, "/1.1", "ascan ths 0 1 1 0.1", pages_of(frames, 0, 2), 80);
    add_scan(file, "/2.1", "dscan sz 0 1 10 0.1", pages_of(frames, 0, 2), 81);
    add_scan(file, "/3.1", "dscan sz 0 1 1 0.1", {}, 82);
    const Stack background = random_stack(37, 27, 1, 0, 90);
    for (int i = 0; i < frames.pages(); ++i) {
      Stack images = pages_of(frames, i, 1);
      if (i % 2 == 0) {
        images.values.insert(images.values.end(), background.values.begin(),
                             background.values.end());
        for (int pixel = 0; pixel < 37 * 27; ++pixel)
          frames(i, 0, pixel) -= background(0, 0, pixel);
      }
      add_scan(file, fmt::format("/{}.1", i + 4), "dscan sz 0 1 1 0.1", images,
               method.angles[static_cast<std::size_t>(i)]);
    }
  }
  expect_right_volume("bliss.h5");
  frames = pages_of(frames, 0, 7);
  for (double& angle : method.angles) angle = -angle;
  expect_right_volume("-i bliss.h5 --rot phi --scan 'dscan s' --scan-len 1 --maxi 7");
  support::expect_refusal(command() + "bliss.h5 --scan mesh", {"bliss.h5", "--scan 'mesh'"});
}

TEST_F(SeriesFiles, BlissDummiesAreFoundBeforeTheBackgroundIsTakenOff) {
  {
    const Hdf5Maker file("bliss.h5");
    for (int i = 0; i < frames.pages(); ++i) {
      Stack images = random_stack(37, 27, 2, 0, 20);
      for (int pixel = 0; pixel < 37 * 27; ++pixel) {
        const double image = images(0, 0, pixel), background = images(1, 0, pixel);
        frames(i, 0, pixel) = image == 7 || background == 7 ? NAN : image - background;
      }
      add_scan(file, fmt::format("/{}.1", i), "dscan sz 0 1 1 0.1", images,
               method.angles[static_cast<std::size_t>(i)]);
    }
  }
  expect_right_volume("bliss.h5 --dummy 7");
}

TEST_F(SeriesFiles, AnOddlySmallGapBetweenAnglesIsPointedOut) {
  write_file("angles.txt", "0 1 2 3 4 5 6 7 7.1");
  EXPECT_THAT(support::run(command() + "frames.h5 --angles angles.txt").err,
              testing::HasSubstr("0.1, though most are 1 apart"));
}

TEST_F(SeriesFiles, EdfHeadersWithRepeatedAndUnsortedAngles) {
  method.angles = {14, 0, 7, 7, 21.0001, 21, -7, 35, 0};
  method.angle_step = 7;
  for (int i = 0; i < frames.pages(); ++i) {
    write_file(fmt::format("edf/{}.edf", i),
               support::format_edf(pages_of(frames, i, 1), "<i4",
                                   fmt::format("motor_mne = sz ths ;\nmotor_pos = 1 {} ;\n",
                                               method.angles[static_cast<std::size_t>(i)])));
  }
  expect_right_volume("-i edf");
}

TEST_F(SeriesFiles, AnglesFromDataSetsTextOrAStep) {
  std::vector<double> radians = method.angles;
  for (double& angle : radians) angle *= std::numbers::pi / 180;
  Hdf5Maker("angles.h5").numbers("/omega", radians, "rad");
  expect_right_volume("-i frames.h5 --angles angles.h5::/omega");
  write_file("angles.csv",
             fmt::format("\xEF\xBB\xBF# ths\r\n\r\n{}", fmt::join(method.angles, "\r\n\t")));
  expect_right_volume("-i frames.h5 --angles angles.csv");
  for (double& angle : method.angles) angle += 31;
  expect_right_volume("-i frames.h5 --angle-step 7");
}

TEST_F(SeriesFiles, GeometryFromPoniFilesOrTheOriginalsFlags) {
  const std::string line =
      "asterism regrid frames.h5 --angles angles.txt -s 32 --oversampling-img 3 --oversampling-rot "
      "3 ";
  write_file("setup.poni",
             fmt::format("Detector_config: {{\"pixel1\": 55e-6, \"pixel2\": 55e-6}}\n"
                         "Distance: 0.011\nPoni1: {}\nPoni2: {}\nRot1: 0\nRot2: 0\nRot3: 1e-9\n",
                         13.1 * 55e-6, 17.8 * 55e-6));
  run_ok(line + "--poni setup.poni -o out.cxi");
  expect_right_file();
  run_ok(line + "-d 0.011 -b 17.3 12.6 -p 55e-6 --dry-run");
  EXPECT_FALSE(support::fs::exists("reciprocal_volume.cxi"));
  run_ok(line + "-d 0.011 -b 17.3 12.6 --pixelsize 55e-6 --profile");
  support::fs::rename("reciprocal_volume.cxi", "out.cxi");
  expect_right_file();
  write_file("setup.poni", support::replaced(read_file("setup.poni"), "Rot1: 0", "Rot1: 0.1"));
  run_ok(
      "asterism regrid --angles angles.txt -s 32 --oversampling-img 3 --oversampling-rot 3 --poni "
      "setup.poni -o out.cxi -d 0.011 -b 17.3 12.6 frames.h5");
  expect_right_file();
}

TEST_F(SeriesFiles, TheDefaultPixelIsNotTakenForAnotherDetector) {
  const std::string line = "asterism regrid --angle-step 1 -s 8 -d 1 -b 17 12 -o out.cxi ";
  support::write_tiff("maxipix.tif", support::random_stack(516, 516, 1, 0, 9));
  support::expect_refusal(line + "maxipix.tif", {"--pixel-size 55e-6"});
  run_ok(line + "maxipix.tif --pixel-size 55e-6");
  support::write_tiff("cropped.tif", support::random_stack(512, 512, 1, 0, 9));
  run_ok(line + "cropped.tif");
  support::write_tiff("pilatus.tif", support::random_stack(487, 407, 1, 0, 9));
  run_ok(line + "--strict pilatus.tif");
  EXPECT_THAT(read_cxi("x_pixel_size"), testing::ElementsAre(172e-6));
}

TEST_F(SeriesFiles, CxiHasWhatPhaseRetrievalReadsAndACommandThatRepeatsIt) {
  support::fs::rename("frames.h5", "it's $here.h5");
  expect_right_volume("-i it*.h5 --angles angles.txt --energy 8 --preview out.png");
  EXPECT_TRUE(read_file("out.png").starts_with("\x89PNG"));
  EXPECT_THAT(read_dataset("out.cxi", "/cxi_version"), testing::ElementsAre(140));
  EXPECT_THAT(read_dataset("out.cxi", "/entry_1/data_1/data"),
              testing::Pointwise(testing::NanSensitiveDoubleEq(), read_cxi("data")));
  EXPECT_THAT(read_cxi("distance"), testing::ElementsAre(0.011));
  EXPECT_THAT(read_cxi("x_pixel_size"), testing::ElementsAre(55e-6));
  EXPECT_NEAR(read_dataset("out.cxi", "/entry_1/instrument_1/source_1/energy").at(0), 1.28174e-15,
              1e-20);
  EXPECT_NEAR(read_dataset("out.cxi", "/entry_1/instrument_1/beam_1/incident_wavelength").at(0),
              1.5498e-10, 1e-14);
  const std::string line =
      asterism::io::Hdf5File("out.cxi").text("/entry_1/data_1/process_1/command");
  run_ok(line + " -o again.cxi");
  EXPECT_EQ(read_cxi("counts", "again.cxi"), read_cxi("counts"));
}

TEST_F(SeriesFiles, NumPyAndMrcHoldTheMeans) {
  expect_right_volume();
  const std::vector<double> means = read_cxi("data");
  for (const char* name : {"out.npy", "out.mrc"})
    run_ok(fmt::format("asterism regrid -i frames.h5 --angles angles.txt {} -o {}", method.flags(),
                       name));
  EXPECT_THAT(support::read_cube("out.npy", 32),
              testing::Pointwise(testing::NanSensitiveDoubleEq(), means));
  EXPECT_THAT(read_file("out.npy").substr(0, 128), testing::HasSubstr("'shape': (32, 32, 32)"));
  std::vector<double> filled = means;
  for (double& value : filled) value = std::isnan(value) ? 0 : value;
  EXPECT_EQ(support::read_cube("out.mrc", 32), filled);
  std::array<float, 3> statistics{};
  std::memcpy(statistics.data(), &read_file("out.mrc").at(76), sizeof statistics);
  EXPECT_EQ(statistics[1], std::ranges::max(filled));
  EXPECT_NEAR(statistics[2], std::reduce(filled.begin(), filled.end()) / std::pow(32, 3), 1e-4);
}

}  // namespace
