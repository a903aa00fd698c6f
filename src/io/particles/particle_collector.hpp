#pragma once

#include <map>
#include <string_view>
#include <unordered_map>

#include "io/core/finding.hpp"
#include "io/particles/particles.hpp"

namespace asterism::io {

/// The readers' builder of a ParticleSet, which stores each stack name and each OpticsGroup once.
class ParticleCollector {
 public:
  ParticleCollector(std::filesystem::path path, const ParticleRequest& request);

  [[nodiscard]] ParticleSet& set() { return set_; }

  /// Counts a row, and gives its record if the request selects its number, half and class.
  /// A `half` of 0 stands for none.
  std::optional<ParticleRecord> count_row(std::optional<int> half, std::optional<int> class_number);

  /// Without a record, it is a further image of the last particle. Returns what is wrong with the
  /// optics, if anything.
  [[nodiscard]] std::optional<Finding> add(const std::optional<ParticleRecord>& record,
                                           ParticleImage particle, std::string_view stack,
                                           const OpticsGroup& optics);

  ParticleSet finish();

 private:
  [[nodiscard]] std::optional<Finding> problem_with(const OpticsGroup& optics) const;
  void resolve_halves();

  const ParticleRequest& request_;
  /// By half, of all rows.
  std::array<std::size_t, 3> rows_in_{};
  ParticleSet set_;
  std::unordered_map<std::string, std::uint32_t> stack_numbers_;
  std::map<OpticsGroup, std::uint32_t> optics_numbers_;
};

ParticleSet read_star_particles(const std::filesystem::path& path,
                                const std::optional<std::string>& block,
                                const ParticleRequest& request);

ParticleSet read_cryosparc_particles(const std::filesystem::path& path,
                                     const ParticleRequest& request);

/// The two tables of particles in tilt series.
struct TomoFiles {
  std::filesystem::path particles;
  std::filesystem::path tomograms;
};

/// Nothing unless the file is an optimisation set, or the request names the tomograms.
std::optional<TomoFiles> find_tomo_files(const std::filesystem::path& path,
                                         const ParticleRequest& request);

ParticleSet read_tomo_particles(const TomoFiles& files, const ParticleRequest& request);

bool star_has_ctf(const std::filesystem::path& path, const std::optional<std::string>& block,
                  const ParticleRequest& request);

bool cryosparc_has_ctf(const std::filesystem::path& path, const ParticleRequest& request);

/// Whether a cell has one of these values, as the same text or the same number.
bool is_among(std::string_view cell, const std::vector<std::string>& values);

/// The refusal of a column that would change the map in a way that no operation knows.
Finding unsupported_column(std::string_view label, std::string_view meaning);

}  // namespace asterism::io
