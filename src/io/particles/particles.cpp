#include "io/particles/particles.hpp"

#include <algorithm>
#include <utility>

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

double ParticleSet::usual_pixel_size() const {
  if (first_group && first_group->pixel_size > 0) return first_group->pixel_size;
  return std::ranges::min(optics, {}, &OpticsGroup::pixel_size).pixel_size;
}

void ParticleSet::erase_images(const std::function<bool(const ParticleImage&)>& is_erased) {
  std::erase_if(images, is_erased);
  std::vector<ParticleRecord> kept;
  for (std::optional<std::uint32_t> last; ParticleImage & image : images) {
    if (std::exchange(last, image.particle) != image.particle) kept.push_back(particle_of(image));
    image.particle = static_cast<std::uint32_t>(kept.size() - 1);
  }
  particles = std::move(kept);
}

ParticleSet read_particles(std::string_view name, const ParticleRequest& request) {
  const auto [block, path, is_cryosparc] = parse_table_name(name);
  if (is_cryosparc) return read_cryosparc_particles(path, request);
  const std::optional<TomoFiles> files = find_tomo_files(path, request);
  return files ? read_tomo_particles(*files, request) : read_star_particles(path, block, request);
}

bool has_ctf(std::string_view name, const ParticleRequest& request) {
  const auto [block, path, is_cryosparc] = parse_table_name(name);
  if (is_cryosparc) return cryosparc_has_ctf(path, request);
  return find_tomo_files(path, request) || star_has_ctf(path, block, request);
}

}  // namespace asterism::io
