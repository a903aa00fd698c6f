#include "projector/geometry/nikon.hpp"

#include "base/checks.hpp"
#include "base/log.hpp"
#include "io/beamline/scan_file.hpp"
#include "io/beamline/xtekct.hpp"
#include "io/stacks/joined_frames.hpp"
#include "projector/geometry/options.hpp"

namespace asterism::projector {
namespace {

/// Whether the list has an angle for each projection, and one of them is half a step or more from
/// its place in an even turn of either sense.
bool lists_other_steps(const std::filesystem::path& list, const io::NikonSettings& file) try {
  const std::vector<double> angles = io::read_angle_list(list, "").values;
  if (std::ssize(angles) != file.projections) return false;
  return std::ranges::none_of(std::array{file.angular_step, -file.angular_step}, [&](double step) {
    int view = 0;
    return std::ranges::all_of(angles, [&](double angle) {
      return std::abs(std::remainder(angle - angles[0] - step * view++, 360)) < std::abs(step) / 2;
    });
  });
} catch (const InputError&) {
  return false;  // A scan needs no such list.
}

/// Makes a parallel beam of a cone, with the pixels as they appear at the axis.
void move_detector_to_axis(BeamOptions& beam) {
  const double scale =
      beam.source_origin.value() / (beam.source_origin.value() + beam.origin_detector.value());
  beam.detector_width = scale * beam.detector_width.value();
  if (beam.detector_height) *beam.detector_height *= scale;
  beam.source_origin = beam.origin_detector = beam.source_offset = std::nullopt;
}

// Other programs disagree about the sign of the listed angles, so the user has to choose them.
void check_even_steps(const io::NikonSettings& file, const std::filesystem::path& settings) {
  const std::filesystem::path folder = settings.parent_path();
  for (const std::filesystem::path& list :
       {folder / (file.name + ".ang"), folder / "_ctdata.txt"}) {
    if (!lists_other_steps(list, file)) continue;
    fail_input(
        "{0} lists angles that are not {1} degrees apart, as {2} states; give `scan.angles` {0}, "
        "or insist on even steps with `scan.overall_angle` {3:.9g}",
        list.string(), file.angular_step, settings.string(), file.angular_step * file.projections);
  }
}

void adopt_frames(const io::NikonSettings& file, const std::string& name, ScanOptions& scan,
                  const RunOptions& run) {
  const io::NikonFrames frames = io::find_frames(file, name);
  const io::Frames::Description first = io::open_image_files(name, {frames.first})->about;
  if (first.width != file.pixels[0] || first.height != file.pixels[1]) {
    fail_input("{} has {} x {} pixels; expected the {} x {} that {} states", frames.first.string(),
               first.width, first.height, file.pixels[0], file.pixels[1], name);
  }
  scan.input = frames.pattern;
  if (scan.flats.empty() && scan.signal == Signal::counts) {
    const auto level = std::make_shared<float>(static_cast<float>(file.white_level));
    scan.flats = Array(level.get(), {Element::float32, {first.height, first.width}, {0, 0}});
    scan.flats.array->owner = level;
  }
  if (!scan.angles.empty() || scan.overall_angle) return;
  refuse_if(scan.angle_unit.has_value(),
            "`scan.angle_unit` needs `scan.angles` or `scan.overall_angle`");
  check_even_steps(file, name);
  if (frames.numbers.size() < static_cast<std::size_t>(file.projections)) {
    log(run, LogLevel::warning,
        "{} states {} projections, but there are only {} files; each gets the angle of its number",
        name, file.projections, frames.numbers.size());
  }
  std::vector<double> angles;
  angles.reserve(frames.numbers.size());
  for (const int number : frames.numbers)
    angles.push_back(file.initial_angle + number * file.angular_step);
  scan.angles = Array(std::move(angles));
  scan.angle_unit = AngleUnit::degrees;
}

}  // namespace

void adopt_nikon_settings(ScanOptions& scan, ScanPlacement& o, const RunOptions& run) {
  const std::string name = scan.input.name;
  const io::NikonSettings file = io::read_xtekct(name);
  if (!is_parallel(o.beam) && o.beam.geometry != ScanGeometry::cone) {
    fail_input(
        "{} describes a cone beam, and `beam.geometry` is {}; leave it out, or name the images",
        name, name_of(o.beam.geometry));
  }
  if (!file.corrections.empty()) {
    log(run, LogLevel::warning,
        "{} asks for a correction of beam hardening or scattering ({}), which is not applied", name,
        file.corrections);
  }
  adopt_frames(file, name, scan, run);

  const double magnification = file.source_detector / file.source_object;
  const bool keeps_scale = !o.beam.source_origin && !o.beam.origin_detector &&
                           !o.beam.detector_width && !o.beam.voxel_size;
  if (keeps_scale) o.stated_volume = file.volume;
  const auto settle = [](std::optional<double>& option, double value) {
    option = option.value_or(value);
  };
  o.beam.geometry = o.beam.geometry.value_or(ScanGeometry::cone);
  settle(o.beam.source_origin, file.source_object);
  settle(o.beam.origin_detector, file.source_detector - *o.beam.source_origin);
  if (!o.beam.detector_width && file.pixel_size[1] != file.pixel_size[0])
    settle(o.beam.detector_height, file.pixel_size[1]);
  settle(o.beam.detector_width, file.pixel_size[0]);
  if (file.object_offset != 0) settle(o.beam.source_offset, file.object_offset);
  if (is_parallel(o.beam)) move_detector_to_axis(o.beam);
  o.metres_per_unit = 1e-3;
  o.angle_offset = -180;
  o.is_upside_down = true;  // Columns run along -x and rows along -z.

  if (!o.has_roll_angle && !o.find_roll) o.roll_angle -= file.object_roll;
  if (!o.has_lamino_angle) o.lamino_angle -= file.object_tilt;
  o.stated_centre =
      file.pixels[0] / 2.0 +
      (file.object_offset * magnification - file.detector_offset[0]) / file.pixel_size[0];
  settle(o.centre_y, file.pixels[1] / 2.0 + file.detector_offset[1] / file.pixel_size[1]);
  log(run, LogLevel::info,
      "{}: a Nikon scan, in millimetres, which states the centre at x = {:.9g}", name,
      *o.stated_centre);
}

}  // namespace asterism::projector
