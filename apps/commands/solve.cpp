#include <fmt/format.h>
#include <fmt/ranges.h>

#include <memory>

#include "asterism/solve.hpp"
#include "commands/scan_flags.hpp"
#include "commands/subcommands.hpp"

namespace asterism::apps {

void add_solve(CLI::App& app, Program& program) {
  CLI::App& command =
      *app.add_subcommand("solve", "Iterative reconstruction of whole volumes, for any beam");
  command.footer(
      "Examples:\n  asterism solve -i scan.xtekct --algorithm tv --min 0 -o slices.tif\n  "
      "asterism solve -i scan.h5 --lamino-angle 60 --algorithm cgls -o slices.tif");
  const auto options = std::make_shared<SolveOptions>();
  SolveOptions& o = *options;
  Flags flags(command, program);
  flags.parse("centre_x",
              [&o](const std::string& text) { parse_centre(text, o.centre_x, o.centre_y); });
  hear_save_requests(flags, o.checkpoint);
  add_scan_flags(flags, options_of(o), o.scan, o.roll_angle, o.find_roll);
  flags.add_run_flags();
  command.callback([options, &program] {
    Runtime runtime = program.make_runtime();
    const SolveResult result = solve_scan(runtime, *options, program.run);
    if (!program.is_root()) return;
    if (!options->centre_x && options->beam.vectors.empty())
      print_centre(result.centre_x, result.centre_y, result.roll_angle);
    print_roll(result.roll_angle, options->find_roll, options->roll_angle);
    fmt::print("residuals: {:.6g}\n", fmt::join(result.residuals, " "));
  });
}

}  // namespace asterism::apps
