// Arrays with strides, on the host and on a GPU, in and out.

#include "asterism/sart.hpp"
#include "support/caller_memory.hpp"
#include "support/jobs/array_jobs.hpp"

namespace {

using asterism::Element;
using asterism::Sides;
using support::CallerArray;
using support::CallerResult;
using support::relative_error;

/// The parameter says where the arrays lie.
class Views : public support::OnEachDevice {
 protected:
  static bool is_on_gpu() { return GetParam() == "Gpu"; }

  /// Calls `body` for packed arrays, and then for some random layouts.
  template <class Body>
  void for_each_layout(Body body) {
    for (unsigned seed = 0; seed < 5; ++seed) {
      SCOPED_TRACE(fmt::format("seed {}", seed));
      std::mt19937 generator(seed);
      random_ = seed > 0 ? &generator : nullptr;
      body();
    }
    random_ = nullptr;
  }

  template <class T>
  asterism::View place(const std::vector<T>& values, const Sides& sides) {
    return CallerArray<T>(values, sides, is_on_gpu(), random_).view();
  }

  template <class T>
  asterism::Destination into(CallerResult<T>& result) {
    return result.destination(is_on_gpu(), random_);
  }

  template <class Action>
  static void expect_refusal(const std::string& part, Action action) {
    EXPECT_THAT(support::message_of<asterism::InputError>(action), testing::HasSubstr(part));
  }

  asterism::Runtime runtime_;

