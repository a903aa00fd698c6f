#include <memory>

#include "asterism/integrate.hpp"
#include "commands/frame_flags.hpp"
#include "commands/subcommands.hpp"
#include "lists.hpp"

namespace asterism::apps {
namespace {

void add_geometry_flags(CLI::App& app, IntegrateOptions& o) {
  app.option_defaults()->group("Geometry");
  add_value<std::string>(app, "-p,--poni", o.poni, "pyFAI's calibration, of version 1 to 3")
      ->required();
  add_value<int>(app, "--orientation", o.orientation,
                 "1 to 4; a file from Dioptas that has none needs 2 [the PONI file's, or 3]");
  add_wavelength_flags(app, o.wavelength);
}

void add_bin_flags(CLI::App& app, IntegrateOptions& o) {
  using enum Splitting;
  app.option_defaults()->group("Bins");
  app.add_option("-o,--output", o.output,
                 ".dat, .xy, .xye or .chi for one curve; curve-%04d.dat, {name}.dat or a folder/ "
                 "for many; or .h5 (NeXus)")
      ->required();
  app.add_flag("--sum", o.sum,
               "Add the frames' sums up to one curve, their mean; with {name}, one for each input");
  app.add_option("-n,--npt", o.radial_bins, "Radial bins [1000]");
  add_value<int>(app, "--npt-azim", o.azimuthal_bins, "Azimuthal bins, which make a cake");
  app.add_option(
      "--unit", o.unit,
      "q_nm^-1, q_A^-1, 2th_deg, 2th_rad, r_mm, r_m, d_A, d_nm, d*2_A^-2 or d*2_nm^-2 [q_nm^-1]");
  add_pair(app, "--radial-range", o.radial_range, "In that unit [all that is not masked]")
      ->type_name("FROM,TO");
  add_pair(app, "--azimuth-range", o.azimuth_range,
           "In degrees; it may pass 180, as 170,190 does [all]")
      ->type_name("FROM,TO");
  add_choice(app, "--split", o.splitting, {{"no", none}, {"bbox", bounding_box}, {"full", full}},
             "How a pixel is shared between bins [bbox; no with --sigma-clip]");
  app.add_option("--empty", o.empty, "What an empty bin holds [0]");
}

void add_correction_flags(CLI::App& app, IntegrateOptions& o) {
  app.option_defaults()->group("Corrections");
  app.add_option("-d,--dark", o.dark.name,
                 "An image to subtract; a stack or a quoted pattern is averaged");
  app.add_option("-f,--flat", o.flat.name, "An image of the pixels' sensitivities; likewise");
  add_value<double>(app, "-P,--polarization", o.polarization,
                    "The factor from -1 to 1; 0 is an unpolarised beam [no correction]");
  app.add_flag_callback(
      "--no-solid-angle", [&o] { o.solid_angle = false; },
      "Leave out the correction for the solid angle");
  app.add_option("--monitor,--monitor-name", o.monitor.name,
                 "Divides each frame: a text or .npy file, file.h5::/path, a /path in each input, "
                 "or a key or counter of the headers");
  app.add_option("--normalization-factor", o.normalization_factor, "Divides every frame [1]");
}

void add_error_flags(CLI::App& app, IntegrateOptions& o) {
  using enum ErrorModel;
  app.option_defaults()->group("Errors and outliers");
  add_choice(
      app, "--error-model", o.error_model,
      {{"poisson", poisson}, {"azimuthal", azimuthal}, {"hybrid", hybrid}},
      "hybrid clips as azimuthal and reports as poisson [poisson; azimuthal with --sigma-clip]");
  add_value<double>(app, "--variance-floor", o.variance_floor,
                    "The least Poisson variance of a pixel; 1 gives pyFAI's errors [0]");
  add_value<double>(app, "--sigma-clip", o.sigma_clip,
                    "Discard pixels this many standard deviations from their bin's mean [5]")
      ->expected(0, 1)
      ->default_str("5");
  add_value<int>(app, "--clip-rounds", o.clip_rounds, "How often [5]");
}

}  // namespace

void add_integrate(CLI::App& app, Program& program) {
  CLI::App& command =
      *app.add_subcommand("integrate", "Azimuthal integration of diffraction frames");
  command.footer(
      "Examples:\n  asterism integrate -i frame.cbf --poni setup.poni --mask mask.edf --unit "
      "2th_deg "
      "-o curve.xy\n  asterism integrate -i run_master.h5 --poni setup.poni --split full "
      "--polarization 0.99 -o curves.h5");
  const auto options = std::make_shared<IntegrateOptions>();
  add_frame_flags(command, options->frames);
  add_geometry_flags(command, *options);
  add_bin_flags(command, *options);
  add_correction_flags(command, *options);
  add_error_flags(command, *options);
  add_run_flags(command, program);
  command.callback([options, &program] {
    Runtime runtime = program.make_runtime();
    integrate_frames(runtime, *options, program.run);
  });
}

}  // namespace asterism::apps
