#include <fmt/format.h>
#include <fmt/ranges.h>

#include <memory>

#include "asterism/sart.hpp"
#include "commands/scan_flags.hpp"
#include "commands/subcommands.hpp"
#include "lists.hpp"

namespace asterism::apps {
namespace {

void add_geometry_flags(CLI::App& app, SartOptions& o) {
  using enum SartGeometry;
  app.option_defaults()->group("Geometry (ASTRA's; all lengths in one unit of your choice)");
  add_choice(app, "--geometry", o.geometry,
             {{"parallel", parallel},
              {"fanflat", fanflat},
              {"parallel_vec", parallel_vec},
              {"fanflat_vec", fanflat_vec}},
             "[parallel]");
  app.add_option("--vectors", o.vectors.name,
                 "For the vector forms: six numbers on a line for each view");
  add_value<double>(app, "--detector-width", o.detector_width, "Of one detector pixel [1]");
  add_value<double>(app, "--source-origin", o.source_origin, "From the source to the axis");
  add_value<double>(app, "--origin-detector", o.origin_detector, "From the axis to the detector");
  app.add_option_function<std::string>(
         "--center",
         [&o](const std::string& text) {
           parse_centre(text, o.centre, o.centre_y);
           o.find_centre = !o.centre;
         },
         "Where the axis lands, in detector pixels; pixel i covers i to i + 1 [auto; for a fan of "
         "less than a whole turn, width / 2]")
      ->type_name("X[,Y]|auto[,Y]");
  add_roll_flag(app, o.roll_angle, o.find_roll);
  add_half_acquisition_flags(app, o.half_acquisition, o.detects_half_acquisition);
}

void add_slice_flags(CLI::App& app, SartOptions& o) {
  app.option_defaults()->group("Slices");
  add_slice_output(app, o.output, o.format);
  add_span(app, "--rows", o.detector_rows,
           "Only the slice of this detector row, or those up to TO, which is left out [all]");
  app.add_option_function<std::string>(
         "--size",
         [&o](const std::string& text) {
           const std::vector<int> sides = parse_whole_list("--size", text, 1, 2);
           o.size = {sides.front(), sides.back()};
         },
         "In voxels, around the axis [the field of view]")
      ->type_name("COLS[,ROWS]");
  add_value<double>(app, "--voxel-size", o.voxel_size, "[1, times --bin]");
  app.add_flag("--flip-rows", o.flip_rows,
               "Give the rows backproject's order. Otherwise they have ASTRA's, its reverse");
}

void set_order(const std::string& text, SartOptions& o) {
  using enum ViewOrder;
  const std::map<std::string, ViewOrder> names = {
      {"golden", golden}, {"sequential", sequential}, {"random", random}};
  const auto named = names.find(CLI::ignore_case(text));
  o.order = named != names.end() ? named->second : from_file;
  if (o.order == from_file) o.order_file = text;
}

void add_iteration_flags(CLI::App& app, SartOptions& o) {
  app.option_defaults()->group("Iteration");
  add_value<int>(app, "--sweeps", o.sweeps, "Passes over all views [1; with --tolerance, 100]");
  add_value<std::int64_t>(app, "--iterations", o.iterations, "Or single views, as ASTRA counts");
  add_value<double>(app, "--tolerance", o.tolerance,
                    "Stop a slice once its residual is this fraction of its sinogram's norm");
  app.add_option("--relaxation", o.relaxation,
                 "Between 0 and 2; about 0.25 suits noisy data [1, as in ASTRA]");
  app.add_option_function<std::string>(
         "--order", [&o](const std::string& text) { set_order(text, o); },
         "Of the views; a file lists their numbers from 0 [golden]")
      ->type_name("golden|sequential|random|FILE");
  add_value<std::uint64_t>(app, "--seed", o.seed, "For the random order [0]");
  add_value<double>(app, "--min", o.minimum, "A lower bound, applied after every view");
  add_value<double>(app, "--max", o.maximum, "An upper bound");
  app.add_option("--mask", o.mask.name, "An image that is 0 where voxels take no part");
  app.add_option("--sinogram-mask", o.sinogram_mask.name,
                 "A sinogram that is 0 where rays take no part; one, or one for each slice");
  app.add_option("--start", o.start.name,
                 "One image, or one for each slice; an earlier output continues its run [zeros]");
}

}  // namespace

void add_sart(CLI::App& app, Program& program) {
  CLI::App& command =
      *app.add_subcommand("sart", "Iterative reconstruction of parallel and fan beam scans");
  command.footer(
      "Examples:\n  asterism sart -i scan.h5 --sweeps 3 --relaxation 0.25 --min 0 -o slices.tif\n  "
      "asterism sart -i sino.tif --sinogram --geometry fanflat --detector-width 0.2 \\\n      "
      "--source-origin 410 --origin-detector 143 --voxel-size 0.15 -o slice.tif");
  const auto options = std::make_shared<SartOptions>();
  add_scan_flags(command, options->scan);
  add_geometry_flags(command, *options);
  add_slice_flags(command, *options);
  add_iteration_flags(command, *options);
  add_checkpoint_flags(command, options->checkpoint);
  add_run_flags(command, program);
  command.callback([options, &program] {
    Runtime runtime = program.make_runtime();
    const SartResult result = reconstruct_sart(runtime, *options, program.run);
    if (!program.is_root()) return;
    if (result.centre && !options->centre)
      print_centre(*result.centre, result.centre_y, result.roll_angle);
    if (options->find_roll) fmt::print("roll: {:.9g}\n", result.roll_angle);
    fmt::print("residuals: {:.6g}\n", fmt::join(result.residuals, " "));
  });
}

}  // namespace asterism::apps
