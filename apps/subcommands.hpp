#pragma once

#include "command_line.hpp"

// Each adds a subcommand of `asterism`, whose callback does the work.

namespace asterism::apps {

void add_backproject(CLI::App& app, Console& console);
void add_sart(CLI::App& app, Console& console);
void add_integrate(CLI::App& app, Console& console);
void add_regrid(CLI::App& app, Console& console);
void add_simulate(CLI::App& app, Console& console);
void add_fsc(CLI::App& app);
void add_tuning(CLI::App& app);

}  // namespace asterism::apps
