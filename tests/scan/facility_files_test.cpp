// What NXtomo, Data Exchange and MRC files say of a scan, and what sinograms hold.

#include <cstring>

#include "io/beamline/scan_setup.hpp"
#include "io/hdf5/hdf5.hpp"
#include "support/inputs/ball_scan.hpp"
#include "support/inputs/image_files.hpp"

namespace {

using support::counts_of;
using support::filled;
using support::Hdf5Maker;
using support::make_stack;
using support::relative_error;
using support::Stack;
using support::write_tiff;
using testing::HasSubstr;

void set_attribute(const std::string& path, const char* name, hid_t type, hsize_t count,
                   const void* values) {
  const hid_t file = H5Fopen("scan.h5", H5F_ACC_RDWR, H5P_DEFAULT);
  const hid_t space = H5Screate_simple(1, &count, nullptr);
  const hid_t attribute = H5Acreate_by_name(file, path.c_str(), name, type, space, H5P_DEFAULT,
                                            H5P_DEFAULT, H5P_DEFAULT);
  EXPECT_GE(H5Awrite(attribute, type, values), 0);
  H5Aclose(attribute);
  H5Sclose(space);
  H5Fclose(file);
}

void set_text(const std::string& path, const char* name, const std::string& text) {
  const hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, text.size() + 1);
  set_attribute(path, name, type, 1, text.c_str());
  H5Tclose(type);
}

class FacilityFiles : public support::ScanRuns {
 protected:
  FacilityFiles() { scan.balls.push_back({4, -4, 3, 0.1, 1.5}); }

  /// A flat and then the views.
  [[nodiscard]] Stack frames() const {
    const Stack lines = support::joined({filled(64, 4, 1, 0), scan.line_integrals()});
    return counts_of(make_stack(64, 4, lines.pages(), [&](int page, int row, int x) {
      return lines(page, row, x) + 0.002 * x + 0.05 * row;
    }));
  }

  void write_nxtomo(const Stack& data,
                    const std::function<void(const Hdf5Maker&)>& more = {}) const {
    const Hdf5Maker file("scan.h5");
    std::vector<double> keys(scan.angles.size() + 1);
    keys[0] = 1;
    std::vector<double> angles = scan.angles;
    angles.insert(angles.begin(), 0);
    file.text("/entry/definition", "NXtomo");
    file.frames(detector + "data", data);
    file.numbers(detector + "image_key", keys);
    file.numbers("/entry/sample/rotation_angle", angles, "degree");
    if (more) more(file);
  }

  /// In Å, from the header of out.mrc.
  static double voxel_size() {
    float cell = 0;
    std::memcpy(&cell, support::read_file("out.mrc").data() + 40, sizeof cell);
    return cell / 64;
  }

  const std::string detector = "/entry/instrument/detector/";
  const std::string line = "backproject -i scan.h5 --center 33.3 ";
  support::BallScan scan{.height = 4, .angles = support::even_angles(40, 180)};
};

TEST_F(FacilityFiles, NxtomosFlipsAreUndone) {
  const Stack plain = frames();
  write_nxtomo(plain);
  const Stack right = clean_slices(line);
  const auto flipped = [&](bool columns, bool rows) {
    return make_stack(64, 4, 41, [&](int page, int y, int x) {
      return plain(page, rows ? 3 - y : y, columns ? 63 - x : x);
    });
  };
  write_nxtomo(flipped(true, false), [&](const Hdf5Maker& file) {
    file.numbers(detector + "x_flipped", {1});
    file.text(detector + "y_flipped", "False");
  });
  EXPECT_LT(relative_error(clean_slices(line), right), 1e-6);
  // ESRF's files of before version 2 name the axes otherwise.
  for (const auto& [axis, degrees, version, columns, rows] :
       {std::tuple(0, 180.0, 2.1, false, true),
        {1, 180, 2.1, true, false},
        {2, -180, 2.1, true, true},
        {1, 0, 2.1, false, false},
        {1, 180, 1.4, false, true},
        {2, 180, 1.4, true, false}}) {
    const std::string path = detector + "transformations/turn";
    write_nxtomo(flipped(columns, rows), [&, angle = degrees](const Hdf5Maker& file) {
      file.numbers(path, {angle}, "deg");
    });
    std::array<double, 3> vector{};
    vector.at(static_cast<std::size_t>(axis)) = 1;
    set_attribute(path, "vector", H5T_NATIVE_DOUBLE, 3, vector.data());
    set_attribute("/entry", "version", H5T_NATIVE_DOUBLE, 1, &version);
    EXPECT_LT(relative_error(clean_slices(line), right), 1e-6) << axis << ' ' << version;
  }
}

