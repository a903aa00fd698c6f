#include "scan/defects/bad_pixels.hpp"

#include <cmath>
#include <functional>

#include "base/maths/quantile.hpp"

namespace asterism::scan {
namespace {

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
    if (view_ranges_.lower(x) == 0 && beam_[x] <= 2.5F * beams_.higher(x)) {
      return views_.least[at(x)] - dark_[x] > 1.5 * beam_[x];
    }
    const double reading = views_.least[at(x)] - dark_[x];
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

}  // namespace

void PixelSamples::add(std::span<const float> values) {
  ++count;
#pragma omp simd
  for (std::size_t i = 0; i < values.size(); ++i) {
    sum[i] += values[i];
    least[i] = lesser(values[i], least[i]);
    most[i] = greater(values[i], most[i]);
  }
}

std::vector<double> PixelSamples::means(double zinger_threshold) const {
  std::vector<double> all(sum.size());
  for (std::size_t i = 0; count > 0 && i < all.size(); ++i) {
    all[i] = sum[i] / count;
    if (zinger_threshold == 0 || count < 2) continue;
    const double rest = (sum[i] - most[i]) / (count - 1);
    if (most[i] - rest > zinger_threshold * rest + 3 * (rest - least[i])) all[i] = rest;
  }
  return all;
}

ViewSamples::ViewSamples(const Scan& scan, const std::vector<double>& dark,
                         std::span<const float> values)
    : PixelSamples(dark.size()), dropouts(dark.size()) {
  const double many = scan.signal == Signal::counts ? 100 : 0.01;
  const auto width = static_cast<std::size_t>(scan.frame_width());
  for (; !values.empty(); values = values.subspan(dark.size())) {
    add(values.first(dark.size()));
    for (std::size_t i = 0; i < dark.size(); ++i) {
      if (values[i] > dark[i] || i % width == 0 || (i + 1) % width == 0) continue;
      if (std::min(values[i - 1] - dark[i - 1], values[i + 1] - dark[i + 1]) > many) ++dropouts[i];
    }
  }
}

void mark_bad_pixels(int width, const PixelSamples& flats, const ViewSamples& views,
                     const std::vector<double>& dark, std::vector<float>& beam) {
  std::vector<int> bad;
  for (std::size_t start = 0; start < beam.size(); start += static_cast<std::size_t>(width)) {
    RowJudge judge(width, start, flats, views, &dark[start], &beam[start]);
    bad.clear();
    for (int x = 0; x < width; ++x) {
      if (judge.is_bad(x)) bad.push_back(x);
    }
    for (const int x : bad) beam[start + static_cast<std::size_t>(x)] = NAN;
  }
}

}  // namespace asterism::scan
