#include <fmt/format.h>

#include <memory>

#include "asterism/fsc.hpp"
#include "commands/subcommands.hpp"

namespace asterism::apps {
namespace {

void print(const MapComparison& comparison, bool with_shells) {
  const FscCurve& fsc = comparison.fsc;
  if (with_shells) {
    const bool in_angstrom = fsc.pixel_size > 0;
    fmt::print("shell  resolution ({})      FSC{}\n", in_angstrom ? "Å" : "pixels",
               fsc.with_mask ? "  unmasked    masked    random" : "");
    for (std::size_t shell = 1; shell < fsc.shells.size(); ++shell) {
      fmt::print("{:5}  {:{}.2f}  {:7.4f}", shell,
                 fsc.box * (in_angstrom ? fsc.pixel_size : 1) / static_cast<double>(shell),
                 in_angstrom ? 14 : 19, fsc.shells[shell]);
      if (const std::optional<MaskedFsc>& mask = fsc.with_mask) {
        fmt::print("{:10.4f}{:10.4f}{:10.4f}", mask->unmasked[shell], mask->masked[shell],
                   mask->randomised[shell]);
      }
      fmt::print("\n");
    }
  }
  fmt::print("correlation: {:.6f}\nscale: {:.4f}\n", comparison.correlation, comparison.scale);
  for (const double threshold : {0.5, 0.143}) {
    fmt::print("resolution at FSC {}: {}\n", threshold,
               describe_resolution(fsc.resolution(threshold), fsc.never_falls_below(threshold),
                                   fsc.pixel_size));
  }
}

}  // namespace

void add_fsc(CLI::App& app, Program& program) {
  CLI::App& fsc = *app.add_subcommand(
      "fsc", "Compare two maps: Fourier shell correlation, correlation and scale");
  fsc.footer("Example:\n  asterism fsc map_half1.mrc map_half2.mrc --mask mask.mrc --plot fsc.svg");
  const auto options = std::make_shared<FscOptions>();
  Flags flags(fsc, program);
  flags.add(options_of(*options), {"first", "second"});
  fsc.get_option("--force_mask")->needs("--mask");
  fsc.add_flag("--quiet", program.console.quiet, "Print the summary without the shells");
  flags.add_run_flags({"strict", "overwrite"}, false);
  fsc.callback([options, &program] {
    if (!program.is_root()) return;
    Runtime runtime;
    print(compare_maps(runtime, *options, program.run), !program.console.quiet);
  });
}

}  // namespace asterism::apps
