// asterism fsc, the maps that it reads, and the tables that --fsc does.

#include <random>

#include "asterism/error.hpp"
#include "cryo/maps/fsc.hpp"
#include "support/inputs/fsc_tables.hpp"
#include "support/jobs/small_job.hpp"

namespace {

using support::curve_in;
using support::expect_refusal;
using support::run_ok;
using testing::AllOf;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Not;
using testing::Pointwise;

/// a.mrc and b.mrc, of 2 Å, whose common signal is smooth, and a mask that follows it tightly.
class Fsc : public testing::Test {
 protected:
  static constexpr int box = 33;

  Fsc() {
    const support::Cube signal = reference::Specimen::cloud(16, 4).map(box, 2);
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same maps every time
    for (support::Cube* half : {&first, &second}) {
      *half = signal;
      for (double& value : half->values)
        value += 0.2 * (static_cast<double>(random()) * 0x1p-32 - 0.5);
    }
    for (std::size_t i = 0; i < mask.values.size(); ++i)
      mask.values[i] = signal.values[i] > 0.8 ? 1 : 0;
    write("a.mrc", first);
    write("b.mrc", second);
    write("mask.mrc", mask);
  }

  static void write(const char* name, const support::Cube& map, float pixel_size = 2) {
    support::write_file(name, support::mrc_bytes(box, box, map.values, {.pixel_size = pixel_size}));
  }

  template <class T>
  static void set_words(const char* name, std::size_t first_word, const std::vector<T>& values) {
    std::string bytes = support::read_file(name);
    for (const T value : values) bytes.replace(4 * first_word++, 4, support::bytes_of(value));
    support::write_file(name, bytes);
  }

  static std::size_t last_shell(const std::vector<double>& curve) {
    return static_cast<std::size_t>(
        std::ranges::find_if(curve, [](double fsc) { return fsc < 0.143; }) - curve.begin() - 1);
  }

