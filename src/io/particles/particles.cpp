#include "io/particles/particles.hpp"

#include "io/core/text.hpp"
#include "io/particles/particle_collector.hpp"

namespace asterism::io {
TableName parse_table_name(std::string_view name) {
  TableName parsed;
  std::error_code ignored;
  const std::size_t at = name.find('@');
  if (at < name.find('/') && !std::filesystem::exists(name, ignored)) {
    parsed.block = name.substr(0, at);
    name.remove_prefix(at + 1);
  }
  parsed.path = name;
  parsed.is_cryosparc = extension_of(name) == "cs";
  return parsed;
}

ParticleSet read_particles(std::string_view name, const ParticleRequest& request) {
  const auto [block, path, is_cryosparc] = parse_table_name(name);
  return is_cryosparc ? read_cryosparc_particles(path, request)
                      : read_star_particles(path, block, request);
}

bool has_ctf(std::string_view name, const ParticleRequest& request) {
  const auto [block, path, is_cryosparc] = parse_table_name(name);
  return is_cryosparc ? cryosparc_has_ctf(path, request) : star_has_ctf(path, block, request);
}

}  // namespace asterism::io
