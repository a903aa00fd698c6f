// Particle files as people have them: each gives the right map, or a refusal that leads to it.

#include "asterism/error.hpp"
#include "asterism/fourier.hpp"
#include "io/images/map.hpp"
#include "support/jobs/small_job.hpp"

namespace {

namespace fs = support::fs;
using support::expect_refusal;
using support::read_cube;
using support::relative_error;
using support::run_ok;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Particles : public support::SmallJob {
 protected:
  static constexpr const char* plain = "reconstruct_fourier -i particles.star -o map.mrc ";

  /// The line must write the reference's map of the scene. Returns its log.
  std::string expect_map(const std::string& line, const reference::Method& method = {}) const {
    fs::remove("map.mrc");
    const support::Outcome outcome = support::run(line);
    EXPECT_EQ(outcome.status, 0) << line << '\n' << outcome.err;
    EXPECT_LT(relative_error(read_cube("map.mrc"), reference::reconstruct(scene, method)), 1e-4)
        << line;
    return outcome.err;
  }

  /// Writes the scene with this change to each shot, and keeps the scene as it was.
  template <class Change>
  void write_with(const Change& change) const {
    reference::Scene changed = scene;
    for (std::size_t i = 0; reference::Shot & shot : changed.shots) change(shot, i++);
    reference::write_scene(changed);
  }

  /// As RELION 3.0 lists the scene: shifts in pixels, and these values in every row.
  void write_old_table(const std::string& labels, const std::string& values, float header,
                       double shift_scale = 1) {
    std::string text =
        "data_\nloop_\n_rlnImageName\n_rlnAngleRot\n_rlnAngleTilt\n_rlnAnglePsi\n_rlnOriginX\n_"
        "rlnOriginY\n" +
        labels;
    std::vector<double> pixels;
    for (int i = 1; const reference::Shot& s : scene.shots) {
      text += fmt::format("{}@particles1.mrcs {} {} {} {}\n", i++, fmt::join(s.angles, " "),
                          s.shift[0] * shift_scale, s.shift[1] * shift_scale, values);
      pixels.insert(pixels.end(), s.pixels.begin(), s.pixels.end());
    }
    support::write_file("particles.star", text);
    support::write_file("particles1.mrcs",
                        support::mrc_bytes(20, 20, pixels, {.pixel_size = header}));
  }

  static double pixel_size_of(const char* map) { return asterism::io::read_map(map).pixel_size(); }

  const reference::Method no_ctf{.ctf = reference::Method::Ctf::off};
};

TEST_F(Particles, HaveTheirCtfCorrectedExceptOnAPeersCommandLine) {
  expect_map(std::string(plain) + "--strict");
  expect_map(std::string(plain) + "--strict --subset 0 --phaseFlipped", {.phase_flipped = true});
  expect_map(std::string(plain) + "--strict --no-ctf", no_ctf);
  fs::copy_file("particles.star", "particles.xmd");
  for (const char* input : {"--i particles.star", "-i particles.xmd"}) {
    EXPECT_THAT(expect_map(fmt::format("reconstruct_fourier {} -o map.mrc --quiet", input), no_ctf),
                HasSubstr("warning: the input has a CTF"));
  }
  for (const char* flag : {"--skip_gridding", "--xmipp-compatible"})
    EXPECT_THAT(support::run(plain + std::string(flag)).err,
                AllOf(HasSubstr("uncorrected"), HasSubstr("no CTF")));

  asterism::Runtime runtime;
  asterism::reconstruct_fourier(runtime, {.input = "particles.star", .output = "library.mrc"});
  EXPECT_LT(relative_error(read_cube("library.mrc"), reference::reconstruct(scene, {})), 1e-4);
}

TEST_F(Particles, WithADefocusOfZeroThroughoutHaveNoCtf) {
  write_with([](reference::Shot& s, auto) { s.defocus_u = s.defocus_v = s.phase_shift = 0; });
  expect_map(std::string(plain) + "--strict", no_ctf);
}

TEST_F(Particles, GiveOneMapWhateverTheirBackground) {
  write_with([](reference::Shot& shot, std::size_t i) {
    for (double& pixel : shot.pixels) pixel += 5.0 + static_cast<double>(i);
  });
  expect_map(plain);
  const std::string masked = "--ewald --mask_diameter 30 -o ";
  run_ok("reconstruct_fourier -i particles.star " + masked + "counts.mrc");
  reference::write_scene(scene);
  run_ok("reconstruct_fourier -i particles.star " + masked + "zero.mrc");
  EXPECT_LT(relative_error(read_cube("counts.mrc"), read_cube("zero.mrc")), 1e-4);
}

TEST_F(Particles, AreReadFromACompressedTable) {
  expect_map("gzip particles.star && reconstruct_fourier -i particles.star.gz -o map.mrc");
  fs::resize_file("particles.star.gz", fs::file_size("particles.star.gz") - 20);
  expect_refusal("reconstruct_fourier -i particles.star.gz", {"cannot unpack particles.star.gz"});
}

TEST_F(Particles, WithWarpsBFactorsAreDampedExceptOnRelionsCommandLine) {
  for (double dose = 0; reference::Shot & shot : scene.shots) shot.b_factor = 4 * dose++;
  write_with([](reference::Shot& s, auto) { s.b_factor = -s.b_factor; });
  EXPECT_THAT(expect_map(std::string(plain) + "--strict"), HasSubstr("Warp's damping"));
  for (reference::Shot& shot : scene.shots) shot.b_factor = -shot.b_factor;
  EXPECT_THAT(expect_map("reconstruct_fourier --i particles.star --ctf -o map.mrc"),
              HasSubstr("as a gain"));
}

TEST_F(Particles, AreNeverTakenFromAStackThatMayBeAnother) {
  run_ok("mkdir job && cp particles.star particles1.mrcs job");
  const std::string line = "reconstruct_fourier -i job/particles.star -o map.mrc ";
  expect_map(line);
  write_with([](reference::Shot& s, auto) { s.pixels[100] += 1; });
  expect_refusal(
      line, {(scratch.path() / "particles1.mrcs").string(), "job/particles1.mrcs", "--data-dir"});
  EXPECT_THAT(expect_map(line + "--data-dir job"),
              HasSubstr("come from " + (scratch.path() / "job").string()));
  expect_map("cd job && reconstruct_fourier -i particles.star -o ../map.mrc");
  expect_refusal("mkdir -p far && cd far && reconstruct_fourier -i ../job/particles.star",
                 {"which differ"});
}

TEST_F(Particles, OfTwoStacksAreNotTakenFromOneOfTheirName) {
  run_ok("mkdir moved && mv particles1.mrcs moved");
  edit("particles.star", "@particles1", "@job1/particles1");
  EXPECT_THAT(expect_map(std::string(plain) + "--data-dir moved"),
              HasSubstr("without the first folders"));
  edit("particles.star", "\n9@job1", "\n9@job2");
  expect_refusal(std::string(plain) + "--data-dir moved",
                 {"job1/particles1.mrcs and job2/particles1.mrcs"});
}

TEST_F(Particles, OfAMovedProjectAreFoundByTheLongestEndOfTheirName) {
  run_ok("mkdir -p moved/Extract/job1 && mv particles1.mrcs moved/Extract/job1");
  support::write_file("moved/particles1.mrcs", "another stack");
  edit("particles.star", "@particles1", "@/old/project/Extract/job1/particles1");
  expect_map(std::string(plain) + "--data-dir moved");
}

TEST_F(Particles, OfASecondTableAreNeverDropped) {
  const std::string rows =
      "\nloop_\n_image\n_angleRot\n_angleTilt\n_anglePsi\n1@particles1.mrcs 1 2 3\n";
  for (const char* name : {"two.star", "two.xmd"})
    support::write_file(name, "data_a" + rows + "data_b" + rows);
  expect_refusal("reconstruct_fourier -i two.star", {"second table", "a@two.star"});
  expect_refusal("reconstruct_fourier -i two.xmd --strict", {"second table", "Like Xmipp"});
  EXPECT_THAT(support::run("reconstruct_fourier -i b@two.star").err,
              AllOf(HasSubstr("wrote"), Not(HasSubstr("second"))));
}

TEST_F(Particles, TakeTheirPixelSizeFromAnyColumnThatGivesIt) {
  write_old_table("_rlnDetectorPixelSize\n", "3", 1);
  expect_map(std::string(plain) + "--strict", no_ctf);
  EXPECT_EQ(pixel_size_of("map.mrc"), 3);
  for (const char* label : {"samplingRate", "ctfSamplingRate"}) {
    write_old_table(fmt::format("_{}\n", label), "3", 0);
    run_ok(plain);
    EXPECT_EQ(pixel_size_of("map.mrc"), 3) << label;
    // Xmipp's flag decides, and its shifts are in pixels.
    expect_map(std::string(plain) + "--sampling 6", no_ctf);
  }
  write_old_table("", "", 3);
  run_ok(plain);
  EXPECT_EQ(pixel_size_of("map.mrc"), 3);
}

TEST_F(Particles, WithoutAPixelSizeGiveNothingInAngstrom) {
  run_ok(
      "asterism simulate particles -n 100 --box 24 --noise 8 --pixel-size 1 --max-shift 0 -o "
      "a.star");
  const support::Outcome outcome = support::run(
      "reconstruct_fourier -i a.star --no-ctf --half-maps -o map.mrc --ignore-columns "
      "rlnImagePixelSize,rlnOriginXAngst,rlnOriginYAngst && cat map_fsc.*");
  EXPECT_THAT(outcome.out, testing::ContainsRegex("0.143: [0-9.]+ pixels"));
  EXPECT_THAT(outcome.out + outcome.err, AllOf(Not(HasSubstr("Å")), Not(HasSubstr("Angstrom"))));
  EXPECT_EQ(pixel_size_of("map.mrc"), 0);
  EXPECT_EQ(pixel_size_of("map_half1.mrc"), 0);
}

TEST_F(Particles, ThatWereBinnedOrCalibratedSinceTakeTheGivenPixelSize) {
  const std::string labels = "_rlnDetectorPixelSize\n_rlnMagnification\n";
  write_old_table(labels, "1.5 10000", 3, 2);
  expect_refusal(std::string(plain) + "--strict", {"3 Å", "1.5 Å", "--sampling 3"});
  expect_map(std::string(plain) + "--strict --sampling 3", no_ctf);
  EXPECT_EQ(pixel_size_of("map.mrc"), 3);
  for (const char* stated : {"2.9 10000", "1 10000"}) {
    write_old_table(labels, stated, 1);
    expect_map(std::string(plain) + "--strict --sampling 3", no_ctf);
  }

  reference::write_scene(scene);
  edit("particles.star", "group1 2 20 3 ", "group1 2 40 1.5 ");
  expect_refusal(plain, {"box of 20; expected 40", "--sampling"});
  expect_map(std::string(plain) + "--sampling 3");
}

TEST_F(Particles, OfTwoOpticsGroupsGiveOneBoxInAnyOrder) {
  scene = reference::random_scene({{.box = 20, .pixel = 3}, {.box = 16, .pixel = 3.75}}, 12);
  std::ranges::reverse(scene.shots);
  reference::write_scene(scene);
  expect_map(std::string(plain) + "--strict");
  expect_refusal(std::string(plain) + "--sampling 3", {"one pixel size"});
  EXPECT_THAT(support::run("reconstruct_fourier --i particles.star --ctf").err,
              HasSubstr("--newbox 20"));
  EXPECT_EQ(read_cube("relion.mrc").box, 16);
}

TEST_F(Particles, WithPlaceholdersOrTheWrongUnitsAreRefused) {
  using reference::Shot;
  write_with([](Shot& s, auto) { s.angles[0] = s.angles[1] = 0; });
  expect_refusal(plain, {"rlnAngleTilt", "2-D classification"});
  expect_refusal(std::string(plain) + "--sym d7", {"same direction"});
  write_with([](Shot& s, auto) { s.angles = {0, 90, s.angles[2]}; });
  expect_refusal(plain, {"same direction"});
  run_ok(std::string(plain) + "--sym c50");
  write_with([](Shot& s, auto) {
    for (double& angle : s.angles) angle *= std::numbers::pi / 180;
  });
  expect_refusal(plain, {"radians"});
  write_with([](Shot& s, std::size_t i) { s.angles[2] = i == 4 ? -999 : s.angles[2]; });
  expect_refusal(plain, {"row 5", "rlnAnglePsi", "never set"});
  for (const std::size_t from : {0U, 20U}) {
    write_with([&](Shot& s, std::size_t i) {
      s.defocus_u /= i >= from ? 1e4 : 1;
      s.defocus_v /= i >= from ? 1e4 : 1;
    });
    expect_refusal(plain, {"rlnDefocusU", fmt::format("row {}", from + 1), "micrometres"});
  }
  expect_map(std::string(plain) + "--no-ctf", no_ctf);
  write_with([](Shot& s, std::size_t i) { s.angles = i < 12 ? reference::Point{} : s.angles; });
  expect_refusal(std::string(plain) + "--strict", {"12 of the 24", "exactly 0"});
}

TEST_F(Particles, AreRefusedIfTheScaleOfEveryCtfIsZero) {
  write_with([](reference::Shot& s, auto) { s.scale = 0; });
  expect_refusal(plain, {"scale is 0 for every particle", "--ignore-columns"});
  run_ok(std::string(plain) + "--ignore-columns rlnCtfScalefactor");
  write_with([](reference::Shot& s, std::size_t i) { s.scale = i < 3 ? 0 : 1; });
  run_ok(plain);
}

TEST_F(Particles, OfOneTiltAxisAndNearFocusAreAccepted) {
  for (double i = 0; reference::Shot & shot : scene.shots) {
    shot.angles = {0, 5 * i - 60, 0};
    shot.defocus_u = shot.defocus_v = 10 + 40 * i++;
  }
  reference::write_scene(scene);
  expect_map(std::string(plain) + "--strict");
}

TEST_F(Particles, WithAWildOrBlankImageAreRefusedOrLeftOut) {
  const auto spoil = [](reference::Shot& shot, std::size_t i) {
    if (i == 2) shot.pixels[43] = 1e6;
    if (i == 5) std::ranges::fill(shot.pixels, 7);
    if (i == 6) shot.pixels[0] = std::nan("");
    if (i == 9) shot.pixels[399] = -3e38;
    for (double& pixel : shot.pixels) pixel *= i == 20 ? 1e-6 : 1;
  };
  for (const auto& [row, words] : std::map<std::size_t, std::string>{{3, "1000000 at x = 3, y = 2"},
                                                                     {6, "is blank"},
                                                                     {7, "nan"},
                                                                     {10, "-3e+38"},
                                                                     {21, "deviation of"}}) {
    write_with([&, row = row](reference::Shot& shot, std::size_t i) {
      spoil(shot, i + 1 == row ? i : 0);
    });
    expect_refusal(std::string(plain) + "--batchSize 1",
                   {fmt::format("row {}:", row), words, "--skip-bad-images"});
  }
  write_with(spoil);
  for (const int bad : {20, 9, 6, 5, 2}) scene.shots.erase(scene.shots.begin() + bad);
  EXPECT_THAT(expect_map(std::string(plain) + "--skip-bad-images --batchSize 5 --quiet"),
              AllOf(HasSubstr("not finite: row 7"), HasSubstr("blank: row 6"),
                    HasSubstr("rows 3, 10, 21")));
  EXPECT_THAT(support::read_file("map.mrc"), HasSubstr("19 particles"));

  write_with([](reference::Shot& shot, auto) { std::ranges::fill(shot.pixels, 0); });
  expect_refusal(std::string(plain) + "--skip-bad-images", {"good image"});
}

TEST_F(Particles, MayDifferInStrengthAndSoMayWholeStacks) {
  scene = reference::random_scene({{}, {}, {}}, 24);
  scene.shots[3].pixels[50] = 40;
  for (double& pixel : scene.shots[4].pixels) pixel *= 0.02;
  reference::write_scene(scene);
  expect_map(std::string(plain) + "--strict");
  for (reference::Shot& shot : scene.shots) {
    for (double& pixel : shot.pixels) pixel *= shot.group == 2 ? 64 : 1;
  }
  reference::write_scene(scene);
  EXPECT_THAT(expect_map(plain), HasSubstr("particles3.mrcs have more than 10 times"));
  write_with([](reference::Shot& shot, std::size_t i) { shot.pixels[9] = i == 5 ? 1e5 : 0; });
  expect_refusal(plain, {"row 6:"});
}

TEST_F(Particles, InAStreamAreScreenedBatchByBatch) {
  asterism::Runtime runtime;
  std::vector<float> good(scene.shots[0].pixels.begin(), scene.shots[0].pixels.end());
  std::vector<float> wild = good;
  wild[7] = 1e5;
  for (const bool skips : {false, true}) {
    asterism::FourierStream stream(runtime, {.skip_bad_images = skips}, 20);
    stream.add({good, 20, 20}, {{.rot = 10}});
    const std::string refusal = support::message_of<asterism::InputError>([&] {
      stream.add({wild, 20, 20}, {{}});
    });
    EXPECT_THAT(refusal, HasSubstr(skips ? "nothing was thrown" : "100000 at x = 7"));
    EXPECT_THAT(support::message_of<asterism::InputError>([&] {
                  stream.add({good, 20, 20}, {{.defocus_u = 9000}});
                }),
                HasSubstr("no optics"));
    stream.add({good, 20, 20}, {{.tilt = 50}});
    const asterism::FourierResult result = stream.finish();
    EXPECT_EQ(result.particles, 2);
    EXPECT_EQ(result.pixel_size, 0);
    EXPECT_EQ(result.skipped_rows,
              skips ? std::vector<std::uint32_t>{2} : std::vector<std::uint32_t>());
  }
}

/// Exact images of a small specimen.
class PhotographedParticles : public Particles {
 protected:
  PhotographedParticles() {
    scene = reference::random_scene({{.box = 32}}, 120, 3000);
    reference::photograph(specimen, false, scene);
    reference::write_scene(scene);
  }