  support::Scratch scratch;
  support::Cube first, second, mask = support::empty_cube(box);
};

TEST_F(Fsc, IsCorrectedForWhatATightMaskAdds) {
  const support::Outcome outcome =
      support::run("asterism fsc a.mrc b.mrc --mask mask.mrc -o fsc.star --plot fsc.svg");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  std::vector<double> unmasked = support::shell_correlations(first, second);
  for (std::size_t i = 0; i < mask.values.size(); ++i) {
    first.values[i] *= mask.values[i];
    second.values[i] *= mask.values[i];
  }
  std::vector<double> masked = support::shell_correlations(first, second);
  masked[0] = unmasked[0] = 1;
  EXPECT_THAT(curve_in("fsc.star", "rlnFourierShellCorrelationUnmaskedMaps"),
              Pointwise(DoubleNear(1e-4), unmasked));
  EXPECT_THAT(curve_in("fsc.star", "rlnFourierShellCorrelationMaskedMaps"),
              Pointwise(DoubleNear(1e-4), masked));
  EXPECT_THAT(outcome.out,
              HasSubstr(fmt::format("correlation: {:.6f}", support::correlation(first, second))));

  ASSERT_GT(std::ranges::min(masked), 0.5) << "the mask should give an FSC up to Nyquist";
  const std::size_t last = last_shell(curve_in("fsc.star"));
  EXPECT_THAT(last - last_shell(unmasked), testing::Le(2));
  EXPECT_THAT(outcome.out,
              HasSubstr(fmt::format("0.143: {:.2f} Å", 2.0 * box / static_cast<double>(last))));
  EXPECT_THAT(outcome.err, HasSubstr("use a softer or wider one"));
  EXPECT_THAT(support::read_file("fsc.star"), HasSubstr("FSC table format 2"));
  EXPECT_THAT(support::read_file("fsc.svg"), HasSubstr("<svg"));
}

TEST_F(Fsc, WithinAMaskOfOnesIsTheUnmaskedOneButForChance) {
  std::ranges::fill(mask.values, 1);
  write("mask.mrc", mask);
  run_ok("asterism fsc a.mrc b.mrc --mask mask.mrc --force_mask -o fsc.star");
  const std::vector<double> unmasked =
      curve_in("fsc.star", "rlnFourierShellCorrelationUnmaskedMaps");
  const std::vector<double> random =
      curve_in("fsc.star", "rlnCorrectedFourierShellCorrelationPhaseRandomizedMaskedMaps");
  const auto from = static_cast<std::size_t>(
      std::ranges::find_if(unmasked, [](double fsc) { return fsc < 0.8; }) - unmasked.begin());
  const std::vector<double> corrected = curve_in("fsc.star");
  for (std::size_t shell = 0; shell < unmasked.size(); ++shell) {
    SCOPED_TRACE(shell);
    const double chance = shell < from + 2 ? 0 : random[shell];
    EXPECT_NEAR(corrected[shell], (unmasked[shell] - chance) / (1 - chance), 1e-5);
    if (shell < from) {
      EXPECT_NEAR(random[shell], unmasked[shell], 1e-4);
    } else if (shell > from) {
      // Three standard deviations, for the 2 pi shell^2 independent phases of a shell.
      EXPECT_NEAR(random[shell], 0, 3 / std::sqrt(4 * M_PI) / static_cast<double>(shell));
    }
  }
}

TEST_F(Fsc, GivesWayToTheUnmaskedOneIfTheMaskMissesTheParticle) {
  mask.for_each([&](int x, int y, int z) { mask(x, y, z) = std::min({x, y, z}) > 10 ? 1 : 0; });
  write("mask.mrc", mask);
  const std::string line = "asterism fsc a.mrc b.mrc --mask mask.mrc -o fsc.star";
  EXPECT_THAT(support::run(line).err, HasSubstr("--force_mask"));
  EXPECT_EQ(curve_in("fsc.star"), curve_in("fsc.star", "rlnFourierShellCorrelationUnmaskedMaps"));
  run_ok(line + " --force_mask");
  EXPECT_EQ(curve_in("fsc.star"), curve_in("fsc.star", "rlnFourierShellCorrelationCorrected"));
}

TEST_F(Fsc, WithAMaskIsRelions) {
  REQUIRE_REFERENCE_DATA();
  support::fs::create_directory_symlink(support::reference_data() / "postprocess", "data");
  EXPECT_THAT(
      run_ok(
          "asterism fsc data/a_half1.mrc data/a_half2.mrc --mask data/m.mrc -o fsc.star --strict"),
      HasSubstr("0.143: 6.00 Å"));
  // RELION draws its random phases once, which leaves an error of this size.
  EXPECT_THAT(
      curve_in("fsc.star"),
      Pointwise(DoubleNear(0.04), curve_in("data/q.star", "rlnFourierShellCorrelationCorrected")));
}

TEST_F(Fsc, ThatNeverFallsIsNoResolution) {
  EXPECT_THAT(run_ok("asterism fsc a.mrc a.mrc --quiet"),
              AllOf(HasSubstr("never falls"), Not(HasSubstr("Å"))));
}

TEST_F(Fsc, IsInPixelsWhereTheHeadersGiveNoSize) {
  const std::size_t last = last_shell(support::shell_correlations(first, second));
  for (const float size : {0.0F, 1.0F}) {
    write("a.mrc", first, size);
    write("b.mrc", second, size);
    EXPECT_THAT(
        run_ok("asterism fsc a.mrc b.mrc -o fsc.star --plot fsc.svg; cat fsc.star fsc.svg"),
        AllOf(HasSubstr(fmt::format("0.143: {:.2f} pixels", box / static_cast<double>(last))),
              Not(HasSubstr("Å")), Not(HasSubstr("Angstrom"))));
  }
  EXPECT_THAT(run_ok("asterism fsc a.mrc b.mrc --angpix 1"),
              HasSubstr(fmt::format("0.143: {:.2f} Å", box / static_cast<double>(last))));
}

TEST_F(Fsc, RefusesMapsAndMasksThatDoNotMatch) {
  support::write_file("small.mrc", support::mrc_bytes(4, 4, std::vector<double>(64)));
  support::write_file("stack.mrcs", support::mrc_bytes(4, 4, std::vector<double>(80)));
  expect_refusal("asterism fsc a.mrc small.mrc", {"box of 4; expected 33"});
  expect_refusal("asterism fsc a.mrc a.mrc --mask a.mrc", {"expected values from 0 to 1"});
  expect_refusal("asterism fsc a.mrc stack.mrcs", {"stack.mrcs"});
  expect_refusal("asterism fsc a.mrc b.mrc -o a.mrc", {"is also the input"});

  const std::string line = "asterism fsc a.mrc b.mrc --mask mask.mrc";
  write("mask.mrc", mask, 2.2F);
  expect_refusal(line, {"mask.mrc has a pixel size of 2.2 Å and the maps 2 Å"});
  run_ok(line + " --angpix 2");
  write("mask.mrc", mask, 1);
  run_ok(line);
  write("mask.mrc", mask);
  set_words<int>("mask.mrc", 4, {-16, -16, -16});
  expect_refusal(line, {"origin at (-16, -16, -16)", "--ignore-origin"});
  run_ok(line + " --ignore-origin");
  // The same place, in the other convention.
  set_words<float>("a.mrc", 49, {-32, -32, -32});
  EXPECT_THAT(support::run(line).err, AllOf(HasSubstr("voxel by voxel"), Not(HasSubstr("error"))));
}

TEST_F(Fsc, ReadsMapsThatAreCompressedOrHaveTheirAxesInAnyOrder) {
  const std::string expected = run_ok("asterism fsc a.mrc b.mrc");
  std::vector<int> axes = {1, 2, 3};
  do {
    support::Cube stored = second;
    second.for_each([&](int x, int y, int z) {
      const auto along = [&](std::size_t i) {
        return std::array{0, x, y, z}.at(static_cast<std::size_t>(axes[i]));
      };
      stored(along(0), along(1), along(2)) = second(x, y, z);
    });
    write("c.map", stored);
    set_words("c.map", 16, axes);
    EXPECT_EQ(run_ok("gzip -f c.map && asterism fsc a.mrc c.map.gz"), expected)
        << fmt::to_string(fmt::join(axes, " "));
  } while (std::ranges::next_permutation(axes).found);
  support::fs::resize_file("c.map.gz", 5000);
  expect_refusal("asterism fsc a.mrc c.map.gz", {"c.map.gz"});
}

class FscTable : public testing::Test {
 protected:
  /// A table of a curve that falls in a straight line from 1 at 0 to 0 at 0.25 per Å.
  static std::vector<double> read(int table_box, double table_pixel, int box, double pixel,
                                  const std::string& label = "rlnResolution") {
    std::string text =
        fmt::format("data_\nloop_\n_rlnSpectralIndex\n_{}\n_rlnGoldStandardFsc\n", label);
    for (int shell = 0; shell <= table_box / 2; ++shell) {
      const double s = shell / (table_box * table_pixel);
      const double period = shell > 0 ? 1 / s : 999;
      text += fmt::format("{} {:.6f} {:.6f}\n", shell,
                          label == "rlnAngstromResolution" ? period : s, 1 - 4 * s);
    }
    support::write_file("fsc.star", text);
    return asterism::cryo::read_fsc_table("fsc.star", box, pixel);
  }

