#include "scan/axis/profiles.hpp"

#include <cmath>
#include <mutex>
#include <numeric>

namespace asterism::scan {
namespace {

/// The columns that have a mirror image about the axis at twice_centre / 2.
Span mirrored_columns(int width, int twice_centre) {
  const int begin = std::max(0, twice_centre - width);
  return {begin, std::min(width, twice_centre) - begin};
}

double mismatch_at(const Profiles& first, const Profiles& second, int twice_centre) {
  const Span columns = mirrored_columns(first.width, twice_centre);
  const int begin = columns.first;
  const int end = columns.end();
  double difference = 0;
  double variance = 0;
  double power = 0;
  for (std::size_t row = 0; row < first.values.size();
       row += static_cast<std::size_t>(first.width)) {
    const float* a = &first.values[row];
    const float* b = &second.values[row] + (twice_centre - 1);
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
    const double own = squares - (sum_a * sum_a + sum_b * sum_b) / columns.count;
    power += squares;
    variance += own;
    difference += own - 2 * (products - sum_a * sum_b / columns.count);
  }
  return variance > 1e-11 * power ? std::max(difference / variance, 0.0) : 1;
}

// From how far the shifts that short stretches of the lines ask for disagree, and from the noise.
// `shift` is the axis's distance from twice_centre / 2.
double deviation_at(const Profiles& first, const Profiles& second, int twice_centre, double shift,
                    int scale) {
  const Span columns = mirrored_columns(first.width, twice_centre);
  double stiffness = 0;
  // What misleads one line is likely to mislead the others in the same place.
  std::vector<double> pulls(static_cast<std::size_t>(first.width / (8 * scale) + 1));
  double slopes = 0;
  double residuals = 0;
  double count = 0;
  for (std::size_t row = 0; row < first.values.size();
       row += static_cast<std::size_t>(first.width)) {
    const float* a = &first.values[row];
    const float* b = &second.values[row] + (twice_centre - 1);
    double offset = 0;
    for (int x = columns.first; x < columns.end(); ++x)
      offset += 1.0 * (a[x] - b[-x]) / columns.count;
    for (int x = columns.first + 1; x + 1 < columns.end(); ++x) {
      const double slope_a = (a[x + 1] - a[x - 1]) / 2.0;
      const double slope_b = (b[-x - 1] - b[-x + 1]) / 2.0;
      const double slope = slope_a + slope_b;
      const double residual = a[x] - b[-x] - offset + shift * slope;
      // The two sides' noise is independent, so it adds nothing to this product.
      stiffness += 4 * slope_a * slope_b;
      slopes += slope * slope;
      residuals += residual * residual;
      ++count;
      pulls[static_cast<std::size_t>(x / (8 * scale))] += residual * slope;
    }
  }
  if (stiffness <= 0) return HUGE_VAL;
  const double disagreement = std::inner_product(pulls.begin(), pulls.end(), pulls.begin(), 0.0);
  return std::sqrt(std::max(disagreement, 2.5 * scale * slopes * residuals / count)) / stiffness;
}

}  // namespace

Profiles Profiles::smoothed(int scale) const {
  const int reach = 2 * scale + (scale > 1 ? 1 : 0);
  std::vector<double> weights;
  double total = 0;
  for (int i = -reach; i <= reach; ++i)
    total += weights.emplace_back(std::exp(-0.5 * i * i / (scale * scale)));
  Profiles result{width, std::vector<float>(values.size())};
  std::vector<float> padded(static_cast<std::size_t>(width + 2 * reach));
  for (std::size_t row = 0; row < values.size(); row += static_cast<std::size_t>(width)) {
    const auto at = [&](int x) { return (&values[row])[std::clamp(x, 0, width - 1)]; };
    for (int x = -reach; float& median : padded) {
      median = std::clamp(at(x), std::min(at(x - 1), at(x + 1)), std::max(at(x - 1), at(x + 1)));
      ++x;
    }
    float* out = &result.values[row];
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const auto weight = static_cast<float>(weights[i] / total);
      for (int x = 0; x < width; ++x) out[x] += weight * (&padded[i])[x];
    }
  }
  return result;
}

ProfileCache::ProfileCache(const Sampler& sampler, int most_lines, int run)
    : sampler_(sampler), band_(divide_up(sampler.rows().count, most_lines)), run_(run) {}

