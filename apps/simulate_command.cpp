#include <memory>

#include "asterism/simulate.hpp"
#include "subcommands.hpp"

namespace asterism::apps {

void add_simulate(CLI::App& app, Console& console) {
  CLI::App& simulate = *app.add_subcommand("simulate", "Make input with a known answer");
  simulate.require_subcommand(1);

  CLI::App& particles =
      *simulate.add_subcommand("particles", "Cryo-EM images of a phantom, as a RELION data set");
  particles.footer(
      "Example:\n  asterism simulate particles --count 2000 --box 96 -o particles.star");
  const auto settings = std::make_shared<ParticleSimulation>();
  const auto run = std::make_shared<RunOptions>();
  add_value<std::string>(particles, "-o", settings->output,
                         "NAME.star; also writes NAME.mrcs and NAME_truth.mrc")
      ->required();
  particles.add_option("-n,--count", settings->count, "Images [1000]");
  particles.add_option("--box", settings->box, "Their side in pixels [64]");
  particles.add_option("--pixel-size", settings->pixel_size, "In Å [2]");
  particles.add_option("--max-shift", settings->max_shift, "In pixels, along each axis [3]");
  particles.add_option("--noise", settings->noise,
                       "Its standard deviation over the signal's [0.5]");
  particles.add_option("--seed", settings->seed, "The same seed gives the same data [1]");
  particles.add_flag_callback(
      "--no-ctf", [settings] { settings->ctf = false; }, "Plain projections");
  add_value<std::string>(particles, "--preview", run->preview, "A picture of the phantom")
      ->type_name("FILE.png");
  add_console_flags(particles, console);
  console.attach(*run);
  particles.callback([settings, run] {
    Runtime runtime;
    simulate_particles(runtime, *settings, *run);
  });
}

}  // namespace asterism::apps
