#include "asterism/integrate.hpp"

#include "codelets/integrate/tasks.hpp"
#include "integrate/axes.hpp"
#include "integrate/geometry.hpp"
#include "integrate/settings.hpp"
#include "integrate/stream.hpp"
#include "runtime/fail.hpp"
#include "runtime/log.hpp"

namespace asterism {
namespace integrate {
namespace {

std::vector<double> read_factors(const IntegrateOptions& options, frames::Source& source) {
  std::vector<double> factors(static_cast<std::size_t>(source.count), 1);
  if (!options.monitor.empty())
    factors = source.read_values("--monitor", options.monitor, frames::read_number_file);
  for (int frame = source.first; double& factor : factors) {
    if (factor <= 0) {
      fail_input("--monitor {} is {} for {}; expected more than zero", options.monitor, factor,
                 source.frames->name_of(frame));
    }
    factor *= options.normalization_factor;
    ++frame;
  }
  return factors;
}

Layout make_layout(const IntegrateOptions& options, const io::Poni& poni,
                   const frames::Detector& detector, const Unit& unit, frames::Source& source) {
  const io::Frames::Description& about = source.frames->about;
  const Tiling tiling{static_cast<std::size_t>(about.width),
                      static_cast<std::size_t>(about.height)};
  Layout layout{tiling, make_geometry(poni, detector, tiling, unit), splitting_of(options),
                source.mask};
  layout.geometry.corrects_solid_angle = options.solid_angle;
  layout.geometry.corrects_polarization = options.polarization.has_value();
  layout.geometry.polarization = options.polarization.value_or(0);
  if (!options.flat.empty()) layout.flat = source.read_image("--flat", options.flat);
  if (!options.dark.empty()) layout.dark = source.read_image("--dark", options.dark);
  return layout;
}

void describe_geometry(const io::Poni& poni, const frames::Detector& detector,
                       const RunOptions& run) {
  log(run, LogLevel::info, "{} with pixels of {:.6g} x {:.6g} µm in orientation {}, at {:.6g} m{}",
      detector.name.empty() ? "a detector" : detector.name, 1e6 * detector.pixel[0],
      1e6 * detector.pixel[1], poni.orientation, poni.distance,
      poni.wavelength ? fmt::format(", wavelength {:.6g} Å", 1e10 * *poni.wavelength) : "");
  if (!detector.name.empty() && !detector.is_known())
    log(run, LogLevel::warning, "the detector {} is not a known one, so any gaps need a --mask",
        detector.name);
}

std::array<double, 2> edges_of(const Axis& axis) {
  return {axis.first, axis.first + axis.bins * axis.step};
}

IntegrateResult integrate(runtime::Engine& engine, const IntegrateOptions& options,
                          const RunOptions& run_options) {
  runtime::Run run(engine, run_options);
  check_options(options);
  const Unit& unit = unit_named(options.unit);
  const io::Poni poni = settle_poni(options);
  const frames::Detector detector(poni);
  frames::Source source = open_source(engine, options.frames, &detector, run_options);
  log(run_options, LogLevel::info, "{}", source.describe());
  describe_geometry(poni, detector, run_options);
  run.mark("opened the frames");

  Layout layout = make_layout(options, poni, detector, unit, source);
  const Demand demand{options, poni, unit, source, layout, read_factors(options, source)};
  std::vector<std::filesystem::path> outputs = name_outputs(options, source.first, source.count);
  source.files.push_back(options.poni);
  run.check(outputs, source.files);
  settle_axes(engine, options, layout);
  log(run_options, LogLevel::info, "{}", describe_method(demand));
  run.mark("found the ranges");

  Destination destination(demand, std::move(outputs), run_options);
  stream_frames(engine, run, demand, destination, run_options);
  destination.finish(run);
  run.finish(BinTask::codelet);
  return {source.count, edges_of(layout.radial),
          layout.chi ? edges_of(*layout.chi) : std::array{layout.sector.low, layout.sector.high}};
}

}  // namespace
}  // namespace integrate

IntegrateResult integrate_frames(Runtime& runtime, const IntegrateOptions& options,
                                 const RunOptions& run) {
  return integrate::integrate(runtime.engine(), options, run);
}

}  // namespace asterism
