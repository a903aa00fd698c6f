#include "io/particles/cryosparc_alignments.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/maths/degrees.hpp"

namespace asterism::io {
namespace {

constexpr std::size_t most_classes = 1000;

// The Rodrigues matrix of a pose is the transpose of RELION's, which is the turn
// Rz(rot) Ry(tilt) Rz(psi). Half angles from the quaternion stay exact at a tilt of 0 or 180.
void set_angles(double x, double y, double z, ParticleImage& particle) {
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

}  // namespace

CryosparcAlignments::Alignment::Alignment(const CryosparcRecords& records,
                                          const std::string& prefix, std::size_t place)
    : name(prefix),
      number(place),
      pose(records.require(prefix + "/pose", "a 3-D pose")),
      shift(records.find(prefix + "/shift")),
      pixel_size(records.find(prefix + "/psize_A")),
      scale(records.find(prefix + "/alpha")),
      posterior(records.find(prefix + "/class_posterior")),
      split(records.find(prefix + "/split")),
      class_number(records.find(prefix + "/class")) {}

void CryosparcAlignments::Alignment::read(const OpticsGroup& optics,
                                          ParticleImage& particle) const {
  // A field that is the same for all classes may be stored once.
  const auto value = [&](const Field& field, std::size_t size, std::size_t element) {
    return field ? field.number((field.field->count > size ? number * size : 0) + element) : 0;
  };
  set_angles(value(pose, 3, 0), value(pose, 3, 1), value(pose, 3, 2), particle);
  // Alignment may have run on binned images.
  const double aligned = value(pixel_size, 1, 0);
  const double binning = aligned > 0 && optics.pixel_size > 0 ? aligned / optics.pixel_size : 1;
  particle.shift_x = static_cast<float>(binning * value(shift, 2, 0));
  particle.shift_y = static_cast<float>(binning * value(shift, 2, 1));
  // Imported particles have a scale of 0, for none.
  if (const double alpha = value(scale, 1, 0); alpha != 0)
    particle.ctf_scale *= static_cast<float>(alpha);
}

CryosparcAlignments::CryosparcAlignments(const CryosparcRecords& records,
                                         const ParticleRequest& request) {
  // A classification also passes on the alignments3D of the refinement before it.
  if (request.class_number || !records.find("alignments3D/pose")) {
    if (const auto poses = records.find("alignments3D_multi/pose")) {
      for (std::size_t k = 0; k < poses.field->count / 3 && k <= most_classes; ++k)
        all_.emplace_back(records, "alignments3D_multi", k);
    } else {
      const auto prefix = [&] { return fmt::format("alignments_class_{}", all_.size()); };
      while (records.find(prefix() + "/pose") && all_.size() <= most_classes)
        all_.emplace_back(records, prefix(), 0);
    }
  }
  if (all_.empty()) all_.emplace_back(records, "alignments3D", 0);
  if (all_.size() > most_classes) {
    fail_input("{} has more than {} classes, which is the limit", records.main().path().string(),
               most_classes);
  }
  for (Alignment& each : all_) {
    each.posterior =
        records.require(each.name + "/class_posterior", "the choice of a pose", all_.size() > 1);
  }
}

const CryosparcAlignments::Alignment& CryosparcAlignments::likeliest() const {
  return *std::ranges::max_element(
      all_, {}, [](const Alignment& each) { return each.posterior.number(each.number); });
}

}  // namespace asterism::io
