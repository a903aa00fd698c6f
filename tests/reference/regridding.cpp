#include "reference/regridding.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

namespace reference {

std::string Regridding::flags() const {
  return fmt::format(
      " --pixel-size {} --distance {} --beam {},{} --shape {} --scale {} --oversampling-img {} "
      "--oversampling-rot {} ",
      pixel_size, distance, beam_x, beam_y, side, scale, per_side, turns);
}

Volume Regridding::regrid(const Stack& frames) const {
  const std::vector<double> zeros(static_cast<std::size_t>(std::pow(side, 3)));
  Volume volume{zeros, zeros};
  const double focus = distance / pixel_size;
  const auto offset = [](int i, int n) { return (i - (n - 1) / 2.0) / n; };
  for (int turn = 0; turn < frames.pages() * turns; ++turn) {
    const int frame = turn / turns;
    const double angle =
        (angles.at(static_cast<std::size_t>(frame)) + angle_step * offset(turn % turns, turns)) *
        std::numbers::pi / 180;
    const double cosine = std::cos(angle), sine = std::sin(angle);
    for (int pixel = 0; pixel < frames.width * frames.height; ++pixel) {
      const double value = frames(frame, 0, pixel);
      if (!std::isfinite(value) || (!mask.empty() && mask[static_cast<std::size_t>(pixel)] != 0))
        continue;
      const int row = pixel / frames.width;
      for (int sample = 0; sample < per_side * per_side; ++sample) {
        const double x = pixel % frames.width + offset(sample % per_side, per_side) - beam_x;
        const double y = row + offset(sample / per_side, per_side) - beam_y;
        const double shortened = focus / std::sqrt(focus * focus + x * x + y * y);
        const double ex = x * shortened, ez = focus * (shortened - 1);
        double voxel = 0;
        for (const double q : {ez * cosine - ex * sine, y * shortened, ex * cosine + ez * sine}) {
          const double index = std::floor(q / scale + 0.5) + std::floor(side / 2.0);
          voxel = index >= 0 && index < side ? voxel * side + index : NAN;
        }
        if (std::isnan(voxel)) continue;
        volume.means[static_cast<std::size_t>(voxel)] += value;
        volume.counts[static_cast<std::size_t>(voxel)] += 1;
      }
    }
  }
  for (std::size_t i = 0; i < zeros.size(); ++i) volume.means[i] /= volume.counts[i];
  return volume;
}

}  // namespace reference
