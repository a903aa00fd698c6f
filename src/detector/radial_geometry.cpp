#include "detector/radial_geometry.hpp"

#include "base/maths/rotation.hpp"
#include "detector/detector.hpp"

namespace asterism::detector {

RadialGeometry make_geometry(const Poni& poni, const Detector& detector, int width, int height,
                             const Unit& unit) {
  const Matrix3 turn = rotation_about(Vector3::UnitZ(), poni.rotation[2]) *
                       rotation_about(Vector3::UnitY(), -poni.rotation[1]) *
                       rotation_about(Vector3::UnitX(), -poni.rotation[0]);
  const auto row = [&](int i) { return std::array{turn(i, 0), turn(i, 1), turn(i, 2)}; };
  // The laboratory's x is pyFAI's second axis, and its y the first.
  RadialGeometry geometry{.surface = surface_of(poni, detector, width, height),
                          .distance = poni.distance,
                          .rotation = {row(1), row(0), row(2)},
                          .thickness = poni.sensor_thickness,
                          .quantity = unit.quantity,
                          .corrects_solid_angle = true};
  take_wavelength(poni, unit, geometry);
  return geometry;
}

void take_wavelength(const Poni& poni, const Unit& unit, RadialGeometry& geometry) {
  geometry.attenuation = poni.parallax ? attenuation_of(poni) : 0;
  geometry.scale = unit.factor * std::pow(1e10 * poni.wavelength.value_or(1), unit.power);
}

}  // namespace asterism::detector
