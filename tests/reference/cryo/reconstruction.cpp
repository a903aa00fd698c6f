#include "reference/cryo/reconstruction.hpp"

#include <map>

#include "reference/cryo/sums.hpp"

namespace reference {
namespace {

using std::numbers::pi;
using support::Cube;
using Kernel = Method::Kernel;

double sinc_squared(double x) { return x > 0 ? std::pow(std::sin(pi * x) / (pi * x), 2) : 1; }

double distance(const Rotation& a, const Rotation& b) {
  double sum = 0;
  for (std::size_t i = 0; i < 9; ++i) sum += std::abs(a[i / 3][i % 3] - b[i / 3][i % 3]);
  return sum;
}

std::vector<Rotation> closure(const std::vector<std::pair<Point, int>>& axes) {
  std::vector<Rotation> group = {about_axis({0, 0, 1}, 0)};
  for (std::size_t i = 0; i < group.size(); ++i) {
    for (const auto& [axis, fold] : axes) {
      const Rotation next = product(about_axis(axis, 360.0 / fold), group[i]);
      if (std::all_of(group.begin(), group.end(),
                      [&](const Rotation& r) { return distance(r, next) > 1e-6; }))
        group.push_back(next);
    }
  }
  return group;
}

// `shifts` are along z, in padded boxes. Returns the share of the copies that are interpolated.
double superpose(const std::vector<Rotation>& rotations, const std::vector<double>& shifts,
                 Sums& sums) {
  Sums result(sums.radius());
  double interpolated = 0;
  for (std::size_t i = 0; i < rotations.size(); ++i) {
    const Point corner = rotated(rotations[i], {1, 10, 100});
    interpolated += std::any_of(corner.begin(), corner.end(),
                                [](double c) { return std::abs(c - std::round(c)) > 1e-6; })
                        ? 1
                        : 0;
    sums.for_each([&](int x, int y, int z) {
      Sum sum = sums.between(rotated(rotations[i], {1.0 * x, 1.0 * y, 1.0 * z}));
      sum.data *= std::polar(1.0, -2 * pi * z * shifts[i]);
      result.add(x, y, z, sum, 1);
    });
  }
  sums = result;
  return interpolated / static_cast<double>(rotations.size());
}

void convolve(const KaiserBessel& blob, Sums& sums) {
  Sums result(sums.radius());
  Sums::for_each_near({0, 0, 0}, blob.radius, [&](int dx, int dy, int dz) {
    const double weight = blob.value(std::hypot(dx, dy, dz));
    sums.for_each(
        [&](int x, int y, int z) { result.add(x, y, z, sums.at(x + dx, y + dy, z + dz), weight); });
  });
  sums = result;
}

Cube invert(const Sums& sums, const Method& method, int box, int padded, double cutoff) {
  const double padding = 1.0 * padded / box;
  const auto radius = [](int x, int y, int z) { return std::sqrt(x * x + y * y + z * z); };
  const int last_shell = static_cast<int>(std::ceil(cutoff / padding)) - 1;
  const auto shell = [&](int x, int y, int z) {
    return static_cast<int>(radius(x, y, z) / padding);
  };
  std::map<int, std::pair<double, double>> shells;
  sums.for_each([&](int x, int y, int z) {
    if (x < 0 || radius(x, y, z) > cutoff) return;
    shells[shell(x, y, z)].first += sums.at(x, y, z).weight;
    shells[shell(x, y, z)].second += 1;
  });

  const double integral = method.blob.transform(0);
  const auto quotient = [&](int x, int y, int z) -> Complex {
    const auto [data, weight] = sums.at(x, y, z);
    if (!method.xmipp && radius(x, y, z) > cutoff) return 0;
    if (!method.divides) return data / integral;
    if (method.xmipp) return weight / integral > (x == 0 ? 0.002 : 0.001) ? data / weight : 0;
    const auto [total, count] = shells.at(std::min(shell(x, y, z), last_shell));
    return data / std::max(weight, total / count / 1000);
  };
  // The half x >= 0 stands for the whole, and an even grid has only the positive Nyquist frequency.
  const Range range{-(padded - 1) / 2, padded / 2};
  Values spectrum;
  for (int z = range.first; z <= range.last; ++z) {
    for (int y = range.first; y <= range.last; ++y) {
      for (int x = range.first; x <= range.last; ++x) {
        spectrum.push_back(x < 0 ? 0 : quotient(x, y, z) * (x == 0 || 2 * x == padded ? 1.0 : 2.0));
      }
    }
  }
  Cube map{box, {}};
  for (const Complex& value : dft(spectrum, 3, range, centred_range(box), padded))
    map.values.push_back(value.real() / std::pow(padded, 3));
  return map;
}

void correct_trilinear(Cube& map, int padded) {
  const auto outside = [&](int x, int y, int z) {
    return (1 - std::cos(pi * std::clamp((std::hypot(x, y, z) - map.box / 2.0) / 3, 0.0, 1.0))) / 2;
  };
  double sum = 0;
  double total = 0;
  map.for_each([&](int x, int y, int z) {
    sum += outside(x, y, z) * map(x, y, z);
    total += outside(x, y, z);
  });
  map.for_each([&](int x, int y, int z) {
    map(x, y, z) = std::lerp(map(x, y, z), sum / total, outside(x, y, z)) /
                   sinc_squared(std::hypot(x, y, z) / padded);
  });
}

void correct_blob(Cube& map, const Method& method, int padded,
                  const std::vector<double>& interpolated) {
  const auto xmipp_window = [&](int x, int y, int z) {
    return method.xmipp ? sinc_squared(std::hypot(x, y, z) / (2 * map.box)) : 1;
  };
  double mean = 0;
  map.for_each([&](int x, int y, int z) { mean += xmipp_window(x, y, z) / std::pow(map.box, 3); });

  std::vector<double> responses;
  const double integral = method.blob.transform(0);
  for (int r2 = 0; r2 <= map.box * map.box; ++r2) {
    const double frequency = std::sqrt(r2) / padded;
    double response = method.blob.transform(frequency) / integral;
    for (const double share : interpolated) response *= 1 - share + share * sinc_squared(frequency);
    if (response <= 1e-3) break;
    responses.push_back(response);
  }
  map.for_each([&](int x, int y, int z) {
    const int r2 = x * x + y * y + z * z;
    const auto i = static_cast<std::size_t>(r2);
    map(x, y, z) *= i < responses.size() ? mean / (xmipp_window(x, y, z) * responses[i]) : 0;
  });
}

}  // namespace

Cube reconstruct(const Scene& scene, const Method& method) {
  const int box = scene.groups.front().box;
  const double pixel = scene.groups.front().pixel;
  const auto padded = static_cast<int>(std::lround(box * method.volume_padding));
  const double cutoff = method.max_frequency * padded;
  const bool trilinear = method.kernel == Kernel::trilinear;

  Sums sums(cutoff + (trilinear ? 1.7321 : method.blob.radius));
  for (const Shot& shot : scene.shots) {
    const Group& group = scene.groups[shot.group];
    const double gain = std::pow(trilinear ? 1.0 * box / group.box : group.pixel / pixel, 2);
    insert(group, shot, method, gain, padded * pixel, cutoff, sums);
  }
  if (method.kernel == Kernel::nearest) convolve(method.blob, sums);

  std::vector<Rotation> turns;
  std::vector<double> rises;
  for (int unit = 0; unit < method.helical_units; ++unit) {
    const int from_middle = unit - method.helical_units / 2;
    turns.push_back(about_axis({0, 0, 1}, -from_middle * method.twist));
    rises.push_back(from_middle * method.rise / (pixel * padded));
  }
  const std::vector<Rotation> group = closure(method.symmetry);
  const std::vector<double> interpolated = {
      superpose(turns, rises, sums), superpose(group, std::vector<double>(group.size()), sums)};

  Cube map = invert(sums, method, box, padded, cutoff);
  if (trilinear) {
    correct_trilinear(map, padded);
  } else {
    correct_blob(map, method, padded, interpolated);
  }
  return map;
}

}  // namespace reference
