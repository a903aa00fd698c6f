#include "commands/fourier_flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <string_view>

#include "asterism/error.hpp"

namespace asterism::apps {
namespace {

constexpr auto refused_flags = std::to_array<std::string_view>({"--subtract",
                                                                "--NN",
                                                                "--dont_skip_gridding",
                                                                "--blob_r",
                                                                "--blob_m",
                                                                "--blob_a",
                                                                "--refdim",
                                                                "--angular_error",
                                                                "--shift_error",
                                                                "--3d_rot",
                                                                "--reconstruct_ctf",
                                                                "--ctf2",
                                                                "--debug",
                                                                "--debug_ori_size",
                                                                "--debug_size",
                                                                "--reconstruct_noise",
                                                                "--read_weights",
                                                                "--img",
                                                                "--write_debug_output",
                                                                "--external_reconstruct",
                                                                "--r_min_nn"});

// These only tuned Xmipp's own threads, streams and ranks, and cannot change the map.
constexpr auto superseded_flags = std::to_array<const char*>(
    {"--fftOnGPU", "--fourierThreads", "--threadsPerGPU", "--mpiDistribute"});

void refuse_if(bool conflict, const std::string& problem) {
  if (conflict) throw InputError(problem);
}

// RELION's scripts say -1 for "not set".
template <class T>
void unset_if_negative(std::optional<T>& value) {
  if (value && *value < 0) value.reset();
}

}  // namespace

FourierFlags::FourierFlags(CLI::App& app, Console& console) : app_(app), console_(console) {
  add_file_flags();
  add_method_flags();
  add_ctf_flags();
  add_ewald_flags();
  add_symmetry_flags();
  add_resource_flags();
  add_checkpoint_flags(app_, options_.checkpoint);
  app_.option_defaults()->group("Messages");
  app_.add_option("-v,--verb", verbosity_, "0 is --quiet, 2 is --verbose [1]");
}

void FourierFlags::add_file_flags() {
  FourierOptions& o = options_;
  app_.option_defaults()->group("Files and rows");
  app_.add_option("-i,--input,--i", o.input.name,
                  "Particles: .star, .star.gz, .xmd or .cs; block@file picks a block")
      ->required();
  app_.add_option("--passthrough", o.passthrough, "A .cs file with the input's other fields")
      ->type_name("FILE.cs");
  app_.add_option("-o,--output,--o", o.output,
                  "The map: .mrc or .vol [rec_fourier.vol; after --i, relion.mrc]");
  add_value<std::string>(app_, "--data-dir", o.data_folder, "Where to look first for the stacks");
  app_.add_flag("--half-maps", o.half_maps, "Also write _half1, _half2, _fsc.star and _fsc.svg");
  app_.add_option("--prepare_fsc", o.xmipp_half_map_root,
                  "Also write ROOT_1_recons.vol and ROOT_2_recons.vol")
      ->type_name("ROOT");
  add_value<int>(app_, "--subset", o.subset, "Only half 1 or half 2; 0 takes both");
  add_value<int>(app_, "--class", o.class_number,
                 "Only this class, counted from 1 in a .cs file too");
  app_.add_flag("--weight", o.use_weights, "Weigh each row by its weight column");
  app_.add_flag("--fom_weighting", o.use_figure_of_merit,
                "Weigh each row by rlnParticleFigureOfMerit");
  app_.add_option("--ignore-columns", o.ignored_columns, "Treat these columns as absent")
      ->delimiter(',')
      ->type_name("A,B");
  add_value<double>(app_, "--sampling", o.image_pixel_size,
                    "The images' pixel size in Å, in place of the input's");
  add_value<double>(app_, "--angpix", o.map_pixel_size,
                    "The map's pixel size in Å [that of the first optics group]");
  add_value<int>(app_, "--newbox", o.map_box, "The map's box [that of the first optics group]");
  app_.add_option("--bin", o.binning, "Make the map's voxels this many pixels wide [1]");
  app_.add_flag("--invert", o.invert, "Negate the images, for dark particles on a light ground");
  app_.add_flag("--keep-background", o.keep_background,
                "Do not subtract the mean of each image's corners before padding it");
  app_.add_flag("--skip-bad-images", o.skip_bad_images,
                "Leave out and list the images that are not finite, blank or far from the rest");
}

void FourierFlags::add_method_flags() {
  FourierOptions& o = options_;
  app_.option_defaults()->group("Method");
  app_.add_option("--interpolation", interpolation_, "As in Xmipp or as in RELION [blob]")
      ->transform(CLI::IsMember({"blob", "trilinear"}, CLI::ignore_case));
  add_switch(app_, "--skip_gridding", "Trilinear insertion, with RELION's defaults");
  add_switch(app_, "--fast", "Nearest-voxel insertion, with the blob applied at the end");
  app_.add_option("--blob", blob_, "Radius in padded voxels, order, alpha [1.9 0 15]")
      ->expected(1, 3)
      ->delimiter(',');
  CLI::Option* padding =
      app_.add_option("--padding", padding_, "Of the images and of the volume [2 2]")
          ->expected(1, 2);
  app_.add_option_function<double>(
          "--pad",
          [this](double factor) {
            padding_ = {factor, factor};
          },
          "Both paddings")
      ->excludes(padding);
  app_.add_option("--max_resolution", o.max_frequency, "The cutoff in cycles per pixel [0.5]");
  add_value<double>(app_, "--maxres", o.max_resolution, "The cutoff in Å [Nyquist]");
  add_value<std::string>(app_, "--fsc", o.fsc_curve,
                         "A Wiener filter from this STAR table of the FSC");
  app_.add_option("--iter", iterations_, "0 omits the division by the weights [1]")
      ->check(CLI::NonNegativeNumber);
  app_.add_flag("--xmipp-compatible", o.xmipp_compatible,
                "Xmipp's map to the letter, with its scale and CTF division");
}

void FourierFlags::add_ctf_flags() {
  FourierOptions& o = options_;
  app_.option_defaults()->group("CTF");
  add_switch(app_, "--useCTF,--ctf",
             "Correct for the CTF and the aberrations [if the input has a CTF; off on a peer's "
             "command line: --i, --skip_gridding, --xmipp-compatible, or an .xmd input]");
  add_switch(app_, "--no-ctf", "Leave them uncorrected");
  app_.add_option("--ctf-mode", ctf_mode_, "How to correct them [least-squares]")
      ->transform(CLI::IsMember({"least-squares", "divide"}, CLI::ignore_case));
  app_.add_option("--minCTF", o.min_ctf, "The smallest CTF to divide by; implies divide [0.01]");
  app_.add_flag("--phaseFlipped,--ctf_phase_flipped", o.phase_flipped,
                "The images' signs are corrected already");
  app_.add_flag("--only_flip_phases", o.only_flip_phases, "Correct the signs only");
  app_.add_flag("--ctf_intact_first_peak", o.intact_first_peak,
                "Leave the CTF uncorrected up to its first peak");
}

void FourierFlags::add_ewald_flags() {
  app_.option_defaults()->group("Ewald sphere");
  CLI::Option* ewald = add_switch(app_, "--ewald", "Correct for its curvature; implies --ctf");
  for (CLI::Option* detail :
       {add_value<double>(app_, "--mask_diameter", ewald_.mask_diameter,
                          "The particle's diameter in Å"),
        app_.add_option("--width_mask_edge", ewald_.mask_edge_pixels,
                        "The mask's soft edge in pixels [3]"),
        app_.add_option("--sectors", ewald_.sectors, "Sectors in which the beams are masked [2]"),
        app_.add_flag("--reverse_curvature", ewald_.reverse_curvature,
                      "For data of the other hand"),
        add_switch(app_, "--skip_mask", "Do not mask the beams"),
        add_switch(app_, "--skip_weighting", "Do not allow for the beams' overlap")}) {
    detail->needs(ewald);
  }
}

void FourierFlags::add_symmetry_flags() {
  FourierOptions& o = options_;
  app_.option_defaults()->group("Symmetry");
  app_.add_option("--sym", o.symmetry,
                  "Cn, Dn, T, O, I, I1 to I4, or a file of axes. Dnx and Dny name the two-fold "
                  "axis of Dn, which is y for a .cs file and otherwise x [c1]");
  app_.add_option("--nr_helical_asu", o.helical_units, "Helical units in each box [1]");
  app_.add_option("--helical_rise", o.helical_rise, "In Å [0]");
  app_.add_option("--helical_twist", o.helical_twist,
                  "In degrees, positive for a right-handed helix [0]");
}

void FourierFlags::add_resource_flags() {
  app_.option_defaults()->group("Resources (the defaults use the whole machine)");
  app_.add_option("--thr,--j", threads_, "CPU workers, or 'all'")->expected(1, 2)->type_name("N");
  CLI::Option* device = app_.add_option("--device", devices_, "The GPUs to use")->delimiter(',');
  app_.add_option("--gpusPerNode", gpu_count_, "Use the first N GPUs")
      ->check(CLI::Range(1, 64))
      ->excludes(device);
  app_.add_option("--batchSize,--bufferSize,--mpi_job_size", batch_size_, "Images in a batch")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app_.add_option("--mpiPrefetch", options_.batches_in_flight, "Batches in flight");
  const std::string superseded = "Accepted from Xmipp's scripts; the scheduler decides";
  add_switch(app_, "--fftOnGPU", superseded);
  for (const char* flag : {"--fourierThreads", "--threadsPerGPU", "--mpiDistribute"}) {
    app_.add_option(flag, superseded)->check(CLI::Number);
  }
}

Arguments FourierFlags::translate(Arguments arguments) {
  const auto has = [&](std::string_view flag) {
    return std::any_of(arguments.begin(), arguments.end(), [&](std::string_view argument) {
      return argument.substr(0, argument.find('=')) == flag;
    });
  };
  for (const std::string_view flag : refused_flags) {
    refuse_if(has(flag), fmt::format("RELION's {} is not supported", flag));
  }
  refuse_if(
      std::ranges::count(arguments, "-i") > 1,
      "-i is given twice; join tables first, or give cryoSPARC's second file with --passthrough");
  if (has("--i")) options_.peer = Peer::relion;
  for (std::string_view before; std::string & argument : arguments) {
    refuse_if((before == "--blob" || argument.starts_with("--blob=")) &&
                  std::ranges::count(argument, ',') == 1,
              "--blob has one comma; write decimals with a point, and its values with spaces "
              "between them");
    refuse_if((before == "--padding" || argument.starts_with("--padding=")) &&
                  argument.find(',') != std::string::npos,
              fmt::format("--padding is '{}'; write decimals with a point, and two paddings with a "
                          "space between them",
                          argument.substr(argument.find('=') + 1)));
    if (argument == "-gpusPerNode" || argument == "-threadsPerGPU") argument.insert(0, "-");
    before = argument;
  }
  const bool names_output =
      has("--o") || has("--output") ||
      std::any_of(arguments.begin(), arguments.end(),
                  [](const std::string& argument) { return argument.starts_with("-o"); });
  if (!names_output)
    arguments.insert(arguments.begin(), {"-o", has("--i") ? "relion.mrc" : "rec_fourier.vol"});
  return arguments;
}

void FourierFlags::resolve_peer() {
  FourierOptions& o = options_;
  if (o.input.name.ends_with(".xmd") || o.input.name.ends_with(".xmd.gz") || o.xmipp_compatible)
    o.peer = Peer::xmipp;
  if (given("--skip_gridding")) o.peer = Peer::relion;
}

void FourierFlags::resolve_interpolation() {
  FourierOptions& o = options_;
  refuse_if(given("--skip_gridding") && interpolation_ == "blob",
            "--skip_gridding means trilinear insertion, but --interpolation is blob");
  if (given("--skip_gridding") || interpolation_ == "trilinear") {
    refuse_if(given("--fast") || given("--blob"),
              "--fast and --blob do not apply to trilinear insertion");
    o.interpolation = Interpolation::trilinear;
  } else if (given("--fast")) {
    o.interpolation = Interpolation::nearest;
  }
  // As in Xmipp, values that are left out keep their defaults.
  if (!padding_.empty()) o.image_padding = padding_[0];
  if (padding_.size() > 1) o.volume_padding = padding_[1];
  if (!blob_.empty()) o.blob_radius = blob_[0];
  if (blob_.size() > 1) {
    refuse_if(blob_[1] != std::trunc(blob_[1]) || std::abs(blob_[1]) > 1e6,
              fmt::format("the order of --blob is {}; expected a whole number", blob_[1]));
    o.blob_order = static_cast<int>(blob_[1]);
  }
  if (blob_.size() > 2) o.blob_alpha = blob_[2];
  // RELION's --iter counts gridding iterations, which --skip_gridding skips.
  o.divide_by_weights = iterations_ > 0 || given("--skip_gridding");
}

void FourierFlags::resolve_ctf() {
  FourierOptions& o = options_;
  if (given("--ewald")) {
    ewald_.masking = !given("--skip_mask");
    ewald_.weighting = !given("--skip_weighting");
    o.ewald = ewald_;
  }
  const bool has_mode = given("--ctf-mode") || given("--minCTF");
  const bool is_asked_for = given("--ctf") || o.ewald;
  if (given("--no-ctf")) {
    refuse_if(is_asked_for || has_mode,
              "--no-ctf rules out --useCTF, --ctf, --ctf-mode, --minCTF and --ewald");
    o.ctf = CtfMode::off;
    return;
  }
  refuse_if(has_mode && !is_asked_for && o.peer != Peer::none,
            "--ctf-mode and --minCTF need --useCTF or --ctf");
  if (!is_asked_for && !has_mode) return;
  const bool implies_division = given("--minCTF") || o.xmipp_compatible;
  refuse_if(implies_division && ctf_mode_ == "least-squares",
            "--minCTF and --xmipp-compatible divide by the CTF, but --ctf-mode is least-squares");
  o.ctf = implies_division || ctf_mode_ == "divide" ? CtfMode::divide : CtfMode::least_squares;
}

FourierOptions FourierFlags::options(bool is_root) {
  console_.quiet = console_.quiet || verbosity_ <= 0;
  console_.verbose = console_.verbose || verbosity_ >= 2;
  FourierOptions& o = options_;
  unset_if_negative(o.subset);
  unset_if_negative(o.class_number);
  unset_if_negative(o.max_resolution);
  unset_if_negative(o.map_pixel_size);
  unset_if_negative(o.map_box);
  o.batch_size = batch_size_ == -1 ? 0 : batch_size_;
  resolve_peer();
  resolve_interpolation();
  resolve_ctf();
  console_.quiet = console_.quiet || !is_root;
  for (const char* flag : superseded_flags) {
    if (given(flag))
      console_.log(LogLevel::info, fmt::format("note: the scheduler decides in place of {}", flag));
  }
  return o;
}

RuntimeOptions FourierFlags::runtime_options() {
  RuntimeOptions runtime;
  runtime.gpus = devices_;
  if (gpu_count_ > 0) {
    runtime.gpus.resize(static_cast<std::size_t>(gpu_count_));
    std::iota(runtime.gpus.begin(), runtime.gpus.end(), 0);
  }
  if (!threads_.empty() && threads_[0] != "all") {
    const std::string& count = threads_[0];
    refuse_if(count.empty() || count.size() > 6 ||
                  count.find_first_not_of("0123456789") != std::string::npos,
              fmt::format("--thr is '{}'; expected a whole number or 'all'", count));
    runtime.cpu_workers = std::stoi(count);
  }
  return runtime;
}

}  // namespace asterism::apps
