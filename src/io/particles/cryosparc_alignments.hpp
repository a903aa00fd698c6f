#pragma once

#include "io/particles/cryosparc_records.hpp"

namespace asterism::io {

/// The 3-D alignments of a .cs file. A refinement writes one for each particle, in alignments3D. A
/// job with classes writes one for each class, in alignments3D_multi or alignments_class_K, and the
/// likeliest counts.
class CryosparcAlignments {
 public:
  CryosparcAlignments(const CryosparcRecords& records, const ParticleRequest& request);

  /// The fields of one class. `number` is its place in those that hold every class.
  struct Alignment {
    using Field = CryosparcRecords::Field;

    Alignment(const CryosparcRecords& records, const std::string& prefix, std::size_t place);

    /// Sets the angles and the shift, and multiplies the CTF's scale by the particle's own.
    void read(const OpticsGroup& optics, ParticleImage& particle) const;

    std::string name;
    std::size_t number;
    Field pose, shift, pixel_size, scale, posterior, split, class_number;
  };

  [[nodiscard]] const std::vector<Alignment>& all() const { return all_; }

  /// For the current record.
  [[nodiscard]] const Alignment& likeliest() const;

 private:
  std::vector<Alignment> all_;
};

}  // namespace asterism::io
