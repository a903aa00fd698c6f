#include "reference/regridding.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

namespace reference {
namespace {

// By the right-hand rule.
Triple turned(const Triple& point, Triple axis, double radians) {
  const double length = std::hypot(axis[0], axis[1], axis[2]);
  for (double& part : axis) part /= length;
  const double along = axis[0] * point[0] + axis[1] * point[1] + axis[2] * point[2];
  const double cosine = std::cos(radians), sine = std::sin(radians);
  Triple result{};
  for (std::size_t i = 0; i < 3; ++i) {
    const std::size_t j = (i + 1) % 3, k = (i + 2) % 3;
    result[i] = point[i] * cosine + (axis[j] * point[k] - axis[k] * point[j]) * sine +
                axis[i] * along * (1 - cosine);
  }
  return result;
}

constexpr double degree = std::numbers::pi / 180;

Calibration calibration_of(const Regridding& m) {
  const double p = m.pixel_size;
  return m.calibration.value_or(
      Calibration{p, p, m.distance, (m.beam_y + 0.5) * p, (m.beam_x + 0.5) * p, 0, 0, 0});
}

/// Where a rotation takes x, y and z.
using Basis = std::array<Triple, 3>;
constexpr Basis unturned = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

Basis turned(Basis basis, const Triple& axis, double radians) {
  for (Triple& vector : basis) vector = turned(vector, axis, radians);
  return basis;
}

Triple combined(const Basis& basis, const Triple& parts) {
  Triple sum{};
  for (std::size_t i = 0; i < 3; ++i)
    sum[i] = parts[0] * basis[0][i] + parts[1] * basis[1][i] + parts[2] * basis[2][i];
  return sum;
}

Basis detector_axes(const Regridding& m) {
  const Calibration c = calibration_of(m);
  Basis basis =
      turned(turned(turned(unturned, {0, 1, 0}, c.rot1), {1, 0, 0}, c.rot2), {0, 0, -1}, c.rot3);
  for (std::size_t circle = m.arm.size(); circle-- > 0;) {
    const auto& [name, angle] = m.arm[circle];
    basis = turned(basis, unturned.at(static_cast<std::size_t>(name[0] - 'x')),
                   (name[1] == '+' ? angle : -angle) * degree);
  }
  return basis;
}

// The scattered wave vector less the incident one, in the laboratory and in 1/Å.
Triple q_in_laboratory(const Regridding& m, const Basis& detector, const Stack& frames, double row,
                       double column) {
  const Calibration c = calibration_of(m);
  const double u = c.orientation <= 2 ? frames.height - row - 0.5 : row + 0.5;
  const double v = c.orientation % 3 == 1 ? frames.width - column - 0.5 : column + 0.5;
  Triple place = {u * c.pixel1 - c.poni1, v * c.pixel2 - c.poni2, 0};
  if (m.warp) place = m.warp(static_cast<int>(std::lround(column)), place);
  const auto [x, y, z] = combined(detector, {place[1], place[0], place[2] + c.distance});
  const double k = 2e-10 * std::numbers::pi / c.wavelength;
  const double length = std::sqrt(x * x + y * y + z * z);
  return {k * x / length, k * y / length, k * (z / length - 1)};
}

double offset(int i, int n) { return (i - (n - 1) / 2.0) / n; }

}  // namespace

std::string Regridding::flags() const {
  std::string text = fmt::format(" --oversampling-img {} --oversampling-rot {} ", per_side, turns);
  text += calibration ? "--poni setup.poni "
                      : fmt::format("--pixel-size {} --distance {} --beam {},{} ", pixel_size,
                                    distance, beam_x, beam_y);
  text += size ? fmt::format("--shape {},{},{} ", (*size)[2], (*size)[1], (*size)[0])
               : fmt::format("--shape {} ", side);
  text += voxel_size ? fmt::format("--voxel-size {} ", fmt::join(*voxel_size, ","))
                     : fmt::format("--scale {} ", scale);
  if (centre) text += fmt::format("--center {} ", fmt::join(*centre, ","));
  if (axis != Regridding().axis) text += fmt::format("--axis {} ", fmt::join(axis, ","));
  std::vector<std::string> circles;
  circles.reserve(arm.size());
  for (const auto& [name, angle] : arm) circles.push_back(fmt::format("{}:{}", name, angle));
  return arm.empty() ? text : text + fmt::format("--arm {} ", fmt::join(circles, ","));
}

Triple Regridding::q_of(const Stack& frames, double row, double column, double angle) const {
  return turned(q_in_laboratory(*this, detector_axes(*this), frames, row, column), axis,
                -angle * degree);
}

Volume Regridding::regrid(const Stack& frames) const {
  const Calibration c = calibration_of(*this);
  const double width =
      scale * 2e-10 * std::numbers::pi * std::min(c.pixel1, c.pixel2) / (c.wavelength * c.distance);
  const Triple voxel = voxel_size.value_or(Triple{width, width, width});
  const Triple middle = centre.value_or(Triple{});
  const std::array sides = size.value_or(std::array{side, side, side});
  const Basis detector = detector_axes(*this);
  std::vector<Basis> bases;
  for (int turn = 0; turn < frames.pages() * turns; ++turn) {
    const double angle = -degree * (angles.at(static_cast<std::size_t>(turn / turns)) +
                                    angle_step * offset(turn % turns, turns));
    bases.push_back(turned(unturned, axis, angle));
  }
  const auto or_else = [](const std::vector<double>& values, int i, double otherwise) {
    return values.empty() ? otherwise : values.at(static_cast<std::size_t>(i));
  };

  std::vector<double> normalisation(static_cast<std::size_t>(sides[0] * sides[1] * sides[2]));
  Volume volume{normalisation, normalisation};
  for (int sample = 0; sample < frames.width * frames.height * per_side * per_side; ++sample) {
    const int pixel = sample / (per_side * per_side), row = pixel / frames.width;
    if (or_else(mask, pixel, 0) != 0) continue;
    const Triple q = q_in_laboratory(*this, detector, frames,
                                     row + offset(sample / per_side % per_side, per_side),
                                     pixel % frames.width + offset(sample % per_side, per_side));
    for (int turn = 0; const Basis& basis : bases) {
      const int frame = turn++ / turns;
      const double signal = frames(frame, 0, pixel) - or_else(dark, pixel, 0);
      const double sensitivity = or_else(flat, pixel, 1), flux = or_else(monitor, frame, 1);
      if (!std::isfinite(signal) || !(sensitivity > 0) || flux <= 0) continue;
      const Triple in_sample = combined(basis, q);
      double place = 0;
      for (const std::size_t i : {2U, 1U, 0U}) {
        const double index =
            std::floor((in_sample[i] - middle[i]) / voxel[i] + 0.5) + std::floor(sides[i] / 2.0);
        place = index >= 0 && index < sides[i] ? place * sides[i] + index : NAN;
      }
      if (std::isnan(place)) continue;
      volume.means[static_cast<std::size_t>(place)] += signal;
      normalisation[static_cast<std::size_t>(place)] += sensitivity * flux;
      volume.counts[static_cast<std::size_t>(place)] += 1;
    }
  }
  for (std::size_t i = 0; i < normalisation.size(); ++i) volume.means[i] /= normalisation[i];
  return volume;
}

}  // namespace reference
