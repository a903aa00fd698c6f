#include "commands/subcommands.hpp"
#include "lists.hpp"

namespace asterism::apps {

int run_asterism(const Arguments& arguments) {
  CLI::App app(
      "Reconstructs X-ray scans, reduces diffraction frames, and holds Asterism's tools. Cryo-EM "
      "maps come from reconstruct_fourier.",
      "asterism");
  app.require_subcommand(1);
  Program program;
  add_backproject(app, program);
  add_sart(app, program);
  add_integrate(app, program);
  add_regrid(app, program);
  add_simulate(app, program);
  add_fsc(app, program);
  add_tuning(app, program);
  return run_program(app, program, [&] {
    return join_pairs(arguments,
                      {"-b", "--beam", "--radial-range", "--azimuth-range", "--valid-range"});
  });
}

}  // namespace asterism::apps
