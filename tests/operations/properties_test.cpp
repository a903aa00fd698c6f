// What holds for any input, tried on random ones of random sizes.

#include <random>

#include "asterism/sart.hpp"
#include "support/jobs/array_jobs.hpp"

namespace {

using asterism::Array;
using asterism::Runtime;
using support::relative_error;
using Values = std::vector<float>;

/// Images, each of which has an angle. Sides come from the seed.
struct Sample {
  explicit Sample(unsigned seed) : random(seed) {
    std::uniform_real_distribution<double> any_angle(0, 180);
    for (int i = 0; i < count; ++i) angles.push_back(any_angle(random));
    for (int i = 0; i < count; ++i) order.push_back(i);
  }

  int between(int least, int most) { return std::uniform_int_distribution(least, most)(random); }

  Values draw_pixels() {
    Values values(static_cast<std::size_t>(side * side * count));
    for (float& value : values) value = static_cast<float>(between(1, 200));
    return values;
  }

  /// `values` has a whole number of them for each image.
  template <class T>
  [[nodiscard]] std::vector<T> ordered(const std::vector<T>& values) const {
    const int size = static_cast<int>(values.size()) / count;
    std::vector<T> result;
    for (const int i : order)
      std::copy_n(values.begin() + i * size, size, std::back_inserter(result));
    return result;
  }

  std::mt19937 random;
  int side = between(17, 45);
  int count = between(5, 70);
  std::vector<double> angles;
  std::vector<int> order;
};

Values fourier(Runtime& runtime, const Sample& s, const Array& images) {
  asterism::FourierOptions options{.input = images,
                                   .optics = {300, 2.7, 0.1},
                                   .image_pixel_size = 3,
                                   .ctf = asterism::CtfMode::least_squares};
  for (const double a : s.ordered(s.angles))
    options.particles.push_back({7 * a, a, 31 * a, a / 90, -a / 70, 9000 + 40 * a, 9500, a});
  return reconstruct_fourier(runtime, options).values;
}

Values backproject(Runtime& runtime, const Sample& s, const Array& images) {
  const std::vector<double> angles = s.ordered(s.angles);
  const asterism::ScanOptions scan{
      .input = images, .angles = Array(angles), .signal = asterism::Signal::line_integrals};
  const double tilt = s.count % 2 == 0 ? 90 : 55;
  return backproject_scan(runtime, {.scan = scan, .centre_x = 0.47 * s.side, .lamino_angle = tilt})
      .values;
}

// The views are visited in one order, wherever they are stored.
Values sart(Runtime& runtime, const Sample& s, const Array& images) {
  const std::vector<double> angles = s.ordered(s.angles);
  std::string places;
  for (int view = 0; view < s.count; ++view)
    places += fmt::format("{}\n", std::ranges::find(s.order, view) - s.order.begin());
  support::write_file("order.txt", places);
  const asterism::SartOptions options{.scan = {.input = images,
                                               .angles = Array(angles),
                                               .signal = asterism::Signal::line_integrals},
                                      .centre = 0.47 * s.side,
                                      .relaxation = 0.5,
                                      .order = asterism::ViewOrder::from_file,
                                      .order_file = "order.txt"};
  return reconstruct_sart(runtime, options).values;
}

// The curves are put back in their first order.
Values integrate(Runtime& runtime, const Sample& s, const Array& images) {
  support::write_file("setup.poni",
                      "PixelSize1: 1e-4\nPixelSize2: 1e-4\nDistance: 0.01\nPoni1: 9e-4\n"
                      "Poni2: 7e-4\nRot1: 0.02\nRot2: -0.05\nRot3: 0.3\nWavelength: 1e-10\n");
  constexpr int bins = 23;
  const Values curves =
      integrate_frames(runtime, {.frames = {{images}}, .poni = "setup.poni", .radial_bins = bins})
          .intensities;
  Values sorted(curves.size());
  for (auto curve = curves.begin(); const int frame : s.order) {
    std::copy_n(curve, bins, sorted.begin() + frame * bins);
    curve += bins;
  }
  return sorted;
}

Values regrid(Runtime& runtime, const Sample& s, const Array& images) {
  const std::vector<double> angles = s.ordered(s.angles);
  return regrid_frames(runtime, {.frames = {{images}},
                                 .angles = Array(angles),
                                 .angle_step = 2,
                                 .distance = 0.05,
                                 .beam = std::array{0.4 * s.side, 0.55 * s.side},
                                 .side = s.side + 3,
                                 .pixel_oversampling = 2,
                                 .angle_oversampling = 3,
                                 .empty = 0})
      .values;
}

// The dark is left out, because it would make the result affine.
Values regrid_on_arm(Runtime& runtime, const Sample& s, const Array& images) {
  const std::vector<double> angles = s.ordered(s.angles);
  std::vector<double> monitor = angles;
  for (double& value : monitor) value += 20;
  Values flat(static_cast<std::size_t>(s.side * s.side));
  for (int i = 0; float& value : flat) value = static_cast<float>(1 + i++ % 7);
  return regrid_frames(runtime, {.frames = {{images}},
                                 .angles = Array(angles),
                                 .angle_step = 2,
                                 .distance = 0.01,
                                 .beam = std::array{0.4 * s.side, 0.55 * s.side},
                                 .wavelength = 1,
                                 .pixel_oversampling = 2,
                                 .angle_oversampling = 3,
                                 .empty = 0,
                                 .flat = Array(flat, s.side, s.side),
                                 .monitor = Array(monitor),
                                 .axis = "1,0.2,0",
                                 .arm = "y+:20,x-:35"})
      .values;
}

using Operation = std::pair<const char*, Values (*)(Runtime&, const Sample&, const Array&)>;

class Properties : public testing::TestWithParam<Operation> {
 protected:
  static constexpr unsigned seeds = 8;

  Values result(const Sample& sample, const Values& pixels) {
    return GetParam().second(runtime_, sample, {sample.ordered(pixels), sample.side, sample.side});
  }

  static Values mix(Values first, const Values& second) {
    std::ranges::transform(first, second, first.begin(),
                           [](float a, float b) { return 2.5F * a - 0.75F * b; });
    return first;
  }

 private:
  support::Scratch scratch_;
  Runtime runtime_;
};

TEST_P(Properties, TheResultIsLinearInThePixels) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Sample sample(seed);
    const Values a = sample.draw_pixels();
    const Values b = sample.draw_pixels();
    EXPECT_LT(relative_error(result(sample, mix(a, b)), mix(result(sample, a), result(sample, b))),
              1e-5)
        << "seed " << seed;
  }
}

TEST_P(Properties, TheOrderOfTheImagesDoesNotMatter) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Sample sample(seed);
    const Values pixels = sample.draw_pixels();
    const Values expected = result(sample, pixels);
    std::ranges::shuffle(sample.order, sample.random);
    EXPECT_LT(relative_error(result(sample, pixels), expected), 1e-5) << "seed " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(Of, Properties,
                         testing::Values(Operation("Fourier", fourier),
                                         Operation("Backproject", backproject),
                                         Operation("Sart", sart), Operation("Integrate", integrate),
                                         Operation("Regrid", regrid),
                                         Operation("RegridOnArm", regrid_on_arm)),
                         [](const auto& each) { return each.param.first; });

}  // namespace
