// Particles of tilt series: RELION 5's stored map, a real export of Warp, and the formulas.

#include <fmt/ranges.h>

#include "cryo/particles/stacks.hpp"
#include "reference/cryo/relion_tomo.hpp"
#include "reference/dft.hpp"
#include "support/each_device.hpp"
#include "support/inputs/maps.hpp"
#include "support/jobs/small_job.hpp"

namespace {

using reference::about_axis;
using reference::Point;
using reference::product;
using reference::rotated;
using reference::Rotation;
using support::correlation;
using support::expect_refusal;
using support::read_cube;
using support::read_file;
using support::replaced;
using support::run_ok;
using support::write_file;
using testing::HasSubstr;

class StoredTilts : public support::OnEachDevice {
 protected:
  void SetUp() override {
    REQUIRE_REFERENCE_DATA();
    support::fs::create_directory_symlink(support::reference_data(), "data");
    OnEachDevice::SetUp();
  }

  static support::Cube map_from(const std::string& flags) {
    support::call_ok(fmt::format("ASTERISM_DEVICE={} reconstruct_fourier -o map.mrc {}",
                                 GetParam() == "Gpu" ? "cuda" : "cpu", flags));
    return read_cube("map.mrc");
  }
};

TEST_P(StoredTilts, GiveTheTruthFromTheSeriesAndFromStacks) {
  const std::string set = "-i data/tilt_series/sub/optimisation_set.star ";
  const support::Cube truth = read_cube("data/tilt_series/truth.mrc");
  const support::Cube relions = read_cube("data/tilt_series/relion_merged.mrc");
  for (const auto& [flags, least] :
       {std::pair(set, 0.995),
        {set + "--box 32", 0.999},
        {"-i data/tilt_series/particles.star --tomograms data/tilt_series/tomograms.star --box 32",
         0.999}}) {
    const support::Cube ours = map_from(flags);
    EXPECT_GT(correlation(ours, truth), least) << flags;
    EXPECT_GT(correlation(ours, truth), correlation(relions, truth)) << flags;
  }
}

// RELION's division is less exact than ours, so its map checks the poses, the CTFs and the images
// when the reference divides as it does.
TEST(StoredTiltImages, GiveRelionsMapByItsOwnDivision) {
  REQUIRE_REFERENCE_DATA();
  using namespace asterism;
  const support::fs::path folder = support::reference_data() / "tilt_series";
  Runtime runtime;
  for (const std::optional<int> box : {std::optional(32), {}}) {
    const cryo::Dataset data =
        cryo::load_dataset(runtime.engine(), {.input = folder / "sub/optimisation_set.star",
                                              .ctf = CtfMode::least_squares,
                                              .cut_box = box});
    const io::OpticsGroup& optics = data.set.optics.at(0);
    reference::Scene scene{
        {{.box = 32, .pixel = optics.pixel_size, .premultiplied = optics.premultiplied}}, {}};
    std::vector<double> doses;
    for (const io::ParticleImage& p : data.set.images) {
      std::vector<float> pixels(std::size_t{32} * 32);
      cryo::StackReader().read(data.stacks[p.stack], p, pixels);
      for (float& pixel : pixels) pixel *= optics.inverted ? -1 : 1;
      scene.shots.push_back({.angles = {p.rot, p.tilt, p.psi},
                             .shift = {p.shift_x, p.shift_y},
                             .defocus_u = p.defocus_u,
                             .defocus_v = p.defocus_v,
                             .defocus_angle = p.defocus_angle,
                             .scale = p.ctf_scale,
                             .pixels = {pixels.begin(), pixels.end()}});
      doses.push_back(p.dose);
    }
    EXPECT_GT(correlation(reference::reconstruct_as_relion_tomo(scene, doses, 3),
                          read_cube(folder / "relion_merged.mrc")),
              box ? 0.997 : 0.995);
  }
}

TEST_P(StoredTilts, OfWarpAgreeBetweenOddAndEvenParticles) {
  const auto half = [](int first) {
    std::vector<int> rows;
    for (int row = first; row <= 40; row += 2) rows.push_back(row);
    support::Cube map = map_from(fmt::format(
        "-i "
        "data/warp_export/warptools_test_4-tomos_10-ptcls_box-32_angpix-12_optimisation_set.star "
        "--rows {}",
        fmt::join(rows, ",")));
    // RELION's maps end at this sphere.
    map.for_each([&](int x, int y, int z) { map(x, y, z) *= std::hypot(x, y, z) < 15.5 ? 1 : 0; });
    return map;
  };
  const std::vector<double> fsc = support::shell_correlations(half(1), half(2));
  // Wrong ways of composing the pose give 0.24 at most.
  EXPECT_NEAR(std::accumulate(&fsc[3], &fsc[10], 0.0) / 7, 0.38, 0.04);
}

ON_EACH_DEVICE(StoredTilts);

Rotation transposed(const Rotation& r) {
  return {{{r[0][0], r[1][0], r[2][0]}, {r[0][1], r[1][1], r[2][1]}, {r[0][2], r[1][2], r[2][2]}}};
}

/// Exact stacks of tilts of a specimen, with their tables in RELION 5's form or in Warp's older
/// one.
class TiltStacks : public testing::Test {
 protected:
  static constexpr int box = 24;
  static constexpr double pixel = 2;
  static constexpr double series_pixel = 0.5;
  static constexpr int tilts = 9;
  static constexpr const char* line = "reconstruct_fourier -i set.star -o map.mrc ";

