#include "scan/defects/defects.hpp"

#include <cmath>
#include <functional>

#include "base/fail.hpp"
#include "base/maths/quantile.hpp"
#include "scan/tasks/read_task.hpp"

namespace asterism::scan {
namespace {

/// The readings of each pixel of some rows in several frames.
struct PixelSamples {
  explicit PixelSamples(std::size_t pixels = 0)
      : sum(pixels), least(pixels, HUGE_VALF), most(pixels, -HUGE_VALF) {}

  PixelSamples(std::span<const io::FrameSet> sets, const Span& rows, std::size_t width)
      : PixelSamples(rows.size() * width) {
    std::vector<float> values(sum.size());
    for (const io::FrameSet& set : sets) {
      for (int frame = 0; frame < set.size(); ++frame) {
        set.read(frame, rows.first, io::PixelBuffer::of(values));
        add(values);
      }
    }
  }

  void add(std::span<const float> values) {
    ++count;
#pragma omp simd
    for (std::size_t i = 0; i < values.size(); ++i) {
      sum[i] += values[i];
      least[i] = lesser(values[i], least[i]);
      most[i] = greater(values[i], most[i]);
    }
  }

  /// With a positive threshold, they leave out a highest reading that is a zinger.
  [[nodiscard]] std::vector<double> means(double zinger_threshold) const {
    std::vector<double> all(sum.size());
    for (std::size_t i = 0; count > 0 && i < all.size(); ++i) {
      all[i] = sum[i] / count;
      if (zinger_threshold == 0 || count < 2) continue;
      const double rest = (sum[i] - most[i]) / (count - 1);
      if (most[i] - rest > zinger_threshold * rest + 3 * (rest - least[i])) all[i] = rest;
    }
    return all;
  }

  int count = 0;
  std::vector<double> sum;
  std::vector<float> least;
  std::vector<float> most;
};

/// The PixelSamples of a few views.
struct ViewSamples : PixelSamples {
  /// For each pixel: in how many it had no counts, while those beside it had many.
  std::vector<std::uint8_t> dropouts;
};

ViewSamples sample_views(const Scan& scan, const Span& rows, const std::vector<double>& dark) {
  // More of them where frames are small, but the same ones for any rows.
  const double pixels = 1.0 * scan.frame_width() * scan.frame_height();
  const std::vector<int> numbers =
      spread_views(scan, static_cast<int>(std::clamp(4e6 / pixels, 6.0, 48.0)));
  std::vector<float> all(numbers.size() * dark.size());
  read_views(scan, numbers, rows, all);

  ViewSamples samples{PixelSamples(dark.size()), std::vector<std::uint8_t>(dark.size())};
  const double many = scan.signal == Signal::counts ? 100 : 0.01;
  const auto width = static_cast<std::size_t>(scan.frame_width());
  for (std::span values(all); !values.empty(); values = values.subspan(dark.size())) {
    samples.add(values.first(dark.size()));
    for (std::size_t i = 0; i < dark.size(); ++i) {
      if (values[i] > dark[i] || i % width == 0 || (i + 1) % width == 0) continue;
      if (std::min(values[i - 1] - dark[i - 1], values[i + 1] - dark[i + 1]) > many)
        ++samples.dropouts[i];
    }
  }
  return samples;
}

/// The usual value of some quantity on each side of a pixel, from the medians of blocks of columns.
/// They are worked out on demand, since most rows have no pixel in doubt.
class Surroundings {
 public:
  Surroundings(int width, std::function<float(int)> value)
      : width_(width), value_(std::move(value)) {}

  [[nodiscard]] float lower(int x) { return std::min(side(x, -1), side(x, 1)); }
  [[nodiscard]] float higher(int x) { return std::max(side(x, -1), side(x, 1)); }

 private:
  /// The outermost pixels stand for those beyond.
  [[nodiscard]] float at_edge(int direction) const {
    float most = 0;
    for (int i = 0; i < std::min(width_, 3); ++i)
      most = greater(value_(direction < 0 ? i : width_ - 1 - i), most);
    return most;
  }

  float side(int x, int direction) {
    const int block = std::min(x / size_, blocks_ - 1) + direction;
    if (block < 0 || block == blocks_) return at_edge(direction);
    float& median = medians_[static_cast<std::size_t>(block)];
    if (!std::isnan(median)) return median;
    std::vector<float> values;
    for (int i = block * size_; i < (block + 1 < blocks_ ? (block + 1) * size_ : width_); ++i) {
      if (const float value = value_(i); std::isfinite(value)) values.push_back(value);
    }
    return median = quantile(values, 0.5);
  }

  int width_;
  std::function<float(int)> value_;
  int size_ = std::min(width_, 16);
  int blocks_ = width_ / size_;
  std::vector<float> medians_ = std::vector<float>(static_cast<std::size_t>(blocks_), NAN);
};

/// The test for dead and stuck pixels in one row. Either kind of samples may be empty.
class RowJudge {
 public:
  RowJudge(int width, std::size_t start, const PixelSamples& flats, const ViewSamples& views,
           const double* dark, const float* beam)
      : start_(start),
        flats_(flats),
        views_(views),
        dark_(dark),
        beam_(beam),
        beams_(width, [beam](int x) { return beam[x]; }),
        flat_ranges_(width, [this](int x) { return range(flats_, x); }),
        view_ranges_(width, [this](int x) { return range(views_, x); }) {
    for (int x = 0; x < width; ++x) brightest_ = beam[x] > brightest_ ? beam[x] : brightest_;
  }

