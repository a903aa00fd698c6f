#pragma once

#include "command_line.hpp"

// Each adds a subcommand of `asterism`, whose callback does the work.

namespace asterism::apps {

void add_backproject(CLI::App& app, Program& program);
void add_sart(CLI::App& app, Program& program);
void add_solve(CLI::App& app, Program& program);
void add_forward(CLI::App& app, Program& program);
void add_integrate(CLI::App& app, Program& program);
void add_regrid(CLI::App& app, Program& program);
void add_simulate(CLI::App& app, Program& program);
void add_postprocess(CLI::App& app, Program& program);
void add_mask(CLI::App& app, Program& program);
void add_project(CLI::App& app, Program& program);
void add_fsc(CLI::App& app, Program& program);
void add_tuning(CLI::App& app, Program& program);

inline constexpr std::array subcommands = {
    add_backproject, add_sart,        add_solve, add_forward, add_integrate, add_regrid,
    add_simulate,    add_postprocess, add_mask,  add_project, add_fsc,       add_tuning};

}  // namespace asterism::apps
