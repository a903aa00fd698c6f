#include <algorithm>

#include "base/log.hpp"
#include "base/options.hpp"
#include "operations/project/particle_slices.hpp"
#include "pipeline/advice.hpp"

namespace asterism {
namespace project {
namespace {

bool particles_have_ctf(ProjectOptions o) {
  if (o.table.empty()) {
    return std::ranges::any_of(o.optics_groups, &Optics::kilovolts) ||
           std::ranges::any_of(o.particles, &Particle::defocus_u);
  }
  o.ctf = CtfMode::automatic;
  return pipeline::with_advice([&] { return io::has_ctf(o.table, reading_for(o).request()); });
}

CtfMode default_ctf(const ProjectOptions& o, const RunOptions& run) {
  if (o.phase_flipped || o.intact_first_peak) return CtfMode::least_squares;
  if (!particles_have_ctf(o)) return CtfMode::off;
  if (o.peer == Peer::none) return CtfMode::least_squares;
  if (o.subtract) {
    log(run, LogLevel::warning,
        "the particles have a CTF, which RELION's command line leaves out of what it subtracts; "
        "give `ctf`, or `ctf = off`");
  }
  return CtfMode::off;
}

}  // namespace

ProjectOptions resolve_options(ProjectOptions o, const RunOptions& run) {
  check_ranges_of(o);
  refuse_if(o.table.empty() && o.particles.empty(), "no particles are given; give `table`");
  refuse_if(!o.table.empty() && (!o.particles.empty() || !o.optics_groups.empty()),
            "columns of particles and `optics_groups` take the place of a file of particles");
  refuse_if(o.subtract && o.table.empty(), "`subtract` needs a file of particles and their images");
  refuse_if(o.invert && !o.subtract, "`invert` negates the images of `subtract`");
  refuse_if(o.ctf == CtfMode::off && (o.phase_flipped || o.intact_first_peak),
            "`phase_flipped` and `intact_first_peak` need `ctf`");
  if (o.table.empty() && o.optics_groups.empty()) o.optics_groups.emplace_back();
  for (Particle& particle : o.particles) particle.weight = 1;
  if (o.ctf == CtfMode::automatic) o.ctf = default_ctf(o, run);
  return o;
}

cryo::DatasetOptions reading_for(const ProjectOptions& o) {
  return {.input = o.table,
          .passthrough = o.passthrough,
          .data_folder = o.data_folder,
          .ignored_columns = o.ignored_columns,
          .optics_groups = o.optics_groups,
          .image_pixel_size = o.image_pixel_size,
          .map_pixel_size = o.pixel_size,
          .needs_pixel_size = o.max_resolution.has_value(),
          .ctf = o.ctf == CtfMode::off ? CtfMode::off : CtfMode::least_squares,
          .invert = o.invert,
          .peer = o.peer,
          .selection = o.selection,
          .keeps_halves = !o.table.empty() && io::parse_table_name(o.table).is_cryosparc,
          .needs_images = o.subtract,
          .makes_map = false};
}

}  // namespace project

OptionTable options_of(ProjectOptions& o) {
  constexpr ValueRange pixel_size{1e-3, 1e6};
  TableBuilder table;
  table.heading("Files");
  table.add("input", "-i,--input", &o.input, "The map: .mrc, .map or .vol");
  table.add("output", "-o,--output", &o.output,
            "Write ROOT.mrcs and ROOT.star; or only the images, to an .mrc file", {.form = "ROOT"});
  table.add("mask", "--mask", &o.mask, "Multiply the map by this one first");
  table.add("ignore_origin", "--ignore-origin", &o.ignore_origin,
            "Take the mask even if its header puts it elsewhere");
  table.add("pixel_size", "--angpix", &o.pixel_size, "The map's pixel size",
            {.unit = "Å", .range = pixel_size, .otherwise = "its header's, or the images'"});
  table.add("max_resolution", "--maxres", &o.max_resolution, "The cutoff",
            {.unit = "Å", .range = {{1e-3}}, .otherwise = "Nyquist"});

  table.heading("Particles");
  table.add("table", "--particles", &o.table,
            "Their poses and CTFs: .star, .star.gz, .xmd or .cs; block@file picks a block",
            {.form = "FILE"});
  table.add("passthrough", "--passthrough", &o.passthrough, "A .cs file with their other fields",
            {.form = "FILE.cs"});
  table.add("ignored_columns", "--ignore-columns", &o.ignored_columns,
            "Treat these columns as absent", {.form = "A,B"});
  table.add("image_pixel_size", "--sampling", &o.image_pixel_size, "The images' pixel size",
            {.unit = "Å", .range = pixel_size, .otherwise = "the particles', or the map's"});
  table.add("subtract", "--subtract", &o.subtract,
            "Give each particle's own image less its projection");
  table.add("scale", "--scale", &o.scale,
            "Multiply the map by this, and do not compare it with the images",
            {.range = {{-1e30, 1e30}}, .otherwise = "1, or what fits the images of `subtract`"});
  table.add("data_folder", "--data-dir", &o.data_folder, "Where to look first for their stacks");
  table.add("invert", "--invert", &o.invert,
            "Negate those images first, for dark particles on a light ground");
  table.nest("selection", options_of(o.selection));

  table.heading("CTF");
  table.add("ctf", "", choice(o.ctf, {"off", "least-squares", "divide", "automatic"}),
            "Whether to apply the CTF and the aberrations");
  table.add("phase_flipped", "--ctf_phase_flip", &o.phase_flipped,
            "Take the CTF's size without its sign, as in phase-flipped images");
  table.add("intact_first_peak", "--ctf_intact_first_peak", &o.intact_first_peak,
            "Leave the CTF out up to its first peak");
  table.add("peer", "", choice(o.peer, {"none", "relion", "xmipp"}),
            "The program whose defaults hold");
  return table.rows();
}

}  // namespace asterism
