#include "operations/fourier/options.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "base/log.hpp"
#include "codelets/fourier/insertion/blob.hpp"
#include "codelets/fourier/volume.hpp"
#include "runtime/run/checkpoint.hpp"

namespace asterism::fourier {
namespace {

bool has_wiener_filter(const FourierOptions& o) { return !o.fsc.empty() || !o.fsc_curve.empty(); }

void check_ranges(const FourierOptions& o) {
  check_range("--subset", o.subset, 1, 2);
  check_range("--bin", o.binning, 1, 16);
  check_range("--class", o.class_number, 0, unbounded);
  check_range("--sampling", o.image_pixel_size, 1e-3, 1e6);
  check_range("--angpix", o.map_pixel_size, 1e-3, 1e6);
  check_range("--newbox", o.map_box, smallest_box, largest_padded_box);
  check_range("--padding", o.image_padding, 1, 8);
  check_range("--padding", o.volume_padding, 1, 8);
  check_range("--max_resolution, in cycles per pixel,", o.max_frequency, 1e-3, 0.5);
  check_range("--maxres", o.max_resolution, 1e-3, unbounded);
  check_range("the radius of --blob", o.blob_radius, 0.5, Blob::largest_radius);
  check_range("the order of --blob", o.blob_order, 0, Blob::highest_order);
  check_range("the alpha of --blob", o.blob_alpha, 0, Blob::largest_alpha);
  check_range("--minCTF", o.min_ctf, 1e-6, 1);
  check_range("--nr_helical_asu", o.helical_units, 1, 10000);
  check_range("--helical_rise", o.helical_rise, -1e6, 1e6);
  check_range("--helical_twist", o.helical_twist, -360, 360);
  check_range("--batchSize", o.batch_size, 0, unbounded);
  check_range("--mpiPrefetch", o.batches_in_flight, 0, unbounded);
  if (!o.ewald) return;
  check_range("--mask_diameter", o.ewald->mask_diameter, 1e-3, unbounded);
  check_range("--width_mask_edge", o.ewald->mask_edge_pixels, 1, unbounded);
  check_range("--sectors", o.ewald->sectors, 1, 180);
}

void check_combinations(const FourierOptions& o) {
  const bool trilinear = o.interpolation == Interpolation::trilinear;
  refuse_if(
      o.ctf == CtfMode::off && (o.phase_flipped || o.only_flip_phases || o.intact_first_peak),
      "--phaseFlipped, --only_flip_phases and --ctf_intact_first_peak need --useCTF or --ctf");
  refuse_if(o.binning > 1 && (o.map_box || o.map_pixel_size),
            "--bin sets the map's box and pixel size, and so do --newbox and --angpix");
  refuse_if(o.subset && wants_halves(o), "--subset leaves one half, and --half-maps needs both");
  refuse_if(trilinear && o.xmipp_compatible,
            "--xmipp-compatible needs the blob, not trilinear insertion");
  refuse_if(trilinear && o.image_padding != 1 && o.image_padding != o.volume_padding,
            "trilinear insertion does not pad the images; give one factor with --pad");
  refuse_if(has_wiener_filter(o) && !o.divide_by_weights,
            "--fsc needs the division that --iter 0 omits");
  refuse_if(o.helical_units == 1 && (o.helical_rise != 0 || o.helical_twist != 0),
            "--helical_rise and --helical_twist need --nr_helical_asu above 1");
  refuse_if(o.helical_units > 1 && o.helical_rise == 0 && o.helical_twist == 0,
            "--nr_helical_asu needs --helical_rise or --helical_twist");
  if (!o.ewald) return;
  refuse_if(o.ctf != CtfMode::least_squares, "--ewald needs --ctf-mode least-squares");
  refuse_if(o.interpolation == Interpolation::nearest, "--ewald does not work with --fast");
  refuse_if(o.phase_flipped, "--ewald needs images whose phases have not been flipped");
  refuse_if(
      o.ewald->weighting && (o.only_flip_phases || o.intact_first_peak),
      "--ewald has weights of its own, without --only_flip_phases or --ctf_intact_first_peak");
  refuse_if(!o.ewald->mask_diameter && (o.ewald->masking || o.ewald->weighting),
            "--ewald needs --mask_diameter, or both --skip_mask and --skip_weighting");
}

CtfMode default_ctf(const FourierOptions& o, const RunOptions& run) {
  const bool has_details = o.phase_flipped || o.only_flip_phases || o.intact_first_peak;
  if (o.ewald || (has_details && o.peer == Peer::none)) return CtfMode::least_squares;
  const bool has_ctf = o.input.empty() || o.input.array
                           ? std::ranges::any_of(o.optics_groups, &Optics::kilovolts) ||
                                 std::ranges::any_of(o.particles, &Particle::defocus_u)
                           : io::has_ctf(o.input.name, particle_request(o));
  if (!has_ctf) return CtfMode::off;
  if (o.peer == Peer::none) return CtfMode::least_squares;
  const bool is_relion = o.peer == Peer::relion;
  log(run, LogLevel::warning,
      "the input has a CTF, which {}'s command line leaves uncorrected; give {} to correct it, or "
      "--no-ctf",
      is_relion ? "RELION" : "Xmipp", is_relion ? "--ctf" : "--useCTF");
  return CtfMode::off;
}

std::string describe_ctf(const FourierOptions& o) {
  if (o.ctf == CtfMode::off) return "no CTF";
  std::string text = o.ctf == CtfMode::divide ? fmt::format("CTF division above {}", o.min_ctf)
                                              : "least-squares CTF";
  if (o.phase_flipped) text += " of phase-flipped images";
  if (o.only_flip_phases) text += " (signs only)";
  if (o.intact_first_peak) text += " (first peak intact)";
  if (o.ewald) text += o.ewald->reverse_curvature ? ", reversed Ewald sphere" : ", Ewald sphere";
  return text;
}

}  // namespace

FourierOptions resolve_options(FourierOptions o, const RunOptions& run, bool is_stream) {
  refuse_if(is_stream && (!o.input.empty() || !o.particles.empty()),
            "a stream takes its particles from add(), not from the options");
  refuse_if(is_stream && !o.checkpoint.file.empty(), "a stream cannot have a checkpoint");
  refuse_if(!o.optics_groups.empty() && o.optics.kilovolts != 0,
            "`optics` and `optics_groups` both give the optics");
  refuse_if(!o.fsc.empty() && !o.fsc_curve.empty(), "`fsc` and `fsc_curve` both give the FSC");
  refuse_if((o.halves_into[0].make || o.halves_into[1].make) && !o.half_maps,
            "`halves_into` needs `half_maps`");
  if (o.optics_groups.empty() && (is_stream || o.input.array)) o.optics_groups = {o.optics};
  if (o.subset == 0) o.subset.reset();
  if (o.xmipp_compatible) o.peer = Peer::xmipp;
  check_ranges(o);
  if (o.ctf == CtfMode::automatic) o.ctf = default_ctf(o, run);
  check_combinations(o);
  runtime::Checkpoint::check_options(o.checkpoint, o.input.array.has_value());
  return o;
}

io::ParticleRequest particle_request(const FourierOptions& options) {
  return {
      .ctf = options.ctf != CtfMode::off,
      .weights = options.use_weights,
      .figure_of_merit = options.use_figure_of_merit,
      .halves = wants_halves(options),
      .subset = options.subset,
      .class_number = options.class_number,
      .pixel_size = options.image_pixel_size ? options.image_pixel_size : options.map_pixel_size,
      .pixel_size_is_certain = options.image_pixel_size.has_value(),
      .data_folder = options.data_folder,
      .ignored_columns = options.ignored_columns,
      .passthrough = options.passthrough};
}

std::string describe_method(const FourierOptions& o) {
  std::vector<std::string> parts;
  if (o.interpolation == Interpolation::trilinear) {
    parts = {"trilinear", fmt::format("padding {}", o.volume_padding)};
  } else {
    parts = {
        fmt::format("{}blob {} {} {}", o.interpolation == Interpolation::nearest ? "fast " : "",
                    o.blob_radius, o.blob_order, o.blob_alpha),
        fmt::format("padding {} {}", o.image_padding, o.volume_padding)};
  }
  parts.push_back(describe_ctf(o));
  parts.push_back("symmetry " + o.symmetry);
  if (o.helical_units > 1) {
    parts.push_back(fmt::format("helix of {} units, rise {}, twist {}", o.helical_units,
                                o.helical_rise, o.helical_twist));
  }
  if (o.max_frequency < 0.5) parts.push_back(fmt::format("up to {} per pixel", o.max_frequency));
  if (o.max_resolution) parts.push_back(fmt::format("up to {} A", *o.max_resolution));
  if (o.binning > 1) parts.push_back(fmt::format("binned by {}", o.binning));
  if (o.invert) parts.emplace_back("inverted");
  if (o.keep_background) parts.emplace_back("background kept");
  if (o.subset) parts.push_back(fmt::format("subset {}", *o.subset));
  if (o.class_number) parts.push_back(fmt::format("class {}", *o.class_number));
  if (o.use_weights || o.use_figure_of_merit) parts.emplace_back("weighted");
  if (has_wiener_filter(o)) parts.emplace_back("Wiener filter");
  if (!o.divide_by_weights) parts.emplace_back("not divided by the weights");
  if (o.xmipp_compatible) parts.emplace_back("Xmipp-compatible");
  return fmt::format("{}", fmt::join(parts, ", "));
}

runtime::RunFingerprint list_settings(const FourierOptions& o) {
  const std::size_t at = o.input.name.find('@');
  const EwaldOptions ewald = o.ewald.value_or(EwaldOptions());
  runtime::RunFingerprint settings;
  settings.add("operation", "fourier")
      .add("block", at != std::string::npos ? o.input.name.substr(0, at) : "")
      .add("--ignore-columns", fmt::to_string(fmt::join(o.ignored_columns, ",")))
      .add("--subset", o.subset)
      .add("--class", o.class_number)
      .add("--weight", o.use_weights)
      .add("--fom_weighting", o.use_figure_of_merit)
      .add("--half-maps", wants_halves(o))
      .add("--sampling", o.image_pixel_size)
      .add("--angpix", o.map_pixel_size)
      .add("--newbox", o.map_box)
      .add_choice("--interpolation", o.interpolation, {"blob", "nearest", "trilinear"})
      .add("--padding", fmt::format("{} {}", o.image_padding, o.volume_padding))
      .add("--blob", fmt::format("{} {} {}", o.blob_radius, o.blob_order, o.blob_alpha))
      .add("--max_resolution", o.max_frequency)
      .add("--maxres", o.max_resolution)
      .add("--xmipp-compatible", o.xmipp_compatible)
      .add("--iter", o.divide_by_weights ? 1 : 0)
      .add_choice("--ctf-mode", o.ctf, {"off", "least-squares", "divide"})
      .add("--minCTF", o.min_ctf)
      .add("--phaseFlipped", o.phase_flipped)
      .add("--only_flip_phases", o.only_flip_phases)
      .add("--ctf_intact_first_peak", o.intact_first_peak)
      .add("--ewald", o.ewald.has_value())
      .add("--mask_diameter", ewald.mask_diameter)
      .add("--width_mask_edge", ewald.mask_edge_pixels)
      .add("--sectors", ewald.sectors)
      .add("--skip_mask", !ewald.masking)
      .add("--skip_weighting", !ewald.weighting)
      .add("--reverse_curvature", ewald.reverse_curvature)
      // A file of axes counts among the inputs, wherever it is.
      .add("--sym", std::filesystem::path(o.symmetry).filename().string())
      .add("helix", fmt::format("{} {} {}", o.helical_units, o.helical_rise, o.helical_twist));
  // Only where they are given, because checkpoints of format 1 do not list them.
  if (o.binning > 1) settings.add("--bin", o.binning);
  if (o.invert) settings.add("--invert", true);
  if (o.keep_background) settings.add("--keep-background", true);
  if (o.skip_bad_images) settings.add("--skip-bad-images", true);
  return settings.add_if_any("FSC", fmt::to_string(fmt::join(o.fsc, " ")));
}

void add_departures(const std::vector<std::string>& departures,
                    runtime::RunFingerprint& fingerprint) {
  for (const std::string& departure : departures) fingerprint.add("unlike with --i", departure);
}

}  // namespace asterism::fourier