  reference::Specimen specimen = reference::Specimen::cloud(12, 5);
};

TEST_F(PhotographedParticles, ThatAreDarkAreNoticedAndInverted) {
  run_ok(std::string(plain) + "--strict && mv map.mrc light.mrc");
  expect_refusal(std::string(plain) + "--strict --invert", {"negative", "leave out --invert"});
  write_with([](reference::Shot& shot, auto) {
    for (double& pixel : shot.pixels) pixel = -pixel;
  });
  for (const char* method : {"", "--interpolation trilinear"})
    expect_refusal(fmt::format("{} --strict {}", plain, method), {"negative", "--invert"});
  run_ok(std::string(plain) + "--strict --invert");
  EXPECT_LT(relative_error(read_cube("map.mrc"), read_cube("light.mrc")), 1e-5);
}

TEST_F(PhotographedParticles, KeepTheirDensityInAnyBoxAndPixelSize) {
  for (const auto& [flags, box, pixel] : {std::tuple("--bin 2", 16, 6.0),
                                          {"--newbox 20", 20, 3.0},
                                          {"--angpix 4 --newbox 24", 24, 4.0}}) {
    run_ok(plain + std::string(flags));
    const support::Cube truth = specimen.map(box, pixel);
    EXPECT_GT(support::correlation(read_cube("map.mrc"), truth), 0.99) << flags;
    // The specimen's values are per voxel, and the map's per pixel of the images.
    EXPECT_NEAR(support::scale(read_cube("map.mrc"), truth), 3 / pixel, 0.03) << flags;
    EXPECT_EQ(pixel_size_of("map.mrc"), pixel);
  }
}

}  // namespace
