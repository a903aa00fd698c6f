#include <fmt/format.h>

#include <memory>

#include "asterism/backproject.hpp"
#include "commands/scan_flags.hpp"
#include "commands/subcommands.hpp"
#include "lists.hpp"

namespace asterism::apps {
namespace {

void add_range(CLI::App& app, const std::string& flag, std::optional<Range>& range,
               const std::string& help) {
  app.add_option_function<std::string>(
         flag,
         [&range, flag](const std::string& text) {
           const std::vector<double> values = parse_list(flag, text, 2, 3);
           range = Range{values[0], values[1], values.size() > 2 ? values[2] : 1};
         },
         help)
      ->type_name("FROM,TO,STEP");
}

void add_geometry_flags(CLI::App& app, BackprojectOptions& o) {
  app.option_defaults()->group("Geometry (lengths in detector pixels, angles in degrees)");
  app.add_option_function<std::string>(
         "--center", [&o](const std::string& text) { parse_centre(text, o.centre_x, o.centre_y); },
         "Where the origin lands; pixel i covers i to i + 1 [auto, and height / 2]")
      ->type_name("X[,Y]|auto[,Y]");
  app.add_option("--lamino-angle", o.lamino_angle,
                 "Between the axis and the beam; 90 is tomography [90]");
  add_roll_flag(app, o.roll_angle, o.find_roll);
  app.add_option_function<std::string>(
         "--projection-offset",
         [&o](const std::string& text) {
           const std::vector<int> offset = parse_whole_list("--projection-offset", text, 2, 2);
           o.projection_offset = {offset[0], offset[1]};
         },
         "Of cropped frames on the detector [0,0]")
      ->type_name("X,Y");
  add_half_acquisition_flags(app, o.half_acquisition, o.detects_half_acquisition);
}

void add_slice_flags(CLI::App& app, BackprojectOptions& o) {
  using enum RampWindow;
  app.option_defaults()->group("Slices");
  add_slice_output(app, o.output, o.format);
  add_range(app, "--x-region", o.x_region, "From the axis; TO is left out [the detector's width]");
  add_range(app, "--y-region", o.y_region, "The same for the rows of a slice");
  add_range(app, "--region", o.region, "The values of --parameter [a slice for each detector row]");
  add_choice(app, "--parameter", o.parameter,
             {{"z", SliceParameter::z},
              {"x-center", SliceParameter::x_centre},
              {"lamino-angle", SliceParameter::lamino_angle},
              {"roll-angle", SliceParameter::roll_angle}},
             "What changes from slice to slice [z]");
  add_value<double>(app, "--z", o.z,
                    "Only the slice at this height, or the one that a sweep repeats [0]");
  add_choice(app, "--filter", o.filter,
             {{"ramp", ramp},
              {"ram-lak", ramp},
              {"shepp-logan", shepp_logan},
              {"cosine", cosine},
              {"hamming", hamming},
              {"hann", hann},
              {"parzen", parzen},
              {"butterworth", butterworth},
              {"none", none}},
             "[ramp]");
  add_choice(app, "--padding", o.zero_padding, {{"edge", false}, {"zero", true}},
             "Of the rows for the filter [edge]");
}

}  // namespace

void add_backproject(CLI::App& app, Program& program) {
  CLI::App& command = *app.add_subcommand(
      "backproject", "Tomography and laminography, from the raw scan to slices");
  command.footer(
      "Examples:\n  asterism backproject -i scan.h5 --remove-rings -o slices.tif\n  asterism "
      "backproject -i scan.nx --lamino-angle 60 --region -40,40,1 -o slices/");
  const auto options = std::make_shared<BackprojectOptions>();
  add_scan_flags(command, options->scan);
  add_geometry_flags(command, *options);
  add_slice_flags(command, *options);
  add_run_flags(command, program);
  command.callback([options, &program] {
    Runtime runtime = program.make_runtime();
    const BackprojectResult result = backproject_scan(runtime, *options, program.run);
    if (!program.is_root()) return;
    if (!options->centre_x && options->parameter != SliceParameter::x_centre)
      print_centre(result.centre_x, result.centre_y, result.roll_angle);
    if (options->find_roll) fmt::print("roll: {:.9g}\n", result.roll_angle);
  });
}

}  // namespace asterism::apps
