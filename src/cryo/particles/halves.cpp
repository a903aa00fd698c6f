#include <algorithm>
#include <numeric>

#include "base/fail.hpp"
#include "base/files/checksum.hpp"
#include "base/maths/random.hpp"
#include "cryo/particles/stacks.hpp"
#include "cryo/particles/steps.hpp"

namespace asterism::cryo {
namespace {

/// Calls `body` with the images of each key, by rising key and then in their own order.
template <class Key, class Body>
void for_each_group(std::vector<io::ParticleImage>& images, const Key& key, const Body& body) {
  std::vector<io::ParticleImage*> order(images.size());
  std::iota(order.begin(), order.end(), images.data());
  const auto rank = [&](const io::ParticleImage* p) { return std::pair(key(*p), p); };
  if (!std::ranges::is_sorted(order, {}, rank)) std::ranges::sort(order, {}, rank);
  for (auto first = order.begin(); first != order.end();) {
    const auto end = std::find_if(
        first, order.end(), [&](const io::ParticleImage* p) { return key(*p) != key(**first); });
    body(std::span(first, end));
    first = end;
  }
}

// Particles at different depths may have the same box in one tilt, but not the same defocus there.
template <class Body>
void for_each_image(Dataset& data, const Body& body) {
  const bool is_cut = data.set.tilt_images == io::TiltImages::in_series;
  for_each_group(
      data.set.images,
      [&](const io::ParticleImage& p) {
        return std::tuple(
            data.stacks[p.stack].file, index_of(p), p.left, p.bottom,
            is_cut ? std::array{p.shift_x, p.shift_y, p.defocus_u} : std::array<float, 3>());
      },
      body);
}

std::ptrdiff_t size_of_half(const io::ParticleSet& set, int half) {
  return std::ranges::count(set.particles, half, &io::ParticleRecord::half);
}

// RELION's groups of scale are few or large. A split by those would be one by collection.
bool keeps_groups_whole(io::ParticleSet& set) {
  if (set.grouping == io::Grouping::none) return false;
  if (set.tilt_images != io::TiltImages::none) return true;
  constexpr std::size_t most_tilts = 256;
  constexpr std::size_t many = 20;
  std::size_t groups = 0;
  std::size_t largest = 0;
  for_each_group(
      set.images, [&](const io::ParticleImage& p) { return set.particle_of(p).group; },
      [&](std::span<io::ParticleImage*> group) {
        ++groups;
        largest = std::max(largest, group.size());
      });
  if (set.grouping == io::Grouping::filament) return groups > 1;
  return largest <= most_tilts && groups >= (set.grouping == io::Grouping::named ? many : 2);
}

// By the name of the file without its folder, so that a project may move.
void name_groups_by_image(Dataset& data) {
  io::ParticleSet& set = data.set;
  std::vector<std::string> names(data.stacks.size());
  for (const Stack& stack : data.stacks) {
    std::string& name = names[stack.file];
    name = std::max(name, stack.path.filename().string());
  }
  for (io::ParticleImage& p : data.set.images) {
    set.particle_of(p).group = checksum(names[data.stacks[p.stack].file], index_of(p));
  }
}

std::string_view split_by_identity(Dataset& data) {
  io::ParticleSet& set = data.set;
  const bool by_group = keeps_groups_whole(set);
  if (!by_group) name_groups_by_image(data);
  // A checksum's bits follow the name's in a pattern, which the generator breaks.
  const auto hash = [&](const io::ParticleImage& p) {
    return Random(set.particle_of(p).group, 0).next();
  };
  for (io::ParticleImage& p : set.images) set.particle_of(p).half = hash(p) % 2 == 0 ? 1 : 2;

  // Chance is uneven among few, and each then joins the half that has less.
  if (4 * std::min(size_of_half(set, 1), size_of_half(set, 2)) < std::ssize(set.particles)) {
    std::array<std::size_t, 3> sizes{};
    for_each_group(set.images, hash, [&](std::span<io::ParticleImage*> group) {
      const std::uint8_t half = sizes[1] <= sizes[2] ? 1 : 2;
      sizes.at(half) += group.size();
      for (io::ParticleImage* p : group) set.particle_of(*p).half = half;
    });
  }
  if (!by_group) return "image";
  for_each_image(data, [&](std::span<io::ParticleImage*> copies) {
    const auto group_of = [&](const io::ParticleImage* p) { return set.particle_of(*p).group; };
    const std::uint8_t half = set.particle_of(*std::ranges::min(copies, {}, group_of)).half;
    for (io::ParticleImage* p : copies) set.particle_of(*p).half = half;
  });
  if (set.tilt_images != io::TiltImages::none) return "particle";
  return set.grouping == io::Grouping::filament ? "filament" : "tilt series";
}

void refuse_shared_images(Dataset& data, std::string_view remedy) {
  io::ParticleSet& set = data.set;
  std::size_t shared = 0;
  std::pair<const io::ParticleImage*, const io::ParticleImage*> example;
  for_each_image(data, [&](std::span<io::ParticleImage*> copies) {
    const auto half_of = [&](const io::ParticleImage* p) { return set.particle_of(*p).half; };
    const auto other = std::ranges::find(copies, 3 - half_of(copies[0]), half_of);
    if (other != copies.end() && shared++ == 0) example = {copies[0], *other};
  });
  if (shared == 0) return;
  fail_input(
      "{}: rows {} and {} put image {} of {} into both halves, whose noise would then pass for "
      "signal ({} image{} shared); {}",
      data.set.path.string(), set.particle_of(*example.first).row,
      set.particle_of(*example.second).row, index_of(*example.first) + 1,
      data.stacks[example.first->stack].path.string(), shared, shared == 1 ? " is" : "s are",
      remedy);
}

}  // namespace

void resolve_halves(const DatasetOptions& options, Dataset& data) {
  io::ParticleSet& set = data.set;
  std::string remedy;
  if (set.particles.front().half != 0) {
    remedy = fmt::format("`half_maps` `ignored_columns` {} splits them anew", set.labels.half);
    refuse_shared_images(data, remedy);
  } else if (options.splits_by_rows) {
    set.warnings.emplace_back(
        "the input has no half sets; like Xmipp, taking the first and the second half of its rows");
    for (std::size_t i = 0; io::ParticleRecord & particle : set.particles)
      particle.half = 2 * i++ < set.particles.size() ? 1 : 2;
    refuse_shared_images(data, "`half_maps` without Xmipp's flags keeps copies together");
  } else {
    set.warnings.push_back(fmt::format(
        "the input has no half sets, so it is split by {}; poses that were refined together make "
        "the FSC of such halves too high",
        split_by_identity(data)));
  }
  for (const int half : {1, 2}) {
    if (size_of_half(set, half) == 0) {
      fail_input("{} has no particle in half {}; half maps need both{}{}", set.path.string(), half,
                 remedy.empty() ? "" : ", and ", remedy);
    }
  }
}

}  // namespace asterism::cryo
