#include "io/particles.hpp"

#include "io/particle_collector.hpp"
#include "io/text.hpp"

namespace asterism::io {

namespace fs = std::filesystem;

ParticleSet read_particles(std::string_view name, const ParticleRequest& request) {
  std::optional<std::string> block;
  std::error_code ignored;
  const std::size_t at = name.find('@');
  if (at < name.find('/') && !fs::exists(name, ignored)) {
    block = name.substr(0, at);
    name.remove_prefix(at + 1);
  }
  return extension_of(name) == "cs" ? read_cryosparc_particles(name, request)
                                    : read_star_particles(name, block, request);
}

std::vector<fs::path> search_folders(const fs::path& metadata, const fs::path& data_folder) {
  std::vector<fs::path> folders;
  if (!data_folder.empty()) folders.push_back(data_folder);
  folders.emplace_back();
  fs::path folder = fs::absolute(metadata).lexically_normal();
  while (folder.has_relative_path()) folders.push_back(folder = folder.parent_path());
  return folders;
}

std::optional<fs::path> find_file(const fs::path& name, const std::vector<fs::path>& folders) {
  std::error_code ignored;
  for (const fs::path& folder : folders) {
    if (fs::exists(folder / name, ignored)) return folder / name;
  }
  // Stacks that were copied out of their project lie directly in the data folder.
  fs::path moved = folders.front() / name.filename();
  if (!folders.front().empty() && fs::exists(moved, ignored)) return moved;
  return std::nullopt;
}

}  // namespace asterism::io
