#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "base/fail.hpp"
#include "base/files/checksum.hpp"
#include "base/maths/degrees.hpp"
#include "base/maths/rotation.hpp"
#include "io/particles/cryosparc_records.hpp"
#include "io/particles/particle_collector.hpp"

namespace asterism::io {
namespace {

using Field = CryosparcRecords::Field;

constexpr std::size_t most_classes = 1000;

// The Rodrigues matrix of a pose is the transpose of RELION's.
Vector3 angles_of(const Vector3& pose) {
  return euler_angles(rotation_about(pose, pose.norm()).transpose());
}

/// The fields of one class's 3-D alignment. `number` is its place in those that hold every class.
struct Alignment {
  const CryosparcRecords& records;
  std::string name;
  std::size_t number;
  Field pose = records.require(name + "/pose", "a 3-D pose");
  Field shift = records.find(name + "/shift");
  Field pixel_size = records.find(name + "/psize_A");
  Field scale = records.find(name + "/alpha");
  Field posterior = records.find(name + "/class_posterior");
  Field split = records.find(name + "/split");
  Field class_number = records.find(name + "/class");

  /// Sets the angles and the shift, and multiplies the CTF's scale by the particle's own.
  void read(const OpticsGroup& optics, ParticleImage& particle) const {
    // A field that is the same for all classes may be stored once.
    const auto value = [&](const Field& field, std::size_t size, std::size_t element) {
      return field ? field.number((field.field->count > size ? number * size : 0) + element) : 0;
    };
    particle.set_angles(angles_of({value(pose, 3, 0), value(pose, 3, 1), value(pose, 3, 2)}));
    // Alignment may have run on binned images.
    const double aligned = value(pixel_size, 1, 0);
    const double binning = aligned > 0 && optics.pixel_size > 0 ? aligned / optics.pixel_size : 1;
    particle.shift_x = static_cast<float>(binning * value(shift, 2, 0));
    particle.shift_y = static_cast<float>(binning * value(shift, 2, 1));
    // Imported particles have a scale of 0, for none.
    if (const double alpha = value(scale, 1, 0); alpha != 0)
      particle.ctf_scale *= static_cast<float>(alpha);
  }
};

// A refinement writes one alignment for each particle, in alignments3D. A job with classes writes
// one for each class, in alignments3D_multi or alignments_class_K, and the likeliest counts.
std::vector<Alignment> find_alignments(const CryosparcRecords& records,
                                       const ParticleRequest& request) {
  std::vector<Alignment> all;
  // A classification also passes on the alignments3D of the refinement before it.
  if (request.needs_classes() || !records.find("alignments3D/pose")) {
    if (const auto poses = records.find("alignments3D_multi/pose")) {
      for (std::size_t k = 0; k < poses.field->count / 3 && k <= most_classes; ++k)
        all.push_back({records, "alignments3D_multi", k});
    } else {
      const auto prefix = [&] { return fmt::format("alignments_class_{}", all.size()); };
      while (records.find(prefix() + "/pose") && all.size() <= most_classes)
        all.push_back({records, prefix(), 0});
    }
  }
  if (all.empty()) all.push_back({records, "alignments3D", 0});
  if (all.size() > most_classes) {
    fail_input("{} has more than {} classes, which is the limit", records.main().path().string(),
               most_classes);
  }
  for (Alignment& each : all) {
    each.posterior =
        records.require(each.name + "/class_posterior", "the choice of a pose", all.size() > 1);
  }
  return all;
}

class CryosparcTable {
 public:
  CryosparcTable(const std::filesystem::path& path, const ParticleRequest& request)
      : records_(path, request), request_(request), collector_(path, request) {
    if (request.weights || request.figure_of_merit) {
      throw Finding(fmt::format("{} has no weights", path.string()), Finding::Cause::no_weights);
    }
    const Alignment& first = alignments_.front();
    records_.require(first.name + "/split", "a half", request.subset.has_value(),
                     Finding::Cause::half_field);
    records_.require(first.name + "/class", "a class",
                     request.needs_classes() && first.name == "alignments3D",
                     Finding::Cause::class_field);
    for (const auto& [label, wanted] : request.values)
      selected_.push_back(records_.require(label, "the selection"));
    ParticleSet& set = collector_.set();
    set.source = MetadataFormat::cryosparc;
    set.labels = {first.name + "/pose", "ctf/df1_A", split_labels(), "ctf/bfactor"};
    if (filament_) set.grouping = Grouping::filament;

    std::vector<std::string_view> refused = {"ctf/anisomag"};
    if (request.ctf) refused.insert(refused.end(), {"ctf/shift_A", "ctf/trefoil_A", "ctf/tetra_A"});
    for (const std::string_view name : refused) {
      if (const Field field = records_.find(name)) unsupported_.push_back(field);
    }
    // The shift was fitted with the tilt, and undoes much of its phase.
    if (request.ctf && tilt_ && records_.is_ignored("ctf/shift_A")) {
      tilt_ = {};
      set.notes.emplace_back(
          "leaving out ctf/tilt_A too, which was fitted together with ctf/shift_A");
    }
  }

