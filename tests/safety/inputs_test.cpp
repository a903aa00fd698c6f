// Every file that a run reads is protected, known to its checkpoint, and must not change under it.

#include "asterism/sart.hpp"
#include "support/jobs/array_jobs.hpp"
#include "support/jobs/commands.hpp"

namespace {

namespace fs = support::fs;
using support::expect_refusal;
using support::run_ok;
using testing::HasSubstr;

class ReadFiles : public testing::Test {
 protected:
  // The angles are two links away, and the flats are in a raw file.
  ReadFiles() {
    support::Hdf5Maker("frames.h5").frames("/data", scan.views);
    support::Hdf5Maker("motors.h5").numbers("/theta", scan.angles);
    support::Hdf5Maker("between.h5").link("/theta", "motors.h5", "/theta");
    {
      const support::Hdf5Maker top("top.h5");
      top.link("/exchange/data", "frames.h5", "/data");
      top.link("/exchange/theta", "between.h5", "/theta");
    }
    support::write_file("flats.raw", support::bytes_of(scan.flats.values, "<u2"));
    const std::array<hsize_t, 3> shape = {3, 20, 24};
    const hid_t file = H5Fopen("top.h5", H5F_ACC_RDWR, H5P_DEFAULT);
    const hid_t space = H5Screate_simple(3, shape.data(), nullptr);
    const hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_external(layout, "flats.raw", 0, fs::file_size("flats.raw"));
    H5Dclose(H5Dcreate2(file, "/exchange/data_white", H5T_STD_U16LE, space, H5P_DEFAULT, layout,
                        H5P_DEFAULT));
    H5Pclose(layout);
    H5Sclose(space);
    H5Fclose(file);
  }

  /// Runs SART, and does `change` once it is under way.
  void reconstruct(const std::function<void()>& change, const fs::path& checkpoint = {}) {
    bool has_begun = false;
    asterism::RunOptions run;
    run.progress = [&](const asterism::Progress& progress) {
      if (progress.done > 0 && !std::exchange(has_begun, true)) change();
    };
    run.cancel = [&] { return has_begun && !checkpoint.empty(); };
    reconstruct_sart(runtime,
                     {.scan = {.input = "top.h5"},
                      .output = "out.tif",
                      .centre = 11.3,
                      .sweeps = 9,
                      .checkpoint = {checkpoint}},
                     run);
  }

  static void replace(const std::string& name) {
    fs::copy_file(name, "copy");
    fs::rename("copy", name);
  }

