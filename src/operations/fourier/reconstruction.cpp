#include "operations/fourier/reconstruction.hpp"

#include "base/fail.hpp"
#include "base/log.hpp"
#include "cryo/maps/contrast.hpp"
#include "cryo/maps/fsc.hpp"
#include "cryo/maps/fsc_table.hpp"
#include "cryo/point_group.hpp"
#include "io/plots/png.hpp"
#include "operations/fourier/insertion/inserter.hpp"
#include "operations/fourier/inversion/map_correction.hpp"
#include "operations/fourier/inversion/symmetry_check.hpp"
#include "operations/fourier/options.hpp"
#include "operations/fourier/workloads.hpp"
#include "pipeline/tree_sum.hpp"

namespace asterism::fourier {
namespace {

int map_box(const FourierOptions& options, const Dataset& data) {
  const int box = options.map_box.value_or(divide_up(data.box, options.binning));
  if (box < smallest_box) {
    fail_input("--bin {} leaves a box of {}; expected at least {}", options.binning, box,
               smallest_box);
  }
  return box;
}

// cryoSPARC puts the two-fold axis of Dn on y.
std::string symmetry_for(const FourierOptions& options, const Dataset& data) {
  const bool is_turned =
      data.set.source == io::MetadataFormat::cryosparc && is_odd_dihedral(options.symmetry);
  return options.symmetry + (is_turned ? "y" : "");
}

// The sums keep a ray's sum of voxels, as RELION's do, so larger voxels would have larger values.
double density_scale(const FourierOptions& options, const Dataset& data,
                     const MapGeometry& geometry) {
  const bool is_relions =
      options.peer == Peer::relion || options.interpolation == Interpolation::trilinear;
  return is_relions ? 1 : data.pixel_size / geometry.pixel_size;
}

}  // namespace

Reconstruction::Reconstruction(runtime::Run& run, const FourierOptions& options,
                               const Dataset& data, std::size_t particles)
    : run_(run),
      options_(options),
      data_(data),
      outputs_(options),
      geometry_(options, map_box(options, data),
                options.map_pixel_size.value_or(options.binning * data.pixel_size)),
      sampling_(options, geometry_, data.set.optics),
      symmetry_(symmetry_for(options, data)),
      symmetry_passes_(plan_symmetry_passes(options, geometry_, point_group(symmetry_))),
      normaliser_(options, geometry_,
                  options.fsc_curve.empty()
                      ? std::vector<double>()
                      : read_fsc_table(options.fsc_curve, geometry_.box, pixel_size())),
      screen_(options.skip_bad_images),
      demand_{options, geometry_, sampling_, particles, !symmetry_passes_.passes.empty()} {
  OutputPlan outputs = outputs_.plan();
  outputs.files.push_back({options.checkpoint.file});
  run.check_outputs(outputs, settings()
                                 .add_array(options.input)
                                 .add("box", data.box)
                                 .add("batch size", options.batch_size)
                                 .add("batches in flight", options.batches_in_flight)
                                 .add("checkpoint", options.checkpoint.file.string()));
  check_memory(run.engine(), demand_);
  describe_input();
}

runtime::RunFingerprint Reconstruction::settings() const {
  runtime::RunFingerprint settings = list_settings(options_).add("particles", demand_.particles);
  for (const std::string& departure : data_.departures) settings.add("unlike with --i", departure);
  return settings;
}

void Reconstruction::describe_input() const {
  const RunOptions& run = run_.options();
  const io::ParticleSet& set = data_.set;
  if (!set.particles.empty()) {
    log(run, LogLevel::info, "{}: {} of {} rows, in {} stack{} and {} optics group{}",
        set.path.string(), set.particles.size(), set.rows, data_.stacks.size(),
        data_.stacks.size() == 1 ? "" : "s", set.optics.size(), set.optics.size() == 1 ? "" : "s");
  }
  for (const std::string& note : set.notes) log(run, LogLevel::info, "{}", note);
  if (symmetry_ != options_.symmetry) {
    log(run, LogLevel::info, "taking {} as {}, because cryoSPARC puts a two-fold axis on y",
        options_.symmetry, symmetry_);
  }
  log(run, LogLevel::info, "map of {}^3{}: {}", geometry_.box,
      data_.has_pixel_size ? fmt::format(" at {:.6g} Å", geometry_.pixel_size) : "",
      describe_method(options_));
  for (const std::string& warning : set.warnings) log(run, LogLevel::warning, "{}", warning);
}

Reconstruction::Started::Started(runtime::Run& run, const Demand& demand)
    : plan(make_plan(run.resources(), demand)),
      job(run.engine(), run.stats()),
      volume(job, demand.geometry, plan.slabs, plan.slab_memory) {}

void Reconstruction::start() {
  run_.calibrate(workloads_for(options_, demand_.superposes));
  started_ = std::make_unique<Started>(run_, demand_);
  run_.log_stage(fmt::format("batches of {} images, {} in flight, into {} slabs", plan().batch_size,
                             plan().batches_in_flight, volume().layout().slabs.size()));
}

std::size_t Reconstruction::parts() const { return wants_halves(options_) ? 2 : 1; }

std::vector<Sums> Reconstruction::empty_sums() const {
  std::vector<Sums> sums(parts());
  for (Sums& part : sums) part = volume().empty_sums();
  return sums;
}

void Reconstruction::sum_over_ranks(const std::vector<Sums>& sums, int active_ranks) {
  pipeline::TreeSum tree(run_.ranks(), started_->job);
  for (const Sums& part : sums) {
    for (const Ref<Brick> slab : part) tree.add_up<float>(slab, active_ranks);
  }
  started_->job.wait();
  std::string findings;
  for (const std::string& part : run_.ranks().gather(pack(screen_.findings()))) findings += part;
  screen_.findings() = unpack_all<ImageScreen::Finding>(findings);
}

std::vector<io::Map> Reconstruction::make_maps(std::vector<Sums> sums) const {
  if (!run_.ranks().is_root()) return {};
  check_symmetry(run_.options(), symmetry_, volume(), sums, symmetry_passes_);
  std::vector<const Sums*> all;
  for (Sums& part : sums) {
    for (const std::vector<SymmetryOp>& pass : symmetry_passes_.passes)
      volume().superpose(part, pass);
    all.push_back(&part);
  }
  const MapCorrection correction(started_->job, options_, geometry_, symmetry_passes_,
                                 density_scale(options_, data_, geometry_));
  std::vector<io::Map> maps;
  maps.push_back(correction.assemble(invert_sums(volume(), all, normaliser_), pixel_size()));
  if (all.size() == 1) return maps;
  // A Wiener filter would change their FSC.
  const WeightNormaliser unfiltered(options_, geometry_);
  for (const Sums* half : all)
    maps.push_back(correction.assemble(invert_sums(volume(), {half}, unfiltered), pixel_size()));
  return maps;
}

FourierResult Reconstruction::finish(std::vector<Sums> sums, ParticleCounts counts) {
  run_.log_stage("inserted");
  FourierResult result{.box = geometry_.box, .pixel_size = pixel_size()};
  result.skipped_rows = report_findings(run_.options(), data_, screen_.findings());
  for (const ImageScreen::Finding& finding : screen_.findings()) {
    if (finding.kind == ImageScreen::Finding::Kind::strong_stack) continue;
    counts.all -= 1;
    counts.first_half -= finding.half == 1 ? 1 : 0;
  }
  if (run_.ranks().is_root()) counts.check(options_);
  result.particles = static_cast<std::uint64_t>(counts.all);
  const std::vector<io::Map> maps = make_maps(std::move(sums));
  started_.reset();
  run_.log_stage("transformed back");
  if (!maps.empty()) write(maps, result);
  run_.finish(insertion_codelet(geometry_));
  return result;
}

void Reconstruction::write(const std::vector<io::Map>& maps, FourierResult& result) const {
  if (is_dark(run_.engine(), maps[0])) {
    log(run_.options(), LogLevel::warning,
        "the middle of the map is negative, as it is from dark particles on a light ground; {}",
        options_.invert ? "leave out --invert" : "--invert negates the images");
  }
  std::optional<FscCurve> fsc;
  if (wants_halves(options_)) {
    fsc = correlate_shells(run_.engine(), maps[1], maps[2], pixel_size());
    // Beyond the cutoff there is only what the map's edges leak, which both halves share.
    const auto last = static_cast<std::ptrdiff_t>(geometry_.cutoff / geometry_.padding() + 1e-6);
    std::fill(fsc->shells.begin() + last + 1, fsc->shells.end(), 0.0);
    fsc->last_measured_shell = last;
    result.resolution = fsc->resolution(gold_standard);
    result.resolution_is_limit = fsc->never_falls_below(gold_standard);
    run_.log_stage("correlated the halves");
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
