#include "scan/centre.hpp"

#include <cmath>
#include <mutex>
#include <numeric>

#include "runtime/degrees.hpp"
#include "runtime/fail.hpp"
#include "runtime/log.hpp"
#include "runtime/team.hpp"
#include "scan/angles.hpp"
#include "scan/read_task.hpp"
#include "scan/responses.hpp"

namespace asterism::scan {
namespace {

using Image = std::vector<float>;
/// Views and their factors.
using Blend = std::vector<std::pair<int, double>>;

/// Pairs of blends that are mirror images of each other about the axis.
struct Mirrors {
  std::vector<Blend> first;
  std::vector<Blend> second;
};

class AngleOrder {
 public:
  explicit AngleOrder(const Scan& scan) {
    for (const double angle : scan.angles)
      views_.emplace_back(angle, static_cast<int>(views_.size()));
    std::sort(views_.begin(), views_.end());
    views_.erase(std::unique(views_.begin(), views_.end(),
                             [](const auto& a, const auto& b) { return b.first - a.first < 1e-4; }),
                 views_.end());
  }

  [[nodiscard]] double least() const { return views_.front().first; }
  [[nodiscard]] double span() const { return views_.back().first - least(); }

  /// From the two nearest views, also beyond the ends.
  [[nodiscard]] Blend at(double angle) const {
    const auto above = std::lower_bound(views_.begin() + 1, views_.end() - 1, std::pair(angle, 0));
    const auto below = above - 1;
    // Further out, the noise would grow faster than the error shrinks.
    const double share =
        std::clamp((angle - below->first) / (above->first - below->first), -1.0, 2.0);
    return {{below->second, 1 - share}, {above->second, share}};
  }

 private:
  std::vector<std::pair<double, int>> views_;
};

Mirrors opposite_views(const Scan& scan) {
  constexpr int most_pairs = 8;
  const AngleOrder order(scan);
  const double spare = order.span() - 180;
  if (spare < -15)
    fail_input(
        "the views span {:.4g} degrees, too few to find the axis from opposite ones; give --center",
        order.span());
  const int pairs = std::clamp(static_cast<int>(spare / 10), 1, most_pairs);
  Mirrors mirrors;
  for (int i = 0; i < pairs; ++i) {
    const double angle = order.least() + spare * (i + 0.5) / pairs;
    mirrors.first.push_back(order.at(angle));
    mirrors.second.push_back(order.at(angle + 180));
  }
  return mirrors;
}

Mirrors mean_view(const Scan& scan) {
  const Coverage coverage(scan.angles, 360);
  if (coverage.missing > 0)
    fail_input(
        "the views miss {:.4g} degrees of a whole turn, so the axis cannot be found; give --center",
        coverage.missing);
  Blend mean;
  for (const float weight : coverage.weights)
    mean.emplace_back(static_cast<int>(mean.size()), weight);
  return {{mean}, {}};
}

class Sampler {
 public:
  Sampler(const runtime::Engine& engine, const Scan& scan, const Span& rows)
      : engine_(engine),
        scan_(scan),
        rows_(rows),
        responses_(measure_responses(engine, scan, rows)) {}

  /// The blends' line integrals, one after another, smoothed along their rows.
  [[nodiscard]] Image images_of(const std::vector<Blend>& blends) const {
    const std::size_t size = responses_.size();
    Image images(blends.size() * size);
    for (std::size_t i = 0; i < blends.size(); ++i) {
      std::vector<double> sum(size);
      std::mutex mutex;
      engine_.parallel_for(blends[i].size(), [&](std::size_t term) {
        const Image view = line_integrals(blends[i][term].first);
        const std::lock_guard lock(mutex);
        for (std::size_t k = 0; k < size; ++k) sum[k] += blends[i][term].second * view[k];
      });
      for (std::size_t row = 0; row < size; row += static_cast<std::size_t>(scan_.width))
        smooth(&sum[row], &images[i * size + row]);
    }
    return images;
  }

 private:
  [[nodiscard]] Image line_integrals(int view) const {
    Image raw(responses_.size());
    Image values(raw.size());
    read_view(scan_, view, rows_, io::PixelBuffer::of(raw));
    PixelCounts counts{};
    runtime::Team::Shared shared;
    const bool is_transmission = scan_.signal != Signal::line_integrals;
    normalise({raw.data(),
               true,
               responses_.data(),
               is_transmission,
               is_transmission,
               {values.data(), 1, rows_.count, scan_.width, 0, rows_.count},
               &counts},
              runtime::Team(0, 1, shared));
    return values;
  }

  // A median first, which drops hot pixels and single stripes.
  void smooth(const double* row, float* out) const {
    const auto at = [&](int x) { return row[std::clamp(x, 0, scan_.width - 1)]; };
    const auto median = [&](int x) {
      return std::clamp(at(x), std::min(at(x - 1), at(x + 1)), std::max(at(x - 1), at(x + 1)));
    };
    for (int x = 0; x < scan_.width; ++x) {
      out[x] = static_cast<float>(
          (median(x - 2) + median(x + 2) + 4 * (median(x - 1) + median(x + 1)) + 6 * median(x)) /
          16);
    }
  }

