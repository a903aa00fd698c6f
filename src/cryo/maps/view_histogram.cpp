#include "cryo/maps/view_histogram.hpp"

#include <algorithm>
#include <cmath>

#include "cryo/pose.hpp"

namespace asterism::cryo {

void ViewHistogram::add(std::span<const io::ParticleImage> images) {
  const auto bin = [](double place) {
    return std::min(static_cast<std::size_t>((1 + place) / 2 * side), side - 1);
  };
  for (const io::ParticleImage& image : images) {
    const Vector3 beam = pose_of(image).row(2);
    const Vector3 place = (beam.z() < 0 ? -1 : 1) / std::sqrt(1 + std::abs(beam.z())) * beam;
    ++counts_[bin(-place.y()) * side + bin(place.x())];
  }
}

void ViewHistogram::draw_beside(io::Picture& picture) const {
  constexpr float surroundings = 0.15F;
  constexpr float faintest = 0.25F;
  const float most = std::ranges::max(counts_);
  const auto from_middle = [](std::size_t i) {
    return (2 * static_cast<double>(i) + 1) / side - 1;
  };
  std::vector<float> shades(counts_.size());
  for (std::size_t i = 0; i < shades.size(); ++i) {
    if (counts_[i] > 0) {
      shades[i] = std::lerp(faintest, 1.0F, counts_[i] / most);
    } else if (std::hypot(from_middle(i % side), from_middle(i / side)) > 1) {
      shades[i] = surroundings;
    }
  }
  picture.add_square(shades, side);
}

}  // namespace asterism::cryo
