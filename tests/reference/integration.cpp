#include "reference/integration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace reference {
namespace {

using std::numbers::pi;
/// The radial unit, and chi in degrees.
using Point = std::array<double, 2>;
using Polygon = std::vector<Point>;
using Range = std::array<double, 2>;

struct Ray {
  Point place;
  double response;
};

Ray trace(const Integration& m, const Stack& frames, double u, double v) {
  const Calibration& c = m.calibration;
  if (c.orientation == 1 || c.orientation == 2) u = frames.height - u;
  if (c.orientation == 1 || c.orientation == 4) v = frames.width - v;
  const double a = u * c.pixel1 - c.poni1, b = v * c.pixel2 - c.poni2, l = c.distance;
  // About the vertical, the horizontal, and the beam.
  const double x1 = b * std::cos(c.rot1) + l * std::sin(c.rot1);
  const double z1 = l * std::cos(c.rot1) - b * std::sin(c.rot1);
  const double y2 = a * std::cos(c.rot2) - z1 * std::sin(c.rot2);
  const double z = z1 * std::cos(c.rot2) + a * std::sin(c.rot2);
  const double x = x1 * std::cos(c.rot3) + y2 * std::sin(c.rot3);
  const double y = y2 * std::cos(c.rot3) - x1 * std::sin(c.rot3);

  const double angle = std::atan2(std::hypot(x, y), z);
  const double chi = std::atan2(y, x);
  const double q = 4e-9 * pi * std::sin(angle / 2) / c.wavelength;
  double radial = q;
  if (m.unit == "q_A^-1") radial = q / 10;
  if (m.unit == "2th_deg") radial = angle * 180 / pi;
  if (m.unit == "2th_rad") radial = angle;
  if (m.unit == "r_mm") radial = 1000 * std::hypot(x, y);
  if (m.unit == "r_m") radial = std::hypot(x, y);
  if (m.unit == "d_A") radial = 20 * pi / q;
  if (m.unit == "d_nm") radial = 2 * pi / q;
  if (m.unit == "d*2_A^-2") radial = std::pow(q / (20 * pi), 2);
  if (m.unit == "d*2_nm^-2") radial = std::pow(q / (2 * pi), 2);
  double response = m.solid_angle ? std::pow(l / std::hypot(l, a, b), 3) : 1;
  if (m.polarization) {
    response *= (1 + std::pow(std::cos(angle), 2) -
                 *m.polarization * std::cos(2 * chi) * std::pow(std::sin(angle), 2)) /
                2;
  }
  return {{radial, chi * 180 / pi}, response};
}

Range extent_of(const Polygon& polygon, std::size_t axis) {
  const auto [low, high] =
      std::ranges::minmax(polygon, {}, [&](const Point& p) { return p[axis]; });
  return {low[axis], high[axis]};
}

// One point without splitting.
Polygon outline_of(const Integration& m, const Stack& frames, int row, int column) {
  const Point centre = trace(m, frames, row + 0.5, column + 0.5).place;
  if (m.split == "no") return {centre};
  Polygon corners;
  for (const auto& [down, along] : {std::pair(0, 0), {1, 0}, {1, 1}, {0, 1}})
    corners.push_back(trace(m, frames, row + down, column + along).place);
  if (m.split == "full") {
    const auto [low, high] = extent_of(corners, 1);
    for (Point& corner : corners) corner[1] += high - low > 180 && corner[1] < 0 ? 360 : 0;
    return corners;
  }
  Point half{};
  for (const Point& corner : corners) {
    half[0] = std::max(half[0], std::abs(corner[0] - centre[0]));
    half[1] = std::max(half[1], std::abs(std::remainder(corner[1] - centre[1], 360)));
  }
  const auto [r, chi] = centre;
  return {{r - half[0], chi - half[1]},
          {r + half[0], chi - half[1]},
          {r + half[0], chi + half[1]},
          {r - half[0], chi + half[1]}};
}

Polygon cut(const Polygon& polygon, std::size_t axis, double limit, double side) {
  Polygon kept;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Point& p = polygon[i];
    const Point& q = polygon[(i + 1) % polygon.size()];
    const double from = side * (p[axis] - limit), to = side * (q[axis] - limit);
    if (from >= 0) kept.push_back(p);
    if ((from >= 0) != (to >= 0))
      kept.push_back(
          {std::lerp(p[0], q[0], from / (from - to)), std::lerp(p[1], q[1], from / (from - to))});
  }
  return kept;
}

