#include <fmt/format.h>

#include "asterism/fsc.hpp"
#include "commands/fourier_flags.hpp"

namespace asterism::apps {
namespace {

std::string quoted_for_shell(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_./-+").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return quoted + "'";
}

void print_maps(const FourierResult& result, const FourierOptions& options, Program& program) {
  const bool has_halves = options.half_maps || !options.xmipp_half_map_root.empty();
  const auto resolution_of = [&](const auto& map) {
    return "resolution at FSC 0.143: " +
           describe_resolution(map.resolution, map.resolution_is_limit, result.pixel_size);
  };
  for (const ClassMap& one : result.classes) {
    fmt::print("class {}: {} particles{}\n", one.number, one.particles,
               has_halves ? ", " + resolution_of(one) : "");
  }
  if (has_halves && !options.each_class) fmt::print("{}\n", resolution_of(result));
  if (result.first_half.empty()) return;
  const std::string half = result.first_half;
  program.console.log(
      LogLevel::info,
      fmt::format("next, to mask and sharpen the map: asterism postprocess -i {} -o {}{}",
                  quoted_for_shell(half),
                  quoted_for_shell(half.substr(0, half.rfind("_half1")) + "_sharp"),
                  result.pixel_size == 0   ? " --angpix PIXEL_SIZE"
                  : result.pixel_size == 1 ? " --angpix 1"
                                           : ""));
}

}  // namespace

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
    if (program.is_root()) print_maps(result, options, program);
  });
  return run_program(app, program, [&] { return flags.translate(arguments); });
}

}  // namespace asterism::apps
