#include "scan/scan.hpp"

#include <cmath>
#include <numbers>

#include "asterism/frames.hpp"
#include "io/array_frames.hpp"
#include "io/file_series.hpp"
#include "io/hdf5.hpp"
#include "io/scan_file.hpp"
#include "runtime/checks.hpp"
#include "runtime/log.hpp"
#include "scan/open_frames.hpp"

namespace asterism::scan {
namespace {

using std::numbers::pi;

void check_options(const ScanOptions& o) {
  refuse_if(o.input.empty(), "no input is named; give one with -i");
  check_range("--overall-angle", o.overall_angle, -1e6, 1e6);
  refuse_if(o.overall_angle == 0,
            "--overall-angle is 0; expected the range of the views in degrees");
  refuse_if(o.overall_angle && !o.angles.empty(),
            "--angles and --overall-angle both give the angles");
  check_range("--remove-rings", o.ring_window, 3, 91);
  refuse_if(o.ring_window.value_or(1) % 2 == 0, "--remove-rings needs an odd number of columns");
  check_range("--delta-beta", o.delta_beta, 1e-3, 1e7);
  check_range("--energy, in keV,", o.energy, 0.01, 2000);
  check_range("--distance, in metres,", o.distance, 1e-9, 1000);
  check_range("--pixel-size, in metres,", o.pixel_size, 1e-12, 0.1);
  refuse_if(!o.delta_beta && (o.energy || o.distance), "--energy and --distance need --delta-beta");
  const bool has_logarithm = o.sinograms || o.signal == Signal::line_integrals;
  refuse_if((has_logarithm || o.signal != Signal::counts) && !(o.flats.empty() && o.darks.empty()),
            "--flats and --darks do not apply to --transmission, --line-integrals or --sinogram");
  refuse_if(o.sinograms && o.signal == Signal::transmission,
            "--sinogram means line integrals, not --transmission");
  refuse_if(has_logarithm && o.delta_beta,
            "--delta-beta needs counts or --transmission, not line integrals");
}

// A file that holds a scan of its own gives its flats or darks or, lacking those, its frames.
io::FrameSet open_references(const Input& input, io::FrameSet io::ScanFile::*kind,
                             const RunOptions& run) {
  const io::Hdf5Name parts(input.name);
  if (input.array || !parts.path.empty() || !parts.is_hdf5()) return open_frames(input, {}, run);
  const io::ScanFile file = io::read_scan_file(input.name, "");
  return (file.*kind).size() > 0 ? file.*kind : file.views;
}

void add_files(const io::FrameSet& set, Scan& scan) {
  if (set.size() == 0) return;
  for (const int frame : set.numbers) set.frames->require(frame);
  scan.files.insert(scan.files.end(), set.frames->about.files.begin(),
                    set.frames->about.files.end());
}

void settle_references(const ScanOptions& options, const io::ScanFile& file, Scan& scan) {
  if (scan.signal != Signal::counts) return;
  if (options.flats.empty()) scan.flats = file.flats;
  if (options.darks.empty()) scan.darks = file.darks;
  if (scan.flats.size() == 0) {
    fail_input(
        "{} has no flats; give --flats, or say --transmission, --line-integrals or --sinogram if "
        "it needs none",
        options.input.name);
  }
  for (const io::FrameSet& set : {scan.flats, scan.darks}) {
    if (set.size() == 0) continue;
    const io::Frames::Description& about = set.frames->about;
    if (about.width != scan.width || about.height != scan.height) {
      fail_input("{} has frames of {} x {}; expected {} x {}, like the views", about.name,
                 about.width, about.height, scan.width, scan.height);
    }
    add_files(set, scan);
  }
}

std::vector<double> stored_angles(const Input& input, int views, const Scan& scan) {
  const std::string& name = input.name;
  std::vector<double> angles = input.array ? io::numbers_in(*input.array) : io::read_angles(name);
  if (!scan.sinograms && std::ssize(angles) == scan.pages.frames->about.count) {
    const std::vector<double> of_frames = std::exchange(angles, {});
    for (const int frame : scan.pages.numbers)
      angles.push_back(of_frames[static_cast<std::size_t>(frame)]);
  }
  if (std::ssize(angles) != views)
    fail_input("{} has {} angles, but {} has {} views", name, angles.size(),
               scan.pages.frames->about.name, views);
  for (std::size_t view = 0; view < angles.size(); ++view) {
    if (!(std::abs(angles[view]) < 1e9))
      fail_input("{} gives view {} the angle {}; expected a finite one", name, view, angles[view]);
  }
  return angles;
}

void settle_angles(const ScanOptions& options, const io::ScanFile& file,
                   std::optional<double> usual_range, const RunOptions& run, Scan& scan) {
  const int views = scan.sinograms ? scan.pages.frames->about.height : scan.pages.size();
  const auto gap = io::find_gap(scan.pages.frames->about.files);
  if (gap && scan.sinograms) {
    log(run, LogLevel::warning,
        "files are missing between {} and {}, so the slices are not evenly spaced",
        gap->first.string(), gap->second.filename().string());
  }
  if (!usual_range) return scan.angles.resize(static_cast<std::size_t>(views));
  const Input stored = options.angles.empty() ? Input(file.angles) : options.angles;
  const std::string& name = stored.name;
  if (name.empty() || options.overall_angle) {
    if (gap && !scan.sinograms) {
      fail_input(
          "files are missing between {} and {}, so the views cannot be spread evenly; restore "
          "them, "
          "or give the angle of each view with --angles",
          gap->first.string(), gap->second.filename().string());
    }
    if (!options.overall_angle)
      log(run, LogLevel::warning, "there are no angles; assuming --overall-angle {}", *usual_range);
    for (int view = 0; view < views; ++view)
      scan.angles.push_back(options.overall_angle.value_or(*usual_range) * view / views);
  } else {
    scan.angles = stored_angles(stored, views, scan);
    scan.files.push_back(io::Hdf5Name(name).file);
  }
  const auto [least, most] = std::minmax_element(scan.angles.begin(), scan.angles.end());
  if (views > 1 && *least == *most)
    fail_input("{} gives every view the angle {}; give --overall-angle or --angles", name, *least);
  if (views > 10 && *most - *least < 2.01 * pi) {
    log(run, LogLevel::warning,
        "the angles span only {:.4g} degrees; are they radians without a unit?", *most - *least);
  }
}

void settle_phase(const ScanOptions& options, const io::ScanFile& file, Scan& scan) {
  scan.pixel_size = options.pixel_size ? options.pixel_size : file.pixel_size;
  if (!options.delta_beta) return;
  const auto needed = [&](std::string_view flag, const std::optional<double>& given,
                          const std::optional<double>& stored) {
    if (!given && !stored)
      fail_input("--delta-beta needs {}, which {} does not give", flag, options.input.name);
    return given ? *given : *stored;
  };
  const double wavelength = 1e-10 * kev_angstroms / needed("--energy", options.energy, file.energy);
  const double distance = needed("--distance", options.distance, file.distance);
  const double pixel_size = needed("--pixel-size", options.pixel_size, file.pixel_size);
  scan.phase_strength =
      pi * wavelength * distance * *options.delta_beta / (pixel_size * pixel_size);
  if (const double length = std::sqrt(scan.phase_strength) / (2 * pi); length > scan.width / 2.0) {
    fail_input(
        "the phase filter would blur over {:.0f} pixels of a detector of {}; --distance and "
        "--pixel-size are in metres",
        length, scan.width);
  }
}

}  // namespace

// The filter's kernel falls by e in each of its lengths, but sampling gives it a slow ripple too.
int Scan::margin() const {
  return phase_strength > 0 ? static_cast<int>(12 * std::sqrt(phase_strength) / (2 * pi)) + 64 : 0;
}

Span Scan::with_margin(const Span& rows) const {
  const int first = std::max(rows.first - margin(), 0);
  return {first, std::min(rows.end() + margin(), height) - first};
}

Scan open_scan(const ScanOptions& options, std::optional<double> usual_range,
               const RunOptions& run) {
  check_options(options);
  Scan scan{.signal = options.sinograms ? Signal::line_integrals : options.signal,
            .sinograms = options.sinograms,
            .ring_window = options.ring_window};
  if (!options.flats.empty())
    scan.flats = open_references(options.flats, &io::ScanFile::flats, run);
  if (!options.darks.empty())
    scan.darks = open_references(options.darks, &io::ScanFile::darks, run);
  add_files(scan.flats, scan);
  add_files(scan.darks, scan);

  const io::Hdf5Name name(options.input.name);
  const bool is_hdf5 = !options.input.array && name.is_hdf5();
  refuse_if(!is_hdf5 && !options.image_keys.empty(), "--image-keys needs an HDF5 input");
  const io::ScanFile file = is_hdf5 ? io::read_scan_file(options.input.name, options.image_keys)
                                    : io::ScanFile{open_frames(options.input, scan.files, run)};
  scan.pages = file.views;
  scan.width = scan.pages.frames->about.width;
  scan.height = scan.sinograms ? scan.pages.size() : scan.pages.frames->about.height;
  add_files(scan.pages, scan);
  scan.files.insert(scan.files.end(), {name.file, io::Hdf5Name(options.image_keys).file});

  settle_references(options, file, scan);
  settle_angles(options, file, usual_range, run, scan);
  settle_phase(options, file, scan);
  if (scan.ring_window > scan.width)
    fail_input("--remove-rings is {}; expected at most the width, {}", *scan.ring_window,
               scan.width);
  const std::string range =
      fmt::format(" from {:.6g} to {:.6g} degrees", scan.angles.front(), scan.angles.back());
  log(run, LogLevel::info, "{}: {} views of {} x {}{}; {}", options.input.name, scan.views(),
      scan.width, scan.height, usual_range ? range : "", describe_steps(scan, options));
  return scan;
}

std::string describe_steps(const Scan& scan, const ScanOptions& options) {
  std::string text = scan.signal == Signal::transmission ? "transmission" : "line integrals";
  if (scan.signal == Signal::counts)
    text = fmt::format("{} flats, {} darks", scan.flats.size(), scan.darks.size());
  if (options.delta_beta) {
    text += fmt::format(", Paganin with delta/beta {} over {:.3g} pixels", *options.delta_beta,
                        std::sqrt(scan.phase_strength) / (2 * pi));
  }
  if (scan.ring_window) text += fmt::format(", rings removed over {} columns", *scan.ring_window);
  return text;
}

}  // namespace asterism::scan