double area_of(const Polygon& polygon) {
  double area = 0;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Point& p = polygon[i];
    const Point& q = polygon[(i + 1) % polygon.size()];
    area += (q[0] - p[0]) * (p[1] + q[1] - 2 * polygon[0][1]) / 2;
  }
  return std::abs(area);
}

double share_in(const Polygon& outline, const Range& radial, const Range& chi) {
  const Polygon inside =
      cut(cut(cut(cut(outline, 0, radial[0], 1), 0, radial[1], -1), 1, chi[0], 1), 1, chi[1], -1);
  if (outline.size() == 1 || inside.empty()) return inside.empty() ? 0 : 1;
  return area_of(inside) / area_of(outline);
}

Range bin_of(const Range& range, int bins, int bin) {
  const double end = range[1] < 0 ? range[1] / (1 + 0x1p-23) : range[1] * (1 + 0x1p-23);
  const double step = (end - range[0]) / bins;
  return {range[0] + bin * step, range[0] + (bin + 1) * step};
}

Range radial_bin(const Integration& m, const Range& range, int bin) {
  if (!m.log_radial) return bin_of(range, m.radial_bins, bin);
  const double ratio = std::pow(range[1] * (1 + 0x1p-23) / range[0], 1.0 / m.radial_bins);
  return {range[0] * std::pow(ratio, bin), range[0] * std::pow(ratio, bin + 1)};
}

double share_of(const Integration& m, const Polygon& outline, const Range& radial, int row) {
  constexpr Range everywhere = {-1e4, 1e4};
  if (!m.sector) return share_in(outline, radial, everywhere);
  const Range chi = m.chi_bins > 0 ? bin_of(*m.sector, m.chi_bins, row) : *m.sector;
  const auto [low, high] = extent_of(outline, 1);
  double share = 0;
  for (const double turn : {-720, -360, 0, 360, 720}) {
    if (high < chi[0] + turn || low > chi[1] + turn) continue;
    if (m.chi_bins == 0) return share_in(outline, radial, everywhere);
    share += share_in(outline, radial, {chi[0] + turn, chi[1] + turn});
  }
  return share;
}

struct Entry {
  double share, signal, normalisation, variance;
};

struct Statistics {
  double mean = 0, count = 0, normalisation = 0, poisson = 0, azimuthal = 0, squares = 0,
         shares = 0;

  explicit Statistics(const std::vector<Entry>& entries) {
    for (const auto& [c, s, n, v] : entries) {
      mean += c * s;
      normalisation += c * n;
      count += c;
      poisson += c * c * v;
      squares += c * c * n * n;
      shares += c * c;
    }
    mean /= normalisation;
    for (const auto& [c, s, n, v] : entries) azimuthal += std::pow(c * (s - mean * n), 2);
  }
};

Statistics clipped(const Integration& m, std::vector<Entry> entries) {
  for (int round = 0; m.clip && round < m.clip_rounds; ++round) {
    const Statistics all(entries);
    const double deviation =
        std::sqrt(std::max(m.error_model == "poisson" ? all.poisson : all.azimuthal, all.shares) /
                  all.squares);
    const double threshold =
        std::max(*m.clip, std::sqrt(2 * std::log(std::max(all.count, 3.0) / std::sqrt(2 * pi))));
    std::erase_if(entries, [&](const Entry& e) {
      return std::abs(e.signal / e.normalisation - all.mean) > threshold * deviation + 1e-12;
    });
  }
  return Statistics(entries);
}

// The pixels as if they all held the median, which has pi / 2 times the variance of a mean.
Statistics at_median(const Integration& m, std::vector<Entry> entries, double mean_dark) {
  std::ranges::sort(entries, {}, [](const Entry& e) { return e.signal / e.normalisation; });
  Statistics all(entries);
  double weight = 0;
  std::optional<double> lower, upper;
  for (const Entry& e : entries) {
    weight += e.share * e.normalisation;
    if (!lower && 2 * weight >= all.normalisation) lower = e.signal / e.normalisation;
    if (!upper && 2 * weight > all.normalisation) upper = e.signal / e.normalisation;
  }
  all.mean = (lower.value_or(0) + upper.value_or(0)) / 2;
  const double raw = all.mean * all.normalisation / all.count + mean_dark;
  all.poisson = pi / 2 * all.shares * std::max(raw, m.variance_floor);
  return all;
}

