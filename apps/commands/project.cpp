#include <memory>

#include "asterism/project.hpp"
#include "commands/subcommands.hpp"

namespace asterism::apps {
namespace {

void add_single_view(CLI::App& command, Particle& view) {
  for (const auto& [flag, value, help] :
       {std::tuple("--rot", &view.rot, "The first Euler angle (in degrees) [0]"),
        {"--tilt", &view.tilt, "The second (in degrees) [0]"},
        {"--psi", &view.psi, "The third (in degrees) [0]"},
        {"--xoff", &view.shift_x, "As rlnOriginX (in pixels) [0]"},
        {"--yoff", &view.shift_y, "As rlnOriginY (in pixels) [0]"}}) {
    command.add_option(flag, *value, help)
        ->group("One view, in place of particles")
        ->excludes("--particles");
  }
}

}  // namespace

void add_project(CLI::App& app, Program& program) {
  CLI::App& command = *app.add_subcommand(
      "project",
      "Project a cryo-EM map at the poses of particles, or subtract it from their images");
  command.footer(
      "Example:\n  asterism project -i map.mrc --particles particles.star -o projections");
  const auto options = std::make_shared<ProjectOptions>();
  const auto view = std::make_shared<Particle>();
  Flags flags(command, program);
  flags.add_relion_files(options->input, "input", "no CTF unless --ctf is given");
  flags.alias("table", "--ang");
  flags.alias("subtract", "--subtract_exp");
  flags.phrase("ctf = off", "--no-ctf");
  flags.phrase("ctf", "--ctf");
  spell_selection(flags, options->selection);
  flags.add(options_of(*options));
  command.get_option("--ignore-columns")->delimiter(',');
  add_switch(command, "--ctf", "Apply the CTF and the aberrations [if the particles have a CTF]")
      ->group("CTF");
  add_switch(command, "--no-ctf", "Leave them out")->group("CTF")->excludes("--ctf");
  add_single_view(command, *view);
  flags.refuse_relions({"--nr_uniform", "--sigma_offset", "--zoff", "--add_noise", "--white_noise",
                        "--model_noise", "--ignore_particle_name", "--3d_rot", "--simulate",
                        "--adjust_simulation_SNR", "--ang_simulate", "--pad", "--ctf2", "--NN"});
  flags.add_run_flags();
  command.callback([options, view, &command, &program] {
    ProjectOptions& o = *options;
    if (is_relions_command_line(command, o.output, "proj")) o.peer = Peer::relion;
    if (command.count("--ctf") > 0) o.ctf = CtfMode::least_squares;
    if (command.count("--no-ctf") > 0) o.ctf = CtfMode::off;
    if (o.table.empty()) o.particles = {*view};
    unset_if_negative(o.pixel_size);
    unset_if_negative(o.max_resolution);
    Runtime runtime = program.make_runtime();
    project_map(runtime, o, program.run);
  });
}

}  // namespace asterism::apps
