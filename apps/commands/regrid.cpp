#include <memory>

#include "asterism/error.hpp"
#include "asterism/regrid.hpp"
#include "commands/frame_flags.hpp"
#include "commands/subcommands.hpp"
#include "lists.hpp"

namespace asterism::apps {
namespace {

void add_rotation_flags(CLI::App& app, RegridOptions& o) {
  add_value<int>(app, "--maxi", o.most_frames, "At most this many frames [all]");
  add_value<std::string>(app, "--scan", o.scan_title,
                         "How the titles of a BLISS file's scans start ['dscan sz']");
  add_value<std::string>(app, "--scan-len", o.scan_length, "The word before their last [1]");
  app.option_defaults()->group("Rotation (degrees)");
  app.add_option("--angles,--rot", o.angles.name,
                 "A text or .npy file, file.h5::/path, a /path in each input, or a motor of the "
                 "EDF headers or BLISS scans [ths]");
  add_value<double>(app, "--angle-step", o.angle_step,
                    "What a frame covers; without angles, also the step from 0 [the least gap]");
}

void add_geometry_flags(CLI::App& app, RegridOptions& o) {
  app.option_defaults()->group("Geometry");
  add_value<double>(app, "-d,--distance", o.distance, "From the sample to the detector, in metres");
  add_pair(app, "-b,--beam", o.beam, "Column and row; the first pixel's centre is 0,0")
      ->type_name("X,Y");
  add_value<double>(app, "-p,--pixelsize,--pixel-size", o.pixel_size, "In metres [172e-6]");
  add_value<std::string>(app, "--poni", o.poni,
                         "An untilted calibration, for those that are not given");
  add_value<int>(app, "--orientation", o.orientation, "1 to 4 [the PONI file's, or 3]");
  add_wavelength_flags(app, o.wavelength);
}

void add_volume_flags(CLI::App& app, RegridOptions& o) {
  app.option_defaults()->group("Volume");
  o.output = "reciprocal_volume.cxi";
  add_value<std::string>(
      app, "-o,--output", o.output,
      ".cxi or .h5 with counts and a mask, .npy or .mrc [reciprocal_volume.cxi]");
  app.add_option("-s,--shape", o.side, "Voxels along each side [1024]");
  app.add_option("--scale", o.scale, "Pixels to a voxel [1]");
  app.add_option("--oversampling-img", o.pixel_oversampling,
                 "Samples along each side of a pixel [7]");
  app.add_option("--oversampling-rot", o.angle_oversampling, "Samples across a frame's step [7]");
  add_value<double>(app, "--empty", o.empty, "What a voxel without samples holds [nan; 0 in MRC]");
  app.add_flag("--dry-run", o.dry_run, "Check everything, and write nothing");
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
      "--angles angles.txt -o volume.cxi");
  const auto options = std::make_shared<RegridOptions>();
  add_frame_flags(command, options->frames);
  add_rotation_flags(command, *options);
  add_geometry_flags(command, *options);
  add_volume_flags(command, *options);
  add_run_flags(command, program);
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
