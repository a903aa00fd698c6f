#include "reference/backprojection.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

namespace reference {
namespace {

using std::numbers::pi;
constexpr double radians = pi / 180;

// For angles that are distinct within the period and leave no wide gap.
double weight_of(const std::vector<double>& angles, std::size_t view, double period) {
  double before = period;
  double after = period;
  for (std::size_t other = 0; other < angles.size(); ++other) {
    if (other == view) continue;
    const double ahead =
        std::fmod(std::fmod(angles[other] - angles[view], period) + period, period);
    after = std::min(after, ahead);
    before = std::min(before, period - ahead);
  }
  return (before + after) / 2 * pi / period;
}

std::vector<double> windowed_ramp(int length, const std::function<double(double)>& window) {
  std::vector<double> taps(static_cast<std::size_t>(length));
  for (int k = 0; k < length; ++k) {
    double ramp = 0.25;
    for (int n = 1 - length / 2; n <= length / 2; ++n)
      ramp -= n % 2 == 0 ? 0 : std::cos(2 * pi * k * n / length) / std::pow(pi * n, 2);
    for (int n = 0; double& tap : taps)
      tap += ramp * window(1.0 * std::min(k, length - k) / length) *
             std::cos(2 * pi * k * n++ / length) / length;
  }
  return taps;
}

Stack filtered(const Stack& views, const Backprojection& method) {
  if (!method.window) return views;
  int length = 1;
  while (length < 2 * views.width) length *= 2;
  const std::vector<double> taps = windowed_ramp(length, method.window);
  const int after = (length - views.width) / 2;
  Stack result = views;
  for (std::size_t i = 0; i < views.values.size(); ++i) {
    const int x = static_cast<int>(i) % views.width;
    const double* row = &views.values[i] - x;
    result.values[i] = 0;
    for (int source = views.width + after - length; source < views.width + after; ++source) {
      if (method.zero_padding && (source < 0 || source >= views.width)) continue;
      result.values[i] += taps[static_cast<std::size_t>((x - source + 2 * length) % length)] *
                          row[std::clamp(source, 0, views.width - 1)];
    }
  }
  return result;
}

// Also moves the centre to where it lies in the wider views.
Stack extended(const Stack& views, double& centre) {
  const bool is_left = centre < views.width / 2.0;
  const int extra = static_cast<int>(std::ceil(std::abs(views.width - 2 * centre)));
  const double overlap = (is_left ? centre : views.width - centre) - 0.5;
  Stack wide{views.width + extra, views.height, {}};
  for (std::size_t row = 0; row < views.values.size();
       row += static_cast<std::size_t>(views.width)) {
    if (is_left) wide.values.insert(wide.values.end(), static_cast<std::size_t>(extra), 0);
    for (int x = 0; x < views.width; ++x) {
      const double t = (is_left ? 1 : -1) * (x + 0.5 - centre);
      wide.values.push_back((&views.values[row])[x] *
                            (1 + std::sin(pi / 2 * std::clamp(t / overlap, -1.0, 1.0))));
    }
    if (!is_left) wide.values.insert(wide.values.end(), static_cast<std::size_t>(extra), 0);
  }
  centre += is_left ? extra : 0;
  return wide;
}

double interpolated(const Stack& views, int view, double u, double v) {
  double sum = 0;
  for (const double row : {std::floor(v - 0.5), std::floor(v + 0.5)}) {
    for (const double column : {std::floor(u - 0.5), std::floor(u + 0.5)}) {
      if (row < 0 || row >= views.height || column < 0 || column >= views.width) continue;
      sum += (1 - std::abs(v - 0.5 - row)) * (1 - std::abs(u - 0.5 - column)) *
             views(view, static_cast<int>(row), static_cast<int>(column));
    }
  }
  return sum;
}

// The terms of the frequencies 0 to 1/2, for a row that is interpolated at v.
std::vector<std::complex<double>> terms_of(const Stack& views, int view, double v, int period) {
  std::vector<std::complex<double>> terms(static_cast<std::size_t>(period / 2 + 1));
  for (int column = 0; column < views.width; ++column) {
    const double value = interpolated(views, view, column + 0.5, v);
    for (int m = 0; std::complex<double> & term : terms)
      term += value * std::polar(1.0, -2 * pi * m++ * (column + 0.5) / period);
  }
  for (int m = 1; 2 * m <= period; ++m) {
    const double sinc = std::sin(pi * m / period) / (pi * m / period);
    // Each stands for its negative frequency too, but the two at the ends count half.
    terms[static_cast<std::size_t>(m)] *= sinc * sinc * (2 * m == period ? 1 : 2);
  }
  return terms;
}

double sum_of_terms(const std::vector<std::complex<double>>& terms, double u, int period) {
  const std::complex<double> turn = std::polar(1.0, 2 * pi * u / period);
  std::complex<double> sum;
  for (auto term = terms.rbegin(); term != terms.rend(); ++term) sum = sum * turn + *term;
  return sum.real() / period;
}

// Cubic convolution with a = -1/2, about a centre in the middle row.
Stack upright(const Stack& views, const Slice& s) {
  const auto kernel = [](double t) {
    t = std::abs(t);
    return t < 1 ? (1.5 * t - 2.5) * t * t + 1 : ((2.5 - 0.5 * t) * t - 4) * t + 2;
  };
  Stack result{views.width, views.height, std::vector<double>(views.values.size())};
  for (int pixel = 0; pixel < views.width * views.height; ++pixel) {
    const int row = pixel / views.width;
    const double a = pixel % views.width + 0.5 - s.centre_x;
    const double b = row + 0.5 - s.centre_y;
    const double u =
        s.centre_x + a * std::cos(s.roll * radians) - b * std::sin(s.roll * radians) - 0.5;
    const double v =
        s.centre_y + a * std::sin(s.roll * radians) + b * std::cos(s.roll * radians) - 0.5;
    for (int tap = 0; tap < 16; ++tap) {
      const int x = static_cast<int>(std::floor(u)) - 1 + tap % 4;
      const int y = static_cast<int>(std::floor(v)) - 1 + tap / 4;
      for (int view = 0; view < views.pages(); ++view) {
        result(view, 0, pixel) +=
            kernel(u - x) * kernel(v - y) *
            views(view, std::clamp(y, 0, views.height - 1), std::clamp(x, 0, views.width - 1));
      }
    }
  }
  return result;
}

}  // namespace

Stack backproject(const Stack& line_integrals, const std::vector<double>& angles,
                  const Backprojection& method) {
  Stack volume{method.x.count, method.y.count, {}};
  Stack views = filtered(line_integrals, method);
  Slice turned;
  for (Slice s : method.slices) {
    if (method.window &&
        (s.roll != turned.roll || (s.roll != 0 && s.centre_x != turned.centre_x))) {
      turned = s;
      views = filtered(upright(line_integrals, s), method);
    }
    if (method.window) s.roll = 0;
    if (method.half_acquisition) views = filtered(extended(line_integrals, s.centre_x), method);
    std::vector<double> sums(static_cast<std::size_t>(method.x.count * method.y.count));
    for (std::size_t view = 0; view < angles.size(); ++view) {
      const double weight =
          std::sin(s.tilt * radians) *
          weight_of(angles, view, s.tilt == 90 && !method.half_acquisition ? 180 : 360);
      const double phi = angles[view] * radians;
      std::vector<std::complex<double>> terms;
      if (method.period > 0)
        terms = terms_of(views, static_cast<int>(view), s.centre_y + s.z, method.period);
      for (int n = 0; double& sum : sums) {
        const int j = n / method.x.count;
        const double x = method.x.from + n++ % method.x.count * method.x.step;
        const double y = method.y.from + j * method.y.step;
        const double a = x * std::cos(phi) + y * std::sin(phi);
        if (method.period > 0) {
          sum += weight * sum_of_terms(terms, s.centre_x + a, method.period);
          continue;
        }
        const double b = (x * std::sin(phi) - y * std::cos(phi)) * std::cos(s.tilt * radians) +
                         s.z * std::sin(s.tilt * radians);
        sum += weight *
               interpolated(
                   views, static_cast<int>(view),
                   s.centre_x + a * std::cos(s.roll * radians) - b * std::sin(s.roll * radians),
                   s.centre_y + a * std::sin(s.roll * radians) + b * std::cos(s.roll * radians));
      }
    }
    volume.values.insert(volume.values.end(), sums.begin(), sums.end());
  }
  return volume;
}

Stack retrieve_phase(const Stack& transmissions, double strength) {
  constexpr int side = 256;
  const int width = transmissions.width;
  const int height = transmissions.height;
  const auto frequency = [](int k) { return 1.0 * std::min(k, side - k) / side; };
  Stack half{side, side, std::vector<double>(side * side)};
  Stack kernel = half;
  for (int i = 0; i < side * side * side; ++i) {
    const auto [a, b, k] = std::array{i / side / side, i / side % side, i % side};
    half(0, a, b) += std::cos(2 * pi * k * b / side) /
                     (1 + strength * (std::pow(frequency(a), 2) + std::pow(frequency(k), 2)));
  }
  for (int i = 0; i < side * side * side; ++i) {
    const auto [a, b, k] = std::array{i / side / side, i / side % side, i % side};
    kernel(0, a, b) += half(0, k, b) * std::cos(2 * pi * k * a / side) / (side * side);
  }

  Stack result = transmissions;
  for (int pixel = 0; pixel < width * height; ++pixel) {
    std::vector<double> shares(static_cast<std::size_t>(width * height));
    for (int dy = -side / 2; dy < side / 2; ++dy) {
      for (int dx = -side / 2; dx < side / 2; ++dx) {
        shares[transmissions.index(0, std::clamp(pixel / width + dy, 0, height - 1),
                                   std::clamp(pixel % width + dx, 0, width - 1))] +=
            kernel(0, std::abs(dy), std::abs(dx));
      }
    }
    for (int view = 0; view < transmissions.pages(); ++view) {
      result(view, 0, pixel) =
          std::inner_product(shares.begin(), shares.end(),
                             &transmissions.values[transmissions.index(view, 0, 0)], 0.0);
    }
  }
  return result;
}

Stack remove_rings(const Stack& line_integrals, int window) {
  Stack result = line_integrals;
  const int width = line_integrals.width;
  for (int row = 0; row < line_integrals.height; ++row) {
    std::vector<std::vector<std::pair<double, int>>> columns(static_cast<std::size_t>(width));
    for (int x = 0; auto& column : columns) {
      for (int view = 0; view < line_integrals.pages(); ++view)
        column.emplace_back(line_integrals(view, row, x), view);
      std::sort(column.begin(), column.end());
      ++x;
    }
    for (int x = 0; x < width; ++x) {
      for (std::size_t rank = 0; rank < columns[0].size(); ++rank) {
        std::vector<double> near;
        for (int k = x - window / 2; k <= x + window / 2; ++k) {
          const int mirrored = k < 0 ? -1 - k : std::min(k, 2 * width - 1 - k);
          near.push_back(columns.data()[mirrored][rank].first);
        }
        std::sort(near.begin(), near.end());
        result(columns.data()[x][rank].second, row, x) = near[near.size() / 2];
      }
    }
  }
  return result;
}

}  // namespace reference