  ParticleSet read() {
    while (records_.next()) read_record();
    collector_.set().pose_sources = used_alignments_.size();
    return collector_.finish();
  }

 private:
  static constexpr int any = std::numeric_limits<int>::max() - 1;

  [[nodiscard]] std::string split_labels() const {
    std::set<std::string> labels;
    for (const Alignment& each : alignments_) labels.insert(each.name + "/split");
    return fmt::to_string(fmt::join(labels, ","));
  }

  /// cryoSPARC counts from 0, and RELION from 1.
  static std::optional<int> counted_from_one(const Field& field, int most) {
    if (!field) return std::nullopt;
    const double value = field.number();
    if (value < 0 || value > most) {
      field.file->fail(fmt::format("{} is {}; expected 0 to {}", field.field->name, value, most));
    }
    return static_cast<int>(value) + 1;
  }

  void refuse_higher_aberrations() const {
    std::vector<std::string_view> names;
    for (const Field& field : unsupported_) {
      if (!field.is_zero()) names.emplace_back(field.field->name);
    }
    if (names.empty()) return;
    unsupported_column(fmt::to_string(fmt::join(names, ",")), "optics in an unpublished convention")
        .raise_in(records_.main());
  }

  void read_ctf(OpticsGroup& optics, ParticleImage& particle) const {
    optics.kilovolts = kilovolts_.number();
    optics.cs_millimetres = cs_.number();
    optics.amplitude_contrast = amplitude_contrast_.number();
    optics.has_beam_tilt = !tilt_.is_zero();
    optics.coma = {tilt_.number_or(0, 0), tilt_.number_or(0, 1)};
    particle.defocus_u = static_cast<float>(defocus_u_.number());
    particle.defocus_v = static_cast<float>(defocus_v_.number_or(particle.defocus_u));
    particle.defocus_angle = static_cast<float>(defocus_angle_.number_or(0) / radians_per_degree);
    particle.phase_shift = static_cast<float>(phase_shift_.number_or(0) / radians_per_degree);
    particle.b_factor = static_cast<float>(b_factor_.number_or(0));
    // Imported particles may have a scale of 0, for none.
    if (!ctf_scale_.is_zero()) particle.ctf_scale = static_cast<float>(ctf_scale_.number());
  }

  [[nodiscard]] const Alignment& likeliest() const {
    return *std::ranges::max_element(
        alignments_, {}, [](const Alignment& each) { return each.posterior.number(each.number); });
  }

  [[nodiscard]] bool has_wanted_values() const {
    for (auto field = selected_.begin(); const auto& [label, wanted] : request_.values) {
      const std::string value = field->file->as_text(*field->field);
      if (!is_among(value, wanted)) return false;
      ++field;
    }
    return true;
  }

