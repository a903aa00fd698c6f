#pragma once

#include "base/maths/rotation.hpp"
#include "io/particles/particles.hpp"

namespace asterism::cryo {

inline Matrix3 pose_of(const io::ParticleImage& image) {
  return euler_matrix({image.rot, image.tilt, image.psi});
}

}  // namespace asterism::cryo
