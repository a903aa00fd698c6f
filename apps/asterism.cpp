#include "lists.hpp"
#include "subcommands.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in the flags' names could
int main(int argc, char** argv) {
  using namespace asterism::apps;
  CLI::App app(
      "Reconstructs X-ray scans, reduces diffraction frames, and holds Asterism's tools. Cryo-EM "
      "maps come from "
      "reconstruct_fourier.",
      "asterism");
  app.require_subcommand(1);
  Console console;
  add_backproject(app, console);
  add_sart(app, console);
  add_integrate(app, console);
  add_regrid(app, console);
  add_simulate(app, console);
  add_fsc(app);
  add_tuning(app);
  return run_program(app, [&] {
    return join_pairs({argv + 1, argv + argc},
                      {"-b", "--beam", "--radial-range", "--azimuth-range"});
  });
}