  void read_record() {
    const Alignment& alignment = alignments_.size() > 1 ? likeliest() : alignments_.front();
    const std::optional<int> class_number =
        alignment.name == "alignments3D" ? counted_from_one(alignment.class_number, any)
                                         : static_cast<int>(&alignment - alignments_.data()) + 1;
    const std::optional<int> half =
        counted_from_one(request_.halves || request_.subset ? alignment.split : Field(), 1);
    std::optional<ParticleRecord> record = collector_.count_row(half, class_number);
    if (!record || !has_wanted_values()) return;
    refuse_higher_aberrations();
    used_alignments_.insert(&alignment);

    OpticsGroup optics{.pixel_size = pixel_size_.is_zero() ? request_.pixel_size.value_or(0)
                                                           : pixel_size_.number(),
                       .inverted = sign_.number_or(-1) > 0};
    optics.box = counted_from_one(shape_, any).value_or(1) - 1;
    ParticleImage particle{.image = static_cast<std::uint32_t>(*counted_from_one(index_, any))};
    if (request_.ctf) read_ctf(optics, particle);
    if (bool& omits = collector_.set().omits_ctf; !request_.ctf && !omits)
      omits = defocus_u_ && !(defocus_u_.is_zero() && phase_shift_.is_zero());
    alignment.read(optics, particle);
    if (filament_ && request_.halves)
      record->group = checksum(std::to_string(filament_.file->identifier(*filament_.field)));

    std::string_view stack = path_.file->text(*path_.field);
    if (stack.starts_with('>')) stack.remove_prefix(1);
    if (const auto problem = collector_.add(record, particle, stack, optics))
      problem->raise_in(records_.main());
  }

  CryosparcRecords records_;
  const ParticleRequest& request_;
  ParticleCollector collector_;
  std::vector<Alignment> alignments_ = find_alignments(records_, request_);
  std::set<const Alignment*> used_alignments_;
  std::vector<Field> unsupported_;
  /// For each of the request's values.
  std::vector<Field> selected_;

  Field path_ = records_.require("blob/path", "an image");
  Field index_ = records_.require("blob/idx", "an image");
  Field shape_ = records_.find("blob/shape");
  Field pixel_size_ = records_.find("blob/psize_A");
  Field sign_ = records_.find("blob/sign");
  Field filament_ = records_.find("filament/filament_uid");
  Field defocus_u_ = records_.require("ctf/df1_A", "the CTF", request_.ctf);
  Field kilovolts_ = records_.require("ctf/accel_kv", "the CTF", request_.ctf);
  Field cs_ = records_.require("ctf/cs_mm", "the CTF", request_.ctf);
  Field amplitude_contrast_ = records_.require("ctf/amp_contrast", "the CTF", request_.ctf);
  Field defocus_v_ = records_.find("ctf/df2_A");
  Field defocus_angle_ = records_.find("ctf/df_angle_rad");
  Field phase_shift_ = records_.find("ctf/phase_shift_rad");
  Field b_factor_ = records_.find("ctf/bfactor");
  Field ctf_scale_ = records_.find("ctf/scale");
  Field tilt_ = records_.find("ctf/tilt_A");
};

}  // namespace

ParticleSet read_cryosparc_particles(const std::filesystem::path& path,
                                     const ParticleRequest& request) {
  return CryosparcTable(path, request).read();
}

bool cryosparc_has_ctf(const std::filesystem::path& path, const ParticleRequest& request) {
  CryosparcRecords records(path, request);
  const Field defocus = records.find("ctf/df1_A");
  const Field phase_shift = records.find("ctf/phase_shift_rad");
  while (defocus && records.next()) {
    if (!defocus.is_zero() || !phase_shift.is_zero()) return true;
  }
  return false;
}

}  // namespace asterism::io
