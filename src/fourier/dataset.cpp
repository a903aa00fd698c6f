#include "fourier/dataset.hpp"

#include <algorithm>
#include <cmath>

#include "fourier/options.hpp"
#include "runtime/checks.hpp"

namespace asterism::fourier {
namespace {

Stack open_stack(const std::string& name, const std::vector<std::filesystem::path>& folders) {
  const io::ImageName parsed = io::parse_image_name(name);
  const auto path = io::find_file(parsed.path, folders);
  if (!path) {
    fail_input(
        "cannot find the stack {} from the working directory or above the metadata; try --data-dir",
        parsed.path.string());
  }
  const io::ImageLayout layout = io::read_layout(io::InputFile(*path), parsed.format);
  if (layout.width != layout.height || layout.width < smallest_box) {
    fail_input("the images of {} are {} x {}; expected squares of at least {}", path->string(),
               layout.width, layout.height, smallest_box);
  }
  return {*path, layout};
}

void open_stacks(const runtime::Engine& engine, const FourierOptions& options, Dataset& data) {
  const auto folders = io::search_folders(data.set.path, options.data_folder);
  data.stacks.resize(data.set.stacks.size());
  engine.parallel_for(data.stacks.size(), [&](std::size_t i) {
    try {
      data.stacks[i] = open_stack(data.set.stacks[i], folders);
    } catch (const InputError& error) {
      const auto& particles = data.set.particles;
      const auto first = std::find_if(particles.begin(), particles.end(),
                                      [&](const io::Particle& p) { return p.stack == i; });
      fail_input("{}: {}", data.place_of(*first), error.what());
    }
  });
  data.set.stacks = {};
}

void check_images(Dataset& data) {
  const int first_box = data.stacks[data.set.particles.front().stack].layout.width;
  for (const io::Particle& particle : data.set.particles) {
    const auto& [path, layout, memory] = data.stacks[particle.stack];
    if (particle.image > static_cast<std::uint32_t>(layout.count) || layout.count == 0) {
      fail_input("{}: asks for image {} of {}, which has {}", data.place_of(particle),
                 std::max(particle.image, 1U), path.string(), layout.count);
    }
    if (particle.image == 0 && layout.count > 1) {
      fail_input("{}: {} has {} images; expected a number before it, as in 1@{}",
                 data.place_of(particle), path.string(), layout.count, path.filename().string());
    }
    const int declared = data.set.optics[particle.optics].box;
    if (layout.width != (declared != 0 ? declared : first_box)) {
      fail_input("{}: the images of {} have a box of {}; expected {}, {}", data.place_of(particle),
                 path.string(), layout.width, declared != 0 ? declared : first_box,
                 declared != 0 ? "as the metadata says" : "like the first image");
    }
    if (std::max(std::abs(particle.shift_x), std::abs(particle.shift_y)) >
        static_cast<float>(layout.width)) {
      fail_input("{}: the shift is {}, {} pixels; expected one within the box of {}",
                 data.place_of(particle), particle.shift_x, particle.shift_y, layout.width);
    }
  }
  for (io::Optics& optics : data.set.optics) optics.box = optics.box != 0 ? optics.box : first_box;
}

void settle_pixel_size(const FourierOptions& options, Dataset& data) {
  io::ParticleSet& set = data.set;
  if (options.image_pixel_size && std::abs(set.pixel_size / *options.image_pixel_size - 1) > 1e-3) {
    fail_input("--sampling is {}, but {} gives a pixel size of {:.6g}", *options.image_pixel_size,
               set.path.string(), set.pixel_size);
  }
  const auto lacks_size = [](const io::Optics& optics) { return optics.pixel_size == 0; };
  if (std::none_of(set.optics.begin(), set.optics.end(), lacks_size)) return;
  // Stacks often claim 1 Å whatever their size, so their word is good for the map's header only.
  if (options.ctf != CtfMode::off || options.max_resolution || options.helical_rise != 0 ||
      !std::all_of(set.optics.begin(), set.optics.end(), lacks_size)) {
    fail_input(
        "{} gives no pixel size, which the CTF and lengths in Å need; give it with --sampling",
        set.path.string());
  }
  const float claimed = data.stacks.front().layout.pixel_size;
  set.pixel_size = claimed > 0 ? claimed : 1;
  for (io::Optics& optics : set.optics) optics.pixel_size = set.pixel_size;
}

void check_optics(const FourierOptions& options, const io::ParticleSet& set) {
  for (const io::Optics& optics : set.optics) {
    if (optics.premultiplied && (options.ewald || options.ctf == CtfMode::divide)) {
      fail_input("{} has images premultiplied by their CTF, which rules out {}", set.path.string(),
                 options.ewald ? "--ewald" : "--ctf-mode divide");
    }
    if (optics.phase_flipped && options.ewald) {
      fail_input("{} has phase-flipped images, which rules out --ewald", set.path.string());
    }
  }
}

void settle_halves(io::ParticleSet& set) {
  std::vector<io::Particle>& particles = set.particles;
  if (particles.front().half == 0) {
    set.warnings.emplace_back(
        "the input has no half sets; taking the first and the second half of its rows");
    for (std::size_t i = 0; i < particles.size(); ++i)
      particles[i].half = 2 * i < particles.size() ? 1 : 2;
  }
  for (const int half : {1, 2}) {
    if (std::none_of(particles.begin(), particles.end(),
                     [&](const io::Particle& particle) { return particle.half == half; })) {
      fail_input("{} has no particle in half {}; half maps need both", set.path.string(), half);
    }
  }
}

}  // namespace

std::string Dataset::place_of(const io::Particle& particle) const {
  return fmt::format("{}, row {}", set.path.string(), particle.row);
}

std::vector<std::filesystem::path> Dataset::format_1_inputs(const FourierOptions& options) const {
  std::vector<std::filesystem::path> paths = set.side_files;
  paths.push_back(set.path);
  for (const Stack& stack : stacks) paths.push_back(stack.path);
  paths.insert(paths.end(), {options.fsc_curve, options.symmetry});
  return paths;
}

void check_ctfs(const FourierOptions& options, const Dataset& data) {
  if (options.ctf == CtfMode::off) return;
  for (const io::Particle& p : data.set.particles) {
    const io::Optics& optics = data.set.optics[p.optics];
    if (p.defocus_u == 0 && p.defocus_v == 0 && p.phase_shift == 0 && optics.cs_millimetres == 0 &&
        optics.amplitude_contrast == 0) {
      fail_input(
          "{}: the defocus, Cs, amplitude contrast and phase shift are all 0, and so is the CTF",
          data.place_of(p));
    }
  }
}

Dataset load_dataset(const runtime::Engine& engine, const FourierOptions& options) {
  refuse_if(options.input.empty(), "no input is named; give one with -i");
  refuse_if(!options.particles.empty() || options.optics.kilovolts != 0,
            "particles and optics go with an array of images, not with a file");
  if (std::error_code ignored; !options.data_folder.empty() &&
                               !std::filesystem::is_directory(options.data_folder, ignored)) {
    fail_input("--data-dir is {}; expected a folder", options.data_folder.string());
  }
  Dataset data{io::read_particles(options.input.name, particle_request(options)), {}};
  open_stacks(engine, options, data);
  check_images(data);
  settle_pixel_size(options, data);
  check_optics(options, data.set);
  check_ctfs(options, data);
  if (wants_halves(options)) settle_halves(data.set);
  return data;
}

}  // namespace asterism::fourier
