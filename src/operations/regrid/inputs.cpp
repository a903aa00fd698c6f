#include "operations/regrid/inputs.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/log.hpp"
#include "frames/frame_values.hpp"
#include "io/beamline/bliss.hpp"
#include "io/beamline/scan_file.hpp"

namespace asterism::regrid {
namespace {

// With the least scale, the kernels' numbers then stay whole in single precision.
constexpr double farthest_beam = 1e5;

void check_options(const RegridOptions& o) {
  check_range("--shape", o.side, 1, unbounded);
  check_range("--scale", o.scale, 0.1, 1000);
  check_range("--oversampling-img", o.pixel_oversampling, 1, 64);
  check_range("--oversampling-rot", o.angle_oversampling, 1, 1024);
  check_range("--angle-step", o.angle_step, -360, 360);
  check_range("--distance", o.distance, 1e-6, 1e6);
  check_range("--pixel-size", o.pixel_size, 1e-9, 1e3);
  check_range("--wavelength", o.wavelength, 1e-3, 1e4);
  check_range("--maxi", o.most_frames, 1, unbounded);
  if (!std::isnan(o.empty.value_or(0))) check_range("--empty", o.empty, -FLT_MAX, FLT_MAX);
  refuse_if(o.poni.empty() && o.orientation, "--orientation needs --poni");
  refuse_if(o.poni.empty() && !o.distance,
            "the geometry lacks --distance; give it and --beam, or --poni");
  refuse_if(o.poni.empty() && !o.beam,
            "the geometry lacks --beam; give it and --distance, or --poni");
}

frames::Source open_frames(const runtime::Engine& engine, const RegridOptions& o,
                           const frames::Detector& detector, const RunOptions& run) {
  const std::string title = o.scan_title.value_or("dscan sz");
  const std::string length = o.scan_length.value_or("1");
  const auto refuse_without_scans = [&](const std::string& name) {
    if (!o.scan_title && !o.scan_length) return;
    fail_input(
        "{} has no BLISS scan whose title starts with --scan '{}' and has --scan-len '{}' before "
        "its last word",
        name, title, length);
  };
  const auto open_bliss = [&](const io::Hdf5Name& name,
                              const std::shared_ptr<const frames::PixelRules>& rules) {
    const auto read = [rules](const io::Frames& images, int image, int first_row,
                              std::span<float> values) {
      rules->read(images, image, first_row, frames::Role::frame, values);
    };
    auto found =
        name.path.empty() ? io::open_bliss_file(name.file, {title, length, read}) : std::nullopt;
    if (!found) refuse_without_scans(name.file);
    return found;
  };
  frames::Source source = open_source(engine, o.frames, detector, run, {o.most_frames, open_bliss});
  if (!source.frames->about.origins.front().notes.is_screened)
    refuse_without_scans(source.frames->about.name);
  return source;
}

std::vector<double> read_angles(const RegridOptions& o, const frames::Source& source) {
  const std::string usual_motor = "ths";
  if (!o.angles.empty()) return read_frame_values(source, "--angles", o.angles, io::read_angles);
  if (source.frames->header_value(source.first, usual_motor))
    return read_frame_values(source, "--angles", usual_motor, nullptr);
  if (!o.angle_step) {
    fail_input("{} has no motor {} in its header; give --angles, or --angle-step for even steps",
               source.frames->name_of(source.first), usual_motor);
  }
  std::vector<double> angles(static_cast<std::size_t>(source.count));
  for (int frame = source.first; double& angle : angles) angle = *o.angle_step * frame++;
  return angles;
}

// A motor that returns to an angle misses it by a little, and that is no step.
double least_step(std::vector<double> angles, const RegridOptions& o, const RunOptions& run) {
  std::ranges::sort(angles);
  const double mean_gap = (angles.back() - angles.front()) / static_cast<double>(angles.size());
  std::vector<double> gaps;
  for (std::size_t i = 1; i < angles.size(); ++i) {
    if (const double gap = angles[i] - angles[i - 1]; gap > 0.02 * mean_gap && gap <= 360)
      gaps.push_back(gap);
  }
  std::ranges::sort(gaps);
  if (!gaps.empty() && gaps.front() < 0.5 * gaps[gaps.size() / 2]) {
    log(run, LogLevel::warning,
        "each frame covers the least gap between the angles, {:.4g}, though most are {:.4g} apart; "
        "see --angle-step",
        gaps.front(), gaps[gaps.size() / 2]);
  }
  if (!gaps.empty()) return gaps.front();
  refuse_if(o.angle_oversampling > 1,
            "the angles show no step; give --angle-step, or --oversampling-rot 1");
  return 0;
}

}  // namespace

void check_counts(const Demand& demand, std::size_t frames) {
  const RegridOptions& o = demand.options;
  const io::Frames::Description& about = demand.source.frames->about;
  const double stretch = demand.placement.stretch(about.width, about.height);
  const double side = std::sqrt(3.0) * o.scale * o.pixel_oversampling + 1;
  const double in_frame = std::min(side * side * std::pow(stretch, 3),
                                   std::pow(o.pixel_oversampling, 2) * about.width * about.height);
  const double most = in_frame * o.angle_oversampling * static_cast<double>(frames);
  if (most > UINT32_MAX) {
    fail_input(
        "a voxel might get {:.2g} samples, more than its count can hold; lower --scale or the "
        "oversampling",
        most);
  }
}

Demand open_inputs(const runtime::Engine& engine, const RegridOptions& o, const RunOptions& run) {
  check_options(o);
  refuse_if(o.dry_run && !(run.report.empty() && run.trace.empty() && run.preview.empty()),
            "--dry-run writes no report, trace or preview");
  std::optional<io::Poni> poni;
  if (!o.poni.empty()) poni = frames::read_calibration(o.poni, o.orientation, run);
  const double pixel = o.pixel_size.value_or(172e-6);
  const frames::Detector detector(poni.value_or(io::Poni{.name = "", .pixel = {pixel, pixel}}));
  frames::Source source = open_frames(engine, o, detector, run);
  const io::Frames::Description& about = source.frames->about;
  check_range("the frames' rows", about.height, 1, UINT16_MAX);

  DetectorPlacement placement{0, pixel, {}, std::nullopt};
  if (poni && o.distance && o.beam) poni->rotation = {};
  if (poni) placement = placement_of(*poni, detector, about.width, about.height);
  if (!poni && !o.pixel_size)
    log(run, LogLevel::warning, "no --pixel-size is given, so pixels are taken to be 172 µm");
  placement.distance = o.distance.value_or(placement.distance);
  placement.pixel_size = o.pixel_size.value_or(placement.pixel_size);
  placement.beam = o.beam.value_or(placement.beam);
  placement.wavelength =
      o.wavelength ? *o.wavelength / 1e10 : source.resolve_wavelength(placement.wavelength, run);
  for (const double place : placement.beam)
    check_range("--beam", place, -farthest_beam, farthest_beam);
  if (placement.focus() < 1 || placement.focus() > 1e9) {
    fail_input(
        "--distance {} is {:.3g} times --pixel-size {}; expected 1 to 1e9, with both in metres",
        placement.distance, placement.focus(), placement.pixel_size);
  }

  std::vector<double> angles = read_angles(o, source);
  const double step = o.angle_step ? *o.angle_step : least_step(angles, o, run);
  if (angles.size() > 1 && std::ranges::min(angles) == std::ranges::max(angles))
    log(run, LogLevel::warning, "every frame is at {} degrees", angles.front());
  return {o, std::move(source), placement, std::move(angles), step};
}

}  // namespace asterism::regrid