  static Rotation rotation_of(int tilt) {
    return product(about_axis({0, 0, 1}, 85), about_axis({0, 1, 0}, 15.0 * (tilt - 4)));
  }
  static double dose_of(int tilt) { return 6.0 * std::abs(tilt - 4); }

  static void write_tomograms(bool is_warp) {
    std::string text =
        "data_global\nloop_\n_rlnTomoName\n_rlnVoltage\n_rlnSphericalAberration\n"
        "_rlnAmplitudeContrast\n_rlnTomoTiltSeriesPixelSize\n_rlnTomoHand\n_rlnTomoSizeX\n"
        "_rlnTomoSizeY\n_rlnTomoSizeZ\nt 300 2.7 0.1 0.5 -1 4000 4000 2000\n"
        "data_t\nloop_\n_rlnDefocusU\n_rlnDefocusV\n_rlnMicrographPreExposure\n";
    text += is_warp ? "_rlnTomoProjX\n_rlnTomoProjY\n_rlnTomoProjZ\n_rlnTomoProjW\n"
                    : "_rlnTomoYTilt\n_rlnTomoZRot\n_rlnTomoXShiftAngst\n_rlnTomoYShiftAngst\n";
    for (int tilt = 0; tilt < tilts; ++tilt) {
      const Rotation r = rotation_of(tilt);
      text += fmt::format("2500 2500 {} ", dose_of(tilt));
      text += is_warp ? fmt::format("[{},0] [{},0] [{},0] [0,0,0,1]\n", fmt::join(r[0], ","),
                                    fmt::join(r[1], ","), fmt::join(r[2], ","))
                      : fmt::format("{} 85 3 4\n", 15 * (tilt - 4));
    }
    write_file("tomograms.star", text);
  }

  /// The image of one tilt, which the dose has damaged.
  [[nodiscard]] std::vector<double> image_of(const reference::Shot& particle, const Point& place,
                                             int tilt) const {
    const Rotation to_map = product(particle.to_volume(), transposed(rotation_of(tilt)));
    const double defocus = 2500 - rotated(rotation_of(tilt), place)[2];
    const auto degrees = [](double y, double x) {
      return std::atan2(y, x) * 180 / std::numbers::pi;
    };
    reference::Scene scene{{{.box = box, .pixel = pixel}}, {}};
    scene.shots.push_back({.angles = {degrees(to_map[1][2], to_map[0][2]),
                                      degrees(std::hypot(to_map[0][2], to_map[1][2]), to_map[2][2]),
                                      degrees(to_map[2][1], -to_map[2][0])},
                           .defocus_u = defocus,
                           .defocus_v = defocus,
                           .pixels = std::vector<double>(std::size_t{box} * box)});
    reference::photograph(specimen, false, scene);
    const std::vector<double>& pixels = scene.shots[0].pixels;
    const reference::Range range = reference::centred_range(box);
    reference::Values values = dft({pixels.begin(), pixels.end()}, 2, range, range, -box);
    for (int i = 0; reference::Complex & value : values) {
      const int row = i / box;
      const double s = std::hypot(i++ % box + range.first, row + range.first) / (box * pixel);
      value *= std::exp(-dose_of(tilt) / (2 * (0.245 * std::pow(s, -1.665) + 2.81))) / (box * box);
    }
    std::vector<double> image;
    for (const reference::Complex& value : dft(values, 2, range, range, box))
      image.push_back(value.real());
    return image;
  }

