#pragma once

#include <span>

#include "asterism/backproject.hpp"
#include "asterism/fourier.hpp"
#include "asterism/integrate.hpp"
#include "asterism/regrid.hpp"
#include "reference/cryo/reconstruction.hpp"
#include "support/jobs/small_frames.hpp"
#include "support/jobs/small_scan.hpp"
#include "support/jobs/small_series.hpp"
#include "support/measures.hpp"

// Small jobs in memory, each of which knows its right result.

namespace support {

template <class T>
struct Images {
  explicit Images(const Stack& stack) : width(stack.width), height(stack.height) {
    for (const double value : stack.values) values.push_back(static_cast<T>(value));
  }

  [[nodiscard]] asterism::ImageShape shape() const { return all().shape(); }
  [[nodiscard]] asterism::Array all() const { return {values, width, height}; }
  [[nodiscard]] asterism::Array some(int first, int count) const {
    const auto size = static_cast<std::size_t>(width * height);
    return {std::span(values).subspan(static_cast<std::size_t>(first) * size,
                                      static_cast<std::size_t>(count) * size),
            width, height};
  }

  int width;
  int height;
  std::vector<T> values;
};

template <class T>
std::vector<T> some_of(const std::vector<T>& all, int first, int count) {
  return {all.begin() + first, all.begin() + first + count};
}

struct FourierJob {
  static constexpr int count = 24;

  FourierJob() {
    for (reference::Shot& shot : scene.shots) {
      shot.b_factor = 0;
      shot.scale = 1;
      shot.flip = false;
      particles.push_back({shot.angles[0], shot.angles[1], shot.angles[2], shot.shift[0],
                           shot.shift[1], shot.defocus_u, shot.defocus_v, shot.defocus_angle,
                           shot.phase_shift, shot.weight,
                           1 + static_cast<int>(particles.size() % 2)});
      for (const double pixel : shot.pixels) images.values.push_back(static_cast<float>(pixel));
    }
  }

  [[nodiscard]] double error_of(const std::vector<float>& map) const {
    return relative_error(map, reference::reconstruct(scene, {.weights = true}).values);
  }

  reference::Scene scene = reference::random_scene({reference::Group()}, count);
  Images<float> images{random_stack(20, 20, 0, 0, 1)};
  std::vector<asterism::Particle> particles;
  asterism::FourierOptions options{
      .optics = {300, 2.7, 0.1}, .image_pixel_size = 3, .ctf = asterism::CtfMode::least_squares};
};

struct BackprojectJob {
  static constexpr int count = 150;

  BackprojectJob() = default;
  BackprojectJob(const BackprojectJob&) = delete;

  [[nodiscard]] double error_of(const std::vector<float>& slices) const {
    return relative_error(slices,
                          reference::backproject(minus_log(scan.transmissions()), scan.angles,
                                                 whole_volume(scan.views, 11.3))
                              .values);
  }

  RawScan scan{24, 70, even_angles(count, 180)};
  Images<std::uint16_t> views{scan.views};
  Images<float> flats{scan.flats};
  Images<double> darks{scan.darks};
  asterism::BackprojectOptions options{
      .scan = {.flats = flats.all(), .darks = darks.all(), .angles = asterism::Array(scan.angles)},
      .centre_x = 11.3};
};

/// Writes setup.poni.
struct IntegrateJob {
  static constexpr int count = 150;

  IntegrateJob() {
    write_file("setup.poni", method.calibration.text());
    method.mask = random_stack(83, 37, 1, 0, 1).values;
    method.flat = random_stack(83, 37, 1, 6, 10, 0.125).values;
    options.frames.mask = asterism::Array(method.mask, 83, 37);
    options.flat = asterism::Array(method.flat, 83, 37);
    for (int frame = 0; frame < count; ++frame) method.monitor.push_back(1 + frame / 7.0);
  }
  IntegrateJob(const IntegrateJob&) = delete;

  [[nodiscard]] double error_of(const asterism::IntegrateResult& result, int first = 0) const {
    const reference::Curves expected = method.integrate(stack);
    return std::max(
        relative_error(result.intensities,
                       pages_of(expected.intensities, first, result.frames).values),
        relative_error(result.errors, pages_of(expected.errors, first, result.frames).values));
  }

  reference::Integration method;
  Stack stack = random_stack(83, 37, count, 0, 120);
  Images<std::int32_t> frames{stack};
  asterism::IntegrateOptions options{.poni = "setup.poni", .radial_bins = 40};
};

struct RegridJob {
  static constexpr int count = 90;

  RegridJob() {
    for (int frame = 0; frame < count; ++frame)
      method.angles.push_back(-31 + method.angle_step * frame);
  }

  void expect_right(const asterism::RegridResult& result) const {
    const reference::Volume expected = method.regrid(stack);
    EXPECT_EQ(result.frames, count);
    ASSERT_LT(misplaced({result.counts.begin(), result.counts.end()}, expected.counts), 2e-4);
    EXPECT_LT(relative_error(result.values, expected.means,
                             equally_filled(result.counts, expected.counts)),
              1e-4);
  }

  reference::Regridding method;
  Stack stack = random_stack(37, 27, count, 1, 120);
  Images<std::uint8_t> frames{stack};
  asterism::RegridOptions options{.angle_step = method.angle_step,
                                  .distance = method.distance,
                                  .pixel_size = method.pixel_size,
                                  .beam = std::array{method.beam_x, method.beam_y},
                                  .side = method.side,
                                  .pixel_oversampling = 3,
                                  .angle_oversampling = 3};
};

}  // namespace support
