#include <memory>

#include "asterism/simulate.hpp"
#include "commands/subcommands.hpp"

namespace asterism::apps {

namespace {

template <class Simulation>
void add_simulation(CLI::App& command, Program& program, const std::string& example,
                    void (*simulate)(Runtime&, const Simulation&, const RunOptions&),
                    const std::vector<std::string>& run_flags) {
  command.footer("Example:\n  asterism simulate " + example);
  const auto simulation = std::make_shared<Simulation>();
  Flags flags(command, program);
  flags.add(options_of(*simulation), {"output"});
  flags.add_run_flags(run_flags);
  command.callback([simulation, simulate, &program] {
    if (!program.is_root()) return;
    Runtime runtime;
    simulate(runtime, *simulation, program.run);
  });
}

}  // namespace

void add_simulate(CLI::App& app, Program& program) {
  CLI::App& simulate = *app.add_subcommand("simulate", "Make input with a known answer");
  simulate.require_subcommand(1);
  add_simulation(
      *simulate.add_subcommand("particles", "Cryo-EM images of a phantom, as a RELION data set"),
      program, "particles --count 2000 --box 96 -o particles.star", simulate_particles,
      {"strict", "overwrite", "preview"});
  add_simulation(
      *simulate.add_subcommand("scan", "A raw rotation scan of spheres, with flats and darks"),
      program, "scan --width 512 --views 720 --center 250.5 -o scan.h5", simulate_scan,
      {"strict", "overwrite"});
  add_simulation(*simulate.add_subcommand("frames", "Diffraction frames, as an Eiger writes them"),
                 program, "frames --detector Eiger1M --count 100 -o powder_master.h5",
                 simulate_frames, {"strict", "overwrite"});
}

}  // namespace asterism::apps
