#pragma once

#include <vector>

#include "asterism/simulate.hpp"

namespace asterism::scan {

/// The phantom of a simulated scan, and its exact line integrals. Lengths are voxels, which are as
/// wide as a pixel at the axis.
class SpherePhantom {
 public:
  /// Refuses a source that is not clear of it.
  explicit SpherePhantom(const ScanSimulation& s);

  /// As [row][column].
  [[nodiscard]] std::vector<float> line_integrals(std::size_t view) const;
  /// The attenuation per unit of the simulation's lengths, as [y][x].
  [[nodiscard]] std::vector<float> slice(double z) const;

  /// In degrees.
  std::vector<double> angles;
  /// In that unit.
  double voxel_size;

 private:
  struct Sphere {
    Coordinates centre;
    double radius;
    /// On top of any sphere around it.
    double attenuation;
  };

  int width_;
  ProjectionGeometry geometry_;
  std::vector<Sphere> spheres_;
};

}  // namespace asterism::scan
