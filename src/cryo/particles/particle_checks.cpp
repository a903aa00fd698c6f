#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/fail.hpp"
#include "cryo/optics_phases.hpp"
#include "cryo/particles/steps.hpp"

namespace asterism::cryo {
namespace {

using io::fewest_for_a_pattern;
using io::is_placeholder;

void check_views(const DatasetOptions& options, io::ParticleSet& set) {
  const io::ParticleImage& first = set.images.front();
  const auto is_first_image = [&](const io::ParticleImage& p) {
    return p.stack == first.stack && p.image == first.image;
  };
  if (std::ssize(set.images) < fewest_for_a_pattern ||
      std::ranges::all_of(set.images, is_first_image))
    return;
  const auto refuse = [&](std::string_view cause) {
    fail_input(
        "{}: {} give all {} particles the same direction of view, from which no map follows; {}",
        set.path.string(), set.labels.angles, set.images.size(), cause);
  };
  const auto has_first_view = [&](const io::ParticleImage& p) {
    return p.tilt == first.tilt && (p.rot == first.rot || std::remainder(p.tilt, 180) == 0);
  };
  if (std::ranges::all_of(set.images, has_first_view)) {
    // Symmetry about z makes a map of views from the side.
    if (options.is_symmetric && std::remainder(first.tilt, 180) != 0) return;
    refuse(
        "that is so after picking or a 2-D classification, so use the particles of a 3-D "
        "refinement");
  }
  if (std::ranges::all_of(set.images, [](const io::ParticleImage& p) {
        return std::max({std::abs(p.rot), 2 * std::abs(p.tilt), std::abs(p.psi)}) <
               io::beyond_any_radians;
      })) {
    refuse("they look like radians, and degrees are expected");
  }
  const auto unaligned = std::ranges::count_if(
      set.images, [](const io::ParticleImage& p) { return p.rot == 0 && p.tilt == 0; });
  if (unaligned >= fewest_for_a_pattern && 10 * unaligned > std::ssize(set.images)) {
    set.warnings.push_back(fmt::format(
        "{} of the {} particles have a rot and a tilt of exactly 0, as those without a 3-D pose do",
        unaligned, set.images.size()));
  }
}

void check_defoci(io::ParticleSet& set) {
  // As Å, such a defocus would not turn the phase by a radian.
  constexpr float least = io::beyond_any_micrometres;
  const auto is_tiny = [&](const io::ParticleImage& p) {
    const io::OpticsGroup& optics = set.optics[p.optics];
    const float defocus = std::max(std::abs(p.defocus_u), std::abs(p.defocus_v));
    return defocus > 0 && defocus < least &&
           std::numbers::pi * electron_wavelength(optics.kilovolts) * defocus <
               std::pow(2 * optics.pixel_size, 2);
  };
  const auto all = std::ssize(set.images);
  if (const auto tiny = std::ranges::count_if(set.images, is_tiny); 20 * tiny > all) {
    const io::ParticleImage& example = *std::ranges::find_if(set.images, is_tiny);
    fail_input(
        "{}: {} is below {} in {} of {} rows, such as {} in row {}; expected Å, and this looks "
        "like micrometres, which are 10000 Å",
        set.path.string(), set.labels.defocus, least, tiny, all, example.defocus_u,
        set.particle_of(example).row);
  }
  if (all < fewest_for_a_pattern) return;
  const auto unset = std::ranges::count_if(set.images, [](const io::ParticleImage& p) {
    return p.defocus_u == 0 && p.defocus_v == 0 && p.phase_shift == 0;
  });
  if (unset > 0 && unset < all) {
    set.warnings.push_back(
        fmt::format("{} is 0 for {} of the {} particles, as it is where no CTF was estimated",
                    set.labels.defocus, unset, all));
  }
  if (std::ranges::all_of(set.images, [](const io::ParticleImage& p) { return p.defocus_u < 0; })) {
    set.warnings.push_back(fmt::format(
        "{} is negative throughout, which is overfocus; the usual underfocus is positive",
        set.labels.defocus));
  }
}

}  // namespace

void check_optics(const DatasetOptions& options, const io::ParticleSet& set) {
  for (const io::OpticsGroup& optics : set.optics) {
    if (optics.premultiplied && (options.ewald || options.ctf == CtfMode::divide)) {
      fail_input("{} has images premultiplied by their CTF, which rules out {}", set.path.string(),
                 options.ewald ? "`ewald`" : "`ctf = divide`");
    }
    if (optics.phase_flipped && options.ewald) {
      fail_input("{} has phase-flipped images, which rules out `ewald`", set.path.string());
    }
  }
}

void check_each_particle(const DatasetOptions& options, const Dataset& data) {
  const io::ColumnLabels& labels = data.set.labels;
  for (const io::ParticleImage& p : data.set.images) {
    if (is_placeholder(p.rot) || is_placeholder(p.tilt) || is_placeholder(p.psi)) {
      fail_input(
          "{}: {} are {:.6g}, {:.6g} and {:.6g}; 999 and -999 stand for an angle that was never "
          "set, so use the particles of a 3-D refinement",
          data.place_of(p), labels.angles, p.rot, p.tilt, p.psi);
    }
    if (options.ctf == CtfMode::off) continue;
    if (p.defocus_u == -999 && p.defocus_v == -999) {
      fail_input("{}: {} is -999, which stands for a defocus that was never set", data.place_of(p),
                 labels.defocus);
    }
    const io::OpticsGroup& optics = data.set.optics[p.optics];
    if (p.defocus_u == 0 && p.defocus_v == 0 && p.phase_shift == 0 && optics.cs_millimetres == 0 &&
        optics.amplitude_contrast == 0) {
      fail_input(
          "{}: the defocus, Cs, amplitude contrast and phase shift are all 0, and so is the CTF",
          data.place_of(p));
    }
  }
}

void check_all_particles(const DatasetOptions& options, io::ParticleSet& set) {
  if (options.makes_map) check_views(options, set);
  if (options.ctf == CtfMode::off) return;
  check_defoci(set);
  if (std::ranges::none_of(set.images, &io::ParticleImage::ctf_scale)) {
    fail_input(
        "{}: the CTF's scale is 0 for every particle, which leaves nothing of them; name its "
        "column in `ignored_columns`",
        set.path.string());
  }
}

}  // namespace asterism::cryo
