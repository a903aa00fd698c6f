#pragma once

#include "reference/cryo/scene.hpp"

namespace reference {

struct ProjectionMethod {
  bool has_ctf = true;
  bool phase_flipped = false;
  bool intact_first_peak = false;
  /// Of the padded transform; 0 is Nyquist.
  int radius = 0;
  /// How often a voxel counts along a ray.
  double voxel_length = 1;
};

/// The images of all shots, one after another, by the steps of docs/guide/project.md.
std::vector<double> project(const support::Cube& map, double voxel, const Scene& scene,
                            const ProjectionMethod& method = {});

}  // namespace reference