  /// The first tilt of every third particle is not visible.
  void write_set(bool is_warp) const {
    write_tomograms(is_warp);
    write_file(
        "set.star",
        "data_\n_rlnTomoParticlesFile particles.star\n_rlnTomoTomogramsFile tomograms.star\n");
    std::string text = fmt::format(
        "data_optics\nloop_\n_rlnOpticsGroup\n_rlnImagePixelSize\n_rlnImageSize\n_rlnVoltage\n"
        "_rlnSphericalAberration\n_rlnAmplitudeContrast\n1 {} {} 300 2.7 0.1\n"
        "data_particles\nloop_\n_rlnTomoName\n_rlnOpticsGroup\n_rlnImageName\n"
        "_rlnTomoVisibleFrames\n_rlnAngleRot\n_rlnAngleTilt\n_rlnAnglePsi\n",
        pixel, box);
    for (const char axis : {'X', 'Y', 'Z'})
      text += fmt::format(
          fmt::runtime(is_warp ? "_rlnCoordinate{}\n" : "_rlnCenteredCoordinate{}Angst\n"), axis);
    for (int n = 0; const reference::Shot& particle : reference::random_scene({{}}, 30).shots) {
      const Point place = {900 * std::sin(n), 900 * std::cos(3 * n), 400 * std::sin(5 * n)};
      std::vector<double> stack;
      const bool lacks_first = n % 3 == 0;
      if (lacks_first && is_warp) stack = particle.pixels, stack.resize(std::size_t{box} * box);
      for (int tilt = lacks_first ? 1 : 0; tilt < tilts; ++tilt)
        std::ranges::copy(image_of(particle, place, tilt), std::back_inserter(stack));
      write_file(fmt::format("{}.mrcs", n), support::mrc_bytes(box, box, stack));
      const auto binned = [&](std::size_t axis) {
        return (place[axis] + (axis == 2 ? 1000 : 2000) * series_pixel) / pixel;
      };
      text += fmt::format("t 1 {}.mrcs [{:d},1,1,1,1,1,1,1,1] {} {}\n", n++, !lacks_first,
                          fmt::join(particle.angles, " "),
                          fmt::join(is_warp ? Point{binned(0), binned(1), binned(2)} : place, " "));
    }
    write_file("particles.star", text);
  }

  [[nodiscard]] double error_of_map() const {
    return support::relative_error(read_cube("map.mrc"), specimen.map(box, pixel));
  }