Profiles ProfileCache::reduced(std::span<const float> view) const {
  const std::ptrdiff_t width = sampler_.scan().frame_width();
  const int lines = sampler_.rows().count / band_;
  Profiles result{static_cast<int>(width / run_), {}};
  std::vector<float> sums(static_cast<std::size_t>(width));
  for (int line = 0; line < lines; ++line) {
    std::ranges::fill(sums, 0);
    for (int row = line * band_; row < (line + 1) * band_; ++row)
      std::transform(sums.begin(), sums.end(), view.begin() + row * width, sums.begin(),
                     std::plus());
    for (auto first = sums.begin(); sums.end() - first >= run_; first += run_)
      result.values.push_back(std::reduce(first, first + run_) / static_cast<float>(run_ * band_));
  }
  return result;
}

void ProfileCache::load(std::vector<int> views) {
  std::erase_if(views, [&](int view) { return !known_.try_emplace(view).second; });
  sampler_.visit(views, [&](std::size_t i, std::span<const float> view) {
    known_.at(views[i]) = reduced(view);
  });
}

Profiles ProfileCache::of(const std::vector<Blend>& blends) {
  std::vector<int> views;
  for (const Blend& blend : blends) {
    for (const auto& [view, factor] : blend) views.push_back(view);
  }
  load(views);
  Profiles all{sampler_.scan().frame_width() / run_, {}};
  for (const Blend& blend : blends) {
    std::vector<float> mixed(known_.at(blend[0].first).values.size());
    for (const auto& [view, factor] : blend) {
      const std::vector<float>& own = known_.at(view).values;
      for (std::size_t i = 0; i < own.size(); ++i) mixed[i] += static_cast<float>(factor * own[i]);
    }
    all.values.insert(all.values.end(), mixed.begin(), mixed.end());
  }
  return all;
}

Profiles ProfileCache::sum(const Blend& blend) const {
  std::vector<int> views;
  for (const auto& [view, factor] : blend) views.push_back(view);
  std::vector<double> sums;
  std::mutex mutex;
  sampler_.visit(views, [&](std::size_t term, std::span<const float> view) {
    const Profiles own = reduced(view);
    const std::lock_guard lock(mutex);
    sums.resize(own.values.size());
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += blend[term].second * own.values[i];
  });
  return {sampler_.scan().frame_width() / run_, {sums.begin(), sums.end()}};
}

MirrorMatch match_mirrors(const runtime::Engine& engine, const Profiles& first,
                          const Profiles& second, int scale, double least, double most) {
  const int width = first.width;
  const int start = std::clamp(static_cast<int>(std::ceil(2 * least)), 1, width);
  const int count = std::max(std::min(static_cast<int>(2 * most), 2 * width - 1) + 1 - start, 1);
  std::vector<double> mismatches(static_cast<std::size_t>(count));
  constexpr std::size_t share = 64;
  engine.parallel_for(divide_up(mismatches.size(), share), [&](std::size_t part) {
    for (std::size_t i = part * share; i < std::min((part + 1) * share, mismatches.size()); ++i)
      mismatches[i] = mismatch_at(first, second, start + static_cast<int>(i));
  });
  // A narrow overlap may match by chance, so it has to match better.
  const auto at = [&](int i) { return mismatches[static_cast<std::size_t>(i)]; };
  const auto score = [&](int i) {
    return at(i) + 0.25 * scale *
                       std::max(1.0 / mirrored_columns(width, start + i).count - 3.0 / width, 0.0);
  };
  int best = 0;
  for (int i = 1; i < count; ++i) best = score(i) < score(best) ? i : best;
  while (best > 0 && at(best - 1) < at(best)) --best;
  while (best + 1 < count && at(best + 1) < at(best)) ++best;
  if (best == 0 || best + 1 == count || at(best - 1) + at(best + 1) <= 2 * at(best))
    return {(start + best) / 2.0, HUGE_VAL, at(best), false};

  bool is_distinct = true;
  for (int i = 1; i + 1 < count; ++i) {
    const bool is_dip = at(i) < at(i - 1) && at(i) <= at(i + 1);
    if (is_dip && std::abs(i - best) > 2 && score(i) < 1.25 * score(best) + 1e-4)
      is_distinct = false;
  }
  const double slope = (at(best + 1) - at(best - 1)) / 2;
  const double vertex = -slope / (at(best - 1) - 2 * at(best) + at(best + 1));
  return {(start + best + vertex) / 2, deviation_at(first, second, start + best, vertex / 2, scale),
          std::max(at(best) + slope * vertex / 2, 0.0), is_distinct};
}

double mismatch_between(const Profiles& first, Profiles second) {
  for (auto line = second.values.begin(); line < second.values.end(); line += second.width)
    std::reverse(line, line + second.width);
  return mismatch_at(first, second, first.width);
}

}  // namespace asterism::scan
