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
  flags.add(options_of(*options), {"poni", "output"});
  flags.add_run_flags();
  command.callback([options, &program] {
    Runtime runtime = program.make_runtime();
    integrate_frames(runtime, *options, program.run);
  });
}

}  // namespace asterism::apps