  const std::vector<std::string> all = {"top.h5", "frames.h5", "between.h5", "motors.h5",
                                        "flats.raw"};
  const std::string sart = "asterism sart -i top.h5 --center 11.3 --sweeps 9 -o out.tif ";
  support::Scratch scratch;
  support::RawScan scan{24, 20, support::even_angles(12, 180)};
  asterism::Runtime runtime;
};

TEST_F(ReadFiles, CannotBeOutputsThroughWhateverLinkTheyAreReached) {
  for (const std::string& name : all)
    expect_refusal(sart + "--overwrite --report " + name, {"is also the input", name});
}

TEST_F(ReadFiles, AreEachNamedWhenACheckpointFindsThemChanged) {
  EXPECT_THROW(reconstruct([] {}, "saved"), asterism::Cancelled);
  for (const std::string& name : all) {
    const fs::file_time_type before = fs::last_write_time(name);
    fs::last_write_time(name, before + std::chrono::seconds(1));
    expect_refusal(sart + "--checkpoint saved", {"other input or settings", "input " + name});
    fs::last_write_time(name, before);
  }
  EXPECT_THAT(
      support::run(support::replaced(sart, "top.h5", "$PWD/top.h5") + "--checkpoint saved").err,
      HasSubstr("resuming"));
}

TEST_F(ReadFiles, MustNotBeReplacedOrRewrittenDuringARun) {
  for (const std::string& name : all) {
    EXPECT_THAT(
        support::message_of<asterism::RunError>([&] { reconstruct([&] { replace(name); }); }),
        HasSubstr(name + " was replaced or changed"));
  }
  support::Hdf5Maker("longer.h5").frames("/data", support::random_stack(24, 20, 40, 50, 99));
  EXPECT_THAT(
      support::message_of<asterism::RunError>([&] {
        reconstruct([] { support::write_file("frames.h5", support::read_file("longer.h5")); });
      }),
      HasSubstr("frames.h5 was replaced or changed"));
  EXPECT_FALSE(fs::exists("out.tif"));
}

TEST_F(ReadFiles, MayGetOtherPermissionsOrLaterScansDuringARun) {
  reconstruct([] { run_ok("chmod 400 flats.raw && head -c 9999 /dev/urandom >>frames.h5"); });
  EXPECT_TRUE(fs::exists("out.tif"));
}

TEST_F(ReadFiles, AStackThatIsReplacedEndsAMap) {
  run_ok("asterism simulate particles -n 40 --box 16 -o p.star");
  asterism::RunOptions run;
  run.progress = [](const asterism::Progress&) { replace("p.mrcs"); };
  EXPECT_THAT(support::message_of<asterism::RunError>(
                  [&] { reconstruct_fourier(runtime, {.input = "p.star"}, run); }),
              HasSubstr("p.mrcs was replaced"));
}

TEST_F(ReadFiles, NumberedVirtualSourcesAreDecodedAndProtected) {
  const support::Stack frames = support::random_stack(83, 37, 4, 0, 120);
  support::write_packed("whole.h5", frames);
  for (const int part : {0, 1})
    support::write_packed(fmt::format("part{}.h5", part), support::pages_of(frames, 2 * part, 2));
  const std::array<hsize_t, 3> block = {2, 37, 83}, most = {H5S_UNLIMITED, 37, 83}, start{},
                               stride = {2, 1, 1}, count = {H5S_UNLIMITED, 1, 1};
  const hid_t file = H5Fcreate("virtual.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t space = H5Screate_simple(3, block.data(), most.data());
  const hid_t source = H5Screate_simple(3, block.data(), nullptr);
  const hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
  H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), stride.data(), count.data(),
                      block.data());
  H5Pset_virtual(layout, space, "part%b.h5", "/entry/data/data", source);
  H5Dclose(H5Dcreate2(file, "data", H5T_STD_U32LE, space, H5P_DEFAULT, layout, H5P_DEFAULT));
  H5Pclose(layout);
  H5Sclose(source);
  H5Sclose(space);
  H5Fclose(file);

  support::write_file("setup.poni", reference::Integration().calibration.text());
  const std::string line = "asterism integrate --poni setup.poni --npt 40 ";
  run_ok(line + "-i whole.h5 -o expected.h5 && " + line + "-i virtual.h5::/data -o out.h5");
  EXPECT_LT(
      support::relative_error(support::read_output("out.h5"), support::read_output("expected.h5")),
      1e-6);
  expect_refusal(line + "-i virtual.h5::/data --overwrite -o part1.h5", {"is also the input"});
}

TEST_F(ReadFiles, AGapInNumberedViewsIsNotClosedUp) {
  run_ok(
      "asterism simulate scan --width 32 --height 2 --views 24 -o t/ && seq 0 7.5 179 >angles.txt");
  const std::string line =
      "asterism backproject -i t/projections --flats t/flats --center 16 -o o.tif ";
  run_ok("rm t/projections/frame-0000[56].tif");
  for (const char* flags : {"", "--overall-angle 180"})
    expect_refusal(line + flags,
                   {"between t/projections/frame-00004.tif and frame-00007.tif", "--angles"});
  run_ok("sed -i 6,7d angles.txt && " + line + "--angles angles.txt");
  // Every third view is no gap.
  run_ok(
      "cd t/projections && for n in $(seq -w 0 23); do [ $((1$n % 3)) = 2 ] || rm -f "
      "frame-000$n.tif; done");
  run_ok(line + "--overall-angle 180");
}

TEST_F(ReadFiles, ASecondTableOfParticlesIsNotDropped) {
  run_ok("asterism simulate particles -n 6 --box 16 -o p.star && cat p.star p.star >both.star");
  expect_refusal("reconstruct_fourier -i both.star -o m.mrc",
                 {"second table", "relion_star_handler"});
  run_ok("(cat p.star; sed -n 's/data_particles/data_more/; /data_more/,$p' p.star) >both.star");
  expect_refusal("reconstruct_fourier -i both.star -o m.mrc",
                 {"second table", "particles@both.star"});
  run_ok("reconstruct_fourier -i particles@both.star -o m.mrc");
}

}  // namespace
