#include "scan/axis/axis.hpp"

#include <array>
#include <cmath>

#include "base/maths/degrees.hpp"
#include "scan/axis/opposites.hpp"

namespace asterism::scan {
namespace {

/// A view whose pixels are the means of several of a frame's.
struct Thumbnail {
  int width;
  int height;
  /// A pixel's size in those of the frame.
  double step_x;
  double step_y;
  std::vector<float> values;

  [[nodiscard]] float at(int x, int y) const {
    return values[static_cast<std::size_t>(std::clamp(y, 0, height - 1) * width +
                                           std::clamp(x, 0, width - 1))];
  }

  /// Blurred, and halved along each side that is longer than its limit.
  [[nodiscard]] Thumbnail reduced(int most_columns, int most_rows) const {
    const int across = width > most_columns ? 2 : 1;
    const int down = height > most_rows ? 2 : 1;
    Thumbnail small{width / across, height / down, step_x * across, step_y * down, {}};
    const auto weight = [](int i, int factor) {
      return i < 0 || i == factor ? 0.25F / static_cast<float>(factor)
                                  : (factor == 1 ? 0.5F : 0.375F);
    };
    for (int i = 0; i < small.width * small.height; ++i) {
      float& sum = small.values.emplace_back();
      for (int y = -1; y <= down; ++y) {
        for (int x = -1; x <= across; ++x)
          sum += weight(x, across) * weight(y, down) *
                 at(i % small.width * across + x, i / small.width * down + y);
      }
    }
    return small;
  }
};

using ThumbnailPairs = std::vector<std::array<Thumbnail, 2>>;

/// A line through this column of the middle row, and how well it mirrors the pairs.
struct MirrorLine {
  double column;
  double radians;
  double mismatch = 1;
  double deviation = HUGE_VAL;
};

/// How the mirror image at a pixel changes with the line's column and with its roll.
using Derivatives = std::array<double, 2>;

/// Calls `body(block, own, other, of_own, of_other)` for each pixel whose mirror image is in the
/// frame. The derivatives come from either view's slopes, and neighbouring pixels share a block.
template <class Body>
void for_mirrored_pixels(const ThumbnailPairs& pairs, const MirrorLine& line, double middle_row,
                         Body body) {
  const double cosine = std::cos(line.radians);
  const double sine = std::sin(line.radians);
  int blocks = 0;
  for (const auto& [own, other] : pairs) {
    const int blocks_across = own.width / 8 + 1;
    for (int y = 1; y + 1 < own.height; ++y) {
      for (int x = 1; x + 1 < own.width; ++x) {
        double u = (x + 0.5) * own.step_x - line.column;
        double v = (y + 0.5) * own.step_y - middle_row;
        const double across = u * cosine + v * sine;
        u -= 2 * across * cosine;
        v -= 2 * across * sine;
        const double i = (u + line.column) / own.step_x - 0.5;
        const double j = (v + middle_row) / own.step_y - 0.5;
        if (!(i >= 0.5 && i < own.width - 1.5 && j >= 0.5 && j < own.height - 1.5)) continue;
        const auto left = static_cast<int>(i);
        const auto top = static_cast<int>(j);
        const float* p = &other.values[static_cast<std::size_t>(top * own.width + left)];
        const float* q = p + own.width;
        const double upper = p[0] + (i - left) * (p[1] - p[0]);
        const double lower = q[0] + (i - left) * (q[1] - q[0]);
        const double by_x = (p[1] - p[0] + (j - top) * (q[1] - q[0] - p[1] + p[0])) / own.step_x;
        const double by_y = (lower - upper) / own.step_y;
        const auto derivatives = [&](double slope_x, double slope_y) {
          return Derivatives{2 * cosine * (slope_x * cosine + slope_y * sine),
                             2 * (slope_y * u - slope_x * v)};
        };
        const float* here = &own.values[static_cast<std::size_t>(y * own.width + x)];
        const double own_x = (here[1] - here[-1]) / (2 * own.step_x);
        const double own_y = (here[own.width] - here[-own.width]) / (2 * own.step_y);
        const double own_across = 2 * (own_x * cosine + own_y * sine);
        body(blocks + y / 8 * blocks_across + x / 8, *here, upper + (j - top) * (lower - upper),
             derivatives(own_x - own_across * cosine, own_y - own_across * sine),
             derivatives(by_x, by_y));
      }
    }
    blocks += blocks_across * (own.height / 8 + 1);
  }
}

struct PairSums {
  double count = 0;
  double own = 0;
  double other = 0;
  double squares = 0;
  double products = 0;

  void add(double a, double b) {
    *this = {count + 1, own + a, other + b, squares + a * a + b * b, products + a * b};
  }

