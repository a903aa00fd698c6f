// Which files a run may replace, and which it may leave beside its own.

#include "support/jobs/commands.hpp"

namespace {

namespace fs = support::fs;
using support::expect_refusal;
using support::files_in;
using support::read_file;
using support::run_ok;
using support::write_file;
using testing::ElementsAre;

using Replacing = support::EachCommand;

TEST_P(Replacing, ItsOwnOutputsIsAllowedButNotMeasuredData) {
  for (const std::string& output : GetParam().outputs) {
    const std::string line = GetParam().line + " -o " + output;
    if (!output.ends_with(".h5") && !output.ends_with(".cxi") &&
        output != GetParam().outputs.front())
      continue;
    support::Hdf5Maker(output).numbers("/measured", {1, 2, 3});
    expect_refusal(line, {output, "an HDF5 file", "--overwrite"});
    run_ok(line + " --overwrite");
    run_ok(line);
  }
  write_file("particles.mrc", support::mrc_bytes(4, 4, std::vector<double>(48)));
  expect_refusal(GetParam().line + " --report particles.mrc -o " + GetParam().outputs.front(),
                 {"a stack of images"});
}

FOR_EACH_COMMAND(Replacing);

class Neighbours : public testing::Test {
 protected:
  const std::string scan = "asterism simulate scan --width 48 --height 8 --views 40 ";
  const std::string particles = "asterism simulate particles -n 40 --box 16 -o p.star";
  const std::string frames = "asterism simulate frames --shape 32,32 -n 6 -o run_master.h5";
  const std::string fourier = "reconstruct_fourier -i p.star --ctf ";

 private:
  support::Scratch scratch_;
};

TEST_F(Neighbours, AsterismsFileOfAnotherKindIsNotReplaced) {
  run_ok(scan + "-o s.h5 && cp s.h5 s2.h5 && " + particles + " && cp p.mrcs other.mrcs");
  expect_refusal("asterism backproject -i s.h5 -o s2.h5", {"s2.h5", "as slices"});
  expect_refusal(fourier + "-o other.mrcs", {"other.mrcs", "a stack of images"});
  expect_refusal("asterism fsc p_truth.mrc p_truth.mrc -o s2.h5", {"s2.h5"});
  run_ok("asterism fsc p_truth.mrc p_truth.mrc -o s2.h5 --overwrite");
  run_ok("asterism backproject -i s.h5 -o slices.h5 && asterism sart -i s.h5 -o slices.h5");
  // RELION's maps have the space group of a stack.
  write_file("relion.mrc", support::mrc_bytes(4, 4, std::vector<double>(64)));
  run_ok(fourier + "-o relion.mrc");
}

TEST_F(Neighbours, ASideFileIsReplacedOnlyIfItIsOurs) {
  run_ok(particles);
  for (const auto& [line, names] : std::vector<std::pair<std::string, std::vector<std::string>>>{
           {frames, {"run.poni", "run_data_000001.h5", "run_truth.xy"}},
           {fourier + "--half-maps -o m.mrc", {"m_half2.mrc", "m_fsc.star", "m_fsc.svg"}},
           {fourier + "--prepare_fsc x -o m.vol", {"x_1_recons.vol"}},
           {scan + "-o t/", {"t/flats/frame-00001.tif"}},
           {particles, {"p.mrcs", "p_truth.mrc"}}}) {
    for (const std::string& name : names) {
      write_file(name, "measured");
      expect_refusal(line, {name, "--overwrite"});
      run_ok(line + " --overwrite");
      EXPECT_NE(read_file(name), "measured");
    }
    run_ok(line);
  }
}

TEST_F(Neighbours, NoHalfMapOrFscOfAnEarlierRunStaysBesideANewMap) {
  run_ok(particles + " && mkdir out");
  for (const std::string map : {"m.vol", "m.mrc"}) {
    run_ok("rm -f out/*; " + fourier + "--half-maps -o out/" + map);
    run_ok(fourier + "-o out/" + map);
    EXPECT_THAT(files_in("out"), ElementsAre(map));
  }
  // An input stays, and so do the maps that the user named.
  run_ok(fourier + "--half-maps -o out/m.mrc");
  run_ok(fourier + "--subset 1 -o out/m_half1.mrc");
  run_ok(fourier + "--fsc out/m_fsc.star -o out/m.mrc");
  EXPECT_THAT(files_in("out"), ElementsAre("m.mrc", "m_fsc.star", "m_half1.mrc"));
}

TEST_F(Neighbours, JobsOverPartsOfOneInputFillOneFolder) {
  run_ok(scan + "-o s.h5 && " + frames + " && mkdir all parts");
  for (const auto& [line, name, first, second] : std::vector<std::array<std::string, 4>>{
           {"asterism sart -i s.h5", "", "--rows 3,8", "--rows 0,3"},
           {"asterism backproject -i s.h5", "", "--region -0.5,4,1", "--region -3.5,-1,1"},
           {"asterism integrate -i run_master.h5 --poni run.poni", "c%d.chi", "--frames 2,6",
            "--frames 0,2"}}) {
    run_ok(fmt::format(
        "rm -f all/* parts/*; {0} -o all/{1} && {0} {2} -o parts/{1} && {0} {3} -o parts/{1}", line,
        name, first, second));
    ASSERT_EQ(files_in("parts"), files_in("all")) << line;
    for (const std::string& file : files_in("all")) {
      if (!file.ends_with(".tif")) continue;
      EXPECT_LT(support::relative_error(support::read_tiff("parts/" + file),
                                        support::read_tiff("all/" + file)),
                1e-5);
    }
  }
}

TEST_F(Neighbours, AFolderNeverMixesTwoRuns) {
  run_ok(scan + "-o s.h5 && " + scan + "--seed 2 -o other.h5 && " + frames);
  const std::string sart = "asterism sart --center 24 -o slices/ ";
  run_ok(sart + "-i s.h5");
  write_file("slices/notes.txt", "mine");
  for (const std::string& line :
       {sart + "-i s.h5 --rows 0,3 --min 0", sart + "-i other.h5 --rows 0,3",
        std::string("asterism backproject -i s.h5 --region -2,1,1 -o slices/")})
    expect_refusal(line, {"slices/slice-0000", "other input or settings", "--overwrite"});
  run_ok(sart + "-i s.h5 --min 0");
  run_ok(sart + "-i other.h5 --rows 6,8 --overwrite");
  EXPECT_THAT(files_in("slices"), ElementsAre("notes.txt", "slice-00006.tif", "slice-00007.tif"));

  const std::string integrate = "asterism integrate -i run_master.h5 --poni run.poni -o c%d.dat ";
  run_ok(integrate);
  expect_refusal(integrate + "--frames 0,2 --npt 50", {"c2.dat", "other input or settings"});

  run_ok(scan + "-o t/");
  expect_refusal("asterism simulate scan --width 48 --height 8 --views 30 -o t/",
                 {"frame-00030.tif"});
  expect_refusal(
      "asterism sart -i t/projections --flats t/flats --rows 0 --overwrite -o t/flats/frame-%d.tif",
      {"the input", "among the outputs"});
}

}  // namespace
