#include <memory>

#include "asterism/projector.hpp"
#include "commands/scan_flags.hpp"
#include "commands/subcommands.hpp"

namespace asterism::apps {

void add_forward(CLI::App& app, Program& program) {
  CLI::App& command =
      *app.add_subcommand("forward", "The line integrals of a volume, for any beam");
  command.footer(
      "Example:\n  asterism forward -i slices.tif --geometry cone --source-origin 800 "
      "--origin-detector 400 "
      "\\\n      --detector 512,512 --views 720 -o views.tif");
  const auto options = std::make_shared<ForwardOptions>();
  ForwardOptions& o = *options;
  Flags flags(command, program);
  flags.parse("centre_x",
              [&o](const std::string& text) { parse_given_centre(text, o.centre_x, o.centre_y); });
  flags.phrase("format.type", "--output-type");
  flags.add(options_of(o), {"input", "output"});
  flags.add_run_flags();
  command.callback([options, &program] {
    Runtime runtime = program.make_runtime();
    project_volume(runtime, *options, program.run);
  });
}

}  // namespace asterism::apps