  support::Scratch scratch;
  reference::Specimen specimen = reference::Specimen::cloud(8, 2.6);
};

TEST_F(TiltStacks, GiveTheSpecimenInBothForms) {
  for (const bool is_warp : {false, true}) {
    write_set(is_warp);
    const support::Outcome outcome = support::run(line + std::string("--keep-background"));
    EXPECT_EQ(outcome.err.find("older export of Warp") != std::string::npos, is_warp)
        << outcome.err;
    EXPECT_LT(error_of_map(), 0.03) << is_warp;
  }
  run_ok(line + std::string("--keep-background --ignore-columns rlnMicrographPreExposure"));
  EXPECT_GT(error_of_map(), 0.05);
  write_file("tomograms.star", replaced(read_file("tomograms.star"), " -1 4000", " 1 4000"));
  run_ok(line + std::string("--keep-background"));
  EXPECT_GT(error_of_map(), 0.05);
}

TEST_F(TiltStacks, KeepAllTiltsOfAParticleInOneHalf) {
  write_set(false);
  const auto half_with = [](int row) {
    run_ok(fmt::format("{} --half-maps --rows 1,2,3,4,5,6,7,8,9,10,11,12,{}", line, row));
    return std::array{read_cube("map_half1.mrc"), read_cube("map_half2.mrc")};
  };
  const auto before = half_with(12);
  const auto after = half_with(13);
  const auto [least, most] = std::minmax(
      {support::relative_error(after[0], before[0]), support::relative_error(after[1], before[1])});
  EXPECT_LT(least, 1e-5);
  EXPECT_GT(most, 1e-3);
}

TEST_F(TiltStacks, GetTheChecksOfSingleParticles) {
  write_set(false);
  const auto ignoring = [&](const char* labels) {
    return fmt::format("{} --strict --ignore-columns {}", line, labels);
  };
  expect_refusal(ignoring("rlnAnglePsi"), {"only some of the angles"});
  expect_refusal(ignoring("rlnAngleRot,rlnAngleTilt,rlnAnglePsi"), {"without alignment"});
  expect_refusal(ignoring("rlnMicrographPreExposure"), {"not weighted by dose"});
  expect_refusal("reconstruct_fourier -i tomograms.star -o map.mrc", {"lists tomograms"});
  for (const auto& [angles, message] : {std::pair("1 2 -3", "radians"), {"1 999 3", "never set"}}) {
    run_ok(fmt::format("sed -i -E 's/\\]( [^ ]+){{3}}/] {}/' particles.star", angles));
    expect_refusal(line, {message});
  }
  run_ok("sed -i 's/^2500 2500/2.5 2.5/' tomograms.star");
  expect_refusal(line, {"micrometres"});
}

TEST_F(TiltStacks, RunWithValuesNearThoseThatAreRefused) {
  write_set(false);
  run_ok(line + std::string("--ignore-columns rlnAngleRot,rlnAngleTilt,rlnAnglePsi"));
  const auto set_angles = [](const char* angles) {
    run_ok(fmt::format("sed -i -E 's/\\]( [^ ]+){{3}}/] {}/' particles.star", angles));
  };
  for (const char* angles : {"1 998 3", "1 2 -7"}) {
    set_angles(angles);
    run_ok(line);
  }
  set_angles("1 2 -3");
  run_ok(line + std::string("--rows 1,2,3,4,5,6,7,8,9"));
  // Small angles are usual beside those of a subtomogram.
  run_ok(
      "sed -i 's/^_rlnAngleRot$/_rlnTomoSubtomogramRot\\n_rlnTomoSubtomogramTilt\\n"
      "_rlnTomoSubtomogramPsi\\n&/; s/] /] 0 90 0 /' particles.star");
  run_ok(line);
  run_ok("sed -i 's/^2500 2500/16 16/' tomograms.star");
  run_ok(line);
}

TEST_F(TiltStacks, AreRefusedWithShiftsInPixelsUnlessThoseAreZero) {
  write_set(false);
  run_ok("sed -i 's/^_rlnAngleRot$/_rlnOriginY\\n&/; s/] /] 0 /' particles.star");
  const std::string without_angstrom = line + std::string("--ignore-columns rlnOriginXAngst");
  run_ok(without_angstrom);
  run_ok("sed -i 's/] 0 /] 2 /' particles.star");
  expect_refusal(without_angstrom, {"shifts in pixels", "--ignore-columns rlnOriginX,"});
  run_ok(without_angstrom + ",rlnOriginX,rlnOriginY,rlnOriginZ");
}

TEST_F(TiltStacks, AreRefusedIfTheirMapWouldBeWrong) {
  write_set(true);
  expect_refusal(line + std::string("--box 24"), {"do not say where the particles lie"});
  expect_refusal("reconstruct_fourier -i particles.star -o map.mrc", {"--tomograms"});
  support::write_cube("in.mrc", specimen.map(box, pixel), pixel);
  for (const std::string table : {"set.star", "particles.star"})
    expect_refusal("asterism project -i in.mrc -o out --particles " + table, {"tilt series"});

  const std::string tomograms = read_file("tomograms.star");
  write_file("tomograms.star",
             replaced(replaced(tomograms, "SizeZ\n", "SizeZ\n_rlnTomoDeformationGridSizeX\n"),
                      " 2000\n", " 2000 3\n"));
  expect_refusal(line, {"rlnTomoDeformationGridSizeX", "--ignore-columns"});
  write_file("tomograms.star", tomograms);
  const std::string set = read_file("set.star");
  write_file("set.star", set + "_rlnTomoTrajectoriesFile motion.star\n");
  expect_refusal(line, {"rlnTomoTrajectoriesFile", "--ignore-columns"});
  run_ok(line + std::string("--ignore-columns rlnTomoTrajectoriesFile"));
  write_file("set.star", set);
  write_file("0.mrcs",
             support::mrc_bytes(box, box, std::vector<double>(std::size_t{box} * box * 5, 1)));
  expect_refusal(line, {"0.mrcs has 5 images", "8 visible tilts, or all 9"});
}

}  // namespace
