#include "commands/subcommands.hpp"
#include "lists.hpp"

namespace asterism::apps {

int run_asterism(const Arguments& arguments) {
  CLI::App app(
      "Reconstructs X-ray scans, reduces diffraction frames, and post-processes and projects "
      "cryo-EM "
      "maps. Those maps come from reconstruct_fourier.",
      "asterism");
  app.require_subcommand(1);
  Program program;
  for (const auto add : subcommands) add(app, program);
  return run_program(app, program, [&] {
    return join_pairs(arguments,
                      {"-b", "--beam", "--radial-range", "--azimuth-range", "--valid-range"});
  });
}

}  // namespace asterism::apps
