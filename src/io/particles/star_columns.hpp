#pragma once

#include <array>
#include <vector>

#include "io/particles/particles.hpp"
#include "io/particles/star.hpp"

// The columns of RELION's and Xmipp's tables, under their present and their older labels.

namespace asterism::io {

/// The columns of the optics, which may stand in an optics table, in each row, or in one of Xmipp's
/// CTF files.
class OpticsColumns {
 public:
  /// Without `ctf`, what only the CTF needs is neither read nor checked.
  OpticsColumns(const StarReader& table, bool ctf);

  /// Overwrites what the current row gives.
  void read(const StarReader& table, OpticsGroup& optics) const;

  [[nodiscard]] bool has_voltage() const { return kilovolts_.has_value(); }
  [[nodiscard]] bool has_cs() const { return cs_.has_value(); }
  [[nodiscard]] bool has_amplitude_contrast() const { return amplitude_contrast_.has_value(); }

 private:
  using Column = StarReader::Column;

  Column pixel_size_, detector_pixel_, scope_magnification_, box_, dimensions_;
  std::array<Column, 4> magnification_;
  Column kilovolts_, cs_, amplitude_contrast_, premultiplied_, phase_flipped_, plate_radius_;
  Column tilt_x_, tilt_y_, odd_zernike_, even_zernike_;
  std::vector<std::size_t> envelope_terms_;
};

/// The columns of a particle's own part of the CTF.
class DefocusColumns {
 public:
  explicit DefocusColumns(const StarReader& table);

  [[nodiscard]] bool has_defocus() const { return u_.has_value(); }
  [[nodiscard]] bool has_defocus_v() const { return v_.has_value(); }

  /// Whether the current row has neither a defocus nor a phase shift.
  [[nodiscard]] bool are_zero(const StarReader& table) const;

  /// Needs has_defocus().
  void read(const StarReader& table, const OpticsGroup& optics, ParticleImage& particle) const;

 private:
  StarReader::Column u_, v_, angle_, phase_shift_, plate_phase_, b_factor_, scale_, root_scale_;
};

}  // namespace asterism::io
