#include <memory>

#include "asterism/error.hpp"
#include "asterism/regrid.hpp"
#include "commands/frame_flags.hpp"
#include "commands/subcommands.hpp"
#include "lists.hpp"

namespace asterism::apps {
namespace {

// One number stands for all three.
template <class T>
std::array<T, 3> one_or_three(const std::vector<T>& values, const std::string& flag,
                              const std::string& text) {
  if (values.size() == 2) throw InputError(flag + " is '" + text + "'; expected 1 or 3 numbers");
  return {values.front(), values[values.size() / 2], values.back()};
}

void spell_box_flags(Flags& flags, RegridOptions& o) {
  flags.parse("side", [&o](const std::string& text) {
    const std::vector<int> sides = parse_whole_list("--shape", text, 1, 3);
    if (sides.size() == 1) {
      o.side = sides[0];
    } else {
      o.shape = one_or_three(sides, "--shape", text);
    }
  });
  flags.parse("voxel_size", [&o](const std::string& text) {
    o.voxel_size = one_or_three(parse_list("--voxel-size", text, 1, 3), "--voxel-size", text);
  });
  flags.parse("centre", [&o](const std::string& text) {
    o.find_centre = text == "auto";
    if (!o.find_centre)
      o.centre = one_or_three(parse_list("--center", text, 3, 3), "--center", text);
  });
}

}  // namespace

void add_regrid(CLI::App& app, Program& program) {
  CLI::App& command = *app.add_subcommand(
      "regrid", "Coherent diffraction frames into a volume of reciprocal space");
  command.footer(
      "Examples:\n  asterism regrid -i bliss.h5 --mask mask.edf --distance 3.3 --pixel-size 55e-6 "
      "\\\n      "
      "--beam 283.5,290.2 --shape 568 -o volume.cxi\n  asterism regrid -i run_master.h5 --poni "
      "setup.poni "
      "--angles angles.txt -o volume.cxi\n  asterism regrid -i rocking.h5 --poni setup.poni --arm "
      "x-:32.5 "
      "--axis x- --angles eta.txt \\\n      --monitor i0.txt -o peak.cxi");
  const auto options = std::make_shared<RegridOptions>();
  options->output = "reciprocal_volume.cxi";
  Flags flags(command, program);
  spell_frame_flags(flags, options->frames, options->wavelength);
  spell_box_flags(flags, *options);
  flags.alias("monitor", "--monitor-name");
  flags.alias("angles", "--rot");
  flags.alias("pixel_size", "--pixelsize");
  flags.add(options_of(*options));
  flags.add_run_flags();
  command.add_flag("--profile", program.console.verbose, "As --verbose")->group("Messages");
  command
      .add_option_function<std::vector<std::string>>(
          "--device",
          [](const std::vector<std::string>&) {
            throw InputError(
                "--device names an OpenCL device; set ASTERISM_DEVICE=cpu or cuda, or "
                "CUDA_VISIBLE_DEVICES");
          })
      ->group("");
  command.callback([options, &program] {
    Runtime runtime = program.make_runtime();
    regrid_frames(runtime, *options, program.run);
  });
}

}  // namespace asterism::apps