 private:
  std::mt19937* random_ = nullptr;
};

ON_EACH_DEVICE(Views);

TEST_P(Views, FourierGivesTheMapOfThePackedImages) {
  support::FourierJob job;
  job.options.particles = job.particles;
  job.options.batch_size = 7;
  job.options.skip_bad_images = true;
  job.images.values[5 * 400 + 17] = NAN;
  for (float& pixel : job.images.values) pixel += 3;
  for (const auto interpolation :
       {asterism::Interpolation::blob, asterism::Interpolation::trilinear}) {
    job.options.interpolation = interpolation;
    job.options.input = job.images.all();
    job.options.into = {};
    const std::vector<float> expected = reconstruct_fourier(runtime_, job.options).values;
    for_each_layout([&] {
      CallerResult<float> map;
      job.options.input = place(job.images.values, {4, 6, 20, 20});
      job.options.into = into(map);
      const asterism::FourierResult result = reconstruct_fourier(runtime_, job.options);
      EXPECT_THAT(result.skipped_rows, testing::ElementsAre(6));
      EXPECT_THAT(result.values, testing::IsEmpty());
      EXPECT_LT(relative_error(map.array->values(), expected), 2e-5);
    });
  }
}

TEST_P(Views, FourierStreamsIntoTheMapAndItsHalves) {
  support::FourierJob job;
  std::array<CallerResult<float>, 2> maps;
  job.options.half_maps = true;
  job.options.into = into(maps[0]);
  job.options.halves_into[1] = into(maps[1]);
  asterism::FourierStream stream(runtime_, job.options, 20);
  stream.add(job.images.some(0, 4), support::some_of(job.particles, 0, 4));
  stream.add(place(support::some_of(job.images.values, 1600, 8000), {20, 20, 20}),
             support::some_of(job.particles, 4, 20));
  const asterism::FourierResult result = stream.finish();
  EXPECT_LT(job.error_of(maps[0].array->values()), 1e-4);
  EXPECT_EQ(result.halves[0].size(), 8000);
  EXPECT_THAT(result.halves[1], testing::IsEmpty());
  EXPECT_GT(relative_error(maps[1].array->values(), result.halves[0]), 0.5);
}

TEST_P(Views, BackprojectGivesTheSlicesOfThePackedViews) {
  support::BackprojectJob job;
  for_each_layout([&] {
    CallerResult<float> slices;
    job.options.scan.flats = place(job.flats.values, job.flats.all().sides);
    job.options.scan.angles = place(job.scan.angles, {job.count});
    job.options.into = into(slices);
    job.options.scan.input = place(job.views.values, {10, 15, 70, 24});
    backproject_scan(runtime_, job.options);
    EXPECT_LT(job.error_of(slices.array->values()), 1e-4);

    job.options.scan.input = {};
    asterism::BackprojectStream stream(runtime_, job.options, job.views.shape(), job.count);
    for (const int first : {100, 0, 50})
      stream.add(first, place(support::some_of(job.views.values, first * 70 * 24, 50 * 70 * 24),
                              {50, 70, 24}));
    stream.finish();
    EXPECT_LT(job.error_of(slices.array->values()), 1e-4);
  });
}

TEST_P(Views, TurnedAndPickedViewsAndSinogramsFollowTheirStrides) {
  const std::vector<double> pixels = support::random_stack(18, 18, 18, 0, 100).values;
  for (const double roll : {0, 90, 180, -90}) {
    for (const bool sinograms : {false, true}) {
      asterism::SartOptions options{.scan = {.input = asterism::Array(pixels, 18, 18),
                                             .overall_angle = 180,
                                             .signal = asterism::Signal::line_integrals,
                                             .sinograms = sinograms,
                                             .views = {{1, 18, 2}}},
                                    .centre = 9,
                                    .centre_y = 9,
                                    .roll_angle = roll,
                                    .format = {.circular_mask = 1}};
      const std::vector<float> expected = reconstruct_sart(runtime_, options).values;
      for_each_layout([&] {
        CallerResult<float> slices;
        options.scan.input = place(pixels, {18, 18, 18});
        options.into = into(slices);
        reconstruct_sart(runtime_, options);
        EXPECT_LT(relative_error(slices.array->values(), expected), 1e-4) << roll << sinograms;
      });
    }
  }
}

TEST_P(Views, IntegrateTakesEveryElementType) {
  support::IntegrateJob job;
  job.options.monitor = asterism::Array(job.method.monitor);
  const auto expect_right = [&](const asterism::View& frames) {
    std::array<CallerResult<float>, 2> curves;
    job.options.frames.inputs = {frames};
    job.options.into = into(curves[0]);
    job.options.errors_into = into(curves[1]);
    asterism::IntegrateResult result = integrate_frames(runtime_, job.options);
    result.intensities = curves[0].array->values();
    result.errors = curves[1].array->values();
    EXPECT_LT(job.error_of(result), 1e-5) << static_cast<int>(frames.element);
  };
  const auto as = [&]<class T>(T) {
    return place(support::Images<T>(job.stack).values, {job.count, 37, 83});
  };
  for_each_layout([&] { expect_right(as(std::int32_t{})); });
  std::apply([&](auto... zero) { (expect_right(as(zero)), ...); },
             std::tuple<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::uint32_t,
                        std::int64_t, std::uint64_t, float, double>());

  std::vector<std::uint16_t> halves;
  for (const double value : job.stack.values) {
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
    halves.push_back(static_cast<std::uint16_t>(value == 0 ? 0 : (bits >> 13U) - (112U << 10U)));
  }
  asterism::View frames = place(halves, {job.count, 37, 83});
  frames.element = Element::float16;
  asterism::View mask =
      place(std::vector<std::uint8_t>(job.method.mask.begin(), job.method.mask.end()), {37, 83});
  mask.element = Element::boolean;
  job.options.frames.mask = mask;
  expect_right(frames);
}

TEST_P(Views, RegridGivesTheVolumeOfThePackedFrames) {
  support::RegridJob job;
  for_each_layout([&] {
    CallerResult<float> means;
    CallerResult<std::uint32_t> counts;
    asterism::RegridOptions options = job.options;
    options.into = into(means);
    options.counts_into = into(counts);
    const auto expect_right = [&](asterism::RegridResult result) {
      result.values = means.array->values();
      result.counts = counts.array->values();
      job.expect_right(result);
      EXPECT_EQ(result.samples, std::reduce(result.counts.begin(), result.counts.end(), 0UL));
      EXPECT_EQ(result.counts.size() - result.filled_voxels, std::ranges::count(result.counts, 0));
    };
    const asterism::View frames = place(job.frames.values, {job.count, 27, 37});
    asterism::RegridStream stream(runtime_, options, job.frames.shape());
    stream.add(frames, job.method.angles);
    expect_right(stream.finish());

    options.frames.inputs = {frames};
    options.angles = asterism::Array(job.method.angles);
    expect_right(regrid_frames(runtime_, options));
  });
}

TEST_P(Views, ValuesThatAreNotFiniteAreRefusedWhereverTheyLie) {
  std::vector<float> pixels(6 * 2 * 16, 1);
  pixels[3 * 32 + 16 + 5] = NAN;
  expect_refusal("NaN in view 3, detector row 1, column 5", [&] {
    reconstruct_sart(runtime_, {.scan = {.input = place(pixels, {6, 2, 16}),
                                         .overall_angle = 180,
                                         .signal = asterism::Signal::line_integrals},
                                .centre = 8});
  });

  CallerResult<float> slices;
  pixels.assign(pixels.size(), 1);
  for (std::size_t i = 0; i < pixels.size(); i += 2) pixels[i] = 1e37F;
  expect_refusal("overflows single precision", [&] {
    backproject_scan(runtime_, {.scan = {.input = place(pixels, {6, 2, 16}),
                                         .overall_angle = 180,
                                         .signal = asterism::Signal::line_integrals,
                                         .pixel_size = 1e-9},
                                .centre_x = 8,
                                .into = into(slices)});
  });
}

TEST_P(Views, WhatDoesNotFitIsRefusedBeforeTheWork) {
  support::RegridJob job;
  job.options.side = 8;
  const asterism::View frames = place(job.frames.values, {job.count, 27, 37});
  const auto expect = [&](const std::string& part, const asterism::Array& input,
                          const asterism::Destination& destination) {
    job.options.frames.inputs = {input};
    job.options.into = destination;
    expect_refusal(part, [&] { regrid_frames(runtime_, job.options); });
  };
  const asterism::View volume = place(std::vector<float>(512), {8, 8, 8});
  const auto with = [](asterism::View view, const auto& change) {
    change(view);
    return view;
  };
  expect("`into` has the sides 8 x 64 in float32; expected 8 x 8 x 8 in float32", frames,
         place(std::vector<float>(512), {8, 64}));
  expect("in int32; expected", frames, place(std::vector<int>(512), {8, 8, 8}));
  expect("its elements overlap", frames, with(volume, [](auto& view) {
           view.strides = {8, 8, 1};
         }));
  expect("overlaps the input", frames, with(volume, [&](auto& view) { view.data = frames.data; }));
  expect("not aligned", frames,
         with(volume, [](auto& view) { view.data = static_cast<char*>(view.data) + 1; }));
  expect("is null", with(frames, [](auto& view) { view.data = nullptr; }), volume);
  expect("5 sides", with(frames, [](auto& view) { view.sides = {1, 1, 1, 1, 1}; }), volume);
  expect("the sides 90 x -1 x 37", with(frames, [](auto& view) { view.sides[1] = -1; }), volume);
  expect("GPU",
         with(asterism::View(job.frames.values, 37, 27),
              [](auto& view) { view.device.kind = asterism::DeviceKind::cuda; }),
         volume);
  job.options.output = "volume.npy";
  expect("`output` and `into`", frames, volume);
}

}  // namespace