  const runtime::Engine& engine_;
  const Scan& scan_;
  Span rows_;
  std::vector<PixelResponse> responses_;
};

// The variance of the difference between one image and the other's mirror image, over the sum of
// their own variances: 0 for a perfect match, and about 1 for none.
// Each row's mean is left out, so that a beam that fades during the scan does no harm.
double mismatch_at(const Image& first, const Image& second, int width, int twice_centre) {
  const int begin = std::max(0, twice_centre - width);
  const int end = std::min(width, twice_centre);
  double difference = 0;
  double variance = 0;
  for (std::size_t row = 0; row < first.size(); row += static_cast<std::size_t>(width)) {
    const float* a = &first[row];
    const float* b = &second[row] + (twice_centre - 1);
    double sum_a = 0, sum_b = 0, squares = 0, products = 0;
#pragma omp simd reduction(+ : sum_a, sum_b, squares, products)
    for (int x = begin; x < end; ++x) {
      const double p = a[x];
      const double q = b[-x];
      sum_a += p;
      sum_b += q;
      squares += p * p + q * q;
      products += p * q;
    }
    const double own = squares - (sum_a * sum_a + sum_b * sum_b) / (end - begin);
    variance += own;
    difference += own - 2 * (products - sum_a * sum_b / (end - begin));
  }
  const double count = 1.0 * (end - begin) * static_cast<double>(first.size()) / width;
  return variance > 1e-12 * count ? difference / variance : 1;
}

// Neighbouring rows are summed: that keeps the search short, and lowers the noise.
Image binned(const Image& image, std::size_t width, std::size_t bin) {
  Image result(divide_up(image.size() / width, bin) * width);
  for (std::size_t i = 0; i < image.size(); ++i)
    result[i / width / bin * width + i % width] += image[i];
  return result;
}

Span rows_for(const Scan& scan, const CentreSearch& search, std::size_t views) {
  const double lean = std::abs(std::tan(search.roll_degrees * radians_per_degree));
  const int count = std::min({scan.height, views > 4 ? 64 : 256,
                              static_cast<int>(std::clamp(2 / (lean + 1e-9), 8.0, 1e3))});
  return {static_cast<int>(std::clamp(std::round(search.middle_row - count / 2.0), 0.0,
                                      1.0 * (scan.height - count))),
          count};
}

}  // namespace

double find_centre(const runtime::Engine& engine, const Scan& scan, const CentreSearch& search,
                   const RunOptions& run) {
  const Mirrors mirrors = search.is_tilted ? mean_view(scan) : opposite_views(scan);
  const Span rows = rows_for(scan, search, 2 * mirrors.first.size() * mirrors.first[0].size());
  const Sampler sampler(engine, scan, rows);
  const auto image_of = [&](const std::vector<Blend>& blends) {
    return binned(sampler.images_of(blends), static_cast<std::size_t>(scan.width),
                  divide_up<std::size_t>(rows.size() * blends.size(), 64));
  };
  const Image first = image_of(mirrors.first);
  const Image second = mirrors.second.empty() ? first : image_of(mirrors.second);

  // A place in `mismatches` is the axis in half pixels, less `overlap`.
  const int overlap = std::clamp(
      search.is_off_centre ? std::max(scan.width / 50, 12) : scan.width / 3, 1, scan.width);
  std::vector<double> mismatches(static_cast<std::size_t>(2 * (scan.width - overlap) + 1));
  engine.parallel_for(mismatches.size(), [&](std::size_t i) {
    mismatches[i] = mismatch_at(first, second, scan.width, overlap + static_cast<int>(i));
  });
  const auto best = std::min_element(mismatches.begin(), mismatches.end());
  if (best == mismatches.begin() || best + 1 == mismatches.end() || *best > 0.9) {
    fail_input("rows {} to {} of the views show no axis between columns {} and {}; give --center",
               rows.first, rows.end() - 1, overlap / 2.0, scan.width - overlap / 2.0);
  }
  if (*best > 0.3)
    log(run, LogLevel::warning,
        "the centre is uncertain; check it with backproject --parameter x-center");
  const double before = best[-1];
  const double after = best[1];
  const double vertex = (before - after) / (2 * (before - 2 * *best + after));
  const double half_pixels = overlap + static_cast<double>(best - mismatches.begin()) + vertex;
  const double found = search.first_column + std::round(50 * half_pixels) / 100;
  log(run, LogLevel::info,
      "found the centre at x = {:.9g} (pixel i covers i to i + 1, so the middle is {})", found,
      search.first_column + scan.width / 2.0);
  return found;
}

}  // namespace asterism::scan
