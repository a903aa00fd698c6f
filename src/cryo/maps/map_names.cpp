#include "cryo/maps/map_names.hpp"

#include <algorithm>
#include <array>

namespace asterism::cryo {
namespace {

// The names of RELION and Asterism, cryoSPARC, the EMDB and Xmipp.
constexpr auto half_names =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"half1", "half2"},
                                                                  {"half_1", "half_2"},
                                                                  {"half_A", "half_B"},
                                                                  {"half_map_1", "half_map_2"},
                                                                  {"_1_recons", "_2_recons"}});

}  // namespace

std::optional<std::string> second_half_of(const std::string& first) {
  for (const auto& [one, two] : half_names) {
    const std::size_t at = first.rfind(one);
    if (at != std::string::npos && first.find('/', at) == std::string::npos)
      return std::string(first).replace(at, one.size(), two);
  }
  return std::nullopt;
}

bool is_reconstruction(const std::filesystem::path& path) {
  const std::string name = path.filename();
  const bool is_half = std::ranges::any_of(half_names, [&](const auto& pair) {
    return name.find(pair.first) != std::string::npos ||
           name.find(pair.second) != std::string::npos;
  });
  return is_half || map_kind.is_kind_of(path);
}

PlannedFile plan_derived_file(const std::filesystem::path& path, const OutputKind& kind) {
  return {path, &kind, !is_reconstruction(path)};
}

}  // namespace asterism::cryo
