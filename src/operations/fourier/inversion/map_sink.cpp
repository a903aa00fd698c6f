#include "operations/fourier/inversion/map_sink.hpp"

#include "base/log.hpp"
#include "cryo/maps/contrast.hpp"
#include "cryo/maps/fsc.hpp"
#include "io/plots/png.hpp"
#include "operations/fourier/inversion/map_correction.hpp"
#include "operations/fourier/inversion/symmetry.hpp"
#include "operations/fourier/problem.hpp"

namespace asterism::fourier {

MapSink::MapSink(runtime::Run& run, const FourierVolume& volume, const Problem& problem)
    : run_(run), volume_(volume), problem_(problem) {
  const FourierOptions& o = problem.options;
  const auto add = [&](std::string_view option, const Destination& into) {
    const int box = problem.geometry.box;
    sinks_.emplace_back(run, pipeline::SinkRequest{option,
                                                   into,
                                                   {box, box, box},
                                                   !o.output.empty(),
                                                   "returning the map",
                                                   static_cast<int>(problem.classes.size()),
                                                   {images_in(o)}});
  };
  add("`into`", o.into);
  for (std::size_t half = 0; half < 2 && wants_halves(o); ++half)
    add("`halves_into`", o.halves_into.at(half));
  stays_on_gpu_ = sinks_.front().stays_on_gpu(volume.job()) && !wants_halves(o);
}

std::vector<io::Map> MapSink::make_maps(std::vector<Sums> sums) {
  check_symmetry(run_.options(), problem_.symmetry, volume_, sums, problem_.symmetry_passes);
  std::vector<const Sums*> all;
  for (Sums& part : sums) {
    for (const std::vector<SymmetryOp>& pass : problem_.symmetry_passes.passes)
      volume_.superpose(part, pass);
    all.push_back(&part);
  }
  const MapCorrection correction(volume_.job(), problem_);
  Inverter inverter(volume_, stays_on_gpu_ ? runtime::Memory::pageable : runtime::Memory::pinned);
  std::vector<io::Map> maps;
  if (stays_on_gpu_) {
    correction.assemble_on_gpu(inverter.invert(all, problem_.normaliser), sinks_.front());
    return maps;
  }
  maps.push_back(correction.assemble(inverter.invert(all, problem_.normaliser)));
  if (all.size() == 1) return maps;
  // A Wiener filter would change their FSC.
  const WeightNormaliser unfiltered(problem_.options, problem_.geometry);
  for (const Sums* half : all)
    maps.push_back(correction.assemble(inverter.invert({half}, unfiltered)));
  return maps;
}

void MapSink::add_views(std::span<const io::ParticleImage> images) {
  if (!run_.options().preview.empty()) views_.add(images);
}

void MapSink::write(std::vector<Sums> sums, std::uint64_t particles) {
  const Outputs& outputs = problem_.outputs.at(written_.size());
  const std::optional<int> number = problem_.classes.at(written_.size()).number;
  ClassMap& result = written_.emplace_back(ClassMap{number.value_or(0), particles});
  const std::vector<io::Map> maps = make_maps(std::move(sums));
  run_.log_stage("transformed back");
  if (maps.empty()) return;
  const runtime::PauseWorkers pause;
  if (cryo::is_dark(run_.engine(), maps[0])) {
    log(run_.options(), LogLevel::warning,
        "the middle of {} is negative, as it is from dark particles on a light ground; {}",
        number ? fmt::format("class {}", *number) : "the map",
        problem_.options.invert ? "leave out `invert`" : "`invert` negates the images");
  }
  std::optional<FscCurve> fsc;
  if (wants_halves(problem_.options)) {
    fsc = cryo::correlate_shells(run_.engine(), maps[1], maps[2], problem_.pixel_size());
    // Beyond the cutoff there is only what the map's edges leak, which both halves share.
    const auto last =
        static_cast<std::ptrdiff_t>(problem_.geometry.cutoff / problem_.geometry.padding() + 1e-6);
    std::fill(fsc->shells.begin() + last + 1, fsc->shells.end(), 0.0);
    fsc->last_measured_shell = last;
    result.resolution = fsc->resolution(cryo::gold_standard);
    result.resolution_is_limit = fsc->never_falls_below(cryo::gold_standard);
    run_.log_stage("correlated the halves");
  }
  outputs.write(
      run_, maps, fsc,
      fmt::format("{} particles, {}{}", particles,
                  number ? fmt::format("class {} of {}, ", *number, class_key(problem_)) : "",
                  describe_method(problem_.options)));
  constexpr std::size_t most_previews = 50;
  if (!run_.options().preview.empty() && written_.size() <= most_previews) {
    io::Picture row = io::central_sections(maps[0]);
    std::exchange(views_, {}).draw_beside(row);
    preview_.add_below(row);
  }
  for (std::size_t i = 0; i < maps.size() && !sinks_[i].is_file(); ++i) {
    sinks_[i].write(0, maps[i].values());
    (i == 0 ? result.values : result.halves.at(i - 1)) = sinks_[i].take();
  }
}

void MapSink::finish(FourierResult& result) {
  if (!run_.options().preview.empty())
    run_.create(run_.options().preview).write(io::draw(preview_));
  result.first_half = problem_.outputs.front().first_half();
  if (problem_.options.each_class) {
    result.classes = std::move(written_);
    return;
  }
  ClassMap& only = written_.front();
  result.resolution = only.resolution;
  result.resolution_is_limit = only.resolution_is_limit;
  result.values = std::move(only.values);
  result.halves = std::move(only.halves);
}

}  // namespace asterism::fourier
