#pragma once

#include <span>

#include "io/particles/particles.hpp"
#include "io/plots/png.hpp"

namespace asterism::cryo {

/// The number of images in each direction of view. It is Lambert's equal-area projection of a
/// hemisphere, because opposite views give the same section: z is in the middle, and the plane of x
/// and y is the rim.
class ViewHistogram {
 public:
  void add(std::span<const io::ParticleImage> images);

  /// Adds a square in which unseen directions are black, and the commonest is white.
  void draw_beside(io::Picture& picture) const;

 private:
  static constexpr std::size_t side = 48;
  std::vector<float> counts_ = std::vector<float>(side * side);
};

}  // namespace asterism::cryo
