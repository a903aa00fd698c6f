// Bad pixels, flats and views, and the steps that flags ask for, on each device.

#include "asterism/backproject.hpp"
#include "support/each_device.hpp"
#include "support/inputs/ball_scan.hpp"

namespace {

using support::counts_of;
using support::filled;
using support::joined;
using support::make_stack;
using support::pages_of;
using support::relative_error;
using support::Stack;
using support::write_tiff;
using testing::HasSubstr;

class Corrections : public support::FixtureOnEachDevice<support::ScanRuns> {
 protected:
  Stack of_counts(const std::string& flags = "", const std::string& command = "backproject") {
    write_tiff("views.tif", views, {.bits = 16});
    write_tiff("flats.tif", flats, {.bits = 16});
    write_tiff("darks.tif", filled(64, 6, 1, 100), {.bits = 16});
    return slices(command + " -i views.tif --flats flats.tif --darks darks.tif" + geometry + flags);
  }

  Stack of_lines(const Stack& values, const std::string& flags = "",
                 const std::string& command = "backproject") {
    write_tiff("lines.tif", values);
    return slices(command + " -i lines.tif --line-integrals" + geometry + flags);
  }

  const std::string geometry = " --overall-angle 180 --center 33.3 ";
  support::BallScan scan{.height = 6, .angles = support::even_angles(60, 180)};
  Stack lines = scan.line_integrals();
  Stack views = counts_of(lines, 20000, 1);
  Stack flats = counts_of(filled(64, 6, 10, 0), 20000, 2);
};

TEST_P(Corrections, DeadStuckAndZeroPixelsAreInterpolated) {
  const Stack clean = of_counts("--strict");
  for (int page = 0; page < 60; ++page) {
    for (int x = 20; x < 22; ++x) {
      views(page, 0, x) = 97 + page * 5 % 7;
      flats(page % 10, 0, x) = 100 + page % 2;
    }
    views(page, 1, 40) = flats(page % 10, 1, 40) = 65535;
    views(page, 2, 30) = flats(page % 10, 2, 30) = 15000;
    views(page, 3, 45) = 9000;
    views(page, 4, 25) = page % 3 == 0 ? 0 : 100 + page;
  }
  views(7, 5, 30) = views(7, 5, 31) = views(40, 5, 0) = 0;
  const Stack mended = of_counts();
  EXPECT_LT(relative_error(mended, clean), 0.03);
  EXPECT_THAT(last.err, HasSubstr(" 363 pixels"));
  flats = pages_of(flats, 0, 1);
  const Stack one_flat = of_counts();
  EXPECT_LT(relative_error(pages_of(one_flat, 0, 3), pages_of(clean, 0, 3)), 0.1);
}

TEST_P(Corrections, DeadRowsAreInterpolated) {
  const Stack clean = of_counts();
  for (int i = 0; i < 60 * 128; ++i) {
    views(i / 128, 2, i % 128) = 99 + i % 3;
    flats(i / 128 % 10, 2, i % 128) = 100 + i / 128 % 2;
  }
  EXPECT_LT(relative_error(of_counts(), clean), 0.05);
  EXPECT_THAT(last.err, HasSubstr("from those beside them: 2 to 3"));
}

TEST_P(Corrections, UnevenPixelsFewCountsAndOpaqueRodsAreLeftAlone) {
  // Dust, the large pixels of a chip's edge, and the shadow of a slit.
  const auto gain = [](int x) { return x < 6 ? 0.02 : (x == 30 ? 0.3 : (x == 41 ? 2.25 : 1)); };
  const auto through = [&](const Stack& values, unsigned seed) {
    return counts_of(make_stack(64, 6, values.pages(),
                                [&](int page, int row, int x) {
                                  return values(page, row, x) - std::log(gain(x));
                                }),
                     20000, seed);
  };
  views = through(lines, 1);
  flats = through(filled(64, 6, 10, 0), 2);
  of_counts("--strict");
  EXPECT_THAT(last.err, testing::Not(HasSubstr("interpolated")));

  views = counts_of(lines, 12, 1);
  flats = counts_of(filled(64, 6, 10, 0), 12, 2);
  of_counts();
  EXPECT_THAT(last.err, testing::Not(HasSubstr("left out")));

  scan.balls.push_back({-8, 8, 4, 5});
  views = counts_of(scan.line_integrals());
  flats = counts_of(filled(64, 6, 1, 0));
  EXPECT_GT(of_counts()(0, 39, 23), 1);
}

TEST_P(Corrections, FlatsWithoutBeamAndBlankViewsAreLeftOut) {
  const Stack clean = of_counts("--views 1,20 23,40 41,59");
  const Stack clean_sart = of_counts("--views 1,20 23,40 41,59", "sart");
  const Stack no_beam = counts_of(filled(64, 6, 3, 0), 2, 3);
  views = joined({filled(64, 6, 1, 0), pages_of(views, 1, 19), no_beam, pages_of(views, 23, 17),
                  pages_of(flats, 0, 1), pages_of(views, 41, 18), filled(64, 6, 1, 100)});
  flats = joined({no_beam, flats, filled(64, 6, 12, 0)});
  EXPECT_LT(relative_error(of_counts(), clean), 1e-6);
  EXPECT_THAT(last.err, testing::AllOf(HasSubstr("numbers 0 to 2, 13 to 24 of flats.tif"),
                                       HasSubstr("numbers 0, 20 to 22, 40, 59")));
  EXPECT_LT(relative_error(of_counts("", "sart"), clean_sart), 1e-5);
}

TEST_P(Corrections, APlateThatTurnsEdgeOnIsNotBlank) {
  views = counts_of(make_stack(64, 6, 60, [&](int view, int row, int x) {
    return lines(view, row, x) +
           0.4 / std::max(std::abs(std::cos(view * std::numbers::pi / 60)), 0.08);
  }));
  of_counts();
  EXPECT_THAT(last.err, testing::Not(HasSubstr("left out")));
}

TEST_P(Corrections, FlatsBeforeAndAfterAreInterpolated) {
  const auto drift = [](double time, int x) {
    return -std::log(1 + 0.2 * time * std::sin(x / 5.0));
  };
  const auto flats_at = [&](double time) {
    return counts_of(make_stack(64, 6, 3, [&](int, int, int x) { return drift(time, x); }));
  };
  const Stack right = of_lines(lines);
  views = counts_of(make_stack(64, 6, 60, [&](int view, int row, int x) {
    return lines(view, row, x) + drift((view + 0.5) / 60, x);
  }));
  flats = flats_at(0);
  EXPECT_GT(relative_error(of_counts(), right), 0.1);
  write_tiff("after.tif", flats_at(1));
  EXPECT_LT(relative_error(of_counts("--flats-after after.tif"), right), 1e-3);
  flats = joined({flats, flats_at(1)});
  EXPECT_LT(relative_error(of_counts(), right), 1e-3);

  std::vector<double> keys;
  for (const auto& [key, count] : {std::pair(1, 3), {0, 20}, {1, 3}, {0, 40}, {1, 3}, {2, 1}})
    keys.insert(keys.end(), static_cast<std::size_t>(count), key);
  {
    const support::Hdf5Maker file("scan.h5");
    file.frames("/data", joined({flats_at(0), pages_of(views, 0, 20), flats_at(1.0 / 3),
                                 pages_of(views, 20, 40), flats_at(1), filled(64, 6, 1, 100)}));
    file.numbers("/image_key", keys);
  }
  EXPECT_LT(
      relative_error(slices("backproject -i scan.h5::/data --views 0,60,1" + geometry), right),
      1e-3);
  EXPECT_THAT(last.err, HasSubstr("between 3 series"));
}

TEST_P(Corrections, ZingersGo) {
  // A crack along the axis is no zinger.
  for (int i = 0; i < 6 * 60; ++i) views(0, i, 12) = std::round(1.3 * views(0, i, 12));
  const Stack clean = of_counts();
  EXPECT_LT(relative_error(of_counts("--remove-zingers"), clean), 1e-6);
  for (int i = 0; i < 9; ++i) views(5, 1 + i / 3, 40 + i % 3) = 60000;
  views(9, 0, 0) = views(30, 5, 33) = views(31, 3, 63) = 65535;
  views(44, 2, 28) *= 2;
  flats(3, 2, 50) = 65535;
  EXPECT_GT(relative_error(of_counts(), clean), 0.1);
  const Stack mended = of_counts("--remove-zingers");
  EXPECT_LT(relative_error(mended, clean), 0.01);
  EXPECT_THAT(last.err, HasSubstr("13 zingers"));
  EXPECT_LT(relative_error(of_counts("--remove-zingers --z -0.5"), pages_of(mended, 2, 1)), 1e-6);

  Stack spotted = lines;
  spotted(3, 2, 30) += 2;
  spotted(8, 4, 20) -= 2;
  EXPECT_LT(
      relative_error(of_lines(spotted, "--remove-zingers", "sart"), of_lines(lines, "", "sart")),
      0.005);
}

TEST_P(Corrections, TheAirRegionCorrectsTheDose) {
  const Stack right = of_lines(lines, "", "sart");
  views = counts_of(make_stack(64, 6, 60, [&](int view, int row, int x) {
    return lines(view, row, x) + 0.3 * std::sin(view * view + row);
  }));
  flats = counts_of(filled(64, 6, 1, 0));
  EXPECT_GT(relative_error(of_counts("", "sart"), right), 0.1);
  EXPECT_LT(relative_error(of_counts("--air-region 0,9", "sart"), right), 1e-3);
  EXPECT_LT(relative_error(
                slices("sart -i views.tif --darks darks.tif --air-region 58,64" + geometry), right),
            1e-3);
  expect_refused("sart -i views.tif --air-region 60,65", {"--air-region", "0 to 64"});
}

TEST_P(Corrections, ABackgroundIsSubtracted) {
  const Stack right = of_lines(lines, "--min 0", "sart");
  Stack shifted = lines;
  for (double& value : shifted.values) value -= 32;
  of_lines(shifted, "--min 0 --sweeps 2", "sart");
  EXPECT_THAT(last.err,
              testing::AllOf(HasSubstr("are -32 beside the sample"), HasSubstr("stopped falling")));
  EXPECT_LT(
      relative_error(of_lines(shifted, "--min 0 --subtract-background --strict", "sart"), right),
      1e-4);
}

TEST_P(Corrections, BinningKeepsTheUnitsAndTheGreyValues) {
  Stack small = filled(21, 2, 60, 0);
  for (int i = 0; i < 60 * 6 * 63; ++i)
    small(0, i / 63 / 3, i % 63 / 3) += (views(0, i / 63, i % 63) - 100) / 20000 / 9;
  write_tiff("small.tif", small);
  flats = counts_of(filled(64, 6, 1, 0));
  const std::string binned = " -i small.tif --transmission --overall-angle 180 --center 11.1 ";
  const std::string phase =
      " --delta-beta 50 --energy 20 --distance 0.1 --remove-rings 3 --roll-angle 5 --pixel-size ";
  for (const std::string command : {"backproject", "sart"}) {
    Stack expected = slices(command + binned);
    for (double& value : expected.values) value /= 3;
    EXPECT_LT(relative_error(of_counts("--bin 3", command), expected), 1e-5) << command;
    expected = slices(command + binned + phase + "3e-6");
    EXPECT_LT(relative_error(of_counts("--bin 3" + phase + "1e-6", command), expected), 1e-4)
        << command;
  }
}

TEST_P(Corrections, ViewsArePickedWithTheirAnglesMasksAndOrder) {
  const auto every_third = [](const Stack& all) {
    return make_stack(64, 6, 20, [&](int view, int row, int x) { return all(3 * view, row, x); });
  };
  const Stack mask = support::random_stack(64, 60, 1, 0, 3);
  write_tiff("all.tif", mask);
  write_tiff("some.tif",
             make_stack(64, 20, 1, [&](int, int view, int x) { return mask(0, 3 * view, x); }));
  support::write_file("all.txt", "9\n4\n57\n0\n");
  support::write_file("some.txt", "3\n19\n0\n");
  EXPECT_LT(relative_error(of_lines(lines, "--views 0,60,3"), of_lines(every_third(lines))), 1e-6);
  EXPECT_LT(relative_error(
                of_lines(lines, "--views 0,60,3 --sinogram-mask all.tif --order all.txt", "sart"),
                of_lines(every_third(lines), "--sinogram-mask some.tif --order some.txt", "sart")),
            1e-6);
  expect_refused("backproject -i lines.tif --line-integrals --views 5,61",
                 {"--views", "views 5 to 60"});
}

TEST_P(Corrections, SlicesAreMaskedAndWrittenAsIntegers) {
  for (const std::string command : {"backproject", "sart"}) {
    const Stack plain = of_lines(lines, "", command);
    const Stack masked = make_stack(64, 64, 6, [&](int slice, int y, int x) {
      return std::hypot(x - 31.5, y - 31.5) > 16 ? 0 : plain(slice, y, x);
    });
    EXPECT_LT(relative_error(of_lines(lines, "--circular-mask 0.5", command), masked), 1e-6);

    const auto [least, most] = std::ranges::minmax(plain.values);
    for (const auto& [flags, low, high, top] :
         {std::tuple("uint8 --output-window 0.01,0.04", 0.01, 0.04, 255.0),
          {"uint16", least, most, 65535.0}}) {
      support::run_ok(
          fmt::format("{} asterism {} -i lines.tif --line-integrals {} -o out.h5 --output-type {}",
                      variables, command, geometry, flags));
      std::vector<double> levels = plain.values;
      for (double& level : levels) level = std::clamp((level - low) / (high - low), 0.0, 1.0) * top;
      EXPECT_THAT(support::read_dataset("out.h5", "/entry/data/data"),
                  testing::Pointwise(testing::DoubleNear(0.6), levels))
          << flags;
    }
  }
  EXPECT_THAT(support::files_in("."), testing::ElementsAre("lines.tif", "out.h5", "out.tif"));
  expect_refused("sart -i lines.tif --line-integrals --start out.h5" + geometry, {"grey levels"});
  expect_refused("sart -i lines.tif --line-integrals --output-window 0,1", {"--output-type"});
}

TEST_P(Corrections, WorkInAStreamOrAreRefusedThere) {
  views(9, 3, 30) = 65535;
  const Stack expected =
      of_counts("--bin 2 --remove-zingers --air-region 0,8 --roll-angle 3 --circular-mask");
  asterism::Runtime runtime({.use_gpus = GetParam() == "Gpu"});
  asterism::BackprojectOptions options{.scan = {.flats = "flats.tif",
                                                .darks = "darks.tif",
                                                .overall_angle = 180,
                                                .zinger_threshold = 0.1,
                                                .air_region = std::array{0, 8},
                                                .bin = 2},
                                       .centre_x = 33.3,
                                       .roll_angle = 3,
                                       .format = {.circular_mask = 1}};
  const asterism::ImageShape shape{64, 6, asterism::Element::float64};
  {
    asterism::BackprojectStream stream(runtime, options, shape, 60);
    EXPECT_THAT(
        [&] {
          stream.add(0, {filled(64, 6, 1, 100).values, 64, 6});
        },
        testing::ThrowsMessage<asterism::InputError>(HasSubstr("view 0 shows no beam")));
    stream.add(25, {pages_of(views, 25, 35).values, 64, 6});
    stream.add(0, {pages_of(views, 0, 25).values, 64, 6});
    EXPECT_LT(relative_error(stream.finish().values, expected.values), 1e-5);
  }
  options.scan.views = {{0, 30}};
  EXPECT_THROW(asterism::BackprojectStream(runtime, options, shape, 60), asterism::InputError);
}

ON_EACH_DEVICE(Corrections);

}  // namespace
