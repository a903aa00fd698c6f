#include "asterism/fourier.hpp"
#include "fourier/fsc.hpp"
#include "fourier/inserter.hpp"
#include "fourier/map_correction.hpp"
#include "fourier/options.hpp"
#include "fourier/outputs.hpp"
#include "fourier/probes.hpp"
#include "fourier/stream.hpp"
#include "io/png.hpp"
#include "runtime/log.hpp"

namespace asterism {
namespace fourier {
namespace {

void describe_input(const RunOptions& run, const FourierOptions& options, const Dataset& data,
                    const Geometry& geometry) {
  const io::ParticleSet& set = data.set;
  log(run, LogLevel::info, "{}: {} of {} rows, in {} stack{} and {} optics group{}",
      set.path.string(), set.particles.size(), set.rows, data.stacks.size(),
      data.stacks.size() == 1 ? "" : "s", set.optics.size(), set.optics.size() == 1 ? "" : "s");
  log(run, LogLevel::info, "map of {}^3 at {:.6g} Å: {}", geometry.box, geometry.pixel_size,
      describe_method(options));
  for (const std::string& warning : set.warnings) log(run, LogLevel::warning, "{}", warning);
  if (options.ctf == CtfMode::off && set.has_ctf_columns) {
    log(run, LogLevel::info, "note: the input has a CTF, which only --useCTF or --ctf corrects");
  }
}

std::vector<io::Map> make_maps(const FourierVolume& volume, std::vector<Sums> sums,
                               const FourierOptions& options, const Superpositions& superpositions,
                               const Division& division) {
  std::vector<const Sums*> all;
  for (Sums& part : sums) {
    for (const std::vector<Copy>& pass : superpositions.passes) volume.superpose(part, pass);
    all.push_back(&part);
  }
  const MapCorrection correction(volume.job(), options, volume.geometry(), superpositions);
  std::vector<io::Map> maps;
  maps.push_back(correction.assemble(invert_sums(volume, all, division)));
  if (all.size() == 1) return maps;
  for (const Sums* half : all)
    maps.push_back(correction.assemble(invert_sums(volume, {half}, division)));
  return maps;
}

FourierResult reconstruct(runtime::Engine& engine, const FourierOptions& options,
                          const RunOptions& run_options) {
  runtime::Run run(engine, run_options);
  check_options(options);
  const Outputs outputs(options);
  Dataset data = load_dataset(engine, options);
  const int first_box = data.set.optics[data.set.particles.front().optics].box;
  const Geometry geometry(options, options.map_box.value_or(first_box),
                          options.map_pixel_size.value_or(data.set.pixel_size));
  const Sampling sampling(options, geometry, data.set.optics);
  const Superpositions superpositions = plan_superpositions(options, geometry);
  const Division division(options, geometry);
  const Demand demand{options, geometry, sampling, data.set.particles.size(),
                      !superpositions.passes.empty()};

  std::vector<std::filesystem::path> inputs = data.files();
  inputs.insert(inputs.end(), {options.fsc_curve, options.symmetry});
  run.check(outputs.paths(), inputs);
  check_memory(engine, demand);
  describe_input(run_options, options, data, geometry);

  run.prepare(probes_for(options, demand.superposes));
  const Plan plan = make_plan(engine.machine(), engine.host().memory, demand);
  std::vector<io::Map> maps;
  {
    runtime::Job job(engine, run.ledger());
    const FourierVolume volume(job, geometry, plan.slabs, plan.slab_memory);
    run.mark(fmt::format("batches of {} images, {} in flight, into {} slabs", plan.batch_size,
                         plan.batches_in_flight, volume.layout().slabs.size()));
    std::vector<Sums> sums = insert_particles(volume, data, demand, plan, run_options);
    run.mark("inserted");
    maps = make_maps(volume, std::move(sums), options, superpositions, division);
    run.mark("transformed back");
  }

  FourierResult result{demand.particles, geometry.box, geometry.pixel_size, {}};
  std::optional<FscCurve> fsc;
  if (wants_halves(options)) {
    fsc = correlate_shells(engine, maps[1], maps[2], geometry.pixel_size);
    // Beyond the cutoff there is only what the map's edges leak, which both halves share.
    const auto measured =
        static_cast<std::ptrdiff_t>(geometry.cutoff / geometry.padding() + 1e-6) + 1;
    std::fill(fsc->shells.begin() + measured, fsc->shells.end(), 0.0);
    result.resolution = fsc->resolution(gold_standard);
    run.mark("correlated the halves");
  }
  outputs.write(engine, run, maps, fsc,
                fmt::format("Asterism {} reconstruct_fourier: {} particles, {}", version(),
                            demand.particles, describe_method(options)));
  if (!run_options.preview.empty())
    run.create(run_options.preview).write(io::draw_central_sections(maps[0]));
  run.finish(insertion_codelet(geometry));
  return result;
}

}  // namespace
}  // namespace fourier

FourierResult reconstruct_fourier(Runtime& runtime, const FourierOptions& options,
                                  const RunOptions& run) {
  return fourier::reconstruct(runtime.engine(), options, run);
}

}  // namespace asterism
