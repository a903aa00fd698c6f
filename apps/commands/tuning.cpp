#include <fmt/format.h>

#include <memory>

#include "asterism/tuning.hpp"
#include "commands/subcommands.hpp"

namespace asterism::apps {

void add_tuning(CLI::App& app, Program& program) {
  CLI::App& calibration =
      *app.add_subcommand("calibrate", "Measure this machine's rates and store them as its models");
  calibration.footer("Example:\n  asterism calibrate --plot rates.svg");
  const auto plot = std::make_shared<std::string>();
  calibration.add_option("--plot", *plot, "Draw the rates")->type_name("FILE.svg");
  Flags(calibration, program).add_run_flags({"strict", "overwrite"}, false);
  calibration.callback([plot, &program] {
    Runtime runtime = program.make_runtime();
    const std::string rates = calibrate(runtime, program.is_root() ? *plot : "", program.run);
    if (program.is_root()) fmt::print("{}", rates);
  });

  app.add_subcommand("info", "Show the devices, teams, policy, models and variables in force")
      ->callback([&program] {
        Runtime runtime = program.make_runtime();
        const Launch& launch = program.launch.value();
        fmt::print("{}{}",
                   launch.communicator() ? fmt::format("rank        {}\n", launch.rank()) : "",
                   describe_runtime(runtime));
      });
}

}  // namespace asterism::apps
