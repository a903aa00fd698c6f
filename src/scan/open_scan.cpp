#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "asterism/frames.hpp"
#include "base/checks.hpp"
#include "base/log.hpp"
#include "base/maths/degrees.hpp"
#include "base/maths/quantile.hpp"
#include "base/numbers_text.hpp"
#include "io/beamline/scan_file.hpp"
#include "io/core/text.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/images/images.hpp"
#include "pipeline/advice.hpp"
#include "pipeline/array_frames.hpp"
#include "runtime/run/run.hpp"
#include "scan/defects/defects.hpp"
#include "scan/options.hpp"
#include "scan/scan.hpp"
#include "scan/tasks/read_task.hpp"
#include "scan/views.hpp"

namespace asterism::scan {
namespace {

// A file that holds a scan of its own gives its flats or darks or, lacking those, its frames.
io::FrameSet open_references(const Input& input, io::FrameSet io::ScanFile::*kind,
                             const RunOptions& run) {
  if (input.empty()) return {};
  const io::Hdf5Name parts(input.name);
  if (input.array || !parts.path.empty() || !parts.is_hdf5()) return open_frames(input, {}, run);
  const io::ScanFile file =
      pipeline::with_advice([&] { return io::read_scan_file(input.name, ""); });
  return (file.*kind).size() > 0 ? file.*kind : file.views;
}

/// In metres, if the frames are those of an MRC file that gives it.
std::optional<double> pixel_size_in_header(const io::Frames& frames) {
  const std::vector<std::filesystem::path>& files = frames.about.files;
  const std::set<std::string> extensions = {"mrc", "mrcs", "st", "ali", "rec"};
  if (files.empty() || !extensions.contains(io::extension_of(files[0]))) return std::nullopt;
  const double angstroms =
      io::read_layout(io::InputFile(files[0]), io::ImageFormat::mrc).pixel_size;
  return angstroms > 0 ? std::optional(1e-10 * angstroms) : std::nullopt;
}

/// For each frame, if each is a compressed file of its own. Otherwise empty.
std::vector<std::uint32_t> compressed_sizes(const io::Frames& frames) {
  std::vector<std::uint32_t> sizes;
  if (frames.about.rows_per_chunk <= 16 || std::ssize(frames.about.files) != frames.about.count)
    return sizes;
  std::error_code reported_on_reading;
  for (const std::filesystem::path& file : frames.about.files)
    sizes.push_back(
        static_cast<std::uint32_t>(std::filesystem::file_size(file, reported_on_reading)));
  return sizes;
}

void note_files(const io::FrameSet& set, Scan& scan) {
  if (set.size() == 0) return;
  scan.files.insert(scan.files.end(), set.frames->about.files.begin(),
                    set.frames->about.files.end());
}

void require_references(io::FrameSet& set, Scan& scan) {
  if (set.size() == 0) return;
  note_files(set, scan);
  set.require_all();
  const io::Frames::Description& about = set.frames->about;
  if (about.width == scan.frame_width() && about.height == scan.frame_height()) return;
  // Those of sinograms may be saved like them, with a page for each row.
  if (scan.sinograms && about.width == scan.frame_width() && about.count == scan.frame_height()) {
    set = io::FrameSet::all_of(io::swap_frames_and_rows(set.frames));
    return;
  }
  fail_input("{} has frames of {} x {}; expected {} x {}, like the views", about.name, about.width,
             about.height, scan.frame_width(), scan.frame_height());
}

void orient(const io::Orientation& orientation, Scan& scan, References& references) {
  if (!orientation.transposes && !orientation.reverses_columns && !orientation.reverses_rows)
    return;
  if (std::exchange(scan.sinograms, false))
    scan.pages = io::FrameSet::all_of(io::swap_frames_and_rows(scan.pages.frames));
  for (io::FrameSet* set :
       {&scan.pages, &references.flats, &references.flats_after, &references.darks}) {
    if (set->size() > 0) set->frames = io::orient_frames(set->frames, orientation);
  }
}

io::Orientation undoing(int right_angles) {
  const int turns = (right_angles % 4 + 4) % 4;
  return {.transposes = turns % 2 != 0,
          .reverses_columns = turns >= 2,
          .reverses_rows = turns == 1 || turns == 2};
}

void resolve_sizes(const ScanOptions& options, Scan& scan) {
  const int width = scan.frame_width();
  scan.bin = options.bin;
  scan.width = width / scan.bin;
  // A frame of fewer rows than a bin still gives a slice.
  scan.height = std::max(scan.frame_height() / scan.bin, 1);
  if (scan.width < 1)
    fail_input("`scan.bin` is {}; expected at most the width, {}", scan.bin, width);
  // A median that spans much of the sample flattens its shapes, and so draws streaks.
  if (scan.ring_window == ring_window_by_width) {
    scan.ring_window =
        scan.width >= 512 ? widest_usual_ring_window : std::max(scan.width / 64 * 2 + 1, 3);
  }
  if (scan.ring_window > scan.width)
    fail_input("`scan.ring_window` is {}; expected at most the width, {}", *scan.ring_window,
               scan.width);
  if (options.air_region) {
    const auto [from, to] = *options.air_region;
    if (from < 0 || to <= from || to > width)
      fail_input("`scan.air_region` is {},{}; expected from,to within columns 0 to {}", from, to,
                 width);
    scan.air = {from, from, to - from};
  } else if (options.subtracts_background) {
    const int count = std::min(std::max(width / 32, 2), width);
    scan.air = {0, width - count, count};
  }
}

/// Both edges read about 1, and the values between them fall far more than they rise.
bool looks_like_transmission(std::vector<float> row) {
  const auto count = std::ssize(row) / 32 + 1;
  const float edge = std::min(std::reduce(row.begin(), row.begin() + count),
                              std::reduce(row.end() - count, row.end())) /
                     static_cast<float>(count);
  const float high = quantile(row, 0.9);
  const float low = quantile(row, 0.1);
  return std::abs(edge - 1) < 0.1F && high < 1.1F && low >= 0 &&
         edge - low > 2 * std::abs(high - edge) + 0.01F;
}

// Counts that pass for something else give a slice that is inverted, or has a false background.
void check_not_counts(const ScanOptions& options, const Scan& scan) {
  const bool is_presumed = scan.signal == Signal::line_integrals && options.signal != scan.signal;
  if (!is_presumed && (scan.signal != Signal::transmission || scan.air.count > 0)) return;
  std::vector<float> row(static_cast<std::size_t>(scan.frame_width()));
  read_view(scan, scan.view_numbers[scan.view_numbers.size() / 2], {scan.frame_height() / 2, 1},
            io::PixelBuffer::of(row));
  std::erase_if(row, [](float value) { return !std::isfinite(value); });
  if (row.empty()) return;
  const std::string& name = options.input.name;
  if (is_presumed && scan.air.count == 0 && looks_like_transmission(row)) {
    fail_input(
        "{} reads 1 at its edges and less between them, like a transmission; give `scan.signal = "
        "transmission`, or insist with `scan.signal = line_integrals`",
        name);
  }
  const float high = quantile(row, 0.9);
  if (!is_presumed) {
    if (high < 50) return;
    fail_input(
        "{} has values of {:.6g}, which is too high for `scan.signal = transmission`; for counts, "
        "leave that flag out and give `scan.flats`, or `scan.air_region` with the columns of the "
        "open beam",
        name, high);
  }
  const bool are_whole = std::ranges::all_of(row, [](float v) { return v == std::floor(v); });
  const bool has_bright_edges =
      std::min(row.front(), row.back()) > 0.8F * high && quantile(row, 0.1) < 0.9F * high;
  if ((are_whole && high >= 1000) || (has_bright_edges && high >= (are_whole ? 100 : 1000))) {
    fail_input(
        "{} has values of {:.6g}, which look like counts and not like line integrals; give "
        "`scan.flats`, or `scan.air_region` with the columns of the open beam, or insist with "
        "`scan.signal = line_integrals`",
        name, high);
  }
}

// Synchrotrons and neutron sources state their distance too, but their fans are narrower than this.
void check_not_a_cone(const ScanOptions& options, const io::ScanSetup& setup,
                      const Acquisition& acquisition, const Scan& scan) {
  constexpr double widest_parallel = 3;
  if (acquisition.beam == Beam::fan || acquisition.beam == Beam::vectors ||
      acquisition.insists_on_parallel || !setup.source_distance || !setup.detector_distance ||
      !setup.detector_pixel_size)
    return;
  const double degrees = 2 *
                         std::atan2(scan.frame_width() * *setup.detector_pixel_size / 2,
                                    *setup.source_distance + *setup.detector_distance) /
                         radians_per_degree;
  if (degrees <= widest_parallel) return;
  const std::string_view prefix = acquisition.beam_prefix;
  fail_input(
      "{0} states a beam that opens by {1:.3g} degrees, which is not parallel; in millimetres, "
      "give "
      "`{2}geometry` {3} `{2}source_origin` {4:.9g} `{2}origin_detector` {5:.9g} "
      "`{2}detector_width` {6:.9g}{7}",
      options.input.name, degrees, prefix, prefix.empty() ? "fanflat" : "cone",
      1e3 * *setup.source_distance, 1e3 * *setup.detector_distance,
      1e3 * *setup.detector_pixel_size, prefix.empty() ? " and a `voxel_size`" : "");
}

// By Fresnel's scaling, a fan is a parallel beam with the pixel and the distance both divided by
// the magnification.
void resolve_phase(const ScanOptions& options, const io::ScanSetup& setup, double magnification,
                   Scan& scan) {
  scan.pixel_size = options.pixel_size ? options.pixel_size : setup.detector_pixel_size;
  if (!options.pixel_size && setup.sample_pixel_size)
    scan.pixel_size = *setup.sample_pixel_size * magnification;
  if (!options.delta_beta) return;
  const auto needed = [&](std::string_view option, const std::optional<double>& given,
                          const std::optional<double>& stored) {
    if (!given && !stored)
      fail_input("`scan.delta_beta` needs {}, which {} does not give", option, options.input.name);
    return given ? *given : *stored;
  };
  constexpr double pi = std::numbers::pi;
  const double wavelength =
      1e-10 * kev_angstroms / needed("`scan.energy`", options.energy, setup.energy);
  const double distance =
      !options.distance && setup.propagation_distance
          ? *setup.propagation_distance
          : needed("`scan.distance`", options.distance, setup.detector_distance) / magnification;
  const double pixel = needed("`scan.pixel_size`", scan.pixel_size, {}) * scan.bin / magnification;
  scan.phase_strength = pi * wavelength * distance * *options.delta_beta / (pixel * pixel);
  if (const double length = std::sqrt(scan.phase_strength) / (2 * pi); length > scan.width / 2.0) {
    fail_input(
        "the phase filter would blur over {:.0f} pixels of a detector of {}; `scan.distance` and "
        "`scan.pixel_size` are in metres",
        length * scan.bin, scan.frame_width());
  }
}

}  // namespace

Scan open_scan(runtime::Run& run, const ScanOptions& options, const Acquisition& acquisition) {
  check_options(options);
  if (!options.input.array && io::extension_of(options.input.name) == "xtekct")
    fail_input("{} describes a cone-beam scan, which backproject and solve take",
               options.input.name);
  const int right_angles = static_cast<int>(std::lround(acquisition.roll / 90));
  Scan scan{.signal = signal_of(options),
            .ring_window = options.ring_window,
            .zinger_threshold = static_cast<float>(options.zinger_threshold.value_or(0)),
            .right_angles = right_angles + (acquisition.is_upside_down ? 2 : 0),
            .undone_roll = 90.0 * right_angles,
            .is_awaited = acquisition.stream.has_value()};
  References references{open_references(options.flats, &io::ScanFile::flats, run.options()),
                        open_references(options.flats_after, &io::ScanFile::flats, run.options()),
                        open_references(options.darks, &io::ScanFile::darks, run.options())};
  const std::array sets = {&references.flats, &references.flats_after, &references.darks};
  for (const io::FrameSet* set : sets) note_files(*set, scan);

  const io::Hdf5Name name(options.input.name);
  const bool is_hdf5 = !options.input.array && !scan.is_awaited && name.is_hdf5();
  refuse_if(!is_hdf5 && !options.image_keys.empty(), "`scan.image_keys` needs an HDF5 input");
  io::ScanFile file;
  if (is_hdf5) {
    file = pipeline::with_advice(
        [&] { return io::read_scan_file(options.input.name, options.image_keys); });
  } else {
    file.views = acquisition.stream ? io::FrameSet::all_of(placeholder_frames(*acquisition.stream))
                                    : open_frames(options.input, scan.files, run.options());
    file.setup.sample_pixel_size = pixel_size_in_header(*file.views.frames);
    file.stored_bytes = compressed_sizes(*file.views.frames);
  }
  scan.pages = file.views;

  scan.sinograms = options.sinograms || file.is_in_sinograms;
  if (file.is_in_sinograms && file.flats.size() > 0) scan.signal = options.signal;
  note_files(scan.pages, scan);
  scan.files.insert(scan.files.end(), {name.file, io::Hdf5Name(options.image_keys).file});
  pick_views(options, scan);

  if (scan.signal == Signal::counts) {
    if (options.flats.empty()) references.flats = file.flats;
    if (options.darks.empty()) references.darks = file.darks;
    if (references.flats.size() + references.flats_after.size() == 0 && !options.air_region) {
      fail_input(
          "{} has no flats; give `scan.flats` or `scan.air_region`, or say `scan.signal = "
          "transmission`, `scan.signal = line_integrals` or `scan.sinograms` if it needs none",
          options.input.name);
    }
    references.lie_among_views = options.flats.empty() && file.flats.frames == file.views.frames;
    for (io::FrameSet* set : sets) require_references(*set, scan);
  }
  const io::Orientation& flips = file.setup.orientation;
  scan.is_flipped = flips.reverses_columns || flips.reverses_rows;
  scan.is_half_field = file.setup.is_half_field;
  orient(flips, scan, references);
  orient(undoing(scan.right_angles), scan, references);
  check_not_a_cone(options, file.setup, acquisition, scan);
  resolve_sizes(options, scan);
  resolve_phase(options, file.setup, acquisition.magnification, scan);
  resolve_flats(run, std::move(references), scan);
  mend_dead_rows(run, scan);
  if (!scan.is_awaited) check_not_counts(options, scan);
  resolve_views(run, options, acquisition, file, scan);
  for (double& angle : scan.angles) {
    angle += acquisition.angle_offset;
    if (acquisition.is_reversed) angle = 0 - angle;
  }

  const std::string range =
      fmt::format(" from {:.6g} to {:.6g} degrees", scan.angles.front(), scan.angles.back());
  log(run.options(), LogLevel::info, "{}: {} of {} x {}{}; {}", options.input.name,
      counted(scan.views(), "view"), scan.detector_size().x, scan.detector_size().y,
      acquisition.beam == Beam::vectors ? "" : range, describe_steps(scan, options));
  run.log_stage("opened the scan");
  return scan;
}

Scan with_views(Scan scan, int first, const io::StridedImages& images) {
  scan.pages.frames =
      with_rows_mended(io::orient_frames(pipeline::frames_of(images, "the batch", first),
                                         undoing(scan.right_angles)),
                       scan.dead_rows);
  return scan;
}

}  // namespace asterism::scan
