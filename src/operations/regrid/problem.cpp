#include "operations/regrid/problem.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/log.hpp"
#include "frames/source.hpp"
#include "io/beamline/detector_file.hpp"
#include "io/beamline/scan_file.hpp"
#include "operations/regrid/volume_sink.hpp"

namespace asterism::regrid {
namespace {

// With the least scale, the kernels' numbers then stay whole in single precision.
constexpr double farthest_beam = 1e5;

frames::Source open_frames(const runtime::Engine& engine, const RegridOptions& o,
                           const detector::Detector& detector,
                           const std::optional<pipeline::StreamShape>& stream,
                           const RunOptions& run) {
  const std::string title = o.scan_title.value_or("dscan sz");
  const std::string length = o.scan_length.value_or("1");
  const auto refuse_without_scans = [&](const std::string& name) {
    if (!o.scan_title && !o.scan_length) return;
    fail_input(
        "{} has no BLISS scan whose title starts with `scan_title` '{}' and has `scan_length` '{}' "
        "before its last word",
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
  frames::Source source =
      frames::open_source(engine, o.frames, detector, run, {stream, o.most_frames, open_bliss});
  if (!source.frames->about.origins.front().notes.is_screened)
    refuse_without_scans(source.frames->about.name);
  return source;
}

std::vector<double> read_angles(const RegridOptions& o, const frames::Source& source) {
  const std::string usual_motor = "ths";
  if (!o.angles.empty()) return read_frame_values(source, "`angles`", o.angles, io::read_angles);
  if (source.frames->header_value(source.first, usual_motor))
    return read_frame_values(source, "`angles`", usual_motor, nullptr);
  if (!o.angle_step) {
    fail_input("{} has no motor {} in its header; give `angles`, or `angle_step` for even steps",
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
        "see `angle_step`",
        gaps.front(), gaps[gaps.size() / 2]);
  }
  if (!gaps.empty()) return gaps.front();
  refuse_if(o.angle_oversampling > 1,
            "the angles show no step; give `angle_step`, or `angle_oversampling = 1`");
  return 0;
}

void describe(const Problem& problem, const RunOptions& run) {
  const RegridOptions& o = problem.options;
  const auto [first, last] = std::ranges::minmax(problem.angles);
  log(run, LogLevel::info, "{}", problem.source.describe());
  log(run, LogLevel::info,
      "angles from {:.6g} to {:.6g} degrees, each frame over {:.6g}; pixels of {:.6g} µm at {:.6g} "
      "m, beam at {:.6g}",
      first, last, problem.angle_step, 1e6 * problem.placement.pixel_size,
      problem.placement.distance, fmt::join(problem.placement.beam, ","));
  log(run, LogLevel::info,
      "{0} x {0} x {0} voxels at scale {1}, from {2} x {2} x {3} samples of each pixel", o.side,
      o.scale, o.pixel_oversampling, o.angle_oversampling);
}

}  // namespace

void Problem::check_counts(std::size_t frames) const {
  const RegridOptions& o = options;
  const io::Frames::Description& about = source.frames->about;
  const double stretch = placement.stretch(about.width, about.height);
  const double side = std::sqrt(3.0) * o.scale * o.pixel_oversampling + 1;
  const double in_frame = std::min(side * side * std::pow(stretch, 3),
                                   std::pow(o.pixel_oversampling, 2) * about.width * about.height);
  const double most = in_frame * o.angle_oversampling * static_cast<double>(frames);
  if (most > UINT32_MAX) {
    fail_input(
        "a voxel might get {:.2g} samples, more than its count can hold; lower `scale` or the "
        "oversampling",
        most);
  }
}

Problem::Problem(runtime::Run& run, RegridOptions given,
                 std::optional<pipeline::StreamShape> its_stream)
    : options(std::move(given)), stream(its_stream) {
  const RegridOptions& o = options;
  check_options(o, run.options(), stream.has_value());
  std::optional<Poni> poni;
  if (has_calibration(o))
    poni = detector::resolve_calibration(o.calibration, o.poni, o.orientation, run.options());
  const double pixel = o.pixel_size.value_or(172e-6);
  const detector::Detector detector(poni.value_or(Poni{.name = "", .pixel = {pixel, pixel}}));
  source = open_frames(run.engine(), o, detector, stream, run.options());
  const io::Frames::Description& about = source.frames->about;
  check_range("the frames' rows", about.height, 1, UINT16_MAX);

  placement = {0, pixel, {}, std::nullopt};
  if (poni && o.distance && o.beam) poni->rotation = {};
  if (poni)
    placement =
        placement_of(*poni, detector, about.width, about.height, ", or `distance` and `beam`");
  if (!poni && !o.pixel_size)
    log(run.options(), LogLevel::warning,
        "no `pixel_size` is given, so pixels are taken to be 172 µm");
  placement.distance = o.distance.value_or(placement.distance);
  placement.pixel_size = o.pixel_size.value_or(placement.pixel_size);
  placement.beam = o.beam.value_or(placement.beam);
  placement.wavelength = o.wavelength
                             ? *o.wavelength / 1e10
                             : source.resolve_wavelength(placement.wavelength, run.options());
  for (const double place : placement.beam)
    check_range("`beam`", place, -farthest_beam, farthest_beam);
  if (placement.focus() < 1 || placement.focus() > 1e9) {
    fail_input(
        "`distance` {} is {:.3g} times `pixel_size` {}; expected 1 to 1e9, with both in metres",
        placement.distance, placement.focus(), placement.pixel_size);
  }

  angle_step = o.angle_step.value_or(0);
  if (!stream) {
    angles = read_angles(o, source);
    if (!o.angle_step) angle_step = least_step(angles, o, run.options());
    if (angles.size() > 1 && std::ranges::min(angles) == std::ranges::max(angles))
      log(run.options(), LogLevel::warning, "every frame is at {} degrees", angles.front());
    check_counts(angles.size());
    describe(*this, run.options());
  }

  run.check_outputs({{{o.output, &volume_kind}}}, pipeline::with_sample({}, o.frames.inputs)
                                                      .add("command", format_command(*this))
                                                      .add("dry run", o.dry_run));
  format = run.ranks().from_root([&] { return resolve_format(o); });
}

}  // namespace asterism::regrid
