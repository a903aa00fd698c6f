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

  /// Counts a row, and says whether the request selects it.
  /// A `half` of 0 stands for none.
  bool count_row(std::optional<int> half, std::optional<int> class_number);

  /// Returns what is wrong with the optics, if anything.
  [[nodiscard]] std::optional<Finding> add(ParticleRecord record, ParticleImage particle,
                                           std::string_view stack, const OpticsGroup& optics);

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

bool star_has_ctf(const std::filesystem::path& path, const std::optional<std::string>& block,
                  const ParticleRequest& request);

bool cryosparc_has_ctf(const std::filesystem::path& path, const ParticleRequest& request);

/// The refusal of a column that would change the map in a way that no operation knows.
Finding unsupported_column(std::string_view label, std::string_view meaning);

}  // namespace asterism::io
