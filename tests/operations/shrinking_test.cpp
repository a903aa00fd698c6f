// An input that is cut short at any moment of a run gives an error or the right result.

#include "asterism/sart.hpp"
#include "support/jobs/array_jobs.hpp"

namespace {

namespace fs = support::fs;
using asterism::RunOptions;
using Attempt = std::function<std::vector<float>(const RunOptions&)>;

class Shrinking : public testing::Test {
 protected:
  Shrinking() {
    support::write_file("in.mrc", support::mrc_bytes(83, 37, stack.values));
    support::write_file("in.npy", support::format_npy(stack, "<u2"));
    support::write_file("in.edf", support::format_edf(stack, "<u2"));
    support::write_tiff("plain.tif", stack);
    support::write_tiff("deflated.tif", stack, {.compression = 8});
    support::write_packed("lz4.h5", stack);
    support::Hdf5Maker("plain.h5").frames(data, stack);
    support::Hdf5Maker("gzip.h5").frames(data, stack, H5T_STD_U16LE, {1, 37, 83});
    support::Hdf5Maker("chunks.h5")
        .frames(data, stack, H5T_STD_U16LE, {2, 37, 83}, H5Z_FILTER_NONE);
  }

  static void expect_error_or_right(const std::string& file, const Attempt& operation) {
    const std::string whole = support::read_file(file);
    const std::vector<float> right = operation({});
    int errors = 0;
    for (int patience = 0, asked = 1; asked > patience; patience += 1 + patience / 3) {
      asked = 0;
      RunOptions run;
      run.cancel = [&] {
        if (asked++ == patience) fs::resize_file(file, whole.size() * 3 / 4 - 9);
        return false;
      };
      try {
        EXPECT_LT(support::relative_error(operation(run), right), 1e-5)
            << file << " after " << patience;
      } catch (const asterism::Error& error) {
        EXPECT_THAT(error.what(), testing::HasSubstr(file));
        ++errors;
      }
      support::write_file(file, whole);
    }
    EXPECT_GT(errors, 0) << file;
  }

  template <class Call>
  void try_each_format(Call call) {
    for (const std::string file : {"in.mrc", "in.npy", "in.edf", "plain.tif", "deflated.tif",
                                   "lz4.h5", "plain.h5", "gzip.h5", "chunks.h5"}) {
      const std::string name = file.ends_with(".h5") ? file + "::" + data : file;
      expect_error_or_right(file, [&](const RunOptions& run) { return call(name, run); });
    }
  }

  const std::string data = "/entry/data/data";
  support::Scratch scratch;
  support::Stack stack = support::random_stack(83, 37, 40, 1, 120);
  asterism::Runtime runtime;
};

TEST_F(Shrinking, Fourier) {
  reference::write_scene(reference::random_scene({reference::Group()}, 24));
  expect_error_or_right("particles1.mrcs", [&](const RunOptions& run) {
    return reconstruct_fourier(runtime, {.input = "particles.star", .batch_size = 4}, run).values;
  });
}

TEST_F(Shrinking, Backproject) {
  try_each_format([&](const std::string& name, const RunOptions& run) {
    const asterism::ScanOptions scan{
        .input = name, .overall_angle = 180, .signal = asterism::Signal::line_integrals};
    return backproject_scan(runtime, {.scan = scan, .centre_x = 40}, run).values;
  });
}

TEST_F(Shrinking, Sart) {
  try_each_format([&](const std::string& name, const RunOptions& run) {
    const asterism::ScanOptions scan{
        .input = name, .overall_angle = 180, .signal = asterism::Signal::line_integrals};
    return reconstruct_sart(runtime, {.scan = scan, .centre = 40, .iterations = 40}, run).values;
  });
}

TEST_F(Shrinking, Integrate) {
  support::write_file("setup.poni", reference::Integration().calibration.text());
  try_each_format([&](const std::string& name, const RunOptions& run) {
    const asterism::IntegrateOptions options{
        .frames = {.inputs = {name}}, .poni = "setup.poni", .radial_bins = 40};
    return integrate_frames(runtime, options, run).intensities;
  });
}

TEST_F(Shrinking, Regrid) {
  asterism::RegridOptions options = support::RegridJob().options;
  options.empty = 0;
  try_each_format([&](const std::string& name, const RunOptions& run) {
    options.frames.inputs = {name};
    return regrid_frames(runtime, options, run).values;
  });
}

}  // namespace
