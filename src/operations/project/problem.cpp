#include "operations/project/problem.hpp"

#include "base/checks.hpp"
#include "base/files/checksum.hpp"
#include "base/log.hpp"
#include "cryo/maps/map_names.hpp"
#include "io/core/text.hpp"
#include "operations/project/batch_projector.hpp"

namespace asterism::project {
namespace {

const OutputKind images_kind{"projections of a map", {"Asterism project:"}};

cryo::NamedMap read_source(ProjectOptions& options) {
  refuse_if(options.input.empty(), "no map is named; give one with `input`");
  cryo::name_maps({{&options.input, "`input`"}, {&options.mask, "`mask`"}});
  return {options.input, options.pixel_size};
}

/// The images hold the whole particle, so it is the map without its mask that must fit them.
void scale_and_mask(runtime::Run& run, Problem& problem, runtime::RunFingerprint& settings) {
  const ProjectOptions& o = problem.options;
  const cryo::NamedMap& source = problem.source;
  std::optional<io::Map> mask;
  if (!o.mask.empty())
    mask = cryo::read_mask(o.mask, source, source.stated_pixel_size(),
                           {o.pixel_size, o.ignore_origin});
  // Before any filter, whose last bits depend on the processor.
  const auto sample_of = [](const io::Map& map) {
    return checksum(std::as_bytes(map.section(map.side() / 2)));
  };
  settings.add("map", sample_of(source.map)).add("mask", mask ? sample_of(*mask) : 0);
  MapScale& scale = problem.scale;
  scale.factor = o.scale.value_or(1);
  if (o.subtract && !o.scale && !problem.particles.data.set.omits_ctf) {
    scale = run.ranks().from_root(
        [&] { return choose_scale(run.engine(), source, problem.particles, run.options()); });
  }
  if (scale.factor != 1 || scale.b_factor != 0) {
    scale.apply(run.engine(), source.map, problem.particles.map_pixel_size);
    io::check_finite(source.map, source.name + " times `scale`");
  }
  if (mask) source.map.multiply_by(*mask);
}

std::string describe_job(const Problem& problem) {
  const ProjectOptions& o = problem.options;
  const ParticleSlices& particles = problem.particles;
  return fmt::format(
      "{} of a{} map of {}^3{}, {} CTF{}{}{}{}{}",
      o.subtract ? "images less projections" : "projections", o.mask.empty() ? "" : " masked",
      particles.spectrum.box,
      particles.data.has_pixel_size ? fmt::format(" at {:.6g} A", particles.map_pixel_size) : "",
      particles.has_ctf ? "with the" : "without a", o.phase_flipped ? ", phase-flipped" : "",
      o.intact_first_peak ? ", first peak intact" : "",
      o.max_resolution ? fmt::format(", to {:.6g} A", *o.max_resolution) : "",
      problem.scale.factor != 1 ? fmt::format(", scaled by {:.6g}", problem.scale.factor) : "",
      problem.scale.b_factor != 0 ? fmt::format(", B-factor {:.3g}", problem.scale.b_factor) : "");
}

void name_outputs(Problem& problem) {
  std::string root = problem.options.output;
  if (root.empty()) return;
  if (std::error_code ignored; root.ends_with('/') || std::filesystem::is_directory(root, ignored))
    fail_input("`output` is the folder {}; expected the root of the files' names", root);
  const std::string extension = io::extension_of(root);
  if (extension == "mrc") {
    problem.stack_file = root;
    return;
  }
  if (extension == "mrcs" || extension == "star" || extension == "xmd")
    root.resize(root.size() - extension.size() - 1);
  const bool is_xmipp = problem.particles.data.set.source == io::MetadataFormat::xmipp;
  problem.stack_file = root + ".mrcs";
  problem.table_file = root + (is_xmipp ? ".xmd" : ".star");
}

}  // namespace

Problem::Problem(runtime::Run& run, const ProjectOptions& given)
    : options(resolve_options(given, run.options())),
      source(read_source(options)),
      particles(run.engine(), options, source.map.box(), source.stated_pixel_size(),
                run.options()) {
  run.engine().require_memory(BatchProjector::bytes_for(particles), "projecting a map of this box");
  runtime::RunFingerprint settings;
  scale_and_mask(run, *this, settings);
  description = fmt::format("Asterism {} project: {}", version(), describe_job(*this));
  name_outputs(*this);
  settings.add("method", description).add("rows", cryo::checksum_of_rows(particles.data));
  run.check_outputs(
      {{stack_file == options.output ? cryo::plan_derived_file(stack_file, images_kind)
                                     : PlannedFile{stack_file, &images_kind, false},
        {table_file, &images_kind, table_file == options.output}}},
      settings);
  log(run.options(), LogLevel::info, "{0} x {0} x {1}: {2}", particles.box, particles.count(),
      describe_job(*this));
}

}  // namespace asterism::project