  [[nodiscard]] double mismatch() const {
    const double variance = squares - (own * own + other * other) / count;
    return count > 16 && variance > 1e-11 * squares
               ? 1 - 2 * (products - own * other / count) / variance
               : 1;
  }
};

// A small overlap may match by chance, so it has to match better.
double mismatch_about(const ThumbnailPairs& pairs, const MirrorLine& line, double middle_row) {
  PairSums sums;
  for_mirrored_pixels(
      pairs, line, middle_row,
      [&](int, double own, double other, Derivatives, Derivatives) { sums.add(own, other); });
  return sums.mismatch() + 2 / (sums.count + 1);
}

/// Gauss-Newton steps, with the deviation from how far the blocks disagree.
MirrorLine refine_line(const ThumbnailPairs& pairs, MirrorLine line, double middle_row) {
  double offset = 0;
  for (int iteration = 0; iteration < 12; ++iteration) {
    PairSums sums;
    double cc = 0, cr = 0, rr = 0;
    std::vector<std::array<double, 2>> pulls;
    const auto add = [&](int block, double own, double other, Derivatives a, Derivatives b) {
      sums.add(own, other);
      // The two views' noise is independent, so it adds nothing to these products.
      cc += a[0] * b[0];
      cr += (a[0] * b[1] + a[1] * b[0]) / 2;
      rr += a[1] * b[1];
      pulls.resize(std::max(pulls.size(), static_cast<std::size_t>(block) + 1));
      for (std::size_t i = 0; i < 2; ++i)
        pulls[static_cast<std::size_t>(block)][i] += (own - other - offset) * (a[i] + b[i]) / 2;
    };
    for_mirrored_pixels(pairs, line, middle_row, add);
    const double determinant = cc * rr - cr * cr;
    if (!(cc > 0 && rr > 0 && determinant > 1e-9 * cc * rr)) return {line.column, line.radians};
    double shift = 0, turn = 0, variance = 0;
    for (const auto& [by_column, by_roll] : pulls) {
      const double own_turn = (cc * by_roll - cr * by_column) / determinant;
      shift += (rr * by_column - cr * by_roll) / determinant;
      turn += own_turn;
      variance += own_turn * own_turn;
    }
    line = {line.column + shift, line.radians + turn, sums.mismatch(), std::sqrt(variance)};
    offset = (sums.own - sums.other) / sums.count;
    if (iteration > 0 && std::abs(shift) + std::abs(turn) * middle_row < 2e-3 * pairs[0][0].step_x)
      break;
  }
  return line;
}

/// The best line of a coarse grid, and the best upright one.
std::array<MirrorLine, 2> first_lines(const ThumbnailPairs& pairs, double middle_row, double edge) {
  const Thumbnail& shape = pairs[0][0];
  std::array<MirrorLine, 2> best{};
  for (int degrees = -45; degrees <= 45; degrees += 5) {
    for (int x = static_cast<int>(2 * edge * shape.width); x <= 2 * (1 - edge) * shape.width; ++x) {
      MirrorLine line{x * shape.step_x / 2, degrees * radians_per_degree};
      line.mismatch = mismatch_about(pairs, line, middle_row);
      if (line.mismatch < best[0].mismatch) best[0] = line;
      if (degrees == 0 && line.mismatch < best[1].mismatch) best[1] = line;
    }
  }
  return best;
}

/// One pair for each of the mirrors, or the mean view twice if there are none.
ThumbnailPairs read_thumbnails(const runtime::Engine& engine, const Scan& given,
                               const Opposites& opposites, const Mirrors& mirrors,
                               const Span& rows) {
  // The pixels' noise is averaged away, so one flat and one dark of large frames will do.
  Scan scan = given;
  if (1.0 * scan.frame_width() * scan.frame_height() > 1e6) {
    for (io::FrameSet& series : scan.flats)
      series.numbers = {series.numbers[series.numbers.size() / 2]};
    if (scan.darks.size() > 0)
      scan.darks.numbers = {scan.darks.numbers[scan.darks.numbers.size() / 2]};
  }
  const Sampler sampler(engine, scan, rows);
  const int run = divide_up(scan.frame_width(), 256);
  ProfileCache cache(sampler, rows.count > 2 * scan.frame_width() ? 256 : 128, run);
  const auto thumbnail = [&](const Profiles& profiles) {
    return Thumbnail{profiles.width, static_cast<int>(profiles.values.size()) / profiles.width,
                     1.0 * run, 1.0 * cache.rows_per_line(), profiles.values}
        .reduced(256, 256);
  };
  if (mirrors.first.empty()) {
    const Thumbnail mean = thumbnail(cache.sum(opposites.mean_view()));
    return {{mean, mean}};
  }
  std::vector<Blend> all = mirrors.first;
  all.insert(all.end(), mirrors.second.begin(), mirrors.second.end());
  cache.of(all);
  ThumbnailPairs pairs;
  for (std::size_t i = 0; i < mirrors.first.size(); ++i)
    pairs.push_back(
        {thumbnail(cache.of({mirrors.first[i]})), thumbnail(cache.of({mirrors.second[i]}))});
  return pairs;
}

/// From coarse to fine, and from the `start` if there is one.
MirrorLine find_line(const runtime::Engine& engine, const ThumbnailPairs& pairs, double middle_row,
                     double edge, const std::optional<MirrorLine>& start = {}) {
  constexpr int coarsest = 32;
  std::vector<ThumbnailPairs> pyramid = {pairs};
  // Tall frames keep more rows, so that their pixels stay roughly square.
  const double aspect = 2 * middle_row / (pairs[0][0].width * pairs[0][0].step_x);
  const auto most_rows = static_cast<int>(coarsest * std::clamp(aspect, 1.0, 4.0));
  while (pyramid.back()[0][0].width > coarsest || pyramid.back()[0][0].height > most_rows) {
    ThumbnailPairs smaller;
    for (const auto& [own, other] : pyramid.back())
      smaller.push_back({own.reduced(coarsest, most_rows), other.reduced(coarsest, most_rows)});
    pyramid.push_back(std::move(smaller));
  }
  std::array<MirrorLine, 2> lines =
      start ? std::array{*start, MirrorLine{}} : first_lines(pyramid.back(), middle_row, edge);
  engine.parallel_for(start || lines[0].radians == 0 ? 1 : 2, [&](std::size_t i) {
    for (auto level = pyramid.rbegin(); level != pyramid.rend() && lines[i].mismatch < 1; ++level) {
      // A coarse level may have lost what shows the roll.
      const MirrorLine refined = refine_line(*level, lines[i], middle_row);
      if (refined.deviation < 0.05 || level + 1 == pyramid.rend()) lines[i] = refined;
    }
  });
  const bool is_upright =
      lines[1].deviation < 1 && lines[1].mismatch < 1.2 * lines[0].mismatch + 1e-4;
  const MirrorLine& best = lines[is_upright ? 1 : 0];
  if (start || std::abs(best.radians) < 0.1) return best;
  // A round sample is its own mirror image about any line, and noise then picks one.
  return mismatch_about(pairs, {best.column, 0}, middle_row) > 1.5 * best.mismatch ? best
                                                                                   : MirrorLine{};
}

}  // namespace

std::optional<RollEstimate> measure_roll(const runtime::Engine& engine, const Scan& scan, Beam beam,
                                         int most_rows) {
  if (std::min(scan.frame_width(), scan.frame_height()) < 12) return std::nullopt;
  const Opposites opposites(scan);
  if (beam == Beam::parallel ? opposites.span() < 170 - opposites.step()
                             : !opposites.is_whole_turn())
    return std::nullopt;
  Mirrors mirrors = beam == Beam::parallel ? opposites.pairs(3) : Mirrors{};
  // Ends that fall short of half a turn are matched at two shortfalls, to extrapolate to none.
  std::optional<double> factor;
  if (beam == Beam::parallel && mirrors.first.empty()) {
    const auto [outer, shortfall] = opposites.ends(0, 1);
    const auto [inner, inner_shortfall] =
        opposites.ends(std::max(1, static_cast<int>(shortfall / 2 / opposites.step())), 1);
    mirrors = {{outer.first[0], inner.first[0]}, {outer.second[0], inner.second[0]}};
    factor = std::clamp(shortfall / (inner_shortfall - shortfall + 1e-9), 0.0, 2.0);
  }
  const Span rows = scan.middle_rows(most_rows);
  const ThumbnailPairs pairs = read_thumbnails(engine, scan, opposites, mirrors, rows);
  const double middle_row = rows.count / 2.0;
  const ThumbnailPairs facing = factor ? ThumbnailPairs{pairs[0]} : pairs;
  MirrorLine line = find_line(engine, facing, middle_row, opposites.span() > 270 ? 0.06 : 1.0 / 6);
  if (factor && line.deviation < 1) {
    const MirrorLine inner = find_line(engine, {pairs[1]}, middle_row, 0, line);
    const double correction = *factor * (line.radians - inner.radians);
    line.radians += correction;
    // The views are extrapolated too. That leaves only their noise to disagree on.
    ThumbnailPairs closed = {pairs[0]};
    for (std::size_t side = 0; side < 2; ++side) {
      std::vector<float>& values = closed[0][side].values;
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] += static_cast<float>(*factor) * (values[i] - pairs[1][side].values[i]);
    }
    const MirrorLine check = refine_line(closed, line, middle_row);
    line.deviation = std::hypot(check.deviation, line.radians - check.radians, 0.1 * correction);
    line.radians = (line.radians + check.radians) / 2;
  }
  if (!(line.mismatch < 0.3 && line.deviation < 1 && std::abs(line.radians) < 0.85))
    return std::nullopt;
  const double gain = mismatch_about(facing, {line.column, 0}, middle_row) /
                      (mismatch_about(facing, line, middle_row) + 1e-9);
  return RollEstimate{line.radians / radians_per_degree, 2 * line.deviation / radians_per_degree,
                      gain};
}

}  // namespace asterism::scan
