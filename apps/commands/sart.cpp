#include <fmt/format.h>
#include <fmt/ranges.h>

#include <memory>

#include "asterism/sart.hpp"
#include "commands/scan_flags.hpp"
#include "commands/subcommands.hpp"
#include "lists.hpp"

namespace asterism::apps {
namespace {

void set_order(const std::string& text, SartOptions& o) {
  using enum ViewOrder;
  const std::map<std::string, ViewOrder> names = {
      {"golden", golden}, {"sequential", sequential}, {"random", random}};
  const auto named = names.find(CLI::ignore_case(text));
  o.order = named != names.end() ? named->second : from_file;
  if (o.order == from_file) o.order_file = text;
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
  SartOptions& o = *options;
  Flags flags(command, program);
  flags.parse("centre", [&o](const std::string& text) {
    parse_centre(text, o.centre, o.centre_y);
    o.find_centre = !o.centre;
  });
  flags.parse("detector_rows",
              [&o](const std::string& text) { o.detector_rows = parse_span("--rows", text); });
  flags.parse("size", [&o](const std::string& text) {
    const std::vector<int> sides = parse_whole_list("--size", text, 1, 2);
    o.size = {sides.front(), sides.back()};
  });
  flags.parse("order", [&o](const std::string& text) { set_order(text, o); });
  hear_save_requests(flags, o.checkpoint);
  add_scan_flags(flags, options_of(o), o.scan, o.roll_angle, o.find_roll);
  flags.add_run_flags();
  command.callback([options, &program] {
    Runtime runtime = program.make_runtime();
    const SartResult result = reconstruct_sart(runtime, *options, program.run);
    if (!program.is_root()) return;
    if (result.centre && !options->centre)
      print_centre(*result.centre, result.centre_y, result.roll_angle);
    print_roll(result.roll_angle, options->find_roll, options->roll_angle);
    fmt::print("residuals: {:.6g}\n", fmt::join(result.residuals, " "));
  });
}

}  // namespace asterism::apps
