
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/npy.hpp"
#include "io/particle_collector.hpp"
#include "runtime/degrees.hpp"
#include "runtime/fail.hpp"

namespace asterism::io {
namespace {

using Field = const RecordReader::Field*;

// The Rodrigues matrix of a pose is the transpose of RELION's, which is the turn
// Rz(rot) Ry(tilt) Rz(psi). Half angles from the quaternion stay exact at a tilt of 0 or 180.
void set_angles(double x, double y, double z, Particle& particle) {
  const double angle = std::hypot(x, y, z);
  const double scale = angle > 0 ? std::sin(angle / 2) / angle : 0;
  const double w = std::cos(angle / 2);
  const double half_sum = std::atan2(scale * z, w);
  const double half_difference = std::atan2(-scale * x, scale * y);
  particle.rot = (half_sum + half_difference) / radians_per_degree;
  particle.psi = (half_sum - half_difference) / radians_per_degree;
  particle.tilt = 2 * std::atan2(std::abs(scale) * std::hypot(x, y), std::hypot(w, scale * z)) /
                  radians_per_degree;
}

class CryosparcTable {
 public:
  CryosparcTable(const std::filesystem::path& path, const ParticleRequest& request)
      : records_(path), request_(request), collector_(path, request) {
    collector_.set().has_ctf_columns = find("ctf/df1_A") != nullptr;
    if (request.weights || request.figure_of_merit) {
      fail_input("{} has no weights for --weight or --fom_weighting", path.string());
    }
    std::vector<std::string_view> refused = {"ctf/anisomag"};
    if (request.ctf) refused.insert(refused.end(), {"ctf/shift_A", "ctf/trefoil_A", "ctf/tetra_A"});
    for (const std::string_view name : refused) {
      if (const Field field = find(name)) unsupported_.push_back(field);
    }
  }

  ParticleSet read() {
    while (records_.next()) read_record();
    return collector_.finish();
  }

 private:
  [[nodiscard]] Field find(std::string_view name) const {
    const std::vector<std::string>& ignored = request_.ignored_columns;
    return std::find(ignored.begin(), ignored.end(), name) == ignored.end() ? records_.find(name)
                                                                            : nullptr;
  }

  [[nodiscard]] Field require(std::string_view name, std::string_view purpose,
                              bool needed = true) const {
    const Field field = find(name);
    if (field == nullptr && needed) {
      fail_input("{} has no field {}, which {} needs; export the particles with all their results",
                 records_.path().string(), name, purpose);
    }
    return field;
  }

  [[nodiscard]] double number_or(Field field, double fallback, std::size_t element = 0) const {
    return field != nullptr ? records_.number(*field, element) : fallback;
  }

  /// cryoSPARC counts from 0, and RELION from 1.
  [[nodiscard]] std::optional<int> counted_from_one(Field field, int most) const {
    if (field == nullptr) return std::nullopt;
    const double value = records_.number(*field);
    if (value < 0 || value > most) {
      records_.fail(fmt::format("{} is {}; expected 0 to {}", field->name, value, most));
    }
    return static_cast<int>(value) + 1;
  }

  void refuse_higher_aberrations() const {
    std::vector<std::string_view> used;
    for (const Field field : unsupported_) {
      bool is_zero = true;
      for (std::size_t i = 0; i < field->count; ++i) is_zero &= records_.number(*field, i) == 0;
      if (!is_zero) used.emplace_back(field->name);
    }
    if (used.empty()) return;
    records_.fail(unsupported_column(fmt::format("{}", fmt::join(used, ",")),
                                     "optics in a convention that is not published"));
  }

