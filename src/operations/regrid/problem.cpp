#include "operations/regrid/problem.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/checks.hpp"
#include "base/log.hpp"
#include "frames/source.hpp"
#include "io/beamline/detector_file.hpp"
#include "io/beamline/scan_file.hpp"
#include "operations/regrid/geometry/general.hpp"
#include "operations/regrid/geometry/square.hpp"
#include "operations/regrid/volume_sink.hpp"

namespace asterism::regrid {
namespace {

// That of a Pilatus, as in cdi-regrid.
constexpr double default_pixel = 172e-6;

void check_default_pixel(const io::Frames::Description& about, const RunOptions& run) {
  const detector::DetectorModel* model = detector::find_modular({about.height, about.width});
  if (model == nullptr) {
    log(run, LogLevel::warning, "no `pixel_size` is given, so pixels are taken to be 172 µm");
  } else if (model->family != "pilatus") {
    fail_input("{} has the shape of a detector with pixels of {} µm; give `pixel_size` {}e-6",
               about.name, model->micrometres[0], model->micrometres[0]);
  }
}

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

// A pixel that has no valid value in either is masked.
std::vector<DarkAndFlat> read_darks_and_flats(const RegridOptions& o, frames::Source& source,
                                              const RunOptions& run) {
  std::vector<float> flat = source.read_image(frames::Role::flat, frames::listed(o.flat, {}), run);
  std::vector<float> dark = source.read_image(frames::Role::dark, frames::listed(o.dark, {}), run);
  if (flat.empty() && dark.empty()) return {};
  flat.resize(source.mask.size(), 1);
  dark.resize(source.mask.size(), 0);
  std::vector<DarkAndFlat> both(flat.size());
  for (std::size_t i = 0; i < both.size(); ++i) {
    both[i] = {dark[i], flat[i]};
    if (!std::isfinite(dark[i]) || !std::isfinite(flat[i])) source.mask[i] = 1;
  }
  refuse_if(std::ranges::find(source.mask, 0) == source.mask.end(),
            "every pixel is masked, or has no valid value in `dark` or `flat`");
  return both;
}

// From the start of the first frame's span to the end of the last one's. A stream may have any.
std::array<double, 2> angles_covered(const Problem& problem) {
  if (problem.stream) return {-180, 180};
  const auto [first, last] = std::ranges::minmax(problem.angles);
  const double half = std::abs(problem.angle_step) / 2;
  return {first - half, last + half};
}

void describe_angles(const Problem& problem, const RunOptions& run) {
  const auto [first, last] = std::ranges::minmax(problem.angles);
  log(run, LogLevel::info,
      "angles from {:.6g} to {:.6g} degrees about {}, each frame over {:.6g}; {}", first, last,
      problem.options.axis, problem.angle_step, problem.instrument.describe());
}

void describe_volume(const Problem& problem, const RunOptions& run) {
  const RegridOptions& o = problem.options;
  const VolumeBox& box = problem.box;
  log(run, LogLevel::info,
      "{0} voxels at scale {1:.6g}, from {2} x {2} x {3} samples of each pixel",
      fmt::join(box.shape(), " x "),
      fmt::join(std::span(box.voxel).first(box.has_cubic_voxels() ? 1 : 3), ","),
      o.pixel_oversampling, o.angle_oversampling);
  if (!problem.instrument.wavelength) return;
  const double unit = problem.instrument.q_per_pixel();
  const Vector3 centre = unit * Vector3(box.centre.data());
  const Vector3 voxel = unit * Vector3(box.voxel.data());
  log(run, LogLevel::info,
      "along x, y and z, voxel {} is at q = {:.9g} and a voxel is {:.9g} 1/Å wide",
      fmt::join(std::array{box.size[0] / 2, box.size[1] / 2, box.size[2] / 2}, ","),
      fmt::join(std::span(centre.data(), 3), ","), fmt::join(std::span(voxel.data(), 3), ","));
}

}  // namespace

void Problem::place_samples(runtime::Run& run) {
  std::optional<DetectorSurvey> made;
  const auto survey = [&]() -> DetectorSurvey& {
    if (made) return *made;
    run.engine().require_memory(DetectorSurvey::bytes_for(instrument), "placing the pixels");
    return made.emplace(instrument, source.mask, angles_covered(*this), run.engine().loop());
  };
  // Processors of two kinds may round the bounds otherwise, and all must fill the same voxels.
  box = run.ranks().from_root(
      [&] { return make_box(options, instrument, stream.has_value(), survey); });
  if (SquareGeometry::suits(instrument, box)) {
    geometry = std::make_unique<SquareGeometry>(options, instrument, box, angle_step);
  } else {
    geometry = std::make_unique<GeneralGeometry>(options, instrument, box, angle_step,
                                                 std::move(survey()));
  }
}

RegridResult Problem::result() const {
  return {.frames = source.count,
          .angle_step = angle_step,
          .shape = box.shape(),
          .qx = box.q_along(0, instrument),
          .qy = box.q_along(1, instrument),
          .qz = box.q_along(2, instrument)};
}

void Problem::check_counts(std::size_t frames) const {
  const RegridOptions& o = options;
  const double side = Vector3(box.voxel.data()).norm() * o.pixel_oversampling + 1;
  const double in_frame =
      std::min(side * side * geometry->crowding,
               std::pow(o.pixel_oversampling, 2) * instrument.width * instrument.height);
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
  const double pixel = o.pixel_size.value_or(default_pixel);
  const Poni poni = has_calibration(o) ? detector::resolve_calibration(o.calibration, o.poni,
                                                                       o.orientation, run.options())
                                       : Poni{.name = "", .pixel = {pixel, pixel}};
  const detector::Detector detector(poni);
  source = open_frames(run.engine(), o, detector, stream, run.options());
  const io::Frames::Description& about = source.frames->about;
  check_range("the frames' rows", about.height, 1, UINT16_MAX);

  if (!has_calibration(o) && !o.pixel_size) check_default_pixel(about, run.options());
  instrument = make_instrument(o, poni, detector, about.width, about.height, run.options());
  instrument.wavelength = o.wavelength ? *o.wavelength / 1e10
                                       : source.resolve_wavelength(poni.wavelength, run.options());
  if (!stream) log(run.options(), LogLevel::info, "{}", source.describe());
  darks_and_flats = read_darks_and_flats(o, source, run.options());
  is_normalised = !o.flat.empty() || !detector.flat().empty() || !o.monitor.empty();

  angle_step = o.angle_step.value_or(0);
  if (!stream) {
    angles = read_angles(o, source);
    if (!o.angle_step) angle_step = least_step(angles, o, run.options());
    if (angles.size() > 1 && std::ranges::min(angles) == std::ranges::max(angles))
      log(run.options(), LogLevel::warning, "every frame is at {} degrees", angles.front());
    monitors = read_monitors(source, o.monitor, unlit_frames, run.options());
    describe_angles(*this, run.options());
  }
  place_samples(run);
  check_counts(angles.size());
  describe_volume(*this, run.options());

  run.check_outputs({{{o.output, &volume_kind}}}, pipeline::with_sample({}, o.frames.inputs)
                                                      .add("command", format_command(*this))
                                                      .add("dry run", o.dry_run));
  format = run.ranks().from_root([&] { return resolve_format(o, box); });
}

}  // namespace asterism::regrid
