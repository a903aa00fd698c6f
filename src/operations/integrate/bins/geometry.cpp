#include "operations/integrate/bins/geometry.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "detector/sensor.hpp"

namespace asterism::integrate {

RadialGeometry make_geometry(const Poni& poni, const frames::Detector& detector,
                             const Tiling& frame, const Unit& unit) {
  if (unit.power != 0 && !poni.wavelength) {
    fail_input(
        "`unit` {} needs a wavelength, and {} has none; give `wavelength = a length`, or use "
        "2th_deg",
        unit.name, poni.name);
  }
  const auto [first, second, third] = poni.rotation;
  const double c1 = std::cos(first), c2 = std::cos(second), c3 = std::cos(third);
  const double s1 = std::sin(first), s2 = std::sin(second), s3 = std::sin(third);
  RadialGeometry geometry{
      .distance = poni.distance,
      .rotation = {{{c2 * s3, c1 * c3 + s1 * s2 * s3, c3 * s1 - c1 * s2 * s3},
                    {c2 * c3, c3 * s1 * s2 - c1 * s3, -(c1 * c3 * s2 + s1 * s3)},
                    {s2, -c2 * s1, c1 * c2}}},
      .attenuation = poni.parallax ? attenuation_of(poni) : 0,
      .thickness = poni.sensor_thickness,
      .quantity = unit.quantity,
      .scale = unit.factor * std::pow(1e10 * poni.wavelength.value_or(1), unit.power),
      .corrects_solid_angle = true};

  const std::array sides = {static_cast<double>(frame.height), static_cast<double>(frame.width)};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const double pixel = detector.pixel[axis];
    geometry.step[axis] = poni.reverses(axis) ? -pixel : pixel;
    geometry.origin[axis] = (poni.reverses(axis) ? sides[axis] * pixel : 0) - poni.poni[axis];
  }
  return geometry;
}

}  // namespace asterism::integrate
