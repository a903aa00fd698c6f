#include "operations/integrate/problem.hpp"

#include "base/checks.hpp"
#include "base/log.hpp"
#include "operations/integrate/curves/labels.hpp"
#include "pipeline/arrays.hpp"

namespace asterism::integrate {
namespace {

const detector::Unit& checked_unit(const IntegrateOptions& options, bool is_stream) {
  refuse_if(is_stream && (!options.monitor.empty() || !options.output.empty()),
            "a stream's add() takes the monitor and returns the curves; the options name neither");
  refuse_if(is_stream && (!options.wavelengths.empty() || !options.energies.empty()),
            "a stream has one table, and so one `wavelength` for all frames");
  check_options(options);
  return detector::unit_named(options.unit);
}

// Those that may lie among the frames of a followed scan.
std::vector<std::string> other_files(const IntegrateOptions& o, const RunOptions& run) {
  std::vector<std::string> files = {o.output, run.preview, run.report, run.trace};
  for (const std::vector<Input>& inputs :
       {frames::masks_of(o.frames), o.more_darks, o.more_flats, {o.dark, o.flat, o.variance}}) {
    for (const Input& input : inputs) {
      if (input.empty() || input.array) continue;
      std::ranges::copy(frames::expand_pattern(input.name), std::back_inserter(files));
    }
  }
  return files;
}

// Among those of one geometry, the least and the greatest wavelength give the widest ranges.
std::vector<Layout> outermost_layouts(const Problem& problem) {
  std::vector<Interval> wavelengths(problem.geometries.size());
  for (const LayoutRun& run : problem.frame_runs())
    wavelengths[run.geometry].include({run.wavelength, run.wavelength});
  std::vector<Layout> layouts;
  for (std::size_t geometry = 0; const auto& [least, greatest] : wavelengths) {
    layouts.push_back(problem.layout_of({geometry, {}, least}));
    if (greatest > least) layouts.push_back(problem.layout_of({geometry, {}, greatest}));
    ++geometry;
  }
  return layouts;
}

}  // namespace

Problem::Problem(runtime::Run& run, IntegrateOptions given,
                 std::optional<pipeline::StreamShape> its_stream)
    : options(resolve_overrides(std::move(given))),
      stream(its_stream),
      unit(checked_unit(options, stream.has_value())) {
  if (options.follow) {
    follower = std::make_unique<frames::Follower>(run, options.frames, options.follow_timeout,
                                                  other_files(options, run.options()));
    // What can be refused or started before the first frame should not wait for it.
    check_output_name(options, 2);
    RunOptions silent;
    resolve_calibrations(options, silent);
    run.engine().session();
    follower->await(std::bind_front(&Problem::take_arrival, this, std::ref(run)));
    for (const auto& file : inputs.front().source.frames->about.files) InputRecord::note(file);
  } else {
    open(run, {stream});
  }
  assign_frames();
  outputs = plan_outputs(run, *this);
  run.check_outputs(
      outputs,
      pipeline::with_sample({}, options.frames.inputs).add("settings", format_settings(*this)));
  // The files of a followed scan change, and the others have been read.
  if (options.follow) run.inputs().clear();
  axes = resolve_axes(run, options, outermost_layouts(*this), is_merged());
  if (options.log_radial) radial_edges_ = edges_of(axes.radial);
  log(run.options(), LogLevel::info, "{}", describe_method(*this));
  run.log_stage("found the ranges");
}

void Problem::open(runtime::Run& run, const frames::Opening& opening) {
  Detectors all = open_detectors(run, options, unit, opening);
  inputs = std::move(all.inputs);
  geometries = std::move(all.geometries);
}

int Problem::take_arrival(runtime::Run& run, const frames::Arrival& arrival,
                          frames::Ending ending) {
  for (const std::string& warning : arrival.inputs.warnings)
    log(run.options(), LogLevel::warning, "{}", warning);
  if (inputs.empty()) open(run, {.opened = arrival.inputs});
  const InputRecord::Scope unrecorded(nullptr);
  frames::Source& source = inputs.front().source;
  if (source.go_on_with(arrival.inputs, geometries.front().layout.tiling.width)) ++mask_revision;
  source.first = arrival.frames.first;
  source.count = arrival.frames.count;
  using enum frames::WiderSeries::Kind;
  source.series = {ending == frames::Ending::quiet ? arrived : arriving,
                   follower->before() - source.first};
  inputs.front().read_values(options, run.options());
  geometries.front().frames = {0, source.count};
  if (source.count == 0) source.frames.reset();
  return source.count;
}

bool Problem::await_frames(runtime::Run& run) {
  DetectorFrames& input = inputs.front();
  const auto await = [&] {
    input.source.frames.reset();
    return follower->await(std::bind_front(&Problem::take_arrival, this, std::ref(run)));
  };
  const bool had_one_wavelength = input.wavelengths.empty();
  if (!await()) return false;
  if (had_one_wavelength && !input.wavelengths.empty()) {
    follower->rewind("this has turned out to be an energy scan");
    if (!await()) return false;
  }
  assign_frames();
  plan_more_outputs(*this, run.options().overwrite);
  return true;
}

void Problem::assign_frames() {
  factors.clear();
  for (const Geometry& geometry : geometries) {
    const std::span own(inputs[geometry.input].factors);
    for (const double factor :
         own.subspan(static_cast<std::size_t>(geometry.frames.first), geometry.frames.size()))
      factors.push_back(factor * geometry.scale);
  }
  groups = group_frames(*this);
}

std::vector<LayoutRun> Problem::frame_runs() const {
  std::vector<LayoutRun> runs;
  for (std::size_t number = 0; number < geometries.size(); ++number) {
    const Geometry& geometry = geometries[number];
    const std::vector<double>& wavelengths = inputs[geometry.input].wavelengths;
    if (wavelengths.empty() || !depends_on_wavelength(geometry)) {
      runs.push_back({number, geometry.frames});
      continue;
    }
    for (int frame = geometry.frames.first; frame < geometry.frames.end(); ++frame) {
      const double wavelength = wavelengths[static_cast<std::size_t>(frame)];
      if (frame == geometry.frames.first || wavelength != runs.back().wavelength)
        runs.push_back({number, {frame, 0}, wavelength});
      ++runs.back().frames.count;
    }
  }
  return runs;
}

Layout Problem::layout_of(const LayoutRun& run) const {
  const Geometry& geometry = geometries[run.geometry];
  Layout layout = geometry.layout;
  layout.radial = axes.radial;
  layout.radial_edges = radial_edges_;
  layout.chi = axes.chi;
  layout.sector = axes.sector;
  if (run.wavelength > 0) {
    Poni poni = geometry.poni;
    poni.wavelength = run.wavelength;
    take_wavelength(poni, unit, layout.geometry);
  }
  return layout;
}

int Problem::number_of(const LayoutRun& run) const {
  int number = run.frames.first;
  for (std::size_t i = 0; i < geometries[run.geometry].input; ++i) number += inputs[i].source.count;
  return number;
}

std::pair<const DetectorFrames*, int> Problem::find_frame(int number) const {
  const DetectorFrames* input = inputs.data();
  for (; number >= input->source.count; ++input) number -= input->source.count;
  return {input, number};
}

IntegrateResult Problem::result(int frames) const {
  const auto ends_of = [](const BinAxis& axis) {
    return std::array{axis.first, axis.value_at(axis.bins)};
  };
  return {frames,
          ends_of(axes.radial),
          axes.chi ? ends_of(*axes.chi) : std::array{axes.sector.low, axes.sector.high},
          centres_of(axes.radial),
          axes.chi ? centres_of(*axes.chi) : std::vector<double>(),
          {},
          {},
          std::string(unit.name)};
}

}  // namespace asterism::integrate
