#include "scan/responses.hpp"

#include <cmath>

#include "runtime/fail.hpp"

namespace asterism::scan {
namespace {

std::vector<double> mean_of(const io::FrameSet& set, int first_row, std::size_t pixels) {
  std::vector<double> mean(pixels);
  std::vector<float> values(pixels);
  for (int frame = 0; frame < set.size(); ++frame) {
    set.read(frame, first_row, io::PixelBuffer::of(values));
    for (std::size_t i = 0; i < pixels; ++i) mean[i] += values[i];
  }
  for (double& sum : mean) sum /= std::max(set.size(), 1);
  return mean;
}

}  // namespace

std::vector<PixelResponse> measure_responses(const runtime::Engine& engine, const Scan& scan,
                                             const Span& rows) {
  const auto width = static_cast<std::size_t>(scan.width);
  std::vector<PixelResponse> responses(rows.size() * width, {0, 1});
  if (scan.signal != Signal::counts) return responses;

  const int strip = std::max({16, scan.flats.frames->about.rows_per_chunk,
                              scan.darks.size() > 0 ? scan.darks.frames->about.rows_per_chunk : 1});
  engine.parallel_for(
      static_cast<std::size_t>(divide_up(rows.count, strip)), [&](std::size_t number) {
        const int first = static_cast<int>(number) * strip;
        const std::size_t pixels =
            static_cast<std::size_t>(std::min(strip, rows.count - first)) * width;
        const std::vector<double> flat = mean_of(scan.flats, rows.first + first, pixels);
        const std::vector<double> dark = mean_of(scan.darks, rows.first + first, pixels);
        for (std::size_t i = 0; i < pixels; ++i) {
          const double open_beam = flat[i] - dark[i];
          responses[static_cast<std::size_t>(first) * width + i] = {
              static_cast<float>(dark[i]),
              open_beam > 0 && std::isfinite(open_beam) ? static_cast<float>(1 / open_beam) : NAN};
        }
      });
  if (std::none_of(responses.begin(), responses.end(),
                   [](const PixelResponse& pixel) { return pixel.gain > 0; })) {
    fail_input("the flats of {} are nowhere above the darks in rows {} to {}",
               scan.flats.frames->about.name, rows.first, rows.end() - 1);
  }
  return responses;
}

}  // namespace asterism::scan
