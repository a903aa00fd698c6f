#include <memory>

#include "asterism/error.hpp"
#include "asterism/regrid.hpp"
#include "commands/frame_flags.hpp"
#include "commands/subcommands.hpp"

namespace asterism::apps {

void add_regrid(CLI::App& app, Program& program) {
  CLI::App& command = *app.add_subcommand(
      "regrid", "Coherent diffraction frames into a volume of reciprocal space");
  command.footer(
      "Examples:\n  asterism regrid -i bliss.h5 --mask mask.edf --distance 3.3 --pixel-size 55e-6 "
      "\\\n      "
      "--beam 283.5,290.2 --shape 568 -o volume.cxi\n  asterism regrid -i run_master.h5 --poni "
      "setup.poni "
      "--angles angles.txt -o volume.cxi");
  const auto options = std::make_shared<RegridOptions>();
  options->output = "reciprocal_volume.cxi";
  Flags flags(command, program);
  spell_frame_flags(flags, options->frames, options->wavelength);
  flags.alias("angles", "--rot");
  flags.alias("pixel_size", "--pixelsize");
  flags.add(options_of(*options));
  flags.add_run_flags();
  command.add_flag("--profile", program.console.verbose, "As --verbose")->group("Messages");
  command
      .add_option_function<std::vector<std::string>>(
          "--device",
          [](const std::vector<std::string>&) {
            throw InputError(
                "--device names an OpenCL device; set ASTERISM_DEVICE=cpu or cuda, or "
                "CUDA_VISIBLE_DEVICES");
          })
      ->group("");
  command.callback([options, &program] {
    Runtime runtime = program.make_runtime();
    regrid_frames(runtime, *options, program.run);
  });
}

}  // namespace asterism::apps
