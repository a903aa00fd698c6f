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

// These only tuned Xmipp's own threads, streams and ranks, and cannot change the map.
constexpr auto superseded_flags = std::to_array<const char*>(
    {"--fftOnGPU", "--fourierThreads", "--threadsPerGPU", "--mpiDistribute"});

void refuse_if(bool conflict, const std::string& problem) {
  if (conflict) throw InputError(problem);
}

}  // namespace

FourierFlags::FourierFlags(CLI::App& app, Program& program)
    : app_(app), console_(program.console), flags_(app, program) {
  spell_options();
  flags_.add(options_of(options_), {"input"});
  OptionTable ewald = options_of(ewald_);
  for (Option& row : ewald) row.member = "ewald." + row.member;
  flags_.add(ewald);
  for (const Option& row : ewald) app_.get_option(std::string(row.flags))->needs("--ewald");
  app_.get_option("--ignore-columns")->delimiter(',');
  app_.get_option("--batchSize")->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  CLI::Option* output = app_.get_option("--output");
  output->description(output->get_description() + " [rec_fourier.vol; after --i, relion.mrc]");
  add_peer_flags();
  add_resource_flags();
  app_.add_option("-v,--verb", verbosity_, "0 is --quiet, 2 is --verbose [1]")->group("Messages");
  flags_.add_run_flags();
}

void FourierFlags::spell_options() {
  using Text = const std::string&;
  flags_.alias("input", "--i");
  flags_.alias("output", "--o");
  flags_.alias("phase_flipped", "--ctf_phase_flipped");
  flags_.alias("batch_size", "--bufferSize,--mpi_job_size");
  flags_.replace("interpolation", [this](Text names, Text help) {
    return app_.add_option(names, interpolation_, help)
        ->transform(CLI::IsMember({"blob", "trilinear"}, CLI::ignore_case));
  });
  flags_.replace("blob_radius", [this](Text names, Text help) {
    return app_.add_option(names, blob_, help)->expected(1, 3)->delimiter(',');
  });
  flags_.replace("image_padding", [this](Text names, Text help) {
    return app_.add_option(names, padding_, help)->expected(1, 2);
  });
  flags_.replace("divide_by_weights", [this](Text names, Text help) {
    return app_.add_option(names, iterations_, help)->check(CLI::NonNegativeNumber);
  });
  flags_.replace("ctf", [this](Text names, Text help) {
    return app_.add_option(names, ctf_mode_, help)
        ->transform(CLI::IsMember({"least-squares", "divide"}, CLI::ignore_case));
  });
  spell_selection(flags_, options_.selection);
  hear_save_requests(flags_, options_.checkpoint);
  for (const auto& [mark, words] : std::map<std::string, std::string>{
           {"blob_radius", "the radius of --blob"},
           {"blob_order", "the order of --blob"},
           {"blob_alpha", "the alpha of --blob"},
           {"image_padding = volume_padding", "--pad"},
           {"interpolation = nearest", "--fast"},
           {"divide_by_weights = false", "--iter 0"},
           {"ctf", "--useCTF or --ctf"},
           {"ctf = off", "--no-ctf"},
           {"ctf = least_squares", "--ctf-mode least-squares"},
           {"ctf = divide", "--ctf-mode divide"},
           {"peer = none", "-i for --i, and --interpolation trilinear for --skip_gridding"}})
    flags_.phrase(mark, words);
}

void FourierFlags::add_peer_flags() {
  app_.option_defaults()->group("Method");
  add_switch(app_, "--skip_gridding", "Trilinear insertion, with RELION's defaults");
  add_switch(app_, "--fast", "Nearest-voxel insertion, with the blob applied at the end");
  app_.add_option_function<double>(
          "--pad",
          [this](double factor) {
            padding_ = {factor, factor};
          },
          "Both paddings")
      ->excludes("--padding");
  app_.option_defaults()->group("CTF");
  add_switch(app_, "--useCTF,--ctf",
             "Correct for the CTF and the aberrations [if the input has a CTF; off on a peer's "
             "command line: --i, --skip_gridding, --xmipp-compatible, or an .xmd input]");
  add_switch(app_, "--no-ctf", "Leave them uncorrected");
  flags_.refuse_relions({"--subtract",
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
}

void FourierFlags::add_resource_flags() {
  app_.option_defaults()->group("Resources");
  app_.add_option("--thr,--j", threads_, "CPU workers, or 'all' [all]")
      ->expected(1, 2)
      ->type_name("N");
  CLI::Option* device =
      app_.add_option("--device", devices_, "The GPUs to use [all]")->delimiter(',');
  app_.add_option("--gpusPerNode", gpu_count_, "Use the first N GPUs")
      ->check(CLI::Range(1, 64))
      ->excludes(device);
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
  flags_.phrase("ctf = least_squares or divide", o.peer == Peer::relion ? "--ctf" : "--useCTF");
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
  if (given("--ewald")) o.ewald = ewald_;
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
  if (o.batch_size == -1) o.batch_size = 0;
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
