#include <memory>

#include "asterism/projector.hpp"
#include "commands/subcommands.hpp"
#include "lists.hpp"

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
  flags.parse("centre_x", [&o](const std::string& text) {
    const std::vector<double> values = parse_list("--center", text, 1, 2);
    o.centre_x = values[0];
    if (values.size() > 1) o.centre_y = values[1];
  });
  flags.phrase("format.type", "--output-type");
  flags.add(options_of(o), {"input", "output"});
  flags.add_run_flags();
  command.callback([options, &program] {
    Runtime runtime = program.make_runtime();
    project_volume(runtime, *options, program.run);
  });
}

}  // namespace asterism::apps
