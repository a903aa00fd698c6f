#include "operations/fourier/problem.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/options.hpp"
#include "codelets/fourier/insertion/blob.hpp"
#include "codelets/fourier/volume.hpp"
#include "io/core/text.hpp"
#include "pipeline/advice.hpp"
#include "runtime/run/checkpoint.hpp"

namespace asterism::fourier {
namespace {

void check_combinations(const FourierOptions& o) {
  const bool trilinear = o.interpolation == Interpolation::trilinear;
  refuse_if(o.ctf == CtfMode::off && (o.phase_flipped || o.only_flip_phases || o.intact_first_peak),
            "`phase_flipped`, `only_flip_phases` and `intact_first_peak` need `ctf`");
  refuse_if(
      o.binning > 1 && (o.map_box || o.map_pixel_size),
      "`binning` sets the map's box and pixel size, and so do `map_box` and `map_pixel_size`");
  refuse_if(o.subset && wants_halves(o), "`subset` leaves one half, and `half_maps` needs both");
  refuse_if(
      o.each_class &&
          (o.class_number || !o.checkpoint.file.empty() || o.into.make || o.halves_into[0].make ||
           o.halves_into[1].make || !o.xmipp_half_map_root.empty()),
      "`each_class` rules out `class_number`, `checkpoint.file`, `xmipp_half_map_root` and an "
      "array for the result");
  refuse_if(trilinear && o.xmipp_compatible,
            "`xmipp_compatible` needs the blob, not trilinear insertion");
  refuse_if(trilinear && o.image_padding != 1 && o.image_padding != o.volume_padding,
            "trilinear insertion does not pad the images; give one factor with `image_padding = "
            "volume_padding`");
  refuse_if(has_wiener_filter(o) && !o.divide_by_weights,
            "`fsc_curve` needs the division that `divide_by_weights = false` omits");
  refuse_if(o.helical_units == 1 && (o.helical_rise != 0 || o.helical_twist != 0),
            "`helical_rise` and `helical_twist` need `helical_units` above 1");
  refuse_if(o.helical_units > 1 && o.helical_rise == 0 && o.helical_twist == 0,
            "`helical_units` needs `helical_rise` or `helical_twist`");
  if (!o.ewald) return;
  refuse_if(o.ctf != CtfMode::least_squares, "`ewald` needs `ctf = least_squares`");
  refuse_if(o.interpolation == Interpolation::nearest,
            "`ewald` does not work with `interpolation = nearest`");
  refuse_if(o.phase_flipped, "`ewald` needs images whose phases have not been flipped");
  refuse_if(o.ewald->weighting && (o.only_flip_phases || o.intact_first_peak),
            "`ewald` has weights of its own, without `only_flip_phases` or `intact_first_peak`");
  refuse_if(!o.ewald->mask_diameter && (o.ewald->masking || o.ewald->weighting),
            "`ewald` needs `ewald.mask_diameter`, or both `ewald.masking = false` and "
            "`ewald.weighting = false`");
}

CtfMode default_ctf(const FourierOptions& o, const RunOptions& run) {
  const bool has_details = o.phase_flipped || o.only_flip_phases || o.intact_first_peak;
  if (o.ewald || (has_details && o.peer == Peer::none)) return CtfMode::least_squares;
  const bool has_ctf = o.input.empty() || o.input.array
                           ? std::ranges::any_of(o.optics_groups, &Optics::kilovolts) ||
                                 std::ranges::any_of(o.particles, &Particle::defocus_u)
                           : pipeline::with_advice([&] {
                               return io::has_ctf(o.input.name, dataset_options(o).request());
                             });
  if (!has_ctf) return CtfMode::off;
  if (o.peer == Peer::none) return CtfMode::least_squares;

  log(run, LogLevel::warning,
      "the input has a CTF, which {}'s command line leaves uncorrected; give `ctf = least_squares "
      "or divide` to correct it, or `ctf = off`",
      o.peer == Peer::relion ? "RELION" : "Xmipp");
  return CtfMode::off;
}

}  // namespace

FourierOptions resolve_options(FourierOptions o, const RunOptions& run, bool is_stream) {
  refuse_if(is_stream && (!o.input.empty() || !o.particles.empty()),
            "a stream takes its particles from add(), not from the options");
  refuse_if(is_stream && !o.checkpoint.file.empty(), "a stream cannot have a checkpoint");
  refuse_if(is_stream && o.each_class, "a stream cannot have `each_class`");
  refuse_if(!o.optics_groups.empty() && o.optics.kilovolts != 0,
            "`optics` and `optics_groups` both give the optics");
  refuse_if(!o.fsc.empty() && !o.fsc_curve.empty(), "`fsc` and `fsc_curve` both give the FSC");
  refuse_if((o.halves_into[0].make || o.halves_into[1].make) && !o.half_maps,
            "`halves_into` needs `half_maps`");
  refuse_if(!o.input.empty() && !o.input.array &&
                (!o.particles.empty() || o.optics.kilovolts != 0 || !o.optics_groups.empty()),
            "particles and optics go with an array of images, not with a file");
  refuse_if(o.images && (is_stream || o.input.array), "`images` goes with a table as the input");
  if (o.optics_groups.empty() && (is_stream || o.input.array)) o.optics_groups.push_back(o.optics);
  if (o.subset == 0) o.subset.reset();
  if (o.xmipp_compatible) o.peer = Peer::xmipp;
  check_ranges_of(o);
  if (o.ewald) check_ranges(options_of(*o.ewald), "ewald.");
  if (o.ctf == CtfMode::automatic) o.ctf = default_ctf(o, run);
  check_combinations(o);
  runtime::Checkpoint::check_options(o.checkpoint, o.input.array || o.images);
  return o;
}

cryo::DatasetOptions dataset_options(const FourierOptions& o) {
  return {.input = o.input,
          .images = o.images,
          .passthrough = o.passthrough,
          .data_folder = o.data_folder,
          .ignored_columns = o.ignored_columns,
          .optics_groups = o.optics_groups,
          .subset = o.subset,
          .class_number = o.class_number,
          .use_weights = o.use_weights,
          .use_figure_of_merit = o.use_figure_of_merit,
          .half_maps = wants_halves(o),
          .splits_by_rows = o.xmipp_compatible || !o.xmipp_half_map_root.empty(),
          .image_pixel_size = o.image_pixel_size,
          .map_pixel_size = o.map_pixel_size,
          .map_box = o.map_box,
          .needs_pixel_size = o.max_resolution || o.helical_rise != 0,
          .ctf = o.ctf,
          .ewald = o.ewald.has_value(),
          .invert = o.invert,
          .is_symmetric = o.helical_units > 1 || io::lower_case(o.symmetry) != "c1",
          .peer = o.peer,
          .selection = o.selection,
          .each_class = o.each_class,
          .tomograms = o.tomograms,
          .cut_box = o.cut_box};
}

}  // namespace asterism::fourier

