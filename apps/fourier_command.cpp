#include <fmt/format.h>

#include "fourier_flags.hpp"

namespace asterism::apps {

int run_reconstruct_fourier(const Arguments& arguments) {
  CLI::App app("Reconstructs a cryo-EM map from particle images and their poses.",
               "reconstruct_fourier");
  app.footer("Example:\n  reconstruct_fourier -i particles.star --useCTF --half-maps -o map.mrc");
  Program program;
  FourierFlags flags(app, program.console);
  add_run_flags(app, program);

  app.callback([&] {
    const FourierOptions options = flags.options(program.is_first());
    Runtime runtime = program.make_runtime(flags.runtime_options());
    const FourierResult result = reconstruct_fourier(runtime, options, program.run);
    if (!program.is_first()) return;
    if (result.resolution) {
      fmt::print("resolution at FSC 0.143: {:.2f} Å\n", *result.resolution);
    } else if (options.half_maps) {
      fmt::print("resolution at FSC 0.143: none, the halves disagree from the first shell on\n");
    }
  });
  return run_program(app, program, [&] { return FourierFlags::translate(arguments); });
}

}  // namespace asterism::apps
