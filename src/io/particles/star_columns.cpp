#include "io/particles/star_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/maths/degrees.hpp"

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

bool has_poses(const StarReader& table) {
  return table.find({"rlnAngleRot", "angleRot"}).has_value();
}

bool is_optics_table(const StarReader& table) {
  return table.find({"rlnOpticsGroup"}) && !image_column(table) && !has_poses(table) &&
         !table.find({"rlnTomoName"});
}

}  // namespace

void fail_tilt_series(const std::filesystem::path& path) {
  fail_input("{} has particles of tilt series; expected particles with one image each",
             path.string());
}

void find_particle_table(StarReader& table, const std::optional<std::string>& block,
                         const ParticleRequest& request) {
  const bool needs_images = request.images;
  while (table.next_table()) {
    if (block && *block != table.block()) continue;
    if (table.find({"rlnTomoVisibleFrames"}) ||
        (table.find({"rlnTomoName"}) && !image_column(table))) {
      if (table.find({"rlnTomoTiltSeriesPixelSize"}))
        fail_input("{} lists tomograms; expected particles", table.path().string());
      if (!request.takes_tilt_series) fail_tilt_series(table.path());
      throw Finding(fmt::format("{} has particles of tilt series, but not their tomograms",
                                table.path().string()),
                    Finding::Cause::no_tomograms);
    }
    if (image_column(table) || (!needs_images && has_poses(table))) return;
  }
  fail_input("{} has no {} with an {} column", table.path().string(),
             block ? fmt::format("block data_{}", *block) : "table",
             needs_images ? "rlnImageName or image" : "rlnAngleRot or angleRot");
}

std::string_view read_image_name(const StarReader& table, std::size_t column,
                                 ParticleImage& image) {
  const std::string_view name = table.text(column);
  const std::size_t at = name.find_first_not_of("-0123456789");
  if (at == 0 || at == std::string_view::npos || name[at] != '@') return name;
  const auto [end, error] = std::from_chars(name.data(), name.data() + at, image.image);
  if (end != name.data() + at || image.image == 0)
    table.fail_value(column, "an image number counted from 1 before the @");
  // cryoSPARC's exports put this mark before a relative path, and converters keep it.
  return name.substr(name.substr(at).starts_with("@>") ? at + 2 : at + 1);
}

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
    optics.pixel_size = table.positive_number(*pixel_size_);
  } else if (detector_pixel_ && scope_magnification_ && optics.pixel_size == 0) {
    optics.pixel_size = 1e4 * table.positive_number(*detector_pixel_) /
                        table.positive_number(*scope_magnification_);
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

void OpticsTable::note(const OpticsColumns& columns) {
  has_voltage = has_voltage || columns.has_voltage();
  has_cs = has_cs || columns.has_cs();
  has_amplitude_contrast = has_amplitude_contrast || columns.has_amplitude_contrast();
}

const OpticsGroup& OpticsTable::of_row(const StarReader& table, std::size_t column) const {
  const auto found = groups.find(table.whole_number(column));
  if (found == groups.end()) table.fail_value(column, "a group of the optics table");
  return found->second;
}

OpticsTable read_optics_table(const std::filesystem::path& path, const ParticleRequest& request,
                              std::size_t end) {
  StarReader table(path, request.ignored_columns);
  bool found = false;
  while (!found && table.next_table() && table.line() < end) found = is_optics_table(table);
  OpticsTable optics;
  if (!found) return optics;

  const OpticsColumns columns(table, request.ctf);
  optics.note(columns);
  const std::size_t number = *table.find({"rlnOpticsGroup"});
  const StarReader::Column mtf = request.ctf ? table.find({"rlnMtfFileName"}) : std::nullopt;
  std::set<std::string, std::less<>> mtf_files;
  while (table.next_row()) {
    const auto [group, is_new] = optics.groups.try_emplace(table.whole_number(number));
    if (!is_new) table.fail(fmt::format("optics group {} appears twice", group->first));
    columns.read(table, group->second);
    if (optics.groups.size() == 1) optics.first = group->second;
    if (mtf && mtf_files.emplace(table.text(*mtf)).second && mtf_files.size() > 1) {
      unsupported_column("rlnMtfFileName", "different detectors").raise_in(table);
    }
  }
  return optics;
}

SelectionColumns::SelectionColumns(const StarReader& table, const ParticleRequest& request)
    : enabled_(table.find({"enabled", "rlnEnabled"})) {
  using enum Finding::Cause;
  const auto require = [&](std::string_view relion, std::string_view xmipp, Finding::Cause cause) {
    if (const StarReader::Column column = table.find({relion, xmipp})) return column;
    throw Finding(fmt::format("{} has no {} column", table.path().string(),
                              is_from_xmipp(table) ? xmipp : relion),
                  cause);
  };
  if (request.weights) weight_ = require("weight", "weight", weight_column);
  if (request.figure_of_merit)
    merit_ = require("rlnParticleFigureOfMerit", "rlnParticleFigureOfMerit", merit_column);
  if (request.halves) half_ = table.find({"rlnRandomSubset"});
  if (request.subset) half_ = require("rlnRandomSubset", "rlnRandomSubset", half_column);
  if (request.needs_classes())
    class_ = require("rlnClassNumber", "ref3d", request.each_class ? classes_column : class_column);
  for (const auto& [label, wanted] : request.values)
    values_.emplace_back(table.require(label, "the selection"), &wanted);
}

std::optional<ParticleRecord> SelectionColumns::count_row(const StarReader& table,
                                                          ParticleCollector& collector) const {
  const auto whole_number = [&](StarReader::Column column) {
    return column ? std::optional(table.whole_number(*column)) : std::nullopt;
  };
  const std::optional<int> half = whole_number(half_);
  if (half && (*half < 0 || *half > 2)) table.fail_value(*half_, "1 or 2");
  const std::optional<ParticleRecord> record = collector.count_row(half, whole_number(class_));
  if (!record || table.number_or(enabled_, 1) <= 0) return std::nullopt;
  if (record->class_number < 0) table.fail_value(*class_, "a class of 0 or more");
  for (const auto& [column, wanted] : values_) {
    if (!is_among(table.text(column), *wanted)) return std::nullopt;
  }
  return record;
}

float SelectionColumns::weight(const StarReader& table) const {
  double product = 1;
  for (const StarReader::Column column : {weight_, merit_}) {
    const double factor = table.number_or(column, 1);
    if (factor < 0) table.fail_value(*column, "a weight of 0 or more");
    product *= factor;
  }
  return static_cast<float>(product);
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
