#pragma once

#include "codelets/fourier/spectra/filter.hpp"
#include "cryo/polynomial.hpp"
#include "io/particles/particles.hpp"

namespace asterism::cryo {

/// In Å.
double electron_wavelength(double kilovolts);

/// The phases that one optics group gives the samples (u, v) of a transform.
class OpticsPhases {
 public:
  /// `transform_size` is the side of the padded image. Without `ctf`, only shifts act.
  OpticsPhases(const io::OpticsGroup& optics, int transform_size, bool ctf);

  /// Sets the filter's gamma and phase.
  void write_phases(const io::ParticleImage& particle, bool shift, fourier::Filter& filter) const;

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
