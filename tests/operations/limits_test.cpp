// Headers that claim more than the limits, or than their file holds, cost no memory.

#include "support/jobs/commands.hpp"

namespace {

using support::bytes_of;
using support::write_file;

class Limits : public testing::Test {
 protected:
  void SetUp() override {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "the sanitizer needs terabytes of address space";
#endif
    write_file("setup.poni", reference::Integration().calibration.text());
  }

  static void expect_refused(const std::string& line, const std::string& cause) {
    support::expect_refusal(
        "ulimit -v 1000000; CUDA_VISIBLE_DEVICES= STARPU_NCPU=2 timeout 20 " + line, {cause});
  }

  static void expect_refused_by_all(const std::string& name, const std::string& cause) {
    for (const char* line :
         {"backproject --line-integrals -o out.tif", "sart --line-integrals -o out.tif",
          "integrate --poni setup.poni -o out.h5",
          "regrid --distance 1 --beam 1,1 --angle-step 1 --shape 16 -o out.cxi"})
      expect_refused(fmt::format("asterism {} -i {}", line, name), cause);
  }

  /// Compressed frames, none of which is written.
  static void write_hollow_hdf5(const std::array<hsize_t, 3>& shape) {
    const hid_t file = H5Fcreate("in.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t space = H5Screate_simple(3, shape.data(), nullptr);
    const hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
    const std::array<hsize_t, 3> chunk = {1, 8, 8};
    H5Pset_chunk(layout, 3, chunk.data());
    H5Dclose(H5Dcreate2(file, "data", H5T_STD_U16LE, space, H5P_DEFAULT, layout, H5P_DEFAULT));
    H5Pclose(layout);
    H5Sclose(space);
    H5Fclose(file);
  }

  support::Scratch scratch;
  support::Stack frame = support::random_stack(13, 11, 1, 0, 100);
};

const std::vector<std::array<int, 3>> claims = {
    {60000, 60000, 1}, {2000000000, 2000000000, 1}, {13, 11, 2000000000}, {65535, 65535, 65535}};

TEST_F(Limits, Mrc) {
  write_file("in.star",
             "data_\nloop_\n_rlnImageName\n_rlnAngleRot\n_rlnAngleTilt\n_rlnAnglePsi\n"
             "1@in.mrc 0 0 0\n");
  for (const auto& [width, height, count] : claims) {
    write_file("in.mrc", support::mrc_bytes(13, 11, frame.values)
                             .replace(0, 12, bytes_of(width) + bytes_of(height) + bytes_of(count)));
    expect_refused_by_all("in.mrc", "in.mrc");
    expect_refused("reconstruct_fourier -i in.star -o out.mrc", "in.mrc");
    expect_refused("asterism fsc in.mrc in.mrc", "in.mrc");
  }
}

TEST_F(Limits, EdfCbfAndNpy) {
  for (const auto& [width, height, count] : claims) {
    write_file("in.edf", fmt::format("{{\nDim_1 = {} ;\nDim_2 = {} ;\nDim_3 = {} ;\nDataType = "
                                     "FloatValue ;\n}}\n{:4000}",
                                     width, height, count, ""));
    expect_refused_by_all("in.edf", "in.edf");
    write_file("in.cbf",
               fmt::format("###CBF\nx-CBF_BYTE_OFFSET\nX-Binary-Size: {}\n"
                           "X-Binary-Size-Fastest-Dimension: {}\nX-Binary-Size-Second-Dimension: "
                           "{}\n\x0c\x1a\x04\xd5",
                           1.0 * width * height * count, width, height));
    expect_refused_by_all("in.cbf", "in.cbf");
    const std::string text = fmt::format(
        "{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}, {})}}", count, height, width);
    write_file("in.npy", std::string("\x93NUMPY\1\0", 8) +
                             bytes_of(static_cast<std::uint16_t>(text.size())) + text);
    expect_refused_by_all("in.npy", "in.npy");
  }
}

TEST_F(Limits, Hdf5) {
  for (const auto& [width, height, count] : claims) {
    write_hollow_hdf5(
        {static_cast<hsize_t>(count), static_cast<hsize_t>(height), static_cast<hsize_t>(width)});
    expect_refused_by_all("in.h5::/data", "in.h5");
  }
}

TEST_F(Limits, Tiff) {
  const auto entry = [](std::uint16_t tag, int value) {
    return bytes_of(tag) + bytes_of(std::uint16_t{4}) + bytes_of(1) + bytes_of(value);
  };
  for (const int side : {16000, 60000, 2000000000}) {
    for (const int compression : {1, 8}) {
      write_file("in.tif", std::string("II*\0\x08\0\0\0\x08\0", 10) + entry(256, side) +
                               entry(257, side) + entry(258, 16) + entry(259, compression) +
                               entry(262, 1) + entry(273, 200) + entry(278, side) + entry(279, 50) +
                               std::string(200, '\0'));
      expect_refused_by_all("in.tif", "in.tif");
    }
  }
}

TEST_F(Limits, RowsAndLines) {
  const std::string text =
      "{'descr': [('blob/idx', '<u4')], 'fortran_order': False, 'shape': (4000000000,)}";
  write_file("in.cs", std::string("\x93NUMPY\1\0", 8) +
                          bytes_of(static_cast<std::uint16_t>(text.size())) + text);
  expect_refused("reconstruct_fourier -i in.cs -o out.mrc", "in.cs is truncated");
  write_file("in.star", std::string(1100000, 'x'));
  expect_refused("reconstruct_fourier -i in.star -o out.mrc", "longer than 1048576 bytes");
}

TEST_F(Limits, SizesInFlags) {
  support::run_ok(
      "asterism simulate particles -n 2 --box 256 -o in.star && asterism simulate scan --width 16 "
      "--height 2 --views 8 -o scan.h5 && asterism simulate frames --shape 16,16 -o frames.h5");
  expect_refused("reconstruct_fourier -i in.star --newbox 1000 -o out.mrc", "of memory");
  expect_refused("reconstruct_fourier -i in.star --newbox 1100 --pad 4 -o out.mrc", "4096");
  expect_refused(
      "asterism backproject -i scan.h5 --center 8 --x-region 0,60000 --y-region 0,60000 "
      "-o out.tif",
      "of memory");
  expect_refused("asterism sart -i scan.h5 --center 8 --size 60000 -o out.tif", "of memory");
  expect_refused("asterism integrate -i frames.h5 --poni frames.poni -n 20000000 -o out.h5",
                 "--npt");
  expect_refused(
      "asterism regrid -i frames.h5 --distance 1 --beam 8,8 --angle-step 1 --shape 9000 "
      "-o out.cxi",
      "--shape");
}

TEST(TightMemory, GivesTheSameSlicesFromTheLeastThatFits) {
  const support::Scratch scratch;
  support::run_ok("asterism simulate scan --width 384 --height 4 --views 24 -o scan.h5");
  const std::string line = " asterism backproject -i scan.h5 --center 192 -o out.tif";
  support::run_ok(line);
  const std::vector<double> expected = support::read_output("out.tif");
  support::expect_refusal("STARPU_LIMIT_CPU_MEM=65" + line, {"of memory"});
  for (int mebibytes = 66; mebibytes < 75; ++mebibytes) {
    support::run_ok(fmt::format("STARPU_LIMIT_CPU_MEM={}{}", mebibytes, line));
    EXPECT_LT(support::relative_error(support::read_output("out.tif"), expected), 1e-5)
        << mebibytes;
  }
}

}  // namespace
