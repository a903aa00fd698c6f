#include <fmt/format.h>

#include <memory>

#include "asterism/fsc.hpp"
#include "subcommands.hpp"

namespace asterism::apps {
namespace {

void print(const MapComparison& comparison, bool with_shells) {
  const FscCurve& fsc = comparison.fsc;
  if (with_shells) {
    fmt::print("shell  resolution (Å)      FSC\n");
    for (std::size_t shell = 1; shell < fsc.shells.size(); ++shell) {
      fmt::print("{:5}  {:14.2f}  {:7.4f}\n", shell,
                 fsc.box * fsc.pixel_size / static_cast<double>(shell), fsc.shells[shell]);
    }
  }
  fmt::print("correlation: {:.6f}\nscale: {:.4f}\n", comparison.correlation, comparison.scale);
  for (const double threshold : {0.5, 0.143}) {
    const std::optional<double> resolution = fsc.resolution(threshold);
    fmt::print("resolution at FSC {}: {}\n", threshold,
               resolution ? fmt::format("{:.2f} Å", *resolution) : "none");
  }
}

}  // namespace

void add_fsc(CLI::App& app, Program& program) {
  CLI::App& fsc = *app.add_subcommand(
      "fsc", "Compare two maps: Fourier shell correlation, correlation and scale");
  fsc.footer("Example:\n  asterism fsc map_half1.mrc map_half2.mrc --mask mask.mrc --plot fsc.svg");
  const auto options = std::make_shared<FscOptions>();
  fsc.add_option("first", options->first, "A map, MRC or Spider")->required();
  fsc.add_option("second", options->second, "A map of the same box")->required();
  fsc.add_option("--mask", options->mask, "A map from 0 to 1 that multiplies both");
  add_value<double>(fsc, "--angpix", options->pixel_size, "The pixel size in Å [from the headers]");
  add_value<std::string>(fsc, "-o,--output", options->table, "Write the curve as a STAR table")
      ->type_name("FILE.star");
  add_value<std::string>(fsc, "--plot", options->plot, "Draw the curve")->type_name("FILE.svg");
  const CLI::Option* quiet = add_switch(fsc, "--quiet", "Print the summary without the shells");
  add_safety_flags(fsc, program.run);
  fsc.callback([options, quiet, &program] {
    if (!program.is_first()) return;
    Runtime runtime;
    print(compare_maps(runtime, *options, program.run), quiet->count() == 0);
  });
}

}  // namespace asterism::apps
