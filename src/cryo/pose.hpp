#pragma once

#include "base/maths/degrees.hpp"
#include "base/maths/rotation.hpp"
#include "io/particles/particles.hpp"

namespace asterism::cryo {

/// The ZYZ matrix of RELION and Xmipp. Its rows are the image's x and y axes and the beam.
inline Matrix3 pose_of(const io::ParticleImage& image) {
  return (rotation_about(Vector3::UnitZ(), image.rot * radians_per_degree) *
          rotation_about(Vector3::UnitY(), image.tilt * radians_per_degree) *
          rotation_about(Vector3::UnitZ(), image.psi * radians_per_degree))
      .transpose();
}

}  // namespace asterism::cryo
