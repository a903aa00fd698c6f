#include "operations/integrate/problem.hpp"

#include "base/checks.hpp"
#include "base/log.hpp"
#include "codelets/integrate/outlines.hpp"
#include "detector/radial_geometry.hpp"
#include "frames/source.hpp"
#include "operations/integrate/curves/labels.hpp"
#include "pipeline/arrays.hpp"

namespace asterism::integrate {
namespace {

std::vector<double> read_factors(const IntegrateOptions& options, const frames::Source& source,
                                 const RunOptions& run) {
  if (options.monitor.empty())
    return factors_from(std::vector<double>(static_cast<std::size_t>(source.count), 1), options);
  const std::vector<double> monitors =
      read_frame_values(source, "`monitor`", options.monitor, frames::read_number_file);
  const auto is_unlit = [](double value) { return value <= 0; };
  if (const auto count = std::ranges::count_if(monitors, is_unlit); count > 0) {
    const auto first = std::ranges::find_if(monitors, is_unlit);
    const std::string found = fmt::format(
        "`monitor` {} is {} for {}", options.monitor.name, *first,
        source.frames->name_of(source.first + static_cast<int>(first - monitors.begin())));
    if (count == source.count && count > 1)
      fail_input("{}; expected more than zero for at least one frame", found);
    log(run, LogLevel::warning, "{}{}", found,
        count == 1
            ? ", whose curve is therefore empty"
            : fmt::format(" and not above zero for {} more, whose curves are therefore empty",
                          count - 1));
  }
  return factors_from(monitors, options);
}

Layout make_layout(const IntegrateOptions& options, const Poni& poni,
                   const detector::Detector& detector, const detector::Unit& unit,
                   const frames::Source& source, const RunOptions& run) {
  const io::Frames::Description& about = source.frames->about;
  const Tiling tiling{static_cast<std::size_t>(about.width),
                      static_cast<std::size_t>(about.height)};
  if (unit.power != 0 && !poni.wavelength) {
    fail_input(
        "`unit` {} needs a wavelength, and {} has none; give `wavelength = a length`, or use "
        "2th_deg",
        unit.name, poni.name);
  }
  Layout layout{tiling, make_geometry(poni, detector, about.width, about.height, unit),
                splitting_of(options), source.mask};
  layout.geometry.corrects_solid_angle = options.solid_angle;
  layout.geometry.corrects_polarization = options.polarization.has_value();
  layout.geometry.polarization = options.polarization.value_or(0);
  layout.flat = detector.flat();
  layout.dark = detector.dark();
  if (!options.flat.empty()) layout.flat = source.read_image(frames::Role::flat, options.flat, run);
  if (!options.dark.empty()) layout.dark = source.read_image(frames::Role::dark, options.dark, run);
  return layout;
}

void describe_geometry(const Poni& poni, const detector::Detector& detector,
                       const RunOptions& run) {
  log(run, LogLevel::info, "{} with pixels of {:.6g} x {:.6g} µm in orientation {}, at {:.6g} m{}",
      detector.name.empty() ? "a detector" : detector.name, 1e6 * detector.pixel[0],
      1e6 * detector.pixel[1], poni.orientation, poni.distance,
      poni.wavelength ? fmt::format(", wavelength {:.6g} Å", 1e10 * *poni.wavelength) : "");
  if (!detector.name.empty() && !detector.is_known())
    log(run, LogLevel::warning,
        "the detector {} is not a known one, so any gaps need a `frames.mask`", detector.name);
}

std::array<double, 2> edges_of(const BinAxis& axis) {
  return {axis.first, axis.first + axis.bins * axis.step};
}

const detector::Unit& checked_unit(const IntegrateOptions& options, bool is_stream) {
  refuse_if(is_stream && (!options.monitor.empty() || !options.output.empty()),
            "a stream's add() takes the monitor and returns the curves; the options name neither");
  check_options(options);
  return detector::unit_named(options.unit);
}

// The PONI file, with what the options override.
Poni resolve_poni(const IntegrateOptions& options, const RunOptions& run) {
  Poni poni =
      detector::resolve_calibration(options.calibration, options.poni, options.orientation, run);
  if (options.wavelength) poni.wavelength = *options.wavelength / 1e10;
  return poni;
}

frames::Source open_frames(const runtime::Run& run, const IntegrateOptions& options, Poni& poni,
                           const detector::Detector& detector,
                           const std::optional<pipeline::StreamShape>& stream) {
  frames::Source source =
      frames::open_source(run.engine(), options.frames, detector, run.options(), {stream});
  log(run.options(), LogLevel::info, "{}", source.describe());
  if (!options.wavelength)
    poni.wavelength = source.resolve_wavelength(poni.wavelength, run.options());
  describe_geometry(poni, detector, run.options());
  run.log_stage("opened the frames");
  return source;
}

// pyFAI moves the upper end out by a float's last bit, so that the outermost pixel is inside.
BinAxis axis_over(const Interval& range, int bins) {
  constexpr double widening = 1 + 0x1p-23;
  const double end = range.high < 0 ? range.high / widening : range.high * widening;
  return {range.low, (end - range.low) / bins, bins};
}

CoveredRange survey(const runtime::Engine& engine, const Layout& layout, bool with_chi) {
  std::vector<CoveredRange> bands(layout.tiling.bands());
  engine.parallel_for(bands.size(),
                      [&](std::size_t band) { bands[band] = survey_band(layout, band, with_chi); });
  CoveredRange all;
  for (const CoveredRange& band : bands) {
    all.radial.include(band.radial);
    all.chi.include(band.chi);
  }
  return {{greater(all.radial.low, 0.0), all.radial.high},
          {greater(all.chi.low, -180.0), lesser(all.chi.high, 180.0)}};
}

// Sets the layout's axes and sector. Where no range is given, it is what the unmasked pixels cover.
void resolve_axes(const runtime::Engine& engine, const IntegrateOptions& options, Layout& layout) {
  const bool needs_chi = options.azimuthal_bins && !options.azimuth_range;
  CoveredRange range =
      needs_chi || !options.radial_range ? survey(engine, layout, needs_chi) : CoveredRange();
  if (const auto& given = options.radial_range) range.radial = {(*given)[0], (*given)[1]};
  if (const auto& given = options.azimuth_range) {
    const auto [from, to] = *given;
    range.chi = layout.sector = {from, to > from ? to : to + 360};
  }
  layout.radial = axis_over(range.radial, options.radial_bins);
  if (!(layout.radial.step > 0 && std::isfinite(layout.radial.step))) {
    fail_input("the unmasked pixels reach from {} to {} in {}; give a `radial_range`",
               range.radial.low, range.radial.high, options.unit);
  }
  if (!options.azimuthal_bins) return;
  layout.chi = axis_over(range.chi, *options.azimuthal_bins);
  if (!(layout.chi->step > 0))
    fail_input("the unmasked pixels all lie at {} degrees; give an `azimuth_range`", range.chi.low);
}

}  // namespace

Problem::Problem(runtime::Run& run, IntegrateOptions given,
                 std::optional<pipeline::StreamShape> its_stream)
    : options(std::move(given)),
      stream(its_stream),
      unit(checked_unit(options, stream.has_value())),
      poni(resolve_poni(options, run.options())),
      detector(poni),
      source(open_frames(run, options, poni, detector, stream)),
      layout(make_layout(options, poni, detector, unit, source, run.options())),
      factors(read_factors(options, source, run.options())),
      groups(group_frames(options, source)) {
  outputs = plan_outputs(run, *this);
  run.check_outputs(
      outputs,
      pipeline::with_sample({}, options.frames.inputs).add("settings", format_settings(*this)));
  resolve_axes(run.engine(), options, layout);
  // Processors of two kinds may round the ends otherwise, and all must fill the same bins.
  layout.radial = run.ranks().from_root([&] { return layout.radial; });
  if (layout.chi) layout.chi = run.ranks().from_root([&] { return *layout.chi; });
  log(run.options(), LogLevel::info, "{}", describe_method(*this));
  run.log_stage("found the ranges");
}

IntegrateResult Problem::result(int frames) const {
  return {frames, edges_of(layout.radial),
          layout.chi ? edges_of(*layout.chi) : std::array{layout.sector.low, layout.sector.high},
          centres_of(layout.radial), layout.chi ? centres_of(*layout.chi) : std::vector<double>()};
}

std::vector<double> centres_of(const BinAxis& axis) {
  std::vector<double> centres(static_cast<std::size_t>(axis.bins));
  for (int bin = 0; double& centre : centres) centre = axis.centre_of(bin++);
  return centres;
}

}  // namespace asterism::integrate
