#include <fmt/format.h>

#include "asterism/fsc.hpp"
#include "commands/fourier_flags.hpp"

namespace asterism::apps {

int run_reconstruct_fourier(const Arguments& arguments) {
  CLI::App app("Reconstructs a cryo-EM map from particle images and their poses.",
               "reconstruct_fourier");
  app.footer("Example:\n  reconstruct_fourier -i particles.star --half-maps -o map.mrc");
  Program program;
  FourierFlags flags(app, program);

  app.callback([&] {
    const FourierOptions options = flags.options(program.is_root());
    Runtime runtime = program.make_runtime(flags.runtime_options());
    const FourierResult result = reconstruct_fourier(runtime, options, program.run);
    if (!program.is_root() || (!options.half_maps && options.xmipp_half_map_root.empty())) return;
    fmt::print(
        "resolution at FSC 0.143: {}\n",
        describe_resolution(result.resolution, result.resolution_is_limit, result.pixel_size));
  });
  return run_program(app, program, [&] { return flags.translate(arguments); });
}

}  // namespace asterism::apps
