#include "reference/cryo/relion_tomo.hpp"

#include <cmath>
#include <numbers>

#include "reference/dft.hpp"

namespace reference {
namespace {

using std::numbers::pi;

/// Data and weights, of an image or of a map, with x fastest.
struct WeightedValues {
  Values data;
  std::vector<double> weights;
};

WeightedValues weigh_image(const Group& group, const Shot& shot, double dose) {
  const Range range = centred_range(group.box);
  WeightedValues image{dft({shot.pixels.begin(), shot.pixels.end()}, 2, range, range, -group.box),
                       {}};
  for (int v = range.first; v <= range.last; ++v) {
    for (int u = range.first; u <= range.last; ++u) {
      const Wave wave(group, shot, u, v, group.box);
      const double damage =
          std::exp(-dose / (2 * (0.245 * std::pow(std::hypot(wave.sx, wave.sy), -1.665) + 2.81)));
      const double ctf = damage > 0.01 ? damage * wave.envelope * std::sin(wave.gamma) : 0;
      const double factor = group.premultiplied && ctf != 0 ? 1 : ctf;
      image.data[image.weights.size()] *= factor * std::polar(1.0, wave.shift_phase);
      image.weights.push_back(ctf * ctf);
    }
  }
  return image;
}

void add_image(const WeightedValues& image, const Rotation& to_volume, const support::Cube& grid,
               WeightedValues& sums) {
  const int half = grid.box / 2;
  std::size_t voxel = 0;
  grid.for_each([&](int x, int y, int z) {
    const std::size_t here = voxel++;
    Point q{};
    for (std::size_t i = 0; i < 3; ++i)
      q[i] = to_volume[0][i] * x + to_volume[1][i] * y + to_volume[2][i] * z;
    if (std::abs(q[2]) >= 1) return;
    for (int corner = 0; corner < 4; ++corner) {
      const int u = static_cast<int>(std::floor(q[0])) + corner % 2;
      const int v = static_cast<int>(std::floor(q[1])) + corner / 2;
      if (std::max(std::abs(u), std::abs(v)) >= half) continue;
      const double share =
          (1 - std::abs(q[2])) * (1 - std::abs(q[0] - u)) * (1 - std::abs(q[1] - v));
      const int sample = (v + half) * grid.box + u + half;
      sums.data[here] += share * image.data.begin()[sample];
      sums.weights[here] += share * image.weights.begin()[sample];
    }
  });
}

}  // namespace

support::Cube reconstruct_as_relion_tomo(const Scene& scene, const std::vector<double>& doses,
                                         double taper) {
  const int box = scene.groups.front().box;
  const Range range = centred_range(box);
  support::Cube map = support::empty_cube(box);
  WeightedValues sums{Values(map.values.size()), map.values};
  for (std::size_t i = 0; const Shot& shot : scene.shots)
    add_image(weigh_image(scene.groups[shot.group], shot, doses[i++]), shot.to_volume(), map, sums);

  std::vector<double> radii;
  map.for_each([&](int x, int y, int z) { radii.push_back(std::hypot(x, y, z)); });
  Values values = dft(sums.data, 3, range, range, box);
  std::vector<std::pair<double, double>> shells(static_cast<std::size_t>(box));
  const auto shell_of = [&](std::size_t i) { return &shells[static_cast<std::size_t>(radii[i])]; };
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double angle = pi * std::clamp(radii[i] / box, 1e-9, 0.5);
    values[i] *= std::pow(angle / std::sin(angle), 2);
    *shell_of(i) = {shell_of(i)->first + sums.weights[i], shell_of(i)->second + 1};
  }
  values = dft(values, 3, range, range, -box);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double floor = 1e-3 * shell_of(i)->first / shell_of(i)->second;
    values[i] = 2 * radii[i] < box ? values[i] / std::max(sums.weights[i], floor) : 0;
  }
  values = dft(values, 3, range, range, box);

  std::vector<double> fading;
  double sum = 0;
  double total = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    fading.push_back(0.5 -
                     0.5 * std::cos(pi * std::clamp((box / 2.0 - radii[i]) / taper, 0.0, 1.0)));
    const double weight = 2 * radii[i] < box ? 1 - fading[i] : 0;
    sum += weight * values[i].real();
    total += weight;
  }
  for (std::size_t i = 0; i < values.size(); ++i)
    map.values[i] = fading[i] * (values[i].real() - sum / total);
  return map;
}

}  // namespace reference
