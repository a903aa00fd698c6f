// Each of these must end with one line that says what is wrong, and leave every file as it was.

#include "support/jobs/sart_problem.hpp"

namespace {

using support::expect_refusal;
using support::random_stack;
using support::write_file;
using support::write_tiff;

class BadSart : public support::SmallSinograms {
 protected:
  BadSart() { write_file("out.tif", "an earlier result"); }

  static void expect_refused_flags(const std::string& flags,
                                   const std::vector<std::string>& parts) {
    expect_refusal("asterism sart -i sino.tif --sinogram -o out.tif " + flags, parts);
  }
};

TEST_F(BadSart, AnOrderThatIsNoListOfViews) {
  for (const auto& [text, part] : {std::pair("0\n12\n", "line 2: found view 12"),
                                   {"3 4 -1", "from 0 to 11"},
                                   {"1.5", "whole number"},
                                   {"0 5\n1 7\n", "two columns"},
                                   {"1\nnext\n", "found 'next'"},
                                   {"\n", "no numbers"}}) {
    write_file("order.txt", text);
    expect_refusal(command + std::string("--order order.txt"), {"order.txt", part});
  }
  expect_refusal(command + std::string("--order goldn"), {"goldn", "No such file"});
}

TEST_F(BadSart, ImagesOfTheWrongShape) {
  write_tiff("turned.tif", random_stack(18, 20, 1, 0, 9));
  write_tiff("two.tif", random_stack(20, 18, 2, 0, 9));
  write_tiff("zeros.tif", random_stack(20, 18, 1, 0, 9, 0));
  for (const std::string flag : {"--mask", "--start"}) {
    expect_refusal(command + flag + " turned.tif", {flag, "18 x 20", "expected 20 x 18"});
    expect_refusal(command + flag + " two.tif", {flag, "2 images"});
  }
  expect_refusal(command + std::string("--sinogram-mask two.tif"), {"expected 24 x 12"});
  expect_refusal(command + std::string("--mask zeros.tif"), {"zero everywhere"});
}

TEST_F(BadSart, ValuesOutOfRangeOrWithoutEffect) {
  for (const std::string flags : {"--min 2 --max 1",
                                  "--relaxation 0",
                                  "--relaxation 2",
                                  "--relaxation nan",
                                  "--sweeps 0",
                                  "--iterations -3",
                                  "--sweeps 1 --iterations 1",
                                  "--tolerance 1",
                                  "--seed 3",
                                  "--size 0",
                                  "--size 1.5",
                                  "--voxel-size 0",
                                  "--detector-width -1",
                                  "--rows 3",
                                  "--rows 2,1",
                                  "--center 25",
                                  "--geometry cone",
                                  "--geometry fanflat",
                                  "--geometry parallel_vec",
                                  "--source-origin 100",
                                  "--vectors sino.tif"}) {
    expect_refused_flags(flags, {flags.substr(0, flags.find(' '))});
  }
  expect_refused_flags("--center 12 --voxel-size 1e-6", {"field of view", "--voxel-size"});
}

TEST_F(BadSart, HalfAcquisitionOfHalfATurn) {
  expect_refused_flags("--overall-angle 180 --center 3 --half-acquisition", {"whole turn"});
}

TEST_F(BadSart, ASourceInsideTheImage) {
  expect_refused_flags("--geometry fanflat --source-origin 9 --origin-detector 50 --size 20",
                       {"view 0", "source", "inside"});
}

TEST_F(BadSart, DegenerateVectors) {
  const std::string flags = " --vectors vectors.txt --geometry ";
  for (const auto& [geometry, vectors, part] :
       {std::tuple("parallel_vec", reference::Vectors{0, 0, 0, 0, 1, 0}, "direction is zero"),
        {"parallel_vec", {0, 1, 0, 0, 0, 0}, "pixel step"},
        {"parallel_vec", {2, 0, 0, 0, 1, 0}, "along the detector"},
        {"fanflat_vec", {0, 50, 0, 50, 1, 0}, "source lies on the detector"}}) {
    method.views[4] = vectors;
    support::write_vectors("vectors.txt", method.views);
    expect_refused_flags(flags + geometry, {"vectors.txt, line 5", part});
  }
  method.views.resize(3);
  support::write_vectors("vectors.txt", method.views);
  expect_refused_flags(flags + "parallel_vec", {"3 views", "has 12"});
  write_file("vectors.txt", "0,5;-1;0;0;1;0\n");
  expect_refused_flags(flags + "parallel_vec", {"7 numbers", "decimal points"});
}

TEST_F(BadSart, ValuesThatAreNotFiniteUnlessMasked) {
  support::Stack start = random_stack(20, 18, 1, 0, 9);
  start(0, 2, 3) = HUGE_VAL;
  write_tiff("start.tif", start);
  expect_refusal(command + std::string("--start start.tif"), {"start.tif", "row 2, column 3"});

  sinograms(1, 5, 7) = NAN;
  write_tiff("sino.tif", sinograms);
  expect_refusal(command, {"sino.tif has NaN", "view 5, detector row 1, column 7"});

  method.ray_mask = random_stack(24, views, 1, 1, 9);
  method.ray_mask(0, 5, 7) = 0;
  write_tiff("rays.tif", method.ray_mask);
  EXPECT_LT(
      support::relative_error(slices("--sinogram-mask rays.tif"), method.iterate(sinograms, views)),
      1e-4);
}

TEST_F(BadSart, AnOutputThatIsAnInputOrCannotFit) {
  slices("");
  expect_refusal(command + std::string("--start out.tif"), {"is also the input"});
  expect_refusal(
      "STARPU_LIMIT_CPU_MEM=500 asterism sart -i sino.tif --sinogram --center 12 "
      "--size 20000 -o out.tif",
      {"20000 x 20000", "GiB of memory"});
}

}  // namespace
