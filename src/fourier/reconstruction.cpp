#include "fourier/reconstruction.hpp"

#include "fourier/fsc.hpp"
#include "fourier/inserter.hpp"
#include "fourier/map_correction.hpp"
#include "fourier/options.hpp"
#include "fourier/probes.hpp"
#include "io/png.hpp"
#include "runtime/log.hpp"
#include "runtime/tree_sum.hpp"

namespace asterism::fourier {
namespace {

int first_box(const io::ParticleSet& set) {
  return set.optics[set.particles.empty() ? 0 : set.particles.front().optics].box;
}

void describe_input(const RunOptions& run, const FourierOptions& options, const Dataset& data,
                    const Geometry& geometry) {
  const io::ParticleSet& set = data.set;
  if (!set.particles.empty()) {
    log(run, LogLevel::info, "{}: {} of {} rows, in {} stack{} and {} optics group{}",
        set.path.string(), set.particles.size(), set.rows, data.stacks.size(),
        data.stacks.size() == 1 ? "" : "s", set.optics.size(), set.optics.size() == 1 ? "" : "s");
  }
  log(run, LogLevel::info, "map of {}^3 at {:.6g} Å: {}", geometry.box, geometry.pixel_size,
      describe_method(options));
  for (const std::string& warning : set.warnings) log(run, LogLevel::warning, "{}", warning);
  if (options.ctf == CtfMode::off && set.has_ctf_columns) {
    log(run, LogLevel::warning, "the input has a CTF, which only --useCTF or --ctf corrects");
  }
}

}  // namespace

Reconstruction::Reconstruction(runtime::Run& run, const FourierOptions& options,
                               const Dataset& data, std::size_t particles)
    : run_(run),
      options_(options),
      outputs_(options),
      geometry_(options, options.map_box.value_or(first_box(data.set)),
                options.map_pixel_size.value_or(data.set.pixel_size)),
      sampling_(options, geometry_, data.set.optics),
      superpositions_(plan_superpositions(options, geometry_)),
      division_(options, geometry_),
      demand_{options, geometry_, sampling_, particles, !superpositions_.passes.empty()} {
  runtime::OutputPlan outputs = outputs_.plan();
  outputs.files.push_back({options.checkpoint.file});
  run.check(outputs, list_settings(options)
                         .add_array(options.input)
                         .add("box", first_box(data.set))
                         .add("particles", particles)
                         .add("batch size", options.batch_size)
                         .add("batches in flight", options.batches_in_flight)
                         .add("checkpoint", options.checkpoint.file.string()));
  check_memory(run.engine(), demand_);
  describe_input(run.options(), options, data, geometry_);
}

Reconstruction::Started::Started(runtime::Run& run, const Demand& demand)
    : plan(make_plan(run.resources(), demand)),
      job(run.engine(), run.ledger()),
      volume(job, demand.geometry, plan.slabs, plan.slab_memory) {}

void Reconstruction::start() {
  run_.prepare(probes_for(options_, demand_.superposes));
  started_ = std::make_unique<Started>(run_, demand_);
  run_.mark(fmt::format("batches of {} images, {} in flight, into {} slabs", plan().batch_size,
                        plan().batches_in_flight, volume().layout().slabs.size()));
}

std::size_t Reconstruction::parts() const { return wants_halves(options_) ? 2 : 1; }

std::vector<Sums> Reconstruction::empty_sums() const {
  std::vector<Sums> sums(parts());
  for (Sums& part : sums) part = volume().empty_sums();
  return sums;
}

void Reconstruction::sum_over_ranks(const std::vector<Sums>& sums, int players) const {
  runtime::TreeSum tree(run_.ranks(), started_->job);
  for (const Sums& part : sums) {
    for (const Ref<Brick> slab : part) tree.add_up<float>(slab, players);
  }
  started_->job.wait();
}

std::vector<io::Map> Reconstruction::make_maps(std::vector<Sums> sums) const {
  if (!run_.ranks().is_first()) return {};
  std::vector<const Sums*> all;
  for (Sums& part : sums) {
    for (const std::vector<Copy>& pass : superpositions_.passes) volume().superpose(part, pass);
    all.push_back(&part);
  }
  const MapCorrection correction(started_->job, options_, geometry_, superpositions_);
  std::vector<io::Map> maps;
  maps.push_back(correction.assemble(invert_sums(volume(), all, division_)));
  if (all.size() == 1) return maps;
  for (const Sums* half : all)
    maps.push_back(correction.assemble(invert_sums(volume(), {half}, division_)));
  return maps;
}

FourierResult Reconstruction::finish(std::vector<Sums> sums, std::size_t particles) {
  run_.mark("inserted");
  const std::vector<io::Map> maps = make_maps(std::move(sums));
  started_.reset();
  run_.mark("transformed back");
  FourierResult result{particles, geometry_.box, geometry_.pixel_size};
  if (!maps.empty()) write(maps, result);
  run_.finish(insertion_codelet(geometry_));
  return result;
}

void Reconstruction::write(const std::vector<io::Map>& maps, FourierResult& result) const {
  std::optional<FscCurve> fsc;
  if (wants_halves(options_)) {
    fsc = correlate_shells(run_.engine(), maps[1], maps[2], geometry_.pixel_size);
    // Beyond the cutoff there is only what the map's edges leak, which both halves share.
    const auto measured =
        static_cast<std::ptrdiff_t>(geometry_.cutoff / geometry_.padding() + 1e-6) + 1;
    std::fill(fsc->shells.begin() + measured, fsc->shells.end(), 0.0);
    result.resolution = fsc->resolution(gold_standard);
    run_.mark("correlated the halves");
  }
  outputs_.write(run_.engine(), run_, maps, fsc,
                 fmt::format("{} particles, {}", result.particles, describe_method(options_)));
  if (!run_.options().preview.empty())
    run_.create(run_.options().preview).write(io::draw_central_sections(maps[0]));
  for (std::size_t i = 0; i < maps.size() && options_.output.empty(); ++i) {
    std::vector<float>& values = i == 0 ? result.values : result.halves.at(i - 1);
    values.assign(maps[i].values().begin(), maps[i].values().end());
  }
}

}  // namespace asterism::fourier
