// What crosses the bus in a run from GPU memory into GPU memory. Each test prints its bytes.

#include "asterism/sart.hpp"
#include "support/caller_memory.hpp"
#include "support/jobs/array_jobs.hpp"

namespace {

class BusOnTheGpu : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_GPU(); }

  /// `prepare(input, destination)` returns the call to be measured. From host memory, that call
  /// shows that the count sees the pixels; from GPU memory, at most `share` of them may cross.
  template <class T, class Prepare>
  void expect_traffic(const asterism::Sides& sides, double share, Prepare prepare) {
    std::vector<T> pixels(static_cast<std::size_t>(sides[0] * sides[1] * sides[2]));
    std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): the same work every time
    for (T& pixel : pixels) pixel = static_cast<T>(random() % 100);
    const auto bytes = static_cast<double>(pixels.size() * sizeof(T));
    std::array<double, 2> traffic{};
    std::array<support::CallerResult<float>, 2> results;
    for (const std::size_t on_gpu : {0U, 1U}) {
      const support::CallerArray<T> input(pixels, sides, on_gpu == 1);
      is_on_gpu_ = on_gpu == 1;
      const auto call = prepare(input.view(), results.at(on_gpu).destination(is_on_gpu_));
      const std::size_t before = support::bytes_over_the_bus();
      call();
      traffic.at(on_gpu) = static_cast<double>(support::bytes_over_the_bus() - before);
    }
    fmt::print("input {:.0f} bytes; over the bus {:.0f} from the host, {:.0f} from the GPU\n",
               bytes, traffic[0], traffic[1]);
    EXPECT_GE(traffic[0], bytes);
    EXPECT_LT(traffic[1], share * bytes);
    EXPECT_LT(support::relative_error(results[1].array->values(), results[0].array->values()),
              1e-4);
  }

  asterism::Runtime runtime_{{.device = asterism::DeviceKind::cuda}};
  bool is_on_gpu_ = false;
};

asterism::ScanOptions line_integrals(const asterism::Input& views) {
  return {.input = views, .overall_angle = 180, .signal = asterism::Signal::line_integrals};
}

// Only each image's pose, filter and levels cross.
TEST_F(BusOnTheGpu, Fourier) {
  expect_traffic<float>({1000, 128, 128}, 0.02, [&](const auto& images, const auto& map) {
    asterism::FourierOptions options{.input = images, .into = map};
    for (int i = 0; i < 1000; ++i) options.particles.push_back({i * 7.1, i * 0.17, i * 3.1});
    return [this, options] { reconstruct_fourier(runtime_, options); };
  });
}

// Only the mask and the angles cross.
TEST_F(BusOnTheGpu, Regrid) {
  support::CallerResult<std::uint32_t> counts;
  expect_traffic<std::uint16_t>({400, 256, 256}, 0.005, [&](const auto& frames, const auto& means) {
    const asterism::RegridOptions options{.frames = {{frames}},
                                          .angle_step = 0.4,
                                          .distance = 3,
                                          .pixel_size = 55e-6,
                                          .beam = std::array{127.3, 126.1},
                                          .side = 256,
                                          .empty = 0,
                                          .into = means,
                                          .counts_into = counts.destination(is_on_gpu_)};
    return [this, options] { regrid_frames(runtime_, options); };
  });
}

// Once the table is there, only the bins' sums and the curves cross.
TEST_F(BusOnTheGpu, Integrate) {
  expect_traffic<std::uint32_t>(
      {64, 1024, 1024}, 0.005, [&](const auto& frames, const auto& curves) {
        const asterism::Poni poni{
            .pixel = {1e-4, 1e-4}, .distance = 0.1, .poni = {0.05, 0.05}, .wavelength = 1e-10};
        const auto stream = std::make_shared<asterism::IntegrateStream>(
            runtime_,
            asterism::IntegrateOptions{.radial_bins = 200, .calibration = poni, .into = curves},
            frames.shape());
        stream->add(frames);
        return [stream, frames] { stream->add(frames); };
      });
}

// Only the filter and the detector's responses cross.
TEST_F(BusOnTheGpu, BackprojectStream) {
  expect_traffic<float>({400, 256, 256}, 0.01, [&](const auto& views, const auto& slices) {
    return [this, views, slices] {
      asterism::BackprojectStream stream(
          runtime_, {.scan = line_integrals({}), .centre_x = 128, .into = slices}, views.shape(),
          400);
      stream.add(0, views);
      stream.finish();
    };
  });
}

// Of a whole scan, the host also reads a few rows, for its checks on blank views and on the
// outline.
TEST_F(BusOnTheGpu, BackprojectAndSart) {
  expect_traffic<float>({400, 256, 256}, 0.03, [&](const auto& views, const auto& slices) {
    return [this, views, slices] {
      backproject_scan(runtime_, {.scan = line_integrals(views), .centre_x = 128, .into = slices});
    };
  });
  expect_traffic<float>({400, 256, 256}, 0.03, [&](const auto& views, const auto& slices) {
    return [this, views, slices] {
      reconstruct_sart(runtime_, {.scan = line_integrals(views), .centre = 128, .into = slices});
    };
  });
}

}  // namespace