struct Pixel {
  std::size_t index;
  Polygon outline;
  double response;
};

}  // namespace

std::string Calibration::text() const {
  return fmt::format(
      "poni_version: 2.1\nDetector: Detector\nDetector_config: {{\"pixel1\": {}, \"pixel2\": {}, "
      "\"orientation\": {}}}\nDistance: {}\nPoni1: {}\nPoni2: {}\nRot1: {}\nRot2: {}\nRot3: "
      "{}\nWavelength: {}\n",
      pixel1, pixel2, orientation, distance, poni1, poni2, rot1, rot2, rot3, wavelength);
}

Curves Integration::integrate(const Stack& frames) const {
  std::vector<Pixel> pixels;
  Range covered = {HUGE_VAL, 0};
  for (int i = 0; i < frames.width * frames.height; ++i) {
    const auto index = static_cast<std::size_t>(i);
    if (!mask.empty() && mask[index] != 0) continue;
    const int row = i / frames.width, column = i % frames.width;
    pixels.push_back({index, outline_of(*this, frames, row, column),
                      trace(*this, frames, row + 0.5, column + 0.5).response});
    const auto [low, high] = extent_of(pixels.back().outline, 0);
    // The product's rounding may put the innermost pixel a last bit to either side of ours.
    covered = {std::max(0.0, std::min(covered[0], low * (1 - 1e-13))), std::max(covered[1], high)};
  }

  const int rows = std::max(chi_bins, 1);
  const Stack zeros{
      radial_bins, rows,
      std::vector<double>(static_cast<std::size_t>(radial_bins * rows * frames.pages()))};
  Curves result{zeros, zeros, zeros, zeros};
  if (log_radial) covered[0] = std::max(covered[0], covered[1] / 10000);
  for (int cell = 0; cell < rows * radial_bins; ++cell) {
    const int row = cell / radial_bins, bin = cell % radial_bins;
    Range radial = radial_bin(*this, radial_range.value_or(covered), bin);
    if (radial[0] == 0) radial[0] = -1e4;
    std::vector<std::vector<Entry>> entries(static_cast<std::size_t>(frames.pages()));
    double darks = 0, shares = 0;
    for (const auto& [index, outline, response] : pixels) {
      const auto [low, high] = extent_of(outline, 0);
      const double share =
          high < radial[0] || low > radial[1] ? 0 : share_of(*this, outline, radial, row);
      darks += dark.empty() ? 0 : share * dark[index];
      shares += share;
      for (std::size_t frame = 0; share > 1e-10 && frame < entries.size(); ++frame) {
        const std::size_t place = frames.index(static_cast<int>(frame), 0, 0) + index;
        const double raw = frames.values[place];
        const double variance =
            variances.empty() ? std::max(raw, variance_floor) : variances[place % variances.size()];
        const double signal = raw - (dark.empty() ? 0 : dark[index]);
        const double n =
            response * (flat.empty() ? 1 : flat[index]) * (monitor.empty() ? 1 : monitor[frame]);
        if (std::isfinite(signal + n + variance) && n > 0 && variance >= 0 && !is_dummy(raw))
          entries[frame].push_back({share, signal, n, variance});
      }
    }
    for (int frame = 0; frame < frames.pages(); ++frame) {
      const std::vector<Entry>& own = entries[static_cast<std::size_t>(frame)];
      const Statistics s = median ? at_median(*this, own, darks / shares) : clipped(*this, own);
      if (s.count == 0) continue;
      result.intensities(frame, row, bin) = s.mean;
      const bool is_spread = error_model == "azimuthal";
      const double one_count = (is_spread ? s.mean != 0 || s.azimuthal != 0 : !variances.empty())
                                   ? 0
                                   : s.shares / s.count;
      result.errors(frame, row, bin) =
          std::max(std::sqrt(is_spread ? s.azimuthal : s.poisson), one_count) / s.normalisation;
      result.counts(frame, row, bin) = s.count;
      result.normalisations(frame, row, bin) = s.normalisation;
    }
  }
  return result;
}

}  // namespace reference