TEST_F(FacilityFiles, NxtomosFlipsAreReadFromAFileThatHasAWriter) {
  namespace io = asterism::io;
  const std::string path = detector + "transformations/turn";
  write_nxtomo(frames(), [&](const Hdf5Maker& file) { file.numbers(path, {180}, "deg"); });
  const std::array<double, 3> up = {0, 1, 0};
  set_attribute(path, "vector", H5T_NATIVE_DOUBLE, 3, up.data());
  {
    const io::Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_libver_bounds(access, H5F_LIBVER_LATEST, H5F_LIBVER_LATEST);
    const io::Hdf5Id source(H5Fopen("scan.h5", H5F_ACC_RDONLY, H5P_DEFAULT));
    const io::Hdf5Id written(H5Fcreate("written.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access));
    ASSERT_GE(H5Ocopy(source, "entry", written, "entry", H5P_DEFAULT, H5P_DEFAULT), 0);
    ASSERT_GE(H5Fstart_swmr_write(written), 0);
    H5Fflush(written, H5F_SCOPE_GLOBAL);
    // The copy keeps the writer's mark.
    std::filesystem::copy_file("written.h5", "live.h5");
  }
  ASSERT_TRUE(io::has_swmr_writer("live.h5"));
  const io::Orientation flips =
      io::read_nxtomo_setup(io::Hdf5File("live.h5"), "/entry").orientation;
  EXPECT_TRUE(flips.reverses_columns);
  EXPECT_FALSE(flips.reverses_rows);
}

TEST_F(FacilityFiles, NxtomosLengthsAtTheSampleWin) {
  write_nxtomo(frames(), [&](const Hdf5Maker& file) {
    file.numbers("/entry/instrument/beam/incident_energy", {20}, "keV");
    file.numbers(detector + "x_pixel_size", {6.5}, "um");
    file.numbers(detector + "distance", {0.05}, "m");
    file.numbers("/entry/sample/x_pixel_size", {0.65}, "µm");
    file.numbers("/entry/sample/propagation_distance", {0.04}, "m");
  });
  EXPECT_THAT(support::run("asterism " + line + "--delta-beta 100 -o out.mrc").err,
              HasSubstr("over 6.83 pixels"));
  EXPECT_NEAR(voxel_size(), 6500, 0.01);
}

TEST_F(FacilityFiles, NxtomosHalfFieldNeedsAWholeTurn) {
  const auto say_half = [&](const Hdf5Maker& file) {
    file.text(detector + "field_of_view", "Half");
  };
  write_nxtomo(frames(), say_half);
  EXPECT_EQ(clean_slices(line).width, 64);
  scan.angles = support::even_angles(40, 360);
  write_nxtomo(frames(), say_half);
  EXPECT_EQ(clean_slices(line).width, 67);
}

TEST_F(FacilityFiles, AnAbortedNxtomoHasFewerFramesThanKeys) {
  write_nxtomo(frames());
  const Stack right = slices(line + "--views 0,36");
  write_nxtomo(support::pages_of(frames(), 0, 37));
  EXPECT_LT(relative_error(slices(line), right), 1e-6);
  EXPECT_THAT(last.err, HasSubstr("aborted"));
}

TEST_F(FacilityFiles, DataExchangeMayListTheAnglesOfItsFlatsToo) {
  const auto with_angles = [&](std::size_t before, std::size_t after) {
    std::vector<double> angles = scan.angles;
    angles.insert(angles.begin(), before, 0);
    angles.insert(angles.end(), after, 180);
    {
      const Hdf5Maker file("scan.h5");
      file.frames("/exchange/data", counts_of(scan.line_integrals()));
      file.frames("/exchange/data_white", counts_of(filled(64, 4, 6, 0)));
      file.numbers("/exchange/theta", angles);
    }
    return clean_slices(line);
  };
  const Stack right = with_angles(0, 0);
  for (const std::size_t before : {0U, 3U, 6U})
    EXPECT_LT(relative_error(with_angles(before, 6 - before), right), 1e-6) << before;
}

TEST_F(FacilityFiles, DataExchangeInAnyOrderOfAxesWithItsSetup) {
  scan.angles = support::even_angles(40, -360);
  for (double& angle : scan.angles) angle += 30;
  const Stack all = frames();
  write_nxtomo(all);
  const Stack right = clean_slices(line);
  for (const std::string axes : {"theta:y:x", "y:theta:x", "theta:x:y", "x:y:theta"}) {
    const std::string order = support::replaced(support::replaced(axes, "theta", "t"), ":", "");
    const auto stored = [&](int first, int count) {
      const auto side = [&](std::size_t i) {
        return order[i] == 't' ? count : (order[i] == 'y' ? 4 : 64);
      };
      return make_stack(side(2), side(1), side(0), [&](int page, int row, int column) {
        const std::array index = {page, row, column};
        return all(first + index.at(order.find('t')), index.at(order.find('y')),
                   index.at(order.find('x')));
      });
    };
    {
      const Hdf5Maker file("scan.h5");
      file.frames("/exchange/data", stored(1, 40));
      file.frames("/exchange/data_white", stored(0, 1));
      file.numbers("/process/acquisition/rotation/rotation_start", {30});
      file.numbers("/process/acquisition/rotation/rotation_step", {-9});
      file.numbers("/measurement/instrument/monochromator/energy", {20000}, "eV");
      file.numbers("/measurement/instrument/detector/pixel_size", {6.5}, "um");
      file.numbers("/measurement/instrument/detection_system/objective/resolution", {0.65},
                   "microns");
      file.numbers("/measurement/instrument/camera_motor_stack/setup/camera_distance", {40}, "mm");
    }
    set_text("/exchange/data", "axes", axes);
    EXPECT_LT(relative_error(clean_slices(line), right), 1e-6) << axes;
  }
  slices(line + "--delta-beta 100");
  EXPECT_THAT(last.err, HasSubstr("over 6.83 pixels"));
}

TEST_F(FacilityFiles, OtherNexusFilesAreRefusedWithTheirLikelyPaths) {
  {
    const Hdf5Maker file("scan.h5");
    file.frames("/entry/camera/frames", support::pages_of(frames(), 1, 40));
    file.numbers("/entry/stage/omega", scan.angles, "deg");
    file.numbers("/entry/ring/current", scan.angles, "mA");
  }
  expect_refused(line, {"for -i: scan.h5::/entry/camera/frames",
                        "for --angles: scan.h5::/entry/stage/omega\n"});
}

TEST_F(FacilityFiles, AnMrcKeepsItsPixelSizeAlsoInIntegers) {
  support::write_file(
      "series.mrc", support::mrc_bytes(64, 4, scan.line_integrals().values, {.pixel_size = 33.6F}));
  for (const std::string command : {"backproject", "sart --output-type uint16"}) {
    support::run_ok("asterism " + command + " -i series.mrc --line-integrals -o out.mrc");
    EXPECT_NEAR(voxel_size(), 33.6, 1e-4);
  }
  const std::string bytes = support::read_file("out.mrc");
  EXPECT_EQ(bytes[12], 6);
  EXPECT_EQ(bytes.size(), 1024 + 2 * 64 * 64 * 4);
}

TEST_F(FacilityFiles, SinogramsMayHoldCountsOrTransmission) {
  const Stack lines = scan.line_integrals();
  const auto sinograms = [&](double (*value)(double)) {
    return make_stack(64, 40, 4,
                      [&](int row, int view, int x) { return value(lines(view, row, x)); });
  };
  const std::string command = "backproject --sinogram --center 33.3 -i ";
  write_tiff("lines.tif", sinograms([](double p) { return p; }));
  write_tiff("transmission.tif", sinograms([](double p) { return std::exp(-p); }));
  write_tiff("counts.tif", sinograms([](double p) { return std::round(4e4 * std::exp(-p)); }),
             {.bits = 16});
  write_tiff("flats.tif", filled(64, 4, 2, 4e4));
  write_tiff("flat_rows.tif", filled(64, 3, 4, 4e4));
  const Stack right = clean_slices(command + "lines.tif");
  for (const char* flags : {"transmission.tif --transmission", "counts.tif --flats flats.tif",
                            "counts.tif --flats flat_rows.tif", "counts.tif --air-region 0,8"})
    EXPECT_LT(relative_error(clean_slices(command + flags), right), 1e-3) << flags;
  expect_refused(command + "counts.tif",
                 {"look like counts", "--flats", "--air-region", "--line-integrals"});
  expect_refused(command + "counts.tif --transmission", {"too high for --transmission", "--flats"});
  slices(command + "counts.tif --line-integrals");
  write_tiff("lines.tif", sinograms([](double p) { return 5000.5 * p; }));
  clean_slices(command + "lines.tif");
  write_tiff("ratios.tif", sinograms([](double p) { return std::exp(-p); }));
  expect_refused(command + "ratios.tif", {"like a transmission", "--transmission"});
  slices(command + "ratios.tif --line-integrals");
  write_tiff("raised.tif", sinograms([](double p) { return 1 + p / 20; }));
  slices(command + "raised.tif");
}

using MeasuredScans = FacilityFiles;

TEST_F(MeasuredScans, GiveTheirKnownResults) {
  REQUIRE_REFERENCE_DATA();
  support::fs::create_directory_symlink(support::reference_data("faults").parent_path() / "real",
                                        "real");
  const Stack plain = slices("backproject -i real/nx_plain.nx --delta-beta 100");
  EXPECT_LT(relative_error(slices("backproject -i real/nx_flip.nx --delta-beta 100"), plain), 1e-5);
  EXPECT_THAT(last.err, HasSubstr("over 6.83 pixels"));

  slices("backproject -i real/neutron_counts.tif --sinogram --air-region 0,30 --bin 4");
  EXPECT_NEAR(printed("centre"), 245.75, 0.75);
  // Columns 314 and 346, in all 459 views.
  EXPECT_THAT(last.err, testing::AllOf(HasSubstr("show 360 degrees"), HasSubstr("918 pixels")));
}

TEST_F(FacilityFiles, AConeIsNotTakenForAParallelBeam) {
  const auto write_with_source_at = [&](double millimetres) {
    write_nxtomo(frames(), [&](const Hdf5Maker& file) {
      file.numbers("/entry/instrument/source/distance", {millimetres}, "mm");
      file.numbers(detector + "distance", {0.06}, "m");
      file.numbers(detector + "x_pixel_size", {200}, "um");
    });
  };
  write_with_source_at(-145000);
  const Stack parallel = clean_slices(line);
  write_with_source_at(-40);
  expect_refused(line,
                 {"7.32 degrees",
                  "--geometry cone --source-origin 40 --origin-detector 60 --detector-width 0.2"});
  expect_refused("sart -i scan.h5", {"--geometry fanflat --source-origin 40"});
  slices(line + "--geometry cone --source-origin 40 --origin-detector 60 --detector-width 0.2");
  EXPECT_LT(relative_error(clean_slices(line + "--geometry parallel"), parallel), 1e-6);
  slices("sart -i scan.h5 --geometry parallel");
}

}  // namespace
