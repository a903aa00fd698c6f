#include "cryo/particles/dataset.hpp"

#include <utility>

#include "base/checks.hpp"
#include "codelets/arrays/gpu_arrays.hpp"
#include "cryo/particles/stacks.hpp"
#include "cryo/particles/steps.hpp"
#include "pipeline/arrays.hpp"

namespace asterism::cryo {
namespace {

io::ParticleImage convert(const Particle& p, std::uint32_t number, const DatasetOptions& options,
                          int box) {
  const auto checked = [&](std::string_view name, double value, double least, double most) {
    if (!(value >= least && value <= most))
      fail_input("particle {} has {} {}; expected {} to {}", number, name, value, least, most);
    return static_cast<float>(value);
  };
  constexpr double huge = 1e9;
  for (const double angle : {p.rot, p.tilt, p.psi}) checked("an angle of", angle, -huge, huge);
  const bool needs_half = options.half_maps || options.subset;
  checked("class_number", p.class_number, 0, huge);
  checked("half", p.half, needs_half ? 1 : 0, 2);
  return {.rot = p.rot,
          .tilt = p.tilt,
          .psi = p.psi,
          .shift_x = checked("shift_x", p.shift_x, -box, box),
          .shift_y = checked("shift_y", p.shift_y, -box, box),
          .defocus_u = checked("defocus_u", p.defocus_u, -huge, huge),
          .defocus_v = checked("defocus_v", p.defocus_v, -huge, huge),
          .defocus_angle = checked("defocus_angle", p.defocus_angle, -huge, huge),
          .phase_shift = checked("phase_shift", p.phase_shift, -huge, huge),
          .b_factor = checked("b_factor", p.b_factor, -huge, huge),
          .ctf_scale = checked("scale", p.scale, -huge, huge),
          .weight = checked("weight", p.weight, 0, huge),
          .optics = static_cast<std::uint32_t>(
              checked("optics_group", p.optics_group, 0,
                      static_cast<double>(options.optics_groups.size() - 1))),
          .image = number + 1};
}

io::OpticsGroup convert(const Optics& given, const DatasetOptions& options) {
  check_range("optics.pixel_size", given.pixel_size, 1e-3, 1e6);
  for (std::size_t i = 0; const double entry : given.magnification) {
    const double usual = i++ % 3 == 0 ? 1 : 0;
    check_range("an entry of optics.magnification", entry, usual - 0.25, usual + 0.25);
  }
  io::OpticsGroup optics{.inverted = options.invert, .magnification = given.magnification};
  if (options.ctf == CtfMode::off) return optics;
  check_range("optics.kilovolts, which the CTF needs unless `ctf = off`,", given.kilovolts, 1,
              10000);
  check_range("optics.cs_millimetres", given.cs_millimetres, -1000, 1000);
  check_range("optics.amplitude_contrast", given.amplitude_contrast, -1, 1);
  optics.kilovolts = given.kilovolts;
  optics.cs_millimetres = given.cs_millimetres;
  optics.amplitude_contrast = given.amplitude_contrast;
  optics.has_beam_tilt = given.beam_tilt.has_value();
  optics.beam_tilt = given.beam_tilt.value_or(optics.beam_tilt);
  optics.odd_zernike = given.odd_zernike;
  optics.even_zernike = given.even_zernike;
  for (const std::span<const double> terms : std::initializer_list<std::span<const double>>{
           optics.beam_tilt, optics.odd_zernike, optics.even_zernike}) {
    for (const double term : terms) check_range("an aberration of the optics", term, -1e12, 1e12);
  }
  return optics;
}

Stack stack_of(const io::StridedImages& array) {
  Stack stack{{}, {array.width, array.height, array.count, array.type}, array};
  if (array.is_on_gpu()) {
    for (const arrays::ImageMoments& image : arrays::measure_images(array))
      stack.levels.push_back(
          {static_cast<float>(image.corner_mean), static_cast<float>(image.deviation)});
  }
  return stack;
}

}  // namespace

void name_stacks(const Array& images, Dataset& data) {
  const io::StridedImages array = pipeline::images_of(images, "`images`");
  io::ParticleSet& set = data.set;
  if (array.width != array.height || array.width < smallest_box ||
      std::cmp_not_equal(array.count, set.rows)) {
    fail_input(
        "`images` has {} images of {} x {}; expected a square of at least {} for each of the {} "
        "rows of {}",
        array.count, array.width, array.height, smallest_box, set.rows, set.path.string());
  }
  for (const std::string& name : std::exchange(set.stacks, {})) {
    data.stacks.push_back({.path = io::parse_image_name(name).path,
                           .layout = {array.width, array.height, 0, array.type},
                           .file = static_cast<std::uint32_t>(data.stacks.size())});
  }
  for (const io::ParticleImage& particle : set.images) {
    int& count = data.stacks[particle.stack].layout.count;
    count = std::max(count, static_cast<int>(index_of(particle)) + 1);
  }
  // The array might be that very stack, in its own order.
  if (data.stacks.size() > 1 || data.stacks[0].layout.count > array.count) return;
  for (const io::ParticleImage& particle : set.images) {
    if (index_of(particle) + 1 == set.particle_of(particle).row) continue;
    fail_input(
        "{} names image {} of {}, so `images` might follow the rows or that stack; put the rows "
        "into the stack's order, or, in a data frame, drop the column of names",
        data.place_of(particle), index_of(particle) + 1, data.stacks[0].path.string());
  }
}

void replace_stacks(const Array& images, Dataset& data) {
  data.stacks = {stack_of(pipeline::images_of(images, "`images`"))};
  for (io::ParticleImage& particle : data.set.images) {
    particle.stack = 0;
    particle.image = data.set.particle_of(particle).row;
  }
}

Dataset describe_optics(const DatasetOptions& o, int box) {
  check_range("the images' box", box, smallest_box, io::longest_side);
  refuse_if(o.use_figure_of_merit || !o.data_folder.empty() || !o.ignored_columns.empty() ||
                !o.passthrough.empty() || !o.selection.rows.empty() ||
                !o.selection.values.empty() || !o.tomograms.empty() || o.cut_box,
            "figures of merit, columns, selections, tilt series and a data folder belong to files, "
            "not to arrays");
  const auto pixel_size_of = [&](const Optics& optics) {
    if (optics.pixel_size) return optics.pixel_size;
    return o.image_pixel_size ? o.image_pixel_size : o.map_pixel_size;
  };
  Dataset data{.set = {.path = "<array>", .labels = {"rot, tilt and psi", "defocus_u"}},
               .box = box,
               .pixel_size = pixel_size_of(o.optics_groups.front()).value_or(1),
               .has_pixel_size = pixel_size_of(o.optics_groups.front()).has_value()};
  for (const Optics& given : o.optics_groups) {
    refuse_if(!pixel_size_of(given) && (o.ctf != CtfMode::off || o.needs_pixel_size),
              "the CTF and lengths in Å need `image_pixel_size`");
    refuse_if(pixel_size_of(given).has_value() != data.has_pixel_size,
              "only some of `optics_groups` have a pixel size");
    io::OpticsGroup& optics = data.set.optics.emplace_back(convert(given, o));
    optics.pixel_size = pixel_size_of(given).value_or(1);
    optics.box = box;
  }
  return data;
}

void take_particles(const DatasetOptions& options, const std::vector<Particle>& particles,
                    Dataset& data) {
  data.set.rows = particles.size();
  for (std::uint32_t number = 0; const Particle& given : particles) {
    const io::ParticleImage particle = convert(given, number++, options, data.box);
    if (particle.weight == 0 || given.half != options.subset.value_or(given.half) ||
        given.class_number != options.class_number.value_or(given.class_number))
      continue;
    data.set.add({.row = number,
                  .class_number = options.each_class ? given.class_number : 0,
                  .half = static_cast<std::uint8_t>(given.half)},
                 particle);
  }
  check_each_particle(options, data);
}

void take_images(const DatasetOptions& options, const Array& images,
                 const std::vector<Particle>& particles, Dataset& data) {
  const io::StridedImages array = pipeline::images_of(images, "the array of images");
  const int box = data.set.optics.front().box;
  if (array.width != box || array.height != box || array.count != std::ssize(particles)) {
    fail_input(
        "there are {0} images of {1} x {2}; expected one of {3} x {3} for each of {4} particles",
        array.count, array.width, array.height, box, particles.size());
  }
  data.stacks = {stack_of(array)};
  take_particles(options, particles, data);
}

Dataset take_arrays(const DatasetOptions& options, const std::vector<Particle>& particles) {
  const Array& images = options.input.array.value();
  Dataset data = describe_optics(options, images.shape().width);
  take_images(options, images, particles, data);
  ParticleCounts counts;
  counts.add(data);
  counts.check(options);
  check_all_particles(options, data.set);
  return data;
}

}  // namespace asterism::cryo
