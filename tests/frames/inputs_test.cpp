// However the frames are stored, they give the same patterns.

#include "support/inputs/plate_files.hpp"
#include "support/jobs/small_frames.hpp"

namespace {

namespace fs = support::fs;
using support::format_cbf;
using support::format_edf;
using support::format_npy;
using support::Hdf5Maker;
using support::pages_of;
using support::random_stack;
using support::replaced;
using support::Stack;
using support::write_file;

using FrameFiles = support::SmallFrames;

TEST_F(FrameFiles, EdfOfEveryTypeAndOrder) {
  for (const char* type : {"<u1", "<i2", ">u2", ">i4", "<u4", ">f4", "<f8"}) {
    write_file("frames.edf", format_edf(frames, type));
    expect_right_patterns("-i frames.edf");
  }
  support::run_ok("gzip frames.edf");
  expect_right_patterns("-i frames.edf.gz");
}

TEST_F(FrameFiles, EdfWithSloppyHeaders) {
  std::string file;
  for (int page = 0; page < frames.pages(); ++page) {
    file +=
        "\r\n{\r\ntitle = a {b} = c;\r\nDATATYPE\t=\tunsignedshort;dim_1=83 ;\r\n DIM_2 = "
        "37\r\n}\r\n" +
        support::bytes_of(pages_of(frames, page, 1).values, "<u2");
  }
  write_file("frames.dat", file + "\n");
  expect_right_patterns("-i frames.dat");
}

TEST_F(FrameFiles, CbfWithDifferencesOfEveryWidth) {
  frames = pages_of(frames, 0, 1);
  for (std::size_t i = 100;
       const double value : {127.0, -1.0, 128.0, 0.0, -128.0, 32640.0, -128.0, 2e9, -2e9, 2e9})
    frames.values[i++] = value;
  write_file("frame.cbf", format_cbf(frames));
  method.split = "no";
  expect_right_patterns("-i frame.cbf --split no");
  support::run_ok("gzip frame.cbf");
  expect_right_patterns("-i frame.cbf.gz --split no");
}

TEST_F(FrameFiles, SeriesAsFoldersPatternsAndLists) {
  for (int page = 0; page < 3; ++page) {
    const Stack frame = pages_of(frames, page, 1);
    write_file(fmt::format("run é/f{}.cbf", 9 + page), format_cbf(frame));
    support::write_tiff(fmt::format("f{}.tif", 9 + page), frame);
  }
  write_file("run é/mask.edf", format_edf(pages_of(frames, 0, 1), "<u1"));
  write_file("run é/all.txt",
             "\xEF\xBB\xBF# frames\r\nf9.cbf\r\n\r\n  run é/f10.cbf \r\n'f11.cbf'");
  for (const char* input : {"'run é'", "'run é/f*.cbf'", "'run é/all.txt'",
                            "f9.tif f10.tif f11.tif", "f9.tif -i 'f1?.tif'"})
    expect_right_patterns(fmt::format("-i {}", input));
}

TEST_F(FrameFiles, NumPyStacks) {
  for (const char* type : {"<u2", ">i4", "<i8", "<f8"}) {
    write_file("frames.npy", format_npy(frames, type));
    expect_right_patterns("-i frames.npy");
  }
}

TEST_F(FrameFiles, MasksOfEveryFormat) {
  Stack mask = random_stack(83, 37, 1, 0, 9);
  for (double& value : mask.values) value = value < 2 ? 1 : 0;
  method.mask = mask.values;
  write_file("bool.npy", format_npy(mask, "|b1"));
  write_file("mask.msk", support::format_fit2d_mask(mask));
  Stack turned{mask.height, mask.width, mask.values};
  for (int i = 0; i < 83 * 37; ++i) turned(0, i % 83, i / 83) = mask(0, 0, i);
  write_file("turned.npy",
             replaced(replaced(format_npy(turned, "<i2"), "False", "True "), "83, 37", "37, 83"));
  Stack shown = mask;
  for (int i = 0; i < 83 * 37; ++i) shown(0, 36 - i / 83, i % 83) = mask(0, 0, i);
  support::write_tiff("dioptas.mask", shown, {.bits = 8, .compression = 8});
  for (double& value : mask.values) value *= 256;
  write_file("mask.edf", format_edf(mask, "<i4"));
  Hdf5Maker("mask.h5").image("/entry/mask", mask);
  for (const char* name : {"bool.npy", "mask.msk", "turned.npy", "dioptas.mask", "mask.edf",
                           "mask.h5", "mask.h5::/entry/mask"})
    expect_right_patterns(fmt::format("-i frames.h5 --mask {}", name));
}

TEST_F(FrameFiles, SeveralMasksAreUnited) {
  method.mask.resize(83 * 37);
  for (const int pixel : {7, 900}) {
    Stack mask = random_stack(83, 37, 1, 0, 9, 0);
    mask(0, 0, pixel) = method.mask[static_cast<std::size_t>(pixel)] = 1;
    support::write_tiff(fmt::format("mask{}.tif", pixel), mask);
  }
  expect_right_patterns("-m mask7.tif --mask mask900.tif frames.h5");
  expect_right_patterns("-i frames.h5 --mask 'mask*.tif'");
}

TEST_F(FrameFiles, ImagePlatesAndCcdsInFoldersAndCompressed) {
  frames(1, 3, 3) = 70000;
  frames(2, 30, 9) = 40000;
  for (int page = 0; page < 3; ++page) {
    const Stack frame = pages_of(frames, page, 1);
    write_file(fmt::format("smv/{}.img", page), support::format_smv(frame, ">i4"));
    write_file(fmt::format("mar/{}.mar2300", page),
               support::format_mar345(frame, 1 + page % 2, page == 1));
    write_file(fmt::format("bruker/{}.sfrm", page),
               support::format_bruker(frame, page == 2 ? 86 : 100));
    fs::create_directory("tiff");
    support::write_tiff(fmt::format("tiff/{}.tif", page), frame,
                        {.compression = page == 1 ? 8 : 1});
  }
  for (const char* name : {"smv/0.img", "mar/1.mar2300", "bruker/2.sfrm", "tiff/1.tif"}) {
    write_file(name + std::string(".bz2"), support::compress_bzip2(support::read_file(name)));
    fs::remove(name);
  }
  support::run_ok("gzip tiff/2.tif smv/1.img");
  for (const char* folder : {"smv", "mar", "bruker", "tiff"})
    expect_right_patterns(fmt::format("-i {}", folder));
}

TEST_F(FrameFiles, SeveralDarksAreAveraged) {
  const Stack darks = random_stack(83, 37, 2, 0, 9);
  write_file("darks.edf", format_edf(darks, "<u2"));
  for (int i = 0; i < 83 * 37; ++i) method.dark.push_back((darks(0, 0, i) + darks(1, 0, i)) / 2);
  expect_right_patterns("-i frames.h5 --dark darks.edf");
}

TEST_F(FrameFiles, AnEigerMasterWithItsMaskAndMarkersAndSpareLinks) {
  frames = random_stack(83, 37, 5, 0, 120);
  frames(0, 4, 4) = frames(3, 20, 70) = 4294967295;
  method.is_dummy = [](double raw) { return raw == 4294967295; };
  method.mask.resize(83 * 37);
  method.mask[500] = 256;
  fs::create_directory("run");
  support::write_eiger("run/a", frames, 2, 5, method.mask);
  Stack users{83, 37, std::vector<double>(83 * 37)};
  users.values[900] = method.mask[900] = 1;
  support::write_tiff("mask.tif", users);
  expect_right_patterns("-i run/a_master.h5 --mask mask.tif");
  frames = pages_of(frames, 1, 3);
  expect_right_patterns("-i run/a_master.h5 --mask mask.tif --frames 1,4");
}

TEST_F(FrameFiles, MoreDataFilesThanDescriptors) {
  variables = "ulimit -n 200;";
  for (const int per_file : {1, 17}) {
    frames = random_stack(10, 8, 300 * per_file, 0, 120);
    support::write_eiger("a", frames, per_file, 300);
    expect_right_patterns("-i a_master.h5");
    expect_right_patterns("-i 'a_data_*.h5'");
  }
}

TEST_F(FrameFiles, AVirtualDataSetIsDecodedByTasks) {
  support::write_packed("packed.h5", frames, {"<u2"});
  Hdf5Maker("between.h5").link("/frames", "packed.h5", "/entry/data/data");
  Hdf5Maker("scan.nxs").virtual_frames("/scan/instrument/eiger/data", frames, "between.h5", 3);
  expect_right_patterns("-i scan.nxs --report report.json");
  EXPECT_FALSE(support::placements("report.json", "frames_decode").empty());
}

TEST_F(FrameFiles, ASourceOfAVirtualDataSetThatIsAlsoOpenItself) {
  {
    const Hdf5Maker file("raw.h5");
    file.frames("/frames", frames, H5T_STD_I32LE);
    file.frames("/more", pages_of(frames, 0, 1), H5T_STD_U16LE, {1, 10, 10});
  }
  Hdf5Maker("scan.h5").virtual_frames("/frames", frames, "raw.h5", 3);
  const Stack first = pages_of(frames, 0, 1);
  frames.values.insert(frames.values.begin(), first.values.begin(), first.values.end());
  expect_right_patterns("-i raw.h5::/more scan.h5");
}

TEST_F(FrameFiles, Hdf5OfOtherLayouts) {
  {
    const Hdf5Maker file("other.h5");
    file.frames("/plain", frames, H5T_STD_I32BE);
    file.frames("/gzip", frames, H5T_STD_U32LE, {2, 10, 50});
  }
  expect_right_patterns("-i other.h5::/plain");
  expect_right_patterns("-i other.h5::gzip");
  // Chunks of one row, and blocks too long for a GPU.
  for (const bool bitshuffle : {true, false}) {
    const support::ChunkStyle style{"<u4", bitshuffle};
    support::write_chunks("rows.h5", frames, style, compress_frames({83, 1, frames.values}, style),
                          1);
    variables = "HDF5_PLUGIN_PRELOAD=::";
    expect_right_patterns("-i rows.h5");
  }
  frames = random_stack(183, 137, 2, 0, 120);
  support::write_packed("long.h5", frames, {"<u4", true, 65536});
  expect_right_patterns("-i long.h5");
}

TEST_F(FrameFiles, MonitorsFromFilesAndHeaders) {
  method.monitor = {2, 0.5, 4};
  for (int page = 0; page < 3; ++page) {
    const double value = method.monitor[static_cast<std::size_t>(page)];
    write_file(
        fmt::format("f{}.edf", page),
        format_edf(
            pages_of(frames, page, 1), "<i4",
            fmt::format("Flux = {0} ;\ncounter_mne = sec mon ;\ncounter_pos = 1 {0} ;\n", value)));
    write_file(fmt::format("f{}.cbf", page),
               format_cbf(pages_of(frames, page, 1), fmt::format("# Flux {} ph/s\r\n", value)));
  }
  write_file("rows.csv", "monitor\r\n2\r\n\r\n.5\r\n4e0");
  write_file("list.txt", "[2, 0.5, 4]\n");
  write_file("monitor.npy",
             replaced(format_npy({3, 1, method.monitor}, "<f8"), "(1, 3)", "(3,)  "));
  Hdf5Maker("monitor.h5").numbers("/i0", method.monitor);
  for (const char* name :
       {"flux", "mon", "counter/mon", "rows.csv", "list.txt", "monitor.npy", "monitor.h5::/i0"})
    expect_right_patterns(fmt::format("-i f?.edf --monitor {}", name));
  expect_right_patterns("-i f?.cbf --monitor Flux");
  frames = pages_of(frames, 1, 2);
  method.monitor = {0.5, 4};
  expect_right_patterns("-i frames.h5 --frames 1,3 --monitor list.txt");
}

TEST_F(FrameFiles, ANamedDetectorBringsItsGapsAndDummies) {
  method.calibration.pixel1 = method.calibration.pixel2 = 172e-6;
  const std::string text = method.calibration.text();
  write_file("setup.poni",
             "Detector: pilatus 200K\nDetector_config: {}\n" + text.substr(text.find("Distance")));
  method.mask.resize(487 * 407);
  std::fill_n(&method.mask[487 * 195], 487 * 17, 1);
  frames = random_stack(487, 407, 1, -5, 20);
  write_file("frame.cbf", format_cbf(frames));
  method.is_dummy = [](double raw) { return raw >= -3 && raw <= -1; };
  expect_right_patterns("-i frame.cbf");
  method.is_dummy = [](double raw) { return raw == 7 || (raw >= -3 && raw <= -1); };
  expect_right_patterns("-i frame.cbf --dummy 7");

  frames = random_stack(487, 407, 1, 65520, 65536);
  for (double& value : frames.values) value = std::min(value, 65535.0);
  write_file("frame.edf", format_edf(frames, "<u2"));
  method.is_dummy = [](double raw) { return raw >= 65533; };
  expect_right_patterns("-i frame.edf");
}

}  // namespace
