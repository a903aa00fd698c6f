#include "io/particles/star_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/maths/degrees.hpp"
#include "io/particles/particle_collector.hpp"

namespace asterism::io {
namespace {

template <std::size_t size>
void read_zernike(const StarReader& table, StarReader::Column column,
                  std::array<double, size>& coefficients) {
  if (!column) return;
  std::vector<double> values = table.numbers(*column);
  while (!values.empty() && values.back() == 0) values.pop_back();
  if (values.size() > size) {
    unsupported_column(table.labels()[*column], "aberrations above the fourth order")
        .raise_in(table);
  }
  values.resize(size);
  std::copy(values.begin(), values.end(), coefficients.begin());
}

double positive(const StarReader& table, std::size_t column) {
  const double value = table.number(column);
  if (value <= 0) table.fail_value(column, "a positive number");
  return value;
}

}  // namespace

OpticsColumns::OpticsColumns(const StarReader& table, bool ctf)
    : pixel_size_(table.find({"rlnImagePixelSize", "rlnPixelSize"})),
      detector_pixel_(table.find({"rlnDetectorPixelSize"})),
      scope_magnification_(table.find({"rlnMagnification"})),
      box_(table.find({"rlnImageSize"})),
      dimensions_(table.find({"rlnImageDimensionality"})),
      magnification_{table.find({"rlnMagMat00"}), table.find({"rlnMagMat01"}),
                     table.find({"rlnMagMat10"}), table.find({"rlnMagMat11"})} {
  if (!ctf) return;
  kilovolts_ = table.find({"rlnVoltage", "ctfVoltage", "CTF_Voltage"});
  cs_ =
      table.find({"rlnSphericalAberration", "ctfSphericalAberration", "CTF_Spherical_aberration"});
  amplitude_contrast_ = table.find({"rlnAmplitudeContrast", "ctfQ0", "CTF_Q0"});
  premultiplied_ = table.find({"rlnCtfDataAreCtfPremultiplied"});
  phase_flipped_ = table.find({"rlnCtfDataArePhaseFlipped"});
  plate_radius_ = table.find({"ctfVPPRadius"});
  tilt_x_ = table.find({"rlnBeamTiltX"});
  tilt_y_ = table.find({"rlnBeamTiltY"});
  odd_zernike_ = table.find({"rlnOddZernike"});
  even_zernike_ = table.find({"rlnEvenZernike"});
  for (const std::string_view label :
       {"ctfChromaticAberration", "ctfEnergyLoss", "ctfLensStability", "ctfConvergenceCone",
        "ctfLongitudinalDisplacement", "ctfTransversalDisplacement", "ctfEnvR0", "ctfEnvR1",
        "ctfEnvR2", "CTF_Chromatic_aberration", "CTF_Energy_loss", "CTF_Lens_stability",
        "CTF_Convergence_cone", "CTF_Longitudinal_displacement", "CTF_Transversal_displacement"}) {
    if (const Column column = table.find({label})) envelope_terms_.push_back(*column);
  }
}

void OpticsColumns::read(const StarReader& table, OpticsGroup& optics) const {
  if (pixel_size_) {
    optics.pixel_size = positive(table, *pixel_size_);
  } else if (detector_pixel_ && scope_magnification_ && optics.pixel_size == 0) {
    optics.pixel_size =
        1e4 * positive(table, *detector_pixel_) / positive(table, *scope_magnification_);
  }
  if (box_) optics.box = table.whole_number(*box_);
  if (dimensions_ && table.whole_number(*dimensions_) != 2) {
    table.fail_value(*dimensions_, "2; subtomograms are not supported");
  }
  for (std::size_t i = 0; i < magnification_.size(); ++i) {
    optics.magnification[i] = table.number_or(magnification_[i], optics.magnification[i]);
  }

  optics.kilovolts = table.number_or(kilovolts_, optics.kilovolts);
  optics.cs_millimetres = table.number_or(cs_, optics.cs_millimetres);
  optics.amplitude_contrast = table.number_or(amplitude_contrast_, optics.amplitude_contrast);
  optics.plate_radius = table.number_or(plate_radius_, optics.plate_radius);
  if (premultiplied_) optics.premultiplied = table.whole_number(*premultiplied_) != 0;
  if (phase_flipped_) optics.phase_flipped = table.whole_number(*phase_flipped_) != 0;
  if (tilt_x_ || tilt_y_) {
    optics.has_beam_tilt = true;
    optics.beam_tilt = {table.number_or(tilt_x_, 0), table.number_or(tilt_y_, 0)};
  }
  read_zernike(table, odd_zernike_, optics.odd_zernike);
  read_zernike(table, even_zernike_, optics.even_zernike);

  std::vector<std::string_view> envelope;
  for (const std::size_t column : envelope_terms_) {
    if (table.number(column) != 0) envelope.emplace_back(table.labels()[column]);
  }
  if (!envelope.empty()) {
    unsupported_column(fmt::to_string(fmt::join(envelope, ",")), "Xmipp's CTF envelope")
        .raise_in(table);
  }
}

DefocusColumns::DefocusColumns(const StarReader& table)
    : u_(table.find({"rlnDefocusU", "ctfDefocusU", "CTF_Defocus_U"})),
      v_(table.find({"rlnDefocusV", "ctfDefocusV", "CTF_Defocus_V"})),
      angle_(table.find({"rlnDefocusAngle", "ctfDefocusAngle", "CTF_Defocus_angle"})),
      phase_shift_(table.find({"rlnPhaseShift"})),
      plate_phase_(table.find({"ctfVPPphaseshift"})),
      b_factor_(table.find({"rlnCtfBfactor"})),
      scale_(table.find({"rlnCtfScalefactor"})),
      root_scale_(table.find({"ctfK", "CTF_K"})) {}

bool DefocusColumns::are_zero(const StarReader& table) const {
  return std::ranges::all_of(
      std::array{u_, v_, phase_shift_, plate_phase_},
      [&](const auto& column) { return !column || to_number(table.text(*column)) == 0.0; });
}

void DefocusColumns::read(const StarReader& table, const OpticsGroup& optics,
                          ParticleImage& particle) const {
  const double defocus = table.number_or(u_, 0);
  particle.defocus_u = static_cast<float>(defocus);
  particle.defocus_v = static_cast<float>(table.number_or(v_, defocus));
  particle.defocus_angle = static_cast<float>(table.number_or(angle_, 0));
  particle.b_factor = static_cast<float>(table.number_or(b_factor_, 0));
  const double root_scale = table.number_or(root_scale_, 1);
  particle.ctf_scale = static_cast<float>(table.number_or(scale_, 1) * root_scale * root_scale);
  // Xmipp's phase plate does nothing without a radius.
  particle.phase_shift = static_cast<float>(
      optics.plate_radius > 0 ? table.number_or(plate_phase_, 0) / radians_per_degree
                              : table.number_or(phase_shift_, 0));
}

}  // namespace asterism::io
