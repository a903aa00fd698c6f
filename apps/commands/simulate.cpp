#include <memory>

#include "asterism/simulate.hpp"
#include "commands/subcommands.hpp"
#include "lists.hpp"

namespace asterism::apps {

namespace {

void add_particles(CLI::App& simulate, Program& program) {
  CLI::App& particles =
      *simulate.add_subcommand("particles", "Cryo-EM images of a phantom, as a RELION data set");
  particles.footer(
      "Example:\n  asterism simulate particles --count 2000 --box 96 -o particles.star");
  const auto settings = std::make_shared<ParticleSimulation>();
  add_value<std::string>(particles, "-o,--output", settings->output,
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
  add_value<std::string>(particles, "--preview", program.run.preview, "A picture of the phantom")
      ->type_name("FILE.png");
  add_console_flags(particles, program);
  particles.callback([settings, &program] {
    if (!program.is_root()) return;
    Runtime runtime;
    simulate_particles(runtime, *settings, program.run);
  });
}

void add_scan(CLI::App& simulate, Program& program) {
  CLI::App& scan =
      *simulate.add_subcommand("scan", "A raw rotation scan of spheres, with flats and darks");
  scan.footer(
      "Example:\n  asterism simulate scan --width 512 --views 720 --center 250.5 -o scan.h5");
  const auto s = std::make_shared<ScanSimulation>();
  scan.add_option("-o,--output", s->output,
                  "NAME.h5 for DXchange, or NAME/ for folders of TIFF files")
      ->required();
  scan.add_option("--truth", s->truth, "Also write the phantom's slices, as backproject would");
  scan.add_option("--width", s->width, "Of the detector, in pixels [256]");
  scan.add_option("--height", s->height, "Of the detector, in pixels [64]");
  scan.add_option("--views", s->views, "[360]");
  add_value<double>(scan, "--center", s->centre_x, "The column of the axis [width / 2]");
  add_value<double>(scan, "--overall-angle", s->overall_angle, "In degrees [180; 360 with a tilt]");
  scan.add_option("--lamino-angle", s->lamino_angle, "In degrees; 90 is tomography [90]");
  scan.add_option("--roll-angle", s->roll_angle, "In degrees [0]");
  scan.add_option("--counts", s->counts, "In the open beam [20000]");
  scan.add_flag_callback(
      "--no-noise", [s] { s->noise = false; }, "Counts as expected, rounded");
  scan.add_option("--stripes", s->stripes, "Errors in the columns' gains, which make rings [0]");
  scan.add_option("--seed", s->seed, "The same seed gives the same data [1]");
  add_console_flags(scan, program);
  scan.callback([s, &program] {
    if (!program.is_root()) return;
    Runtime runtime;
    simulate_scan(runtime, *s, program.run);
  });
}

void add_frames(CLI::App& simulate, Program& program) {
  CLI::App& frames =
      *simulate.add_subcommand("frames", "Diffraction frames, as an Eiger writes them");
  frames.footer(
      "Example:\n  asterism simulate frames --detector Eiger1M --count 100 -o powder_master.h5");
  const auto s = std::make_shared<FrameSimulation>();
  add_value<std::string>(
      frames, "-o,--output", s->output,
      "NAME_master.h5; also writes its data files, NAME.poni and a powder's NAME_truth.xy")
      ->required();
  add_choice(frames, "--sample", s->sample,
             {{"powder", DiffractionSample::powder}, {"object", DiffractionSample::object}},
             "Rings for integrate, or a turning object for regrid [powder]");
  add_value<double>(frames, "--angle-step", s->angle_step,
                    "Of the object, in degrees [180 / count]");
  add_value<std::string>(frames, "--truth", s->truth,
                         "Also write the object's volume, as regrid would")
      ->type_name("FILE.npy");
  frames.add_option("-n,--count", s->count, "Frames [10]");
  frames.add_option("--detector", s->detector,
                    "By pyFAI's name [Eiger4M; for the object, 568 x 568]");
  add_pair(frames, "--shape", s->shape, "Or a detector without gaps")->type_name("ROWS,COLS");
  add_value<std::string>(frames, "--poni", s->poni, "Or this geometry");
  frames.add_option("--counts", s->counts,
                    "Photons in a pixel of the background, or at the edge [1]");
  frames.add_flag_callback(
      "--no-noise", [s] { s->noise = false; }, "Counts as expected, rounded");
  frames.add_option("--bits", s->bits, "8, 16 or 32 [32]");
  add_choice(frames, "--compression", s->bitshuffle, {{"bslz4", true}, {"lz4", false}}, "[bslz4]");
  frames.add_option("--frames-per-file", s->frames_per_file, "[1000]");
  frames.add_option("--seed", s->seed, "The same seed gives the same data [1]");
  add_console_flags(frames, program);
  frames.callback([s, &program] {
    if (!program.is_root()) return;
    Runtime runtime;
    simulate_frames(runtime, *s, program.run);
  });
}

}  // namespace

void add_simulate(CLI::App& app, Program& program) {
  CLI::App& simulate = *app.add_subcommand("simulate", "Make input with a known answer");
  simulate.require_subcommand(1);
  add_particles(simulate, program);
  add_scan(simulate, program);
  add_frames(simulate, program);
}

}  // namespace asterism::apps