  support::Scratch scratch;
};

TEST_F(FscTable, IsLookedUpByFrequency) {
  const std::vector<double> expected = {1, 0.75, 0.5, 0.25, 0};
  for (const char* label : {"rlnResolution", "rlnAngstromResolution"}) {
    for (const int table_box : {4, 8, 14, 100})
      EXPECT_THAT(read(table_box, 2, 8, 2, label), Pointwise(DoubleNear(1e-4), expected));
    EXPECT_THAT(read(6, 4, 8, 2, label), Pointwise(DoubleNear(1e-4), {1.0, 0.75, 0.5, 0.0, 0.0}));
  }
}

TEST_F(FscTable, IsTakenByShellWithoutFrequenciesOrWithAGuessedPixelSize) {
  EXPECT_THAT(read(8, 2, 8, 5, "rlnOther"),
              Pointwise(DoubleNear(1e-4), {1.0, 0.75, 0.5, 0.25, 0.0}));
  EXPECT_THAT(read(8, 1, 8, 5), Pointwise(DoubleNear(1e-4), {1.0, 0.5, 0.0, -0.5, -1.0}));
  EXPECT_THAT(support::message_of<asterism::InputError>([] { read(12, 2, 8, 0); }),
              HasSubstr("from 0 to 4"));
}

}  // namespace
