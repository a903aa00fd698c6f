#include <fmt/ranges.h>

#include <map>

#include "base/checks.hpp"
#include "base/files/checksum.hpp"
#include "operations/fourier/problem.hpp"

namespace asterism::fourier {

std::vector<MapClass> find_classes(const FourierOptions& options, cryo::Dataset& data) {
  io::ParticleSet& set = data.set;
  if (!options.each_class) return {{{}, set.particles.size(), set.images.size()}};
  constexpr std::size_t most_classes = 1000;
  std::map<int, std::array<std::size_t, 3>> by_half;
  for (const io::ParticleRecord& particle : set.particles)
    ++by_half[particle.class_number].at(particle.half);
  if (by_half.size() > most_classes)
    fail_input("there are {} classes; `each_class` takes at most {}", by_half.size(), most_classes);

  std::map<int, MapClass> classes;
  std::vector<int> left_out;
  for (const auto& [number, counts] : by_half) {
    if (wants_halves(options) && (counts[1] == 0 || counts[2] == 0)) {
      left_out.push_back(number);
    } else {
      classes[number] = {number, counts[0] + counts[1] + counts[2]};
    }
  }
  refuse_if(classes.empty(), "no class has particles in both halves, as `half_maps` needs");
  if (!left_out.empty()) {
    set.warnings.push_back(fmt::format("left out class {}, whose particles are all in one half",
                                       fmt::join(left_out, " and ")));
    set.erase_images([&](const io::ParticleImage& image) {
      return !classes.contains(set.particle_of(image).class_number);
    });
  }
  for (const io::ParticleImage& image : set.images)
    ++classes[set.particle_of(image).class_number].images;
  std::vector<MapClass> list(classes.size());
  std::ranges::transform(classes, list.begin(), [](const auto& entry) { return entry.second; });
  return list;
}

std::string class_key(const Problem& problem) {
  std::uint32_t numbers = 0;
  for (const MapClass& one : problem.classes)
    numbers = checksum(fmt::format("{},", one.number.value_or(0)), numbers);
  return fmt::format("classes-{:08x}", numbers);
}

}  // namespace asterism::fourier