namespace asterism {

OptionTable options_of(EwaldOptions& o) {
  TableBuilder table;
  table.heading("Ewald sphere");
  table.add("mask_diameter", "--mask_diameter", &o.mask_diameter, "The particle's diameter",
            {.unit = "Å", .range = {{1e-3}}});
  table.add("mask_edge_pixels", "--width_mask_edge", &o.mask_edge_pixels, "The mask's soft edge",
            {.unit = "pixels", .range = {{1}}});
  table.add("sectors", "--sectors", &o.sectors, "Sectors in which the beams are masked",
            {.range = {{1, 180}}});
  table.add("reverse_curvature", "--reverse_curvature", &o.reverse_curvature,
            "For data of the other hand");
  table.add("masking", "--skip_mask", &o.masking, "Do not mask the beams", {.is_negated = true});
  table.add("weighting", "--skip_weighting", &o.weighting, "Do not allow for the beams' overlap",
            {.is_negated = true});
  return table.rows();
}

OptionTable options_of(FourierOptions& o) {
  using namespace fourier;
  constexpr ValueRange pixel_size{1e-3, 1e6};
  TableBuilder table;
  table.heading("Files and rows");
  table.add(
      "input", "-i,--input", &o.input,
      "Particles: .star, .star.gz, .xmd, .cs or an optimisation set; block@file picks a block");
  table.add("passthrough", "--passthrough", &o.passthrough,
            "A .cs file with the input's other fields", {.form = "FILE.cs"});
  table.add("output", "-o,--output", &o.output, "The map: .mrc or .vol");
  table.add("data_folder", "--data-dir", &o.data_folder, "Where to look first for the stacks");
  table.add("half_maps", "--half-maps", &o.half_maps,
            "Also write _half1, _half2, _fsc.star and _fsc.svg");
  table.add("xmipp_half_map_root", "--prepare_fsc", &o.xmipp_half_map_root,
            "Also write ROOT_1_recons.vol and ROOT_2_recons.vol", {.form = "ROOT"});
  table.add("subset", "--subset", &o.subset, "Only half 1 or half 2; 0 takes both",
            {.range = {{1, 2}}});
  table.add("class_number", "--class", &o.class_number,
            "Only this class, counted from 1 in a .cs file too", {.range = {{0}}});
  table.add("each_class", "--each-class", &o.each_class,
            "Write a map of each class, as _class001 and so on");
  table.nest("selection", options_of(o.selection));
  table.heading("Files and rows");
  table.add("use_weights", "--weight", &o.use_weights, "Weigh each row by its weight column");
  table.add("use_figure_of_merit", "--fom_weighting", &o.use_figure_of_merit,
            "Weigh each row by rlnParticleFigureOfMerit");
  table.add("ignored_columns", "--ignore-columns", &o.ignored_columns,
            "Treat these columns as absent", {.form = "A,B"});
  table.add("image_pixel_size", "--sampling", &o.image_pixel_size, "The images' pixel size",
            {.unit = "Å", .range = pixel_size, .otherwise = "the input's"});
  table.add("map_pixel_size", "--angpix", &o.map_pixel_size, "The map's pixel size",
            {.unit = "Å", .range = pixel_size, .otherwise = "that of the first optics group"});
  table.add("map_box", "--newbox", &o.map_box, "The map's box",
            {.range = {{cryo::smallest_box, largest_padded_box}},
             .otherwise = "that of the first optics group"});
  table.add("binning", "--bin", &o.binning, "Make the map's voxels this many pixels wide",
            {.range = {{1, 16}}});
  table.add("invert", "--invert", &o.invert,
            "Negate the images, for dark particles on a light ground");
  table.add("keep_background", "--keep-background", &o.keep_background,
            "Do not subtract the mean of each image's corners before padding it");
  table.add("skip_bad_images", "--skip-bad-images", &o.skip_bad_images,
            "Leave out and list the images that are not finite, blank or far from the rest");

  table.heading("Tilt series");
  table.add("tomograms", "--tomograms", &o.tomograms,
            "The table of tomograms, if the input is no optimisation set", {.form = "FILE.star"});
  table.add("cut_box", "--box", &o.cut_box, "Cut images of this box from the tilt series",
            {.unit = "pixels",
             .range = {{cryo::smallest_box, largest_padded_box}},
             .otherwise = "read the particles' stacks"});

  table.heading("Method");
  table.add("interpolation", "--interpolation",
            choice(o.interpolation, {"blob", "nearest", "trilinear"}),
            "As in Xmipp or as in RELION");
  table.add("blob_radius", "--blob", &o.blob_radius, "Radius in padded voxels, order, alpha",
            {.range = {{0.5, Blob::largest_radius}}, .otherwise = "1.9 0 15"});
  table.add("blob_order", "--blob", &o.blob_order, "", {.range = {{0, Blob::highest_order}}});
  table.add("blob_alpha", "--blob", &o.blob_alpha, "", {.range = {{0, Blob::largest_alpha}}});
  table.add("image_padding", "--padding", &o.image_padding, "Of the images and of the volume",
            {.range = {{1, 8}}, .otherwise = "2 2"});
  table.add("volume_padding", "--padding", &o.volume_padding, "", {.range = {{1, 8}}});
  table.add(
      "max_frequency", "--max_resolution", &o.max_frequency, "The cutoff",
      {.unit = "cycles per pixel", .range = {{1e-3, 0.5}}, .reminder = "in cycles per pixel"});
  table.add("max_resolution", "--maxres", &o.max_resolution, "The cutoff",
            {.unit = "Å", .range = {{1e-3}}, .otherwise = "Nyquist"});
  table.add("fsc_curve", "--fsc", &o.fsc_curve, "A Wiener filter from this STAR table of the FSC");
  table.add("divide_by_weights", "--iter", &o.divide_by_weights,
            "0 omits the division by the weights", {.otherwise = "1"});
  table.add("xmipp_compatible", "--xmipp-compatible", &o.xmipp_compatible,
            "Xmipp's map to the letter, with its scale and CTF division");
  table.add("peer", "", choice(o.peer, {"none", "relion", "xmipp"}),
            "The program whose defaults hold");

  table.heading("CTF");
  table.add("ctf", "--ctf-mode", choice(o.ctf, {"off", "least-squares", "divide", "automatic"}),
            "How to correct for the CTF and the aberrations", {.otherwise = "least-squares"});
  table.add("min_ctf", "--minCTF", &o.min_ctf, "The smallest CTF to divide by; implies divide",
            {.range = {{1e-6, 1}}});
  table.add("phase_flipped", "--phaseFlipped", &o.phase_flipped,
            "The images' signs are corrected already");
  table.add("only_flip_phases", "--only_flip_phases", &o.only_flip_phases,
            "Correct the signs only");
  table.add("intact_first_peak", "--ctf_intact_first_peak", &o.intact_first_peak,
            "Leave the CTF uncorrected up to its first peak");

  table.heading("Ewald sphere");
  table.add("ewald", "--ewald", {}, "Correct for its curvature, and so for the CTF");

  table.heading("Symmetry");
  table.add("symmetry", "--sym", &o.symmetry,
            "Cn, Dn, T, O, I, I1 to I4, or a file of axes. Dnx and Dny name the two-fold axis of "
            "Dn, which is y for a .cs file and otherwise x");
  table.add("helical_units", "--nr_helical_asu", &o.helical_units, "Helical units in each box",
            {.range = {{1, 10000}}});
  table.add("helical_rise", "--helical_rise", &o.helical_rise, "The rise of one unit",
            {.unit = "Å", .range = {{-1e6, 1e6}}});
  table.add("helical_twist", "--helical_twist", &o.helical_twist,
            "Its twist, positive for a right-handed helix",
            {.unit = "degrees", .range = {{-360, 360}}});

  table.heading("Resources");
  table.add("batch_size", "--batchSize", &o.batch_size, "Images in a batch",
            {.range = {{0}}, .otherwise = "by the machine"});
  table.add("batches_in_flight", "--mpiPrefetch", &o.batches_in_flight, "Batches in flight",
            {.range = {{0}}, .otherwise = "by the machine"});
  table.nest("checkpoint", options_of(o.checkpoint));
  return table.rows();
}

}  // namespace asterism
