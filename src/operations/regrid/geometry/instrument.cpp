#include "operations/regrid/geometry/instrument.hpp"

#include <fmt/ranges.h>

#include "base/checks.hpp"
#include "base/log.hpp"
#include "base/maths/degrees.hpp"
#include "io/core/text.hpp"

namespace asterism::regrid {
namespace {

// With the least scale, the kernels' numbers then stay whole in single precision.
constexpr double farthest_beam = 1e5;

// A word such as "y-", or three numbers.
std::optional<Vector3> to_direction(std::string_view text) {
  const std::string word = io::lower_case(io::trimmed(text));
  if (word.size() == 2 && word[0] >= 'x' && word[0] <= 'z' && (word[1] == '+' || word[1] == '-'))
    return (word[1] == '+' ? 1 : -1) * Vector3::Unit(word[0] - 'x');
  const std::vector<std::string_view> parts = io::split_at(word, ",");
  if (parts.size() != 3) return std::nullopt;
  Vector3 direction;
  for (int i = 0; const std::string_view part : parts)
    direction[i++] = io::to_number(io::trimmed(part)).value_or(NAN);
  direction /= direction.norm();
  return direction.allFinite() && !direction.isZero() ? std::optional(direction) : std::nullopt;
}

Vector3 parse_axis(const std::string& text) {
  const std::optional<Vector3> axis = to_direction(text);
  if (!axis) {
    fail_input(
        "`axis` is '{}'; expected x+, x-, y+, y-, z+ or z-, or three numbers that are not all 0",
        text);
  }
  return *axis;
}

Matrix3 parse_arm(const std::string& text) {
  Matrix3 turn = Matrix3::Identity();
  const std::vector<std::string_view> circles = io::split_at(text, ",");
  bool is_valid = !circles.empty();
  for (const std::string_view circle : circles) {
    const std::size_t colon = circle.find(':');
    const std::optional<Vector3> axis = to_direction(circle.substr(0, colon));
    const std::optional<double> angle = io::to_number(io::trimmed(circle.substr(colon + 1)));
    is_valid = is_valid && axis && angle;
    if (axis && angle) turn *= rotation_about(*axis, radians_per_degree * *angle);
  }
  if (!is_valid) {
    fail_input("`arm` is '{}'; expected an axis and degrees for each circle, as in y+:12.5,x-:30",
               text);
  }
  return turn;
}

// Returns the column and row of normal incidence, which a new pixel size leaves as they are.
std::array<double, 2> override_grid(const RegridOptions& o, int width, int height, Poni& poni,
                                    detector::Detector& detector) {
  const auto grid = surface_of(poni, detector, width, height)->even_grid();
  if (!grid) {
    fail_input("{} has pixels that are no flat, even grid, so `{}` cannot place them", poni.name,
               o.beam ? "beam" : "pixel_size");
  }
  if (o.beam && is_tilted(poni, detector, width, height)) {
    fail_input(
        "{} has the rotations {} rad, so `beam` alone cannot place it; leave `beam` out, or give "
        "`distance` too for a detector that is square to the beam",
        poni.name, fmt::join(poni.rotation, ", "));
  }
  const std::array<double, 2> beam = o.beam.value_or(detector::normal_incidence_on(*grid));
  if (o.pixel_size) detector.pixel.fill(*o.pixel_size);
  const auto steps = surface_of(poni, detector, width, height)->even_grid().value().step;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const double pixel = std::abs(steps[axis]);
    if (pixel != o.pixel_size.value_or(pixel)) {
      fail_input("`pixel_size` is {}, but the detector's own file in {} fixes it at {}",
                 *o.pixel_size, poni.name, pixel);
    }
    const double place = beam[1 - axis] + 0.5;
    poni.poni[axis] = pixel * (poni.reverses(axis) ? (axis == 0 ? height : width) - place : place);
  }
  return beam;
}

}  // namespace

double Instrument::q_per_pixel() const {
  return 2 * std::numbers::pi / (1e10 * wavelength.value() * focus());
}

Matrix3 Instrument::to_sample(double angle) const {
  return rotation_about(axis, -radians_per_degree * angle);
}

std::string Instrument::describe() const {
  const std::string pixels =
      fmt::format("pixels of {:.6g} µm at {:.6g} m", 1e6 * pixel_size, rays.distance);
  if (square) return fmt::format("{}, beam at {:.6g}", pixels, fmt::join(square->beam, ","));
  return fmt::format("{}, on a detector whose normal is {:.6g} degrees from the beam", pixels,
                     std::acos(std::clamp(rays.rotation[2][2], -1.0, 1.0)) / radians_per_degree);
}

Instrument make_instrument(const RegridOptions& o, Poni poni, detector::Detector detector,
                           int width, int height, const RunOptions& run) {
  poni.distance = o.distance.value_or(poni.distance);
  if (o.distance && o.beam) {
    if (is_tilted(poni, detector, width, height))
      log(run, LogLevel::info, "`distance` and `beam` replace the rotations of {}", poni.name);
    poni.rotation = {};
  }
  std::optional<std::array<double, 2>> beam;
  if (o.beam || o.pixel_size) beam = override_grid(o, width, height, poni, detector);

  Instrument instrument{
      width,
      height,
      make_geometry(poni, detector, width, height, detector::unit_named("2th_rad")),
      std::ranges::min(detector.pixel),
      std::nullopt,
      find_placement(poni, detector, width, height),
      parse_axis(o.axis)};
  if (instrument.square) {
    instrument.pixel_size = instrument.square->pixel_size;
    instrument.square->beam = beam.value_or(instrument.square->beam);
    for (const double place : instrument.square->beam)
      check_range("`beam`", place, -farthest_beam, farthest_beam);
  }
  if (instrument.focus() < 1 || instrument.focus() > 1e9) {
    fail_input(
        "`distance` {} is {:.3g} times `pixel_size` {}; expected 1 to 1e9, with both in metres",
        poni.distance, instrument.focus(), instrument.pixel_size);
  }
  if (const Matrix3 arm = o.arm ? parse_arm(*o.arm) : Matrix3::Identity(); !arm.isIdentity(1e-14)) {
    auto& rows = instrument.rays.rotation;
    for (std::size_t i = 0; i < 3; ++i) {
      const Vector3 column = arm * Vector3(rows[0][i], rows[1][i], rows[2][i]);
      std::tie(rows[0][i], rows[1][i], rows[2][i]) = std::tuple(column[0], column[1], column[2]);
    }
    instrument.square.reset();
  }
  return instrument;
}

}  // namespace asterism::regrid
