#include "scan/defects/responses.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "scan/defects/bad_pixels.hpp"
#include "scan/tasks/read_task.hpp"

namespace asterism::scan {
namespace {

void add_frames(const io::FrameSet& set, int first_row, PixelSamples& samples) {
  std::vector<float> values(samples.sum.size());
  for (int frame = 0; frame < set.size(); ++frame) {
    set.read(frame, first_row, io::PixelBuffer::of(values));
    samples.add(values);
  }
}

// More of them where frames are small, but the same ones for any rows.
std::vector<int> views_to_sample(const Scan& scan) {
  const double pixels = 1.0 * scan.frame_width() * scan.frame_height();
  return spread_views(scan, static_cast<int>(std::clamp(4e6 / pixels, 6.0, 48.0)));
}

class StripResponses {
 public:
  StripResponses(const Scan& scan, const Span& rows)
      : scan_(scan),
        rows_(rows),
        pixels_(rows.size() * static_cast<std::size_t>(scan.frame_width())) {
    PixelSamples darks(pixels_);
    add_frames(scan.darks, rows.first, darks);
    dark_ = darks.means(0);
  }

  void sample_views() {
    const std::vector<int> numbers = views_to_sample(scan_);
    std::vector<float> values(numbers.size() * pixels_);
    read_views(scan_, numbers, rows_, values);
    views_ = ViewSamples(scan_, dark_, values);
  }

  void fill(std::span<const io::FrameSet> flats, PixelResponse* responses) const {
    PixelSamples samples(pixels_);
    for (const io::FrameSet& set : flats) add_frames(set, rows_.first, samples);
    std::vector<float> beam(pixels_, 1);
    const std::vector<double> means = samples.means(scan_.zinger_threshold);
    for (std::size_t i = 0; !flats.empty() && i < pixels_; ++i)
      beam[i] = static_cast<float>(means[i] - dark_[i]);
    mark_bad_pixels(scan_.frame_width(), samples, views_, dark_, beam);
    for (std::size_t i = 0; i < pixels_; ++i) {
      responses[i] = {static_cast<float>(dark_[i]),
                      beam[i] > 0 && std::isfinite(beam[i]) ? 1 / beam[i] : NAN};
    }
  }

 private:
  const Scan& scan_;
  Span rows_;
  std::size_t pixels_;
  std::vector<double> dark_;
  ViewSamples views_;
};

}  // namespace

std::vector<PixelResponse> measure_responses(const runtime::Engine& engine, const Scan& scan,
                                             const Span& rows, bool has_views) {
  const auto width = static_cast<std::size_t>(scan.frame_width());
  const auto series = static_cast<std::size_t>(scan.flat_series());
  std::vector<PixelResponse> responses(series * rows.size() * width, {0, 1});
  if (scan.signal == Signal::line_integrals) return responses;

  int strip =
      std::max(16, has_views && !scan.sinograms ? scan.pages.frames->about.rows_per_chunk : 1);
  for (const io::FrameSet& set : scan.flats)
    strip = std::max(strip, set.frames->about.rows_per_chunk);
  if (scan.darks.size() > 0) strip = std::max(strip, scan.darks.frames->about.rows_per_chunk);
  engine.parallel_for(
      static_cast<std::size_t>(divide_up(rows.count, strip)), [&](std::size_t number) {
        const int first = static_cast<int>(number) * strip;
        StripResponses own(scan, {rows.first + first, std::min(strip, rows.count - first)});
        if (has_views) own.sample_views();
        for (std::size_t i = 0; i < series; ++i) {
          own.fill(series > 1 ? std::span(scan.flats).subspan(i, 1) : std::span(scan.flats),
                   &responses[(i * rows.size() + static_cast<std::size_t>(first)) * width]);
        }
      });
  return responses;
}

void require_open_beam(const std::vector<PixelResponse>& responses, const Scan& scan,
                       const Span& rows) {
  if (scan.flats.empty() ||
      std::ranges::any_of(responses, [](const PixelResponse& pixel) { return pixel.gain > 0; }))
    return;
  fail_input("the flats of {} are nowhere above the darks in rows {} to {}",
             scan.flats[0].frames->about.name, rows.first, rows.end() - 1);
}

}  // namespace asterism::scan