  [[nodiscard]] bool is_bad(int x) {
    const bool often_drops_out =
        views_.count > 0 && views_.dropouts[at(x)] >= std::max(2, views_.count / 8);
    return often_drops_out || is_dead(x) || is_stuck(x);
  }

 private:
  [[nodiscard]] std::size_t at(int x) const { return start_ + static_cast<std::size_t>(x); }

  [[nodiscard]] float range(const PixelSamples& samples, int x) const {
    return samples.count > 0 ? samples.most[at(x)] - samples.least[at(x)] : NAN;
  }

  // Both sides must be bright, so that the shadow of a slit is not taken for dead.
  bool is_dead(int x) { return beam_[x] < 0.1F * brightest_ && beam_[x] < 0.1F * beams_.lower(x); }

  bool is_stuck(int x) {
    const bool is_fixed_in_flats = range(flats_, x) == 0;
    const bool is_fixed_in_views = views_.count > 2 && range(views_, x) == 0;
    if (!is_fixed_in_views && (!is_fixed_in_flats || (flats_.count == 1 && views_.count > 2)))
      return false;
    if (flats_.count == 0) return is_fixed_among_noise(x);

    // The odds against a working pixel that reads the same each time, where the others are noisy.
    const double scatter = 0.6 * flat_ranges_.lower(x);
    double odds = is_fixed_in_flats ? std::pow(scatter, flats_.count - 1) : 1;
    if (is_fixed_in_views && scatter > 0)
      odds *= std::pow(std::min(scatter, 0.6 * view_ranges_.lower(x)), views_.count - 1);
    if (odds > 1e7) return true;

    // Without noise to go by, it has to stand out from the open beam around it.
    if (!is_fixed_in_views) return views_.count <= 2 && beam_[x] > 2.5F * beams_.higher(x);
    const double reading = views_.least[at(x)] - dark_[x];
    if (view_ranges_.lower(x) == 0 && beam_[x] <= 2.5F * beams_.higher(x))
      return reading > 1.5 * beam_[x];
    return reading > 1.25 * beams_.higher(x) ||
           (reading == beam_[x] && reading < 0.8 * beams_.lower(x));
  }

  // With no flats, the views of the pixels right beside it have to vary, and never read as it does.
  bool is_fixed_among_noise(int x) {
    const std::size_t i = at(x);
    if (x == 0 || i + 1 == views_.least.size()) return false;
    return views_.least[i] > 1.25F * std::max(views_.most[i - 1], views_.most[i + 1]) &&
           range(views_, x - 1) > 0 && range(views_, x + 1) > 0;
  }

  std::size_t start_;
  const PixelSamples& flats_;
  const ViewSamples& views_;
  const double* dark_;
  const float* beam_;
  float brightest_ = 0;
  Surroundings beams_;
  Surroundings flat_ranges_;
  Surroundings view_ranges_;
};

/// Of some rows, for one series of flats. Dead and stuck pixels get a gain of NaN.
void fill_responses(const Scan& scan, const PixelSamples& flats, const ViewSamples& views,
                    const std::vector<double>& dark, PixelResponse* responses) {
  std::vector<float> beam(dark.size(), 1);
  const std::vector<double> means = flats.means(scan.zinger_threshold);
  for (std::size_t i = 0; !scan.flats.empty() && i < beam.size(); ++i)
    beam[i] = static_cast<float>(means[i] - dark[i]);
  const int width = scan.frame_width();
  for (std::size_t i = 0; i < beam.size();) {
    RowJudge judge(width, i, flats, views, &dark[i], &beam[i]);
    for (int x = 0; x < width; ++x, ++i) {
      const bool is_good = !judge.is_bad(x) && beam[i] > 0 && std::isfinite(beam[i]);
      responses[i] = {static_cast<float>(dark[i]), is_good ? 1 / beam[i] : NAN};
    }
  }
}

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
  const auto measure_strip = [&](std::size_t number) {
    const int first = static_cast<int>(number) * strip;
    const Span own{rows.first + first, std::min(strip, rows.count - first)};
    const std::vector<double> dark = PixelSamples({&scan.darks, 1}, own, width).means(0);
    const ViewSamples views = has_views ? sample_views(scan, own, dark) : ViewSamples();
    for (std::size_t i = 0; i < series; ++i) {
      const auto sets = series > 1 ? std::span(scan.flats).subspan(i, 1) : std::span(scan.flats);
      fill_responses(scan, PixelSamples(sets, own, width), views, dark,
                     &responses[(i * rows.size() + static_cast<std::size_t>(first)) * width]);
    }
  };
  engine.parallel_for(static_cast<std::size_t>(divide_up(rows.count, strip)), measure_strip);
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
