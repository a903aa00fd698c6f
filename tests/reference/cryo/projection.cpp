#include "reference/cryo/projection.hpp"

#include <cmath>
#include <numbers>

#include "reference/dft.hpp"

namespace reference {
namespace {

using std::numbers::pi;

/// A map's padded transform, with a margin of zeros.
class PaddedTransform {
 public:
  PaddedTransform(support::Cube map, int radius)
      : radius_(radius), range_{-radius - 1, radius + 1} {
    map.for_each([&](int x, int y, int z) {
      const double angle = pi * std::hypot(x, y, z) / (2 * map.box);
      if (angle > 0) map(x, y, z) *= std::pow(angle / std::sin(angle), 2);
    });
    values_ = dft({map.values.begin(), map.values.end()}, 3, centred_range(map.box), range_,
                  -2 * map.box);
  }

  [[nodiscard]] Complex at(const Point& k) const {
    Complex sum = 0;
    for (std::size_t corner = 0; corner < 8; ++corner) {
      double weight = 1;
      double squared = 0;
      std::size_t index = 0;
      for (const std::size_t axis : {2U, 1U, 0U}) {
        const double place = std::floor(k[axis]) + static_cast<double>(corner >> axis & 1U);
        weight *= 1 - std::abs(k[axis] - place);
        squared += place * place;
        index = index * range_.size() + static_cast<std::size_t>(place - range_.first);
      }
      if (squared <= radius_ * radius_) sum += weight * values_.at(index);
    }
    return sum;
  }

 private:
  int radius_;
  Range range_;
  Values values_;
};

Complex optics_of(const Group& group, const Wave& wave, const ProjectionMethod& method) {
  if (!method.has_ctf) return std::polar(1.0, -wave.shift_phase);
  const bool is_intact = method.intact_first_peak && std::abs(wave.gamma) < pi / 2;
  double ctf = wave.envelope * (is_intact ? 1 : std::sin(wave.gamma));
  if (method.phase_flipped) ctf = std::abs(ctf);
  if (group.premultiplied) ctf *= ctf;
  return ctf * std::polar(1.0, wave.odd_phase - wave.shift_phase);
}

}  // namespace

std::vector<double> project(const support::Cube& map, double voxel, const Scene& scene,
                            const ProjectionMethod& method) {
  const int radius = method.radius > 0 ? method.radius : map.box;
  const PaddedTransform transform(map, radius);
  std::vector<double> images;
  for (const Shot& shot : scene.shots) {
    const Group& group = scene.groups[shot.group];
    const Range range{-group.box / 2, group.box / 2};
    Values spectrum;
    for (int v = range.first; v <= range.last; ++v) {
      for (int u = range.first; u <= range.last; ++u) {
        const Wave wave(group, shot, shot.flip ? -u : u, v, group.box);
        const double width = 2 * map.box * voxel;
        const Point k = rotated(shot.to_volume(), {wave.sx * width, wave.sy * width, 0});
        const bool counts = 4 * (u * u + v * v) <= group.box * group.box &&
                            std::hypot(k[0], k[1], k[2]) <= radius * (1 + 1e-9);
        // The two ends of an even box are one sample.
        const double share = 2 * std::max(std::abs(u), std::abs(v)) == group.box ? 0.5 : 1;
        spectrum.push_back(counts ? share * std::pow(voxel / group.pixel / group.box, 2) *
                                        optics_of(group, wave, method) * transform.at(k)
                                  : 0);
      }
    }
    for (const Complex& pixel : dft(spectrum, 2, range, centred_range(group.box), group.box))
      images.push_back(method.voxel_length * pixel.real());
  }
  return images;
}

}  // namespace reference
