// One scan, saved in every way that beamlines save them.

#include <fmt/ranges.h>

#include <tiff.h>

#include <numbers>

#include "asterism/error.hpp"
#include "asterism/simulate.hpp"
#include "support/inputs/image_files.hpp"
#include "support/jobs/small_scan.hpp"

namespace {

using support::expect_refusal;
using support::Hdf5Maker;
using support::pages_of;
using support::Stack;
using support::write_tiff;
using testing::HasSubstr;

class ScanFiles : public support::SmallScan {
 protected:
  ScanFiles() {
    write_tiff("flats.tif", scan.flats);
    write_tiff("darks.tif", scan.darks, {.bits = 16});
    // Darks, flats, views around an invalid frame, one more flat, and an alignment frame.
    const Stack junk = support::random_stack(24, 20, 1, 0, 9);
    for (const Stack& part : {scan.darks, pages_of(scan.flats, 0, 2), pages_of(scan.views, 0, 5),
                              junk, pages_of(scan.views, 5, 7), pages_of(scan.flats, 2, 1), junk}) {
      frames.values.insert(frames.values.end(), part.values.begin(), part.values.end());
    }
    Hdf5Maker("frames.h5").frames("/frames", frames, H5T_STD_U16LE, {1, 20, 24});
  }

  /// All of an NXtomo entry but its frames.
  void describe(const Hdf5Maker& file, const std::string& entry) const {
    std::vector<double> keys = {2, 2, 1, 1, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 1, -1};
    std::vector<double> radians(keys.size());
    for (std::size_t frame = 0, view = 0; frame < keys.size(); ++frame) {
      radians[frame] =
          keys[frame] == 0 ? scan.angles[view++] * std::numbers::pi / 180 : std::nan("");
    }
    file.text(entry + "/definition", "NXtomo");
    file.numbers(entry + "/sample/rotation_angle", radians, "Radians");
    file.numbers(entry + "/instrument/detector/image_key_control", keys);
    keys.back() = 0;
    file.numbers(entry + "/instrument/detector/image_key", keys);
    file.numbers(entry + "/instrument/detector/x_pixel_size", {2}, "um");
    file.numbers(entry + "/instrument/detector/distance", {30}, "mm");
    file.numbers(entry + "/instrument/beam/incident_energy", {25000}, "eV");
    file.link(entry + "/unrelated", "gone.h5", "/nothing");
  }

  void write_virtual(const std::string& name, int mapped = 19) const {
    const Hdf5Maker file(name);
    describe(file, "/entry0000");
    file.virtual_frames("/entry0000/instrument/detector/data", frames, "frames.h5", mapped);
  }

