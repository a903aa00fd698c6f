#include "support/measures.hpp"

#include <cmath>
#include <numbers>
#include <stdexcept>

#include "reference/dft.hpp"

namespace support {
namespace {

Cube centred(Cube cube) {
  double sum = 0;
  double count = 0;
  cube.for_each([&](int x, int y, int z) {
    if (std::hypot(x, y, z) > cube.box / 2.0 - 2 + 1e-9) return;
    sum += cube(x, y, z);
    count += 1;
  });
  for (double& value : cube.values) value -= sum / count;
  return cube;
}

double inner_product(const Cube& first, const Cube& second) {
  if (first.box != second.box) throw std::runtime_error("the boxes differ");
  const Cube a = centred(first);
  const Cube b = centred(second);
  double sum = 0;
  a.for_each([&](int x, int y, int z) {
    if (std::hypot(x, y, z) <= a.box / 2.0 - 2 + 1e-9) sum += a(x, y, z) * b(x, y, z);
  });
  return sum;
}

Cube masked(const Cube& original) {
  Cube cube = centred(original);
  cube.for_each([&](int x, int y, int z) {
    const double edge = std::clamp((std::hypot(x, y, z) - (cube.box / 2.0 - 5)) / 4, 0.0, 1.0);
    cube(x, y, z) *= (1 + std::cos(std::numbers::pi * edge)) / 2;
  });
  return cube;
}

}  // namespace

double correlation(const Cube& a, const Cube& b) {
  return inner_product(a, b) / std::sqrt(inner_product(a, a) * inner_product(b, b));
}

double scale(const Cube& a, const Cube& b) { return inner_product(a, b) / inner_product(b, b); }

std::vector<double> shell_correlations(const Cube& a, const Cube& b) {
  const reference::Range range = reference::centred_range(a.box);
  const auto transform = [&](const Cube& cube) {
    return reference::dft({cube.values.begin(), cube.values.end()}, 3, range, range, -a.box);
  };
  const reference::Values first = transform(a);
  const reference::Values second = transform(b);
  std::vector<double> cross(static_cast<std::size_t>(a.box));
  std::vector<double> first_power(cross.size());
  std::vector<double> second_power(cross.size());
  std::size_t i = 0;
  a.for_each([&](int x, int y, int z) {
    const auto shell = static_cast<std::size_t>(std::lround(std::hypot(x, y, z)));
    // As in RELION, the sums are over the half of the transform that an FFT stores.
    if (x >= 0 || 2 * x == -a.box) {
      cross[shell] += (first[i] * std::conj(second[i])).real();
      first_power[shell] += std::norm(first[i]);
      second_power[shell] += std::norm(second[i]);
    }
    ++i;
  });
  cross.resize(cross.size() / 2 + 1);
  for (i = 0; i < cross.size(); ++i) cross[i] /= std::sqrt(first_power[i] * second_power[i]);
  return cross;
}

double lowest_fsc(const Cube& a, const Cube& b) {
  const std::vector<double> shells = shell_correlations(masked(a), masked(b));
  return *std::min_element(shells.begin() + 1, shells.begin() + 1 + a.box * 2 / 5);
}

}  // namespace support
