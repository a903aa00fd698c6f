#include "support/jobs/sart_problem.hpp"

namespace {

using support::relative_error;
using support::Stack;

using support::sart_tolerance;

using SartInputs = support::SmallSinograms;

TEST_F(SartInputs, OrdersAsTheyAreSaved) {
  method.order = {4, 0, 11, 7};
  const Stack expected = method.iterate(sinograms, views);
  for (const char* text : {"4\n0\n11\n7\n", "\uFEFF4\r\n0\r\n\r\n11\r\n7", "4\t0\t11\t7",
                           "# views\n4.0e+00\n0.0e+00\n1.1e+01\n7.0e+00\n", "[4, 0, 11, 7]",
                           "View\n4,\n0,\n11,\n7,\n", "[ 4  0 11\n  7]"}) {
    support::write_file("my ordér.txt", text);
    EXPECT_LT(relative_error(slices("--order 'my ordér.txt'"), expected), sart_tolerance) << text;
  }
}

TEST_F(SartInputs, VectorsAsTheyAreSaved) {
  support::write_vectors("vectors.txt", method.views);
  const std::string clean = support::read_file("vectors.txt");
  const Stack expected = method.iterate(sinograms, views);
  for (const std::string& text :
       {support::replaced(clean, "\n", "\r"), support::replaced(clean, " ", ";"),
        "rayX,rayY,dX,dY,uX,uY\r\n" + support::replaced(clean, " ", ",")}) {
    support::write_file("vectors.txt", text);
    support::run_ok(
        "asterism sart -i sino.tif --sinogram --size 20,18 -o out.tif --geometry parallel_vec "
        "--vectors vectors.txt");
    EXPECT_LT(relative_error(support::read_tiff("out.tif"), expected), sart_tolerance) << text;
  }
}

TEST_F(SartInputs, MasksAsTheyAreSaved) {
  method.mask = support::random_stack(20, 18, 1, 0, 1);
  const Stack expected = method.iterate(sinograms, views);
  for (const support::TiffStyle& style : {support::TiffStyle{.bits = 1},
                                          {.bits = 1, .compression = 5, .tiled = true},
                                          {.mode = "wb", .bits = 64}}) {
    support::write_tiff("mask.tif", method.mask, style);
    EXPECT_LT(relative_error(slices("--mask mask.tif"), expected), sart_tolerance) << style.bits;
  }
  const hid_t boolean = H5Tenum_create(H5T_NATIVE_INT8);
  for (const std::int8_t truth : std::array<std::int8_t, 2>{0, 1})
    H5Tenum_insert(boolean, truth != 0 ? "TRUE" : "FALSE", &truth);
  for (const hid_t type : {boolean, H5T_STD_I64LE}) {
    support::Hdf5Maker("mask.h5").frames("/mask", method.mask, type);
    EXPECT_LT(relative_error(slices("--mask mask.h5::/mask"), expected), sart_tolerance);
  }
  H5Tclose(boolean);
}

}  // namespace