  static constexpr const char* references = " --flats flats.tif --darks darks.tif";
  Stack frames{24, 20, {}};
};

TEST_F(ScanFiles, DxchangeInAnyLayoutAndType) {
  expect_right_slices("-i scan.h5");
  expect_right_slices("-i scan.h5::/exchange/data");
  for (const std::vector<hsize_t>& chunk : {std::vector<hsize_t>{1, 20, 24}, {5, 7, 9}}) {
    scan.write_dxchange("scan.h5", chunk);
    expect_right_slices("-i scan.h5");
  }
  for (const hid_t type : {H5T_STD_U8LE, H5T_STD_I16BE, H5T_STD_U16BE, H5T_STD_U32LE, H5T_STD_I64LE,
                           H5T_IEEE_F32BE, H5T_IEEE_F64LE}) {
    Hdf5Maker("other.hdf").frames("/my/frames", scan.views, type);
    expect_right_slices(
        "-i other.hdf::my/frames --flats scan.h5 --darks scan.h5::/exchange/data_dark");
  }
}

TEST_F(ScanFiles, NxtomoThroughAVirtualDataSet) {
  write_virtual("scan.nx");
  support::run_ok("mkdir elsewhere && mv scan.nx frames.h5 elsewhere");
  expect_right_slices("-i elsewhere/scan.nx");
  expect_refusal(
      "mv elsewhere/frames.h5 gone.h5;" + std::string(command) +
          "-i elsewhere/scan.nx; status=$?; mv gone.h5 elsewhere/frames.h5; exit $status",
      {"source frames.h5 is missing", "zeros"});
}

TEST_F(ScanFiles, VirtualDataSetsThatWouldReadAsZerosAreRefused) {
  write_virtual("partial.nx", 12);
  expect_refusal(command + std::string("-i partial.nx"), {"frame 12", "no source"});
  write_virtual("scan.nx");
  Hdf5Maker("frames.h5").frames("/frames", pages_of(frames, 0, 10));
  expect_refusal(command + std::string("-i scan.nx"), {"needs more of", "10 x 20 x 24"});
  Hdf5Maker("frames.h5").frames("/renamed", frames);
  expect_refusal(command + std::string("-i scan.nx"), {"frames.h5 has no data set /frames"});
}

TEST_F(ScanFiles, NxtomoThroughLinksAndAmongOtherScans) {
  {
    const Hdf5Maker file("scans.nxs");
    for (const std::string entry : {"/entry1/tomo_entry", "/entry2"}) {
      describe(file, entry);
      file.link(entry + "/instrument/detector/data", entry == "/entry2" ? "gone.h5" : "frames.h5",
                "/frames");
    }
  }
  expect_right_slices("-i scans.nxs::/entry1");
  expect_right_slices(
      "-i frames.h5::/frames --image-keys scans.nxs::/entry2/instrument/detector/image_key "
      "--angles scans.nxs::/entry2/sample/rotation_angle");
  expect_refusal(command + std::string("-i scans.nxs"),
                 {"several scans (/entry1/tomo_entry, /entry2)"});
  expect_refusal(command + std::string("-i scans.nxs::/entry2"),
                 {"link to gone.h5::/frames, which is missing"});
  expect_refusal(command + std::string("-i frames.h5"), {"no NXtomo entry", "frames.h5::/path"});
}

TEST_F(ScanFiles, NxtomoGivesThePhaseFilterItsLengths) {
  write_virtual("scan.nx");
  support::run_ok(command + std::string("-i scan.nx --delta-beta 40"));
  const Stack expected = slices_of(support::minus_log(reference::retrieve_phase(
      scan.transmissions(), std::numbers::pi * 1.23984e-9 / 25 * 0.03 * 40 / 4e-12)));
  EXPECT_LT(support::relative_error(support::read_tiff("out.tif"), expected), 1e-4);
}

TEST_F(ScanFiles, AMissingFilterIsNamed) {
  Hdf5Maker("frames.h5").frames("/frames", frames, H5T_STD_U16LE, {1, 20, 24}, 32008);
  write_virtual("scan.nx");
  expect_refusal(
      "env -u HDF5_PLUGIN_PATH HDF5_PLUGIN_PRELOAD=::" + std::string(command) + "-i scan.nx",
      {"frames.h5::/frames", "32008 (bitshuffle)", "HDF5_PLUGIN_PATH"});
}

TEST_F(ScanFiles, TiffInEveryEncoding) {
  for (const support::TiffStyle& style :
       std::vector<support::TiffStyle>{{},
                                       {"wb", 16},
                                       {"w8", 8},
                                       {"wb", 16, COMPRESSION_LZW, 20},
                                       {"w", 32, COMPRESSION_ADOBE_DEFLATE, 7},
                                       {"w", 16, COMPRESSION_NONE, 0, true},
                                       {"wb", 32, COMPRESSION_LZW, 0, true}}) {
    write_tiff("views.TIF", scan.views, style);
    expect_right_slices(std::string("-i views.TIF") + references);
  }
}

TEST_F(ScanFiles, TiffAsImageJWritesLargeStacks) {
  // A tall page whose height is then cut to that of one frame.
  write_tiff("views.tif", {24, 240, scan.views.values},
             {.rows_per_strip = 240, .description = "ImageJ=1.54f\nimages=12\n"});
  const auto height_entry = [](std::uint32_t rows) {
    return std::string("\1\1\3\0\1\0\0\0", 8) + support::bytes_of(rows);
  };
  support::write_file("views.tif", support::replaced(support::read_file("views.tif"),
                                                     height_entry(240), height_entry(20)));
  expect_right_slices(std::string("-i views.tif") + references);
}

TEST_F(ScanFiles, TiffFoldersInNaturalOrder) {
  for (int view = 0; view < 10; ++view)
    write_tiff(fmt::format("my scän/p{}.tif", view + 5),
               pages_of(scan.views, view, view < 9 ? 1 : 3));
  support::write_file("my scän/._p5.tif", "a Mac's resource fork");
  support::write_file("my scän/notes.txt", "");
  expect_right_slices(std::string("-i 'my scän'") + references);
  support::run_ok("mv flats.tif darks.tif 'my scän'");
  expect_right_slices("-i 'my scän/' --flats 'my scän/fl*' --darks 'my scän/darks.tif'");
  expect_right_slices(
      "-i 'my scän/p*.tif' --flats 'my scän/flats.tif' --darks 'my scän/darks.tif'");
  support::expect_refusal(command + std::string("-i 'my scän' --flats 'my scän/fl*'"),
                          {"mixes names such as darks.tif and p5.tif", "--darks"});
}

TEST_F(ScanFiles, MixedOrDamagedTiffFilesAreRefused) {
  write_tiff("p/1.tif", scan.views);
  write_tiff("p/2.tif", support::random_stack(24, 21, 1, 0, 9));
  expect_refusal(command + std::string("-i p") + references,
                 {"p/2.tif", "24 x 21", "expected 24 x 20"});
  expect_refusal(command + std::string("-i p/1.tif --flats p/2.tif"),
                 {"p/2.tif has frames of 24 x 21; expected 24 x 20"});
  support::fs::resize_file("p/1.tif", support::fs::file_size("p/1.tif") / 2);
  expect_refusal(command + std::string("-i p/1.tif") + references, {"p/1.tif"});
  support::write_file("p/1.tif", "not an image");
  expect_refusal(command + std::string("-i p/1.tif") + references, {"cannot read p/1.tif as TIFF"});
  expect_refusal(command + std::string("-i 'q*.tif'"), {"no file matches"});
}

TEST_F(ScanFiles, MrcSinogramsAndValuesThatNeedNoFlat) {
  support::write_file(
      "views.mrc", support::mrc_bytes(24, 20, scan.views.values, {.mode = 6, .big_endian = true}));
  expect_right_slices(std::string("-i views.mrc") + references);
  write_tiff("transmission.tif", scan.transmissions());
  expect_right_slices("-i transmission.tif --transmission");
  const Stack lines = support::minus_log(scan.transmissions());
  write_tiff("lines.tif", lines);
  expect_right_slices("-i lines.tif --line-integrals");
  Stack sinograms{24, 12, {}};
  for (int i = 0; i < 20 * 12 * 24; ++i)
    sinograms.values.push_back(lines(i / 24 % 12, i / 24 / 12, i % 24));
  write_tiff("sinograms.tif", sinograms);
  expect_right_slices("-i sinograms.tif --sinogram");
}

TEST_F(ScanFiles, AnglesFromText) {
  for (const auto& [start, between] :
       std::vector<std::pair<std::string, std::string>>{{"", "\n"},
                                                        {"\xEF\xBB\xBF# degrees\r\n", " \r\n\r\n"},
                                                        {"theta\n\t", "\n\t"},
                                                        {"", " "},
                                                        {"", ", "}}) {
    support::write_file("angles.txt", start + fmt::format("{}", fmt::join(scan.angles, between)));
    expect_right_slices("-i scan.h5 --angles angles.txt");
  }
  support::write_file("angles.txt", "0\n15,5\n");
  expect_refusal(command + std::string("-i scan.h5 --angles angles.txt"),
                 {"line 2", "'15,5'", "decimal point"});
  support::write_file("angles.txt", "0 0\n1 15\n");
  expect_refusal(command + std::string("-i scan.h5 --angles angles.txt"),
                 {"line 2", "one angle on each line"});
  support::write_file("angles.txt", "0\n15\n");
  expect_refusal(command + std::string("-i scan.h5 --angles angles.txt"), {"2 angles", "12 views"});
}

TEST(SimulatedScans, NeedAnOutputAndEnoughMemory) {
  const support::Scratch scratch;
  asterism::RuntimeOptions options;
  options.memory_limit = std::size_t{64} << 20U;
  asterism::Runtime runtime(options);
  asterism::ScanSimulation simulation;
  const auto refusal = [&] {
    return support::message_of<asterism::InputError>(
        [&] { asterism::simulate_scan(runtime, simulation); });
  };
  EXPECT_THAT(refusal(), testing::HasSubstr("no output is named"));
  simulation.output = "scan.h5";
  simulation.width = simulation.height = 4096;
  simulation.views = 1;
  EXPECT_THAT(refusal(), testing::HasSubstr("simulating this scan needs"));
}

}  // namespace
