#include <memory>

#include "asterism/integrate.hpp"
#include "commands/frame_flags.hpp"
#include "commands/subcommands.hpp"

namespace asterism::apps {

void add_integrate(CLI::App& app, Program& program) {
  CLI::App& command =
      *app.add_subcommand("integrate", "Azimuthal integration of diffraction frames");
  command.footer(
      "Examples:\n  asterism integrate -i frame.cbf --poni setup.poni --mask mask.edf --unit "
      "2th_deg "
      "-o curve.xy\n  asterism integrate -i run_master.h5 --poni setup.poni --split full "
      "--polarization 0.99 -o curves.h5");
  const auto options = std::make_shared<IntegrateOptions>();
  Flags flags(command, program);
  spell_frame_flags(flags, options->frames, options->wavelength);
  flags.alias("monitor", "--monitor-name");
  flags.phrase("splitting = none", "--split no");
  flags.repeat("poni", options->poni, options->more_ponis);
  flags.repeat("dark", options->dark, options->more_darks);
  flags.repeat("flat", options->flat, options->more_flats);
  flags.repeat("monitor", options->monitor, options->more_monitors);
  flags.repeat("variance", options->variance, options->more_variances);
  // Its flag comes first, so that the others override what it sets.
  flags.parse("config", [options](const std::string& file) { *options = read_pyfai_config(file); });
  flags.alias("config", "--json");
  flags.add(options_of(*options), {"output"});
  flags.add_run_flags();
  command.callback([options, &program] {
    if (!options->poni.empty()) options->calibration.reset();
    Runtime runtime = program.make_runtime();
    integrate_frames(runtime, *options, program.run);
  });
}

}  // namespace asterism::apps
