#include "cryo/optics_phases.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "base/maths/degrees.hpp"

namespace asterism::cryo {
namespace {

using std::numbers::pi;

template <std::size_t size>
Polynomial combination(const std::array<double, size>& coefficients,
                       const std::array<Polynomial, size>& terms) {
  return std::inner_product(coefficients.begin(), coefficients.end(), terms.begin(), Polynomial());
}

}  // namespace

double electron_wavelength(double kilovolts) {
  const double volts = 1e3 * kilovolts;
  return 12.2643247 / std::sqrt(volts * (1 + 0.978466e-6 * volts));
}

// RELION keeps beam tilt apart from the other odd terms, and merges it in this way.
std::array<double, 6> odd_coefficients(const io::OpticsGroup& optics) {
  std::array<double, 6> c = optics.odd_zernike;
  if (!optics.has_beam_tilt) return c;
  const double wavelength = electron_wavelength(optics.kilovolts);
  for (const std::size_t axis : {0U, 1U}) {
    const double coma = optics.coma[axis] + 1e4 * optics.cs_millimetres * optics.beam_tilt[axis];
    c[4 - axis] = -2 * pi / 3 * wavelength * wavelength * coma;
  }
  c[1] += 2 * c[4];
  c[0] += 2 * c[3];
  return c;
}

void write_envelope(const io::ParticleImage& particle, const io::OpticsGroup& optics, double width,
                    ctf::Filter& filter) {
  using std::numbers::log2e;
  const double per_r2 = log2e / (width * width);
  filter.scale = particle.ctf_scale;
  filter.decay = static_cast<float>(-particle.b_factor / 4 * per_r2);
  if (particle.dose > 0) {
    filter.dose_decay = static_cast<float>(-particle.dose / 2 * log2e);
    filter.critical_scale = static_cast<float>(0.245 * std::pow(width, 1.665));
  }
  if (optics.plate_radius > 0) {
    filter.plate_phase = particle.phase_shift / 360;
    filter.plate_decay =
        static_cast<float>(-per_r2 / (2 * optics.plate_radius * optics.plate_radius));
  } else {
    filter.gamma[0] += particle.phase_shift / 360;
  }
}

OpticsPhases::OpticsPhases(const io::OpticsGroup& optics, int transform_size, bool ctf)
    : transform_size_(transform_size),
      wavelength_(ctf ? electron_wavelength(optics.kilovolts) : 0) {
  const double step = 1 / (transform_size * optics.pixel_size);
  const Polynomial x = step * Polynomial::linear(optics.magnification[0], optics.magnification[1]);
  const Polynomial y = step * Polynomial::linear(optics.magnification[2], optics.magnification[3]);
  round_ = x * x + y * y;
  straight_ = x * x - y * y;
  oblique_ = 2 * (x * y);
  if (!ctf) {
    even_ = pi / 2;
    return;
  }

  // Zernike polynomials by rising n and, within each n, rising m.
  const Polynomial fourth = round_ * round_;
  const Polynomial secondary = 4 * round_ - 3;
  const Polynomial coma = 3 * round_ - 2;
  const Polynomial aberrations = combination(
      optics.even_zernike, {1, oblique_, 2 * round_ - 1, straight_, 2 * (oblique_ * straight_),
                            secondary * oblique_, 6 * fourth - 6 * round_ + 1,
                            secondary * straight_, straight_ * straight_ - oblique_ * oblique_});
  even_ = std::asin(optics.amplitude_contrast) -
          pi / 2 * 1e7 * optics.cs_millimetres * std::pow(wavelength_, 3) * fourth - aberrations;
  odd_ = combination(odd_coefficients(optics), {y, x, x * oblique_ + y * straight_, coma * y,
                                                coma * x, x * straight_ - y * oblique_});
}

Polynomial OpticsPhases::defocus_form(const io::ParticleImage& particle) const {
  const double mean = (static_cast<double>(particle.defocus_u) + particle.defocus_v) / 2;
  const double angle = 2 * radians_per_degree * particle.defocus_angle;
  return mean * round_ +
         (particle.defocus_u - mean) * (std::cos(angle) * straight_ + std::sin(angle) * oblique_);
}

void OpticsPhases::write_phases(const io::ParticleImage& particle, bool shift,
                                ctf::Filter& filter) const {
  const Polynomial gamma = 1 / (2 * pi) * even_ + wavelength_ / 2 * defocus_form(particle);
  gamma.write_degree(0, filter.gamma);
  gamma.write_degree(2, filter.gamma + 1);
  gamma.write_degree(4, filter.gamma + 4);

  Polynomial phase = -1 / (2 * pi) * odd_;
  if (shift)
    phase = phase - 1 / transform_size_ * Polynomial::linear(particle.shift_x, particle.shift_y);
  phase.write_degree(1, filter.phase);
  phase.write_degree(3, filter.phase + 2);
}

}  // namespace asterism::cryo
