#include <fmt/format.h>

#include <memory>

#include "asterism/backproject.hpp"
#include "commands/scan_flags.hpp"
#include "commands/subcommands.hpp"

namespace asterism::apps {

void add_backproject(CLI::App& app, Program& program) {
  CLI::App& command = *app.add_subcommand(
      "backproject", "Tomography, laminography and cone beams, from the raw scan to slices");
  command.footer(
      "Examples:\n  asterism backproject -i scan.h5 --remove-rings -o slices.tif\n  asterism "
      "backproject -i scan.nx --lamino-angle 60 --region -40,40,1 -o slices/\n  asterism "
      "backproject -i scan.xtekct -o slices.tif");
  const auto options = std::make_shared<BackprojectOptions>();
  BackprojectOptions& o = *options;
  Flags flags(command, program);
  flags.parse("centre_x",
              [&o](const std::string& text) { parse_centre(text, o.centre_x, o.centre_y); });
  flags.phrase("zero_padding", "--padding zero");
  add_scan_flags(flags, options_of(o), o.scan, o.roll_angle, o.find_roll);
  command.get_option("--filter")->transform([](const std::string& word) {
    return CLI::ignore_case(word) == "ram-lak" ? "ramp" : word;
  });
  flags.add_run_flags();
  command.callback([options, &program] {
    Runtime runtime = program.make_runtime();
    const BackprojectResult result = backproject_scan(runtime, *options, program.run);
    if (!program.is_root()) return;
    if (!options->centre_x && options->beam.vectors.empty() &&
        options->parameter != SliceParameter::x_centre)
      print_centre(result.centre_x, result.centre_y, result.roll_angle);
    print_roll(result.roll_angle, options->find_roll, options->roll_angle);
  });
}

}  // namespace asterism::apps
