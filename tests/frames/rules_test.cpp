// What is no count stays out of a curve, and all else stays in.

#include <random>

#include "support/inputs/plate_files.hpp"
#include "support/jobs/one_bin.hpp"

namespace {

using support::format_edf;
using support::format_npy;
using support::Hdf5Maker;
using support::Stack;
using support::write_file;

constexpr double eiger_marker = 4294967295;

using NoCounts = support::OneBin;

TEST_F(NoCounts, NexusMasksWhereverTheirDetectorLies) {
  Stack frames = even_frames(10, 2);
  Stack mask = even_frames(0);
  frames(0, 5, 5) = frames(1, 5, 5) = 4000;
  mask(0, 5, 5) = 16;
  // The upper bits only tag a pixel.
  frames(0, 20, 3) = frames(1, 20, 3) = 10 + 1279;
  mask(0, 20, 3) = 0x1p31;
  for (const auto& [data, path] :
       {std::pair("/entry/instrument/detector/data", "/entry/instrument/detector/pixel_mask"),
        {"/entry/data/data", "/entry/instrument/detector/pixel_mask_2"},
        {"/scan7/data/data", "/scan7/instrument/lambda/pixel_mask"},
        {"/1.1/id02/eiger/data", "/1.1/id02/eiger/pixel_mask"}}) {
    {
      const Hdf5Maker file("a.nxs");
      file.frames(data, frames);
      file.frames(path, mask, H5T_STD_U32LE);
    }
    expect_means("-i a.nxs --strict", {11, 11}, {"1 by the file's own masks"});
  }
  Hdf5Maker("link.nxs").link("/entry/data/data", "a.nxs", "/1.1/id02/eiger/data");
  expect_means("-i link.nxs", {11, 11});
  Hdf5Maker("plain.h5").frames("/frames", frames);
  expect_means("-i plain.h5 --mask a.nxs::/1.1/id02/eiger/pixel_mask", {11, 11});
}

TEST_F(NoCounts, AnotherDetectorsMaskAndLimitsDoNotHold) {
  Stack frames = even_frames(10);
  frames(0, 5, 5) = 10 + 1280;
  {
    const Hdf5Maker file("a.nxs");
    file.frames("/entry/instrument/saxs/data", frames);
    file.nexus_class("/entry/instrument/waxs", "NXdetector");
    file.frames("/entry/instrument/waxs/data", frames);
    file.numbers("/entry/instrument/waxs/saturation_value", {100});
    frames(0, 5, 5) = 0;
    for (double& value : frames.values) value = value == 0 ? 1 : 0;
    file.image("/entry/instrument/waxs/pixel_mask", frames);
    file.image("/entry/instrument/saxs/pixel_mask", even_frames(0));
  }
  expect_means("-i a.nxs::/entry/instrument/saxs/data --strict", {11});
  expect_means("-i a.nxs::/entry/instrument/waxs/data --strict", {10});
}

TEST_F(NoCounts, AMaskOfAnotherShapeAndAnotherWavelengthAreWarnedOf) {
  for (const double angstroms : {1.004, 0.5}) {
    {
      const Hdf5Maker file("a.nxs");
      file.frames("/entry/instrument/detector/data", even_frames(10));
      file.numbers("/entry/instrument/beam/incident_wavelength", {angstroms}, "angstrom");
      if (angstroms < 1)
        file.image("/entry/instrument/detector/pixel_mask", even_frames(0, 1, 32, 40));
    }
    if (angstroms > 1) expect_means("-i a.nxs --strict", {10});
  }
  expect_means("-i a.nxs", {10}, {"0.5 Å, but the PONI file's 1 Å", "pixel_mask is 40 x 32"});
  write_file("setup.poni", support::replaced(support::read_file("setup.poni"), "Wavelength", "#"));
  expect_means("-i a.nxs", {10}, {"the wavelength is that of a.nxs, 0.5 Å"});
}

TEST_F(NoCounts, AMaskInAMissingFileNeedsAnother) {
  {
    const Hdf5Maker file("a.nxs");
    file.frames("/entry/instrument/detector/data", even_frames(10));
    file.link("/entry/instrument/detector/pixel_mask", "gone.h5", "/mask");
  }
  support::expect_refusal(command + std::string("-i a.nxs"), {"gone.h5", "give a --mask"});
  write_file("mask.npy", format_npy(even_frames(0), "<u1"));
  expect_means("-i a.nxs --mask mask.npy", {10}, {"that mask is not used"});
}

TEST_F(NoCounts, TheLambdaFile) {
  REQUIRE_REFERENCE_DATA();
  const auto file = support::reference_data("fourier") / "../../faults/real/lambda.nxs";
  if (!support::fs::exists(file)) GTEST_SKIP() << "there is no " << file;
  const support::Outcome outcome = support::run(command + ("--strict --sum -i " + file.string()));
  EXPECT_THAT(outcome.err, testing::HasSubstr("17071 pixels masked"));
  EXPECT_THAT(support::read_result("sum_signal"), testing::ElementsAre(34457));
}

TEST_F(NoCounts, AnEigersMarkerWithAnyPoniFile) {
  Stack frame = even_frames(10);
  frame(0, 3, 3) = eiger_marker;
  for (const char* type : {"<u4", "<i8", "<f4"}) {
    write_file("a.npy", format_npy(frame, type));
    expect_means("-i a.npy --dummy 0", {10}, {"1 with the detector's marker"});
  }
  // The largest of 16 bits is a count, unless the file is an Eiger's.
  frame(0, 3, 3) = 65535;
  support::write_packed("camera.h5", frame, {"<u2"});
  support::fs::copy("camera.h5", "a_data_000001.h5");
  expect_means("-i camera.h5 a_data_000001.h5", {mean_of(frame), 10});
  calibrate("Detector", 75e-6);
  frame = even_frames(10, 1, 1028, 512);
  frame(0, 3, 3) = 255;
  write_file("a.npy", format_npy(frame, "<u1"));
  expect_means("-i a.npy", {10}, {"Eiger2 500k"});
}

TEST_F(NoCounts, APilatusIsKnownByItsHeaderOrItsShape) {
  Stack frame = even_frames(10);
  frame(0, 3, 3) = -2;
  write_file("a.cbf", support::format_cbf(frame));
  expect_means("-i a.cbf", {mean_of(frame)});
  frame(0, 4, 4) = 1000;
  const std::string header =
      "# Detector: PILATUS 100K, S/N 1\r\n# Exposure_time 0.5 s\r\n# Count_cutoff 1000 counts\r\n";
  write_file("a.cbf", support::format_cbf(frame, header));
  expect_means("-i a.cbf", {10}, {"1 with the detector's marker, 1 saturated"});
  support::write_tiff("a.tif", even_frames(10), {.bits = 16, .description = header});
  expect_means("-i a.tif --monitor Exposure_time", {20});

  calibrate("Detector", 172e-6);
  for (const auto& [gap, type] : {std::pair(-1, "<i4"), {-1, "<f4"}, {0, "<i4"}}) {
    frame = even_frames(100, 1, 487, 407);
    std::fill_n(&frame(0, 195, 0), 17 * 487, gap);
    frame(0, 50, 50) = -2;
    write_file("a.npy", format_npy(frame, type));
    expect_means("-i a.npy", {100}, {"Pilatus 200k"});
  }
}

TEST_F(NoCounts, NegativeDifferencesAreData) {
  for (const char* detector : {"Pilatus100k", "Detector"}) {
    calibrate(detector, 172e-6);
    for (const auto& [least, type] : {std::pair(-2, "<f4"), {-9, "<i4"}}) {
      const Stack frame = support::random_stack(487, 195, 1, least, 12);
      write_file("a.npy", format_npy(frame, type));
      expect_means("-i a.npy --strict", {mean_of(frame)});
    }
  }
}

TEST_F(NoCounts, TheDummyOfEachEdfImage) {
  Stack frame = even_frames(10);
  frame(0, 3, 3) = -10.05;
  Stack with_zero = even_frames(10);
  with_zero(0, 3, 3) = 0;
  write_file("a.edf", format_edf(frame, "<f4", "Dummy = -10 ;\nDDummy = 0.1 ;\n") +
                          format_edf(frame, "<f4") + format_edf(with_zero, "<f4", "Dummy = 0 ;\n"));
  expect_means("-i a.edf", {10, mean_of(frame), mean_of(with_zero)}, {"1 with a dummy"});
}

TEST_F(NoCounts, MarkersInDarksAndFlats) {
  Stack frame = even_frames(10);
  write_file("a.npy", format_npy(frame, "<i4"));
  Stack flat = even_frames(1);
  flat(0, 1, 1) = -2;
  flat(0, 2, 2) = 7;
  write_file("flat.npy", format_npy(flat, "<f4"));
  expect_means("-i a.npy --flat flat.npy --dummy 7", {10}, {"2 more pixels are left out"});
  // One pixel is bad in one dark only. The dummy 0 is no reason to drop a dark's zeros.
  Stack darks = even_frames(0, 2);
  darks(0, 1, 1) = darks(1, 1, 1) = darks(0, 2, 2) = eiger_marker;
  darks(1, 2, 2) = 1279;
  write_file("dark.npy", format_npy(darks, "<u4"));
  expect_means("-i a.npy --dark dark.npy --dummy 0", {9}, {"1 more pixels are left out"});
}

TEST_F(NoCounts, SmvSaturationAndRaxisCounts) {
  Stack frame = even_frames(10);
  frame(0, 3, 3) = 0x8000 + 5000;
  write_file("a.img", support::format_smv(frame, "<u2", "RAXIS_COMPRESSION_RATIO=32;\n"));
  write_file("b.img", support::format_smv(frame, "<u2", "CCD_IMAGE_SATURATION=30000;\n"));
  frame(0, 3, 3) = 160000;
  expect_means("-i a.img b.img", {mean_of(frame), 10});
}

TEST_F(NoCounts, AMonitorInEachInputAndAZeroReading) {
  for (const char* name : {"scan0.h5", "scan1.h5"}) {
    const Hdf5Maker file(name);
    file.frames("/entry/data/data", even_frames(10, 2));
    file.numbers("/entry/i0", {name[4] == '0' ? 1.0 : 0.0, 2});
    file.numbers("/entry/count_time", {name[4] == '0' ? 5.0 : 10.0});
  }
  for (const char* monitor : {"/entry/i0", "'scan?.h5::/entry/i0'"}) {
    expect_means(fmt::format("-i 'scan?.h5' --monitor {}", monitor), {10, 5, 0, 5},
                 {"warning", "is 0 for frame 0 of scan1.h5", "1 of 4 bins are empty"});
  }
  expect_means("-i 'scan?.h5' --frames 1,3 --monitor entry/count_time --strict", {2, 1});
}

using LeftOut = support::OnEachImplementation<support::OneBin>;

ON_EACH_IMPLEMENTATION(LeftOut);

TEST_P(LeftOut, EachRuleIsTalliedOnceInAllRounds) {
  Stack frames = even_frames(10, 11, 150, 40);
  Stack masks = even_frames(0, 11, 150, 40);
  for (int page = 0; page < 11; ++page) {
    frames(page, page, 140) = frames(page, 39, 0) = 4000;
    masks(page, page, 140) = 2;
    for (int i = 0; const double bad : {1.0 * NAN, eiger_marker, 7.0, 7.0, 500.0, -5.0})
      frames(page, 20, 60 + i++) = bad;
  }
  Stack mask = even_frames(0, 1, 150, 40);
  mask(0, 39, 0) = 1;
  {
    const Hdf5Maker file("a.nxs");
    file.frames("/entry/instrument/detector/data", frames, H5T_IEEE_F64LE);
    file.frames("/entry/instrument/detector/pixel_mask", masks, H5T_STD_U32LE, {1, 40, 150});
    file.image("/entry/instrument/detector/pixel_mask_1", mask);
  }
  for (const std::string flags : {"", "--sigma-clip"}) {
    expect_means("-i a.nxs --dummy 7 --valid-range 0,499 " + flags, std::vector(11, 10.0),
                 {"of 11 frames: 11 in a frame's own mask, 11 not finite, 11 with the detector's "
                  "marker, 22 with a dummy, 11 above --valid-range, 11 below --valid-range"});
  }
}

TEST_P(LeftOut, EachFileHasItsOwnDepthAndSaturation) {
  for (const auto& [name, type, top] :
       {std::tuple("a", "<u2", 65535.0), {"b", "<u4", eiger_marker}, {"c", "<u1", 255}}) {
    Stack frames = even_frames(10, 2);
    frames(1, 3, 3) = top;
    frames(0, 4, 4) = 138;
    support::write_packed(fmt::format("{}_data_000001.h5", name), frames, {type});
    const Hdf5Maker master(fmt::format("{}_master.h5", name));
    master.link("/entry/data/data_000001", fmt::format("{}_data_000001.h5", name),
                "/entry/data/data");
    master.numbers("/entry/instrument/detector/detectorSpecific/nimages", {2});
    master.numbers("/entry/instrument/detector/saturation_value", {name[0] == 'b' ? 138.0 : 139.0});
  }
  expect_means("-i '*_master.h5' --report report.json", {10.1, 10, 10, 10, 10.1, 10},
               {"3 with the detector's marker, 1 saturated"});
  EXPECT_FALSE(support::placements("report.json", "frames_decode").empty());
  expect_means("-i b_master.h5 --valid-range 0,", {10.1, 10});
}

TEST_P(LeftOut, ClippingKeepsAWeakFrameAndDropsItsHotPixel) {
  Stack frame = even_frames(0, 1, 128, 128);
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): the same frame each time
  for (double& value : frame.values) value = std::poisson_distribution(0.015)(random);
  frame(0, 0, 0) = 0;
  const double photons = std::reduce(frame.values.begin(), frame.values.end());
  frame(0, 0, 0) = 3 * photons;
  write_file("a.npy", format_npy(frame, "<u2"));
  for (const std::string model : {"azimuthal", "hybrid", "poisson"}) {
    expect_means("-i a.npy --sigma-clip --error-model " + model, {photons / (128 * 128 - 1)},
                 {"discarded 1 pixels, with 75 % of the signal"});
  }
  // Floats may have been divided by a monitor.
  frame(0, 0, 0) = 20;
  for (double& value : frame.values) value /= 1024;
  write_file("a.npy", format_npy(frame, "<f4"));
  expect_means("-i a.npy --sigma-clip", {photons / 1024 / (128 * 128 - 1)});
  write_file("a.npy", format_npy(even_frames(0), "<u2"));
  for (const std::string flags : {"", "--sigma-clip"}) {
    expect_means("-i a.npy " + flags, {0});
    EXPECT_NEAR(support::read_result("data_errors").at(0), 1 / 1280.0, 1e-9);
  }
}

}  // namespace
