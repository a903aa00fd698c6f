#pragma once

#include "codelets/ctf/filter.hpp"
#include "cryo/polynomial.hpp"
#include "io/particles/particles.hpp"

namespace asterism::cryo {

/// In Å.
double electron_wavelength(double kilovolts);

/// RELION's odd Zernike coefficients, with the beam tilt merged in.
std::array<double, 6> odd_coefficients(const io::OpticsGroup& optics);

/// Sets the filter's envelope and adds its phase shift, after write_phases(). `width` is the length
/// in Å at whose inverse r2 is 1.
void write_envelope(const io::ParticleImage& particle, const io::OpticsGroup& optics, double width,
                    ctf::Filter& filter);

/// The phases that one optics group gives the samples (u, v) of a transform.
class OpticsPhases {
 public:
  /// `transform_size` is the side of the padded image. Without `ctf`, only shifts act.
  OpticsPhases(const io::OpticsGroup& optics, int transform_size, bool ctf);

  /// Sets the filter's gamma and phase.
  void write_phases(const io::ParticleImage& particle, bool shift, ctf::Filter& filter) const;

  /// The particle's defocus times |s|^2, in 1/Å.
  [[nodiscard]] Polynomial defocus_form(const io::ParticleImage& particle) const;

 private:
  double transform_size_;
  double wavelength_;
  /// With s the magnified frequency in 1/Å: |s|^2, and the same times cos and sin of twice its
  /// angle.
  Polynomial round_;
  Polynomial straight_;
  Polynomial oblique_;
  /// In radians: the part of gamma that the whole group shares, and the odd aberrations.
  Polynomial even_;
  Polynomial odd_;
};

}  // namespace asterism::cryo
