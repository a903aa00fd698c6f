#include "operations/project/particle_slices.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/checks.hpp"
#include "base/log.hpp"
#include "cryo/pose.hpp"

namespace asterism::project {
namespace {

cryo::Dataset load_particles(const runtime::Engine& engine, const ProjectOptions& options,
                             int map_box, double stated_pixel_size) {
  check_range("the map's box", map_box, cryo::smallest_box, MapSpectrum::largest_box);
  cryo::DatasetOptions reading = reading_for(options);
  if (!reading.map_pixel_size && stated_pixel_size > 0) reading.map_pixel_size = stated_pixel_size;
  if (options.subtract) return load_dataset(engine, reading);
  if (!options.table.empty()) return load_poses(reading, map_box);
  cryo::Dataset data = describe_optics(reading, map_box);
  take_particles(reading, options.particles, data);
  return data;
}

int common_box(const io::ParticleSet& set) {
  const int box = set.optics[set.images.front().optics].box;
  for (const io::ParticleImage& image : set.images) {
    if (const int other = set.optics[image.optics].box; other != box) {
      fail_input(
          "{} has images of {} and of {} pixels, which one stack cannot hold; take one optics "
          "group at a time with `selection.values`",
          set.path.string(), box, other);
    }
  }
  check_range("the images' box", box, cryo::smallest_box, 2 * MapSpectrum::largest_box);
  return box;
}

bool is_size_of_a_pixel(double size, const io::ParticleSet& set) {
  return std::ranges::any_of(set.optics, [&](const io::OpticsGroup& optics) {
    return std::abs(size / optics.pixel_size - 1) <= 1e-3;
  });
}

// A resampled map keeps its values, except in RELION, so a ray through larger voxels counts each
// several times. The unit is the pixel that a reconstruction would take.
double choose_voxel_length(const ProjectOptions& options, const io::ParticleSet& set,
                           double map_pixel_size, const RunOptions& run) {
  if (options.peer == Peer::relion || is_size_of_a_pixel(map_pixel_size, set)) return 1;
  const double length = map_pixel_size / set.usual_pixel_size();
  log(run, LogLevel::info, "a voxel is {:.4g} pixels wide, and counts as often along a ray",
      length);
  return length;
}

double choose_map_pixel_size(const ProjectOptions& options, const cryo::Dataset& data,
                             bool has_same_box, double stated, const RunOptions& run) {
  const double of_images = data.set.optics[data.set.images.front().optics].pixel_size;
  if (options.pixel_size) return *options.pixel_size;
  if (stated == 0 && !has_same_box) {
    fail_input(
        "the map has another box than the images and no pixel size, so it may have been cropped "
        "or binned; give `pixel_size`");
  }
  if (stated == 0) return of_images;
  // Post-processing writes a calibrated size into the header, while the particles keep theirs.
  if (!has_same_box || std::abs(stated / of_images - 1) > 0.1) return stated;
  if (std::abs(stated / of_images - 1) > 1e-3) {
    if (is_size_of_a_pixel(stated, data.set)) return stated;
    log(run, LogLevel::warning,
        "the map's header gives {:.6g} Å and the particles {:.6g} Å; taking a voxel as one pixel, "
        "unless `pixel_size` says otherwise",
        stated, of_images);
  }
  return of_images;
}

// As RELION does, this rounds the cutoff up to a whole shell.
int spectrum_radius(const ProjectOptions& options, int box, double pixel_size) {
  if (!options.max_resolution) return box;
  return static_cast<int>(
      std::min<double>(box, 2 * std::ceil(box * pixel_size / *options.max_resolution)));
}

}  // namespace

ParticleSlices::ParticleSlices(const runtime::Engine& engine, const ProjectOptions& options,
                               int map_box, double stated_pixel_size, const RunOptions& run)
    : data(load_particles(engine, options, map_box, stated_pixel_size)),
      box(common_box(data.set)),
      map_pixel_size(choose_map_pixel_size(options, data, box == map_box, stated_pixel_size, run)),
      spectrum{map_box, spectrum_radius(options, map_box, map_pixel_size)},
      has_ctf(options.ctf != CtfMode::off),
      voxel_length_(choose_voxel_length(options, data.set, map_pixel_size, run)),
      intact_first_peak_(options.intact_first_peak) {
  for (const std::string& note : data.set.notes) log(run, LogLevel::info, "{}", note);
  for (const std::string& warning : data.set.warnings) log(run, LogLevel::warning, "{}", warning);
  for (io::OpticsGroup& optics : data.set.optics) {
    optics.phase_flipped = optics.phase_flipped || options.phase_flipped;
    phases_.emplace_back(optics, box, has_ctf);
    // Beyond the padding, the copies of a periodic map would come into view.
    const double width_ratio = box * optics.pixel_size / (map_box * map_pixel_size);
    if (optics.box == box && (width_ratio > 2.001 || width_ratio < 0.999)) {
      log(run, LogLevel::warning,
          "the images are {:.4g} Å wide and the map {:.4g} Å, so that {}; give the map the images' "
          "width",
          box * optics.pixel_size, map_box * map_pixel_size,
          width_ratio < 1 ? "density beyond an image's edge comes in at the other"
                          : "faint copies of the map appear near the edges");
    }
  }
}

void ParticleSlices::read_image(cryo::StackReader& reader, const io::ParticleImage& image,
                                std::span<float> pixels) const {
  const cryo::Stack& stack = data.stacks[image.stack];
  reader.read(stack, image, pixels);
  if (const auto bad = io::find_non_finite(pixels)) {
    fail_input("{}: image {} of {} holds {}; expected finite pixels", data.place_of(image),
               cryo::index_of(image) + 1, stack.path.string(), pixels[*bad]);
  }
  if (data.set.optics[image.optics].inverted) {
    for (float& pixel : pixels) pixel = -pixel;
  }
}

CentralSlice ParticleSlices::slice_of(const io::ParticleImage& particle) const {
  const io::OpticsGroup& optics = data.set.optics[particle.optics];
  const double padded_width = spectrum.padded_box() * map_pixel_size;
  const double spacing = padded_width / (box * optics.pixel_size);
  const auto [a, b, c, d] = optics.magnification;
  const Vector3 u_step = spacing * Vector3(a, c, 0);
  const Vector3 v_step = spacing * Vector3(b, d, 0);
  const Matrix3 to_map = cryo::pose_of(particle).transpose();

  CentralSlice slice{};
  Eigen::Vector3f::Map(slice.from_u) = (to_map * u_step).cast<float>();
  Eigen::Vector3f::Map(slice.from_v) = (to_map * v_step).cast<float>();
  slice.mirror = particle.flip ? -1 : 1;

  ctf::Filter& filter = slice.filter;
  phases_[particle.optics].write_phases(particle, true, filter);
  filter.scale = 1;
  if (has_ctf) cryo::write_envelope(particle, optics, padded_width, filter);
  filter.metric[0] = static_cast<float>(u_step.squaredNorm());
  filter.metric[1] = static_cast<float>(2 * u_step.dot(v_step));
  filter.metric[2] = static_cast<float>(v_step.squaredNorm());
  filter.cutoff = static_cast<float>(spectrum.radius * spectrum.radius * (1 + 2e-7));
  // A pixel is a sum of voxels along its ray, and the FFT does not normalise.
  filter.gain =
      static_cast<float>(voxel_length_ * std::pow(map_pixel_size / (optics.pixel_size * box), 2));
  filter.origin_gain = filter.gain;
  filter.weight = filter.axis_weight = filter.amplitude_share = 1;
  if (has_ctf && optics.premultiplied) filter.use = ctf::CtfUse::premultiplied;
  filter.lowest_sign = optics.phase_flipped ? 1 : -1;
  filter.intact_turns = intact_first_peak_ ? 0.25F : 0;
  filter.smallest_divisor = std::numeric_limits<float>::infinity();
  return slice;
}

}  // namespace asterism::project
