#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "cryo/particles/steps.hpp"

namespace asterism::cryo {
namespace {

// RELION's stacks hold the visible tilts only, and those of Warp's older exports hold all.
void pair_with_stacks(Dataset& data) {
  io::ParticleSet& set = data.set;
  std::vector<int> visible(set.particles.size());
  for (const io::ParticleImage& image : set.images) ++visible[image.particle];
  for (io::ParticleImage& image : set.images) {
    const Stack& stack = data.stacks[image.stack];
    const int all = set.particle_of(image).tilts;
    if (stack.layout.count == all) {
      image.image = image.tilt_number;
    } else if (stack.layout.count != visible[image.particle]) {
      fail_input("{}: {} has {} images; expected the {} visible tilts, or all {}",
                 data.place_of(image), stack.path.string(), stack.layout.count,
                 visible[image.particle], all);
    }
  }
}

/// Turns a place along one axis into the first pixel of the box and the shift that is left. False
/// if the box is not wholly in the image.
bool place_box(int side, int box, bool counts_from_corner, float& place, std::uint16_t& first) {
  const int middle = counts_from_corner ? 0 : side / 2;
  const double centre = static_cast<double>(place) + middle;
  const int origin = box / 2;
  const double start = std::round(centre) - origin;
  if (centre <= box / 2.0 || centre >= side - box / 2.0 || start + box > side) return false;
  first = static_cast<std::uint16_t>(start);
  place = static_cast<float>(std::round(centre) - centre);
  return true;
}

void place_cutouts(Dataset& data) {
  io::ParticleSet& set = data.set;
  const std::size_t all = set.particles.size();
  for (io::ParticleImage& image : set.images) {
    const Stack& stack = data.stacks[image.stack];
    if (!place_box(stack.layout.width, stack.box(), image.counts_from_corner, image.shift_x,
                   image.left) ||
        !place_box(stack.layout.height, stack.box(), image.counts_from_corner, image.shift_y,
                   image.bottom))
      image.weight = 0;
  }
  set.erase_images([](const io::ParticleImage& image) { return image.weight == 0; });
  if (set.images.empty()) {
    fail_input("no particle of {} lies within a tilt image by half the `cut_box` of {}",
               set.path.string(), data.stacks.front().box());
  }
  if (set.particles.size() < all) {
    set.warnings.push_back(fmt::format("left out {} of {} particles, whose box fits into no tilt",
                                       all - set.particles.size(), all));
  }
}

}  // namespace

void resolve_tilts(Dataset& data) {
  const bool is_cut = data.set.tilt_images == io::TiltImages::in_series;
  is_cut ? place_cutouts(data) : pair_with_stacks(data);
  data.set.notes.push_back(fmt::format("the particles have {} images in all, {}",
                                       data.set.images.size(),
                                       is_cut ? "cut from the tilt series" : "in stacks of tilts"));
}

}  // namespace asterism::cryo
