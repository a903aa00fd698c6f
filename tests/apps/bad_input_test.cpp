// Each of these must end with one line that says what is wrong, and leave every file as it was.

#include "support/jobs/small_job.hpp"

namespace {

using support::expect_refusal;

class BadInput : public support::SmallJob {
 protected:
  BadInput() { support::write_file("map.mrc", "an earlier result"); }

  static void expect_refused_flags(const std::string& flags,
                                   const std::vector<std::string>& parts) {
    expect_refusal(command + flags, parts);
  }
};

TEST_F(BadInput, AMissingInput) {
  expect_refusal("reconstruct_fourier -i nothing.star -o map.mrc",
                 {"nothing.star", "No such file"});
  expect_refusal("reconstruct_fourier -i . -o map.mrc", {"folder"});
  expect_refusal("reconstruct_fourier -o map.mrc", {"required"});
}

TEST_F(BadInput, AMissingStack) {
  support::fs::remove("particles1.mrcs");
  expect_refusal(command, {"particles.star, row 1", "particles1.mrcs", "--data-dir"});
}

TEST_F(BadInput, ATruncatedStack) {
  support::fs::resize_file("particles1.mrcs", 30000);
  expect_refusal(command, {"particles1.mrcs is truncated", "30000 bytes", "39424"});
}

TEST_F(BadInput, AnIndexPastTheEnd) {
  edit("particles.star", "\n7@", "\n25@");
  expect_refusal(command, {"row 7", "image 25 of particles1.mrcs, which has 24"});
}

TEST_F(BadInput, NoAngles) {
  edit("particles.star", "_rlnAngleTilt", "_rlnAngleTiltPrior");
  expect_refusal(command, {"no rlnAngleTilt column"});
}

TEST_F(BadInput, NoCtfColumns) {
  edit("particles.star", "_rlnDefocusU", "_rlnOther");
  expect_refusal(command, {"no rlnDefocusU column", "CTF"});
}

TEST_F(BadInput, APixelThatIsNotFinite) {
  for (const double bad : {std::nan(""), -HUGE_VAL}) {
    scene.shots[17].pixels[43] = bad;
    reference::write_scene(scene);
    expect_refused_flags("--batchSize 3",
                         {"row 18", "image 18 of particles1.mrcs", "x = 3, y = 2"});
  }
}

TEST_F(BadInput, PixelsThatOverflowTheMap) {
  for (reference::Shot& shot : scene.shots) {
    for (double& pixel : shot.pixels) pixel *= 1e16;
    shot.weight = 1e30;
  }
  reference::write_scene(scene);
  expect_refused_flags("--weight", {"overflows"});
}

TEST_F(BadInput, MixedBoxes) {
  support::write_file("other.mrcs", support::mrc_bytes(16, 16, std::vector<double>(256)));
  edit("particles.star", "\n5@particles1", "\n1@other");
  expect_refusal(command, {"row 5", "other.mrcs", "box of 16; expected 20"});
  edit("particles.star", "_rlnImageSize", "_rlnOther");
  expect_refusal(command, {"row 5", "like the first image"});
}

TEST_F(BadInput, ARaggedRow) {
  edit("particles.star", "\n9@particles1.mrcs 1", "\n9@particles1.mrcs");
  expect_refusal(command, {"row 9", "found 17 values; expected 18"});
}

TEST_F(BadInput, AnUnknownGroup) {
  expect_refused_flags("--sym q7", {"--sym is 'q7'"});
  expect_refused_flags("--sym c0", {"--sym is 'c0'"});
  edit("particles.star", "\n9@particles1.mrcs 1", "\n9@particles1.mrcs 4");
  expect_refusal(command, {"row 9", "rlnOpticsGroup is '4'"});
}

TEST_F(BadInput, AnOutputThatCannotBeWritten) {
  const std::string line = "reconstruct_fourier -i particles.star ";
  expect_refusal(line + "-o missing/map.mrc", {"cannot write missing/map.mrc"});
  expect_refusal(line + "-o map.mrc --report missing/report.json", {"missing/report.json"});
  expect_refusal(line + "-o map.txt", {"map.txt"});
  support::fs::create_directory("map_half2.mrc");
  expect_refusal(line + "-o map.mrc --half-maps", {"map_half2.mrc", "not a regular file"});
}

TEST_F(BadInput, AnOutputThatIsAnInputOrAnotherOutput) {
  const std::string line = "reconstruct_fourier -i particles.star ";
  support::fs::create_symlink("particles1.mrcs", "link.mrc");
  expect_refusal(line + "-o link.mrc", {"is also the input"});
  expect_refusal(line + "-o map.mrc --report ./particles.star", {"is also the input"});
  expect_refusal(line + "-o map.mrc --trace map.mrc", {"two outputs"});
}

TEST_F(BadInput, ADiskThatFillsUp) {
  expect_refusal(std::string("ulimit -f 40;") + command + "--half-maps", {"cannot write map"}, 1);
}

TEST_F(BadInput, AJobThatCannotFitInMemory) {
  expect_refusal(std::string("STARPU_LIMIT_CPU_MEM=500") + command + "--newbox 300 --pad 4",
                 {"a box of 300", "GiB of memory", "500 MiB"});
}

TEST_F(BadInput, ValuesOutOfRange) {
  for (const std::string flags :
       {"--padding 0.5 2", "--blob 1.9 5 15", "--blob 0 0 15", "--blob 1.9 0.5 15",
        "--max_resolution 3", "--minCTF 0", "--subset 3", "--thr many", "--maxres 0",
        "--interpolation cubic", "--sampling 0", "--bin 0", "--bin 9", "--blob 2,2",
        "--passthrough other.cs", "--data-dir nowhere"}) {
    expect_refused_flags(flags, {flags.substr(0, flags.find(' '))});
  }
  expect_refused_flags("--class 9", {"none of the 24 rows"});
  expect_refused_flags("--device 63", {"GPU 63"});
}

TEST_F(BadInput, FlagsThatWouldBeIgnored) {
  for (const std::string flags :
       {"--subtract other.mrc", "--dont_skip_gridding", "--angular_error 2", "--no-such-flag",
        "--mask_diameter 100", "--ewald", "--helical_rise 4", "--fast --skip_gridding",
        "--subset 1 --half-maps", "--minCTF 0.1 --ctf-mode least-squares", "--no-ctf",
        "--bin 2 --newbox 10"}) {
    expect_refused_flags(flags, {flags.substr(0, flags.find(' '))});
  }
  for (const std::string line :
       {"--i particles.star --phaseFlipped", "--i particles.star --minCTF 0.1",
        "-i particles.star --no-ctf --phaseFlipped"})
    expect_refusal("reconstruct_fourier -o map.mrc " + line, {"--useCTF"});
}

}  // namespace