  void read_ctf(Optics& optics, Particle& particle) const {
    optics.kilovolts = records_.number(*kilovolts_);
    optics.cs_millimetres = records_.number(*cs_);
    optics.amplitude_contrast = records_.number(*amplitude_contrast_);
    for (std::size_t axis = 0; axis < 2; ++axis) {
      const double displacement = number_or(tilt_, 0, axis);
      if (displacement == 0) continue;
      const double sine = displacement / (1e7 * optics.cs_millimetres);
      if (!(std::abs(sine) < 1)) records_.fail("ctf/tilt_A is too large for ctf/cs_mm");
      optics.has_beam_tilt = true;
      optics.beam_tilt[axis] = 1e3 * std::asin(sine);
    }
    particle.defocus_u = static_cast<float>(records_.number(*defocus_u_));
    particle.defocus_v = static_cast<float>(number_or(defocus_v_, particle.defocus_u));
    particle.defocus_angle = static_cast<float>(number_or(defocus_angle_, 0) / radians_per_degree);
    particle.phase_shift = static_cast<float>(number_or(phase_shift_, 0) / radians_per_degree);
    particle.b_factor = static_cast<float>(number_or(b_factor_, 0));
    // Imported particles may have a scale of 0, for none.
    const double scale = number_or(ctf_scale_, 1);
    particle.ctf_scale = scale != 0 ? static_cast<float>(scale) : 1;
  }

  void read_record() {
    constexpr int any = std::numeric_limits<int>::max() - 1;
    const std::optional<int> half =
        counted_from_one(request_.halves || request_.subset ? split_ : nullptr, 1);
    if (!collector_.count_row(half, counted_from_one(class_, any))) return;
    refuse_higher_aberrations();

    Optics optics{.pixel_size = number_or(pixel_size_, request_.pixel_size.value_or(0)),
                  .inverted = number_or(sign_, -1) > 0};
    optics.box = counted_from_one(shape_, any).value_or(1) - 1;
    Particle particle{.image = static_cast<std::uint32_t>(*counted_from_one(index_, any)),
                      .half = static_cast<std::uint8_t>(half.value_or(0))};
    set_angles(records_.number(*pose_, 0), records_.number(*pose_, 1), records_.number(*pose_, 2),
               particle);
    // Alignment may have run on binned images.
    const double aligned = number_or(aligned_pixel_size_, 0);
    const double binning = aligned > 0 && optics.pixel_size > 0 ? aligned / optics.pixel_size : 1;
    particle.shift_x = static_cast<float>(binning * number_or(shift_, 0, 0));
    particle.shift_y = static_cast<float>(binning * number_or(shift_, 0, 1));
    if (request_.ctf) read_ctf(optics, particle);

    std::string_view stack = records_.text(*path_);
    if (stack.starts_with('>')) stack.remove_prefix(1);
    if (const auto problem = collector_.add(particle, stack, optics)) records_.fail(*problem);
  }

  RecordReader records_;
  const ParticleRequest& request_;
  ParticleCollector collector_;
  std::vector<Field> unsupported_;

  Field pose_ = require("alignments3D/pose", "a 3-D pose");
  Field path_ = require("blob/path", "an image");
  Field index_ = require("blob/idx", "an image");
  Field shape_ = find("blob/shape");
  Field pixel_size_ = find("blob/psize_A");
  Field sign_ = find("blob/sign");
  Field shift_ = find("alignments3D/shift");
  Field aligned_pixel_size_ = find("alignments3D/psize_A");
  Field split_ = require("alignments3D/split", "--subset", request_.subset.has_value());
  Field class_ = require("alignments3D/class", "--class", request_.class_number.has_value());
  Field defocus_u_ = require("ctf/df1_A", "the CTF", request_.ctf);
  Field kilovolts_ = require("ctf/accel_kv", "the CTF", request_.ctf);
  Field cs_ = require("ctf/cs_mm", "the CTF", request_.ctf);
  Field amplitude_contrast_ = require("ctf/amp_contrast", "the CTF", request_.ctf);
  Field defocus_v_ = find("ctf/df2_A");
  Field defocus_angle_ = find("ctf/df_angle_rad");
  Field phase_shift_ = find("ctf/phase_shift_rad");
  Field b_factor_ = find("ctf/bfactor");
  Field ctf_scale_ = find("ctf/scale");
  Field tilt_ = find("ctf/tilt_A");
};

}  // namespace

ParticleSet read_cryosparc_particles(const std::filesystem::path& path,
                                     const ParticleRequest& request) {
  ParticleSet set = CryosparcTable(path, request).read();
  // Jobs that make no half maps leave the split at 0 throughout.
  if (!request.subset &&
      std::ranges::all_of(set.particles, [](const Particle& p) { return p.half == 1; })) {
    for (Particle& particle : set.particles) particle.half = 0;
  }
  return set;
}

}  // namespace asterism::io
