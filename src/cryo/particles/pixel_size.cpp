#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "cryo/particles/steps.hpp"

namespace asterism::cryo {
namespace {

bool differs(double a, double b, double share) { return std::abs(a / b - 1) > share; }

// A calibration changes the size by a few per cent, and the shifts stay on their pixels. A larger
// change means that the images were binned, and the shifts keep their length.
void override_pixel_size(double size, io::ParticleSet& set) {
  const double stated = set.optics.front().pixel_size;
  for (const io::OpticsGroup& optics : set.optics) {
    if (differs(optics.pixel_size, stated, 1e-3)) {
      fail_input(
          "`image_pixel_size` gives all images one pixel size, but {} has {:.6g} and {:.6g} Å",
          set.path.string(), stated, optics.pixel_size);
    }
  }
  if (!differs(size, stated, 1e-6)) return;
  const bool was_binned = differs(size, stated, 0.1) && stated != 1;
  set.notes.push_back(
      fmt::format("taking the pixel size of {:.6g} Å from `image_pixel_size`, in place of the "
                  "{:.6g} Å of {}; shifts keep their length in {}",
                  size, stated, set.path.string(), was_binned ? "Å" : "pixels"));
  set.first_group.reset();
  for (io::OpticsGroup& optics : set.optics) optics.pixel_size = size;
  if (!was_binned) return;
  refuse_if(set.tilt_images != io::TiltImages::none,
            "`image_pixel_size` can only calibrate the pixel size of tilt series, by up to 10 %");
  for (io::OpticsGroup& optics : set.optics) optics.box = 0;
  for (io::ParticleImage& particle : set.images) {
    particle.shift_x *= static_cast<float>(stated / size);
    particle.shift_y *= static_cast<float>(stated / size);
  }
}

void compare_with_headers(Dataset& data) {
  for (const io::ParticleImage& particle : data.set.images) {
    const Stack& stack = data.stacks[particle.stack];
    const double size = data.set.optics[particle.optics].pixel_size;
    if (!io::is_stated_pixel_size(stack.layout.pixel_size) ||
        !differs(stack.layout.pixel_size, size, 0.01))
      continue;
    return data.set.warnings.push_back(
        fmt::format("the header of {0} gives a pixel size of {1:.6g} Å, but this run takes {2:.6g} "
                    "Å; if the header is right, give `image_pixel_size` {1:.6g}",
                    stack.path.string(), stack.layout.pixel_size, size));
  }
}

// A header may be older than its stack's last binning, so it is no ground for the CTF.
void take_size_from_headers(const DatasetOptions& options, Dataset& data) {
  io::ParticleSet& set = data.set;
  const float claimed = data.stacks.front().layout.pixel_size;
  data.has_pixel_size = std::ranges::all_of(data.stacks, [&](const Stack& stack) {
    return io::is_stated_pixel_size(stack.layout.pixel_size) &&
           !differs(stack.layout.pixel_size, claimed, 1e-3);
  });
  const bool others_have_one = std::ranges::any_of(set.optics, &io::OpticsGroup::pixel_size);
  if (options.ctf != CtfMode::off || options.needs_pixel_size || others_have_one) {
    fail_input(
        "{} gives no pixel size, which the CTF and lengths in Å need; give it with "
        "`image_pixel_size`{}",
        set.path.string(),
        data.has_pixel_size ? fmt::format(" (the stacks' headers say {:.6g})", claimed) : "");
  }
  set.notes.push_back(
      data.has_pixel_size
          ? fmt::format("taking the pixel size of {:.6g} Å from the stacks' headers", claimed)
          : "nothing gives the pixel size, so the map has none; give it with `image_pixel_size`");
  for (io::OpticsGroup& optics : set.optics) optics.pixel_size = data.has_pixel_size ? claimed : 1;
}

}  // namespace

void resolve_pixel_sizes(const DatasetOptions& options, Dataset& data) {
  if (!std::ranges::all_of(data.set.optics, &io::OpticsGroup::pixel_size)) {
    take_size_from_headers(options, data);
  } else if (options.image_pixel_size) {
    override_pixel_size(*options.image_pixel_size, data.set);
  } else {
    compare_with_headers(data);
  }
}

void choose_box(const DatasetOptions& options, Dataset& data) {
  io::ParticleSet& set = data.set;
  const io::OpticsGroup first = set.first_group.value_or(io::OpticsGroup());
  // Without an optics table, the finest pixel.
  const io::OpticsGroup& nearest =
      *std::ranges::min_element(set.optics, {}, [&](const io::OpticsGroup& o) {
        return std::pair(std::abs(o.pixel_size - first.pixel_size), -o.box);
      });
  data.pixel_size = set.usual_pixel_size();
  const double covering = std::round(nearest.box * nearest.pixel_size / data.pixel_size);
  data.box = first.box > 0 && first.pixel_size > 0
                 ? first.box
                 : static_cast<int>(std::min<double>(covering, io::longest_side));

  const io::OpticsGroup& of_first_row = set.optics[set.images.front().optics];
  const double relions_pixel = first.pixel_size > 0 ? first.pixel_size : of_first_row.pixel_size;
  if ((options.map_box || of_first_row.box == data.box) &&
      (options.map_pixel_size || relions_pixel == data.pixel_size))
    return;
  if (options.peer != Peer::relion) {
    return data.departures.push_back(fmt::format("{} voxels of {} Å", data.box, data.pixel_size));
  }
  set.warnings.push_back(
      fmt::format("RELION's command line takes the box of the first image and the pixel size of "
                  "the first optics group, {} and {:.6g} Å; give `map_box` {} `map_pixel_size` "
                  "{:.6g} for a map that fits the images",
                  of_first_row.box, relions_pixel, data.box, data.pixel_size));
  data.box = of_first_row.box;
  data.pixel_size = relions_pixel;
}

}  // namespace asterism::cryo
