#include "cryo/particles/dataset.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "cryo/particles/stacks.hpp"
#include "cryo/particles/steps.hpp"
#include "pipeline/advice.hpp"

namespace asterism::cryo {
namespace {

io::ParticleSet read_table(const DatasetOptions& options) {
  const io::TableName name = io::parse_table_name(options.input.name);
  if (!name.is_cryosparc && !options.passthrough.empty())
    fail_input("`passthrough` goes with a .cs file, which {} is not", name.path.string());
  refuse_if(name.is_cryosparc && options.class_number == 0,
            "`class_number` is 0, but it counts from 1: cryoSPARC's class 0 is `class_number = 1`");
  io::ParticleSet set = pipeline::with_advice(
      [&] { return io::read_particles(options.input.name, request_with_selection(options)); });
  if (set.tilt_images == io::TiltImages::none) {
    refuse_if(options.cut_box || !options.tomograms.empty(),
              "`cut_box` and `tomograms` go with particles of tilt series, in a STAR file");
  } else {
    refuse_if(options.images || options.ewald,
              "particles of tilt series cannot have `ewald`, or their images in an array");
  }
  if (name.is_cryosparc && options.class_number) {
    set.notes.push_back(fmt::format("`class_number` {} is cryoSPARC's class {}, from {}",
                                    *options.class_number, *options.class_number - 1,
                                    set.labels.angles.substr(0, set.labels.angles.find('/'))));
  } else if (name.is_cryosparc && options.each_class) {
    set.notes.emplace_back("the classes count from 1, so class 1 is cryoSPARC's class 0");
  } else if (set.pose_sources > 1) {
    set.warnings.push_back(fmt::format(
        "the particles are of {} classes, whose poses may not share a frame; each takes that of "
        "its likeliest class, and `class_number = 1` gives the map of cryoSPARC's class 0 alone",
        set.pose_sources));
  }
  return set;
}

// Warp and M write minus four times the dose, and mean a damping. RELION reads a gain.
void resolve_b_factors(const DatasetOptions& options, Dataset& data) {
  io::ParticleSet& set = data.set;
  const auto [least, most] = std::ranges::minmax(set.images, {}, &io::ParticleImage::b_factor);
  if (least.b_factor >= 0 || most.b_factor > 0) return;
  const std::string finding = fmt::format("{} runs from {} to {}, which is Warp's damping by dose",
                                          set.labels.b_factor, least.b_factor, most.b_factor);
  if (options.peer == Peer::relion) {
    return set.warnings.push_back(finding +
                                  "; RELION's command line takes it as a gain, so that the most "
                                  "damaged tilts weigh most. Write `peer = none`");
  }
  set.notes.push_back(finding + "; taking these B-factors as positive");
  for (io::ParticleImage& particle : set.images) particle.b_factor = -particle.b_factor;
  data.departures.emplace_back("Warp's B-factors");
}

}  // namespace

std::string Dataset::place_of(const io::ParticleImage& particle) const {
  return set.source == io::MetadataFormat::array
             ? fmt::format("particle {}", set.particle_of(particle).row - 1)
             : fmt::format("{}, row {}", set.path.string(), set.particle_of(particle).row);
}

void ParticleCounts::add(const Dataset& data) {
  all += static_cast<double>(data.set.particles.size());
  first_half +=
      static_cast<double>(std::ranges::count(data.set.particles, 1, &io::ParticleRecord::half));
}

void ParticleCounts::check(const DatasetOptions& options) const {
  refuse_if(all == 0, "no particle is selected and of a weight above 0, with a good image");
  refuse_if(options.half_maps && (first_half == 0 || first_half == all),
            "all particles are in one half; half maps need both");
}

Dataset load_dataset(const runtime::Engine& engine, const DatasetOptions& options) {
  refuse_if(options.input.empty(), "no input is named; give one with `input`");
  if (std::error_code ignored; !options.data_folder.empty() &&
                               !std::filesystem::is_directory(options.data_folder, ignored)) {
    fail_input("`data_folder` is {}; expected a folder", options.data_folder.string());
  }
  Dataset data{read_table(options), {}};
  if (options.images) {
    name_stacks(*options.images, data);
  } else {
    open_stacks(engine, options, data);
  }
  if (data.set.tilt_images != io::TiltImages::none) resolve_tilts(data);
  resolve_pixel_sizes(options, data);
  check_images(data);
  if (options.makes_map) choose_box(options, data);
  check_optics(options, data.set);
  check_each_particle(options, data);
  check_all_particles(options, data.set);
  resolve_b_factors(options, data);
  if (options.half_maps) resolve_halves(options, data);
  if (options.images) replace_stacks(*options.images, data);
  for (io::OpticsGroup& optics : data.set.optics)
    optics.inverted = optics.inverted != options.invert;
  return data;
}

Dataset load_poses(const DatasetOptions& options, int box) {
  Dataset data{read_table(options), {}};
  for (io::OpticsGroup& optics : data.set.optics) {
    if (optics.box == 0) optics.box = box;
    data.has_pixel_size = data.has_pixel_size && optics.pixel_size > 0;
    if (optics.pixel_size == 0) optics.pixel_size = 1;
  }
  refuse_if(!data.has_pixel_size && (options.ctf != CtfMode::off || options.needs_pixel_size),
            "nothing gives the pixel size, which the CTF and lengths in Å need; give it with "
            "`image_pixel_size`");
  if (options.image_pixel_size) resolve_pixel_sizes(options, data);
  check_each_particle(options, data);
  check_all_particles(options, data.set);
  resolve_b_factors(options, data);
  return data;
}

}  // namespace asterism::cryo
