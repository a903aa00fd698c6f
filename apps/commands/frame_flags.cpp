#include "commands/frame_flags.hpp"

#include <cmath>

#include "asterism/error.hpp"
#include "lists.hpp"

namespace asterism::apps {
namespace {

std::array<double, 2> parse_limits(const std::string& text) {
  const std::size_t comma = text.find(',');
  const std::array words = {text.substr(0, comma), text.substr(comma + 1)};
  std::array limits = {-HUGE_VAL, HUGE_VAL};
  for (std::size_t i = 0; i < limits.size(); ++i) {
    if (comma == std::string::npos ||
        !(words[i].empty() || CLI::detail::lexical_cast(words[i], limits[i])))
      throw InputError("--valid-range is '" + text +
                       "'; expected two numbers with a comma between them");
  }
  return limits;
}

}  // namespace

void spell_frame_flags(Flags& flags, FrameOptions& frames, std::optional<double>& wavelength) {
  using Names = std::vector<std::string>;
  CLI::App& app = flags.command();
  flags.replace("frames.inputs", [&](const std::string& names, const std::string& help) {
    const auto take = [&frames](const Names& given) {
      frames.inputs.assign(given.begin(), given.end());
    };
    CLI::Option* named = app.add_option_function<Names>(names, take, help);
    // Beside -i, these are most likely the rest of an unquoted pattern of darks or flats.
    app.add_option_function<Names>(
           "FRAMES",
           [take, named](const Names& given) {
             if (named->count() > 0)
               throw InputError(
                   "'" + given.front() +
                   "' follows no flag, though there is -i; several darks, flats or PONI files "
                   "need a quoted pattern");
             take(given);
           },
           "Or the same without -i")
        ->group("Frames");
    return named;
  });
  flags.repeat("frames.mask", frames.mask, frames.more_masks);
  flags.parse("frames.range",
              [&frames](const std::string& text) { frames.range = parse_span("--frames", text); });
  flags.parse("frames.valid_range",
              [&frames](const std::string& text) { frames.valid_range = parse_limits(text); });
  flags.alias("frames.delta_dummy", "--delta_dummy");
  flags.replace("wavelength", [&](const std::string& names, const std::string& help) {
    CLI::Option* direct = app.add_option_function<double>(
        names, [&wavelength](double given) { wavelength = given; }, help);
    app.add_option_function<double>(
           "-e,--energy", [&wavelength](double energy) { wavelength = kev_angstroms / energy; },
           "Or the energy (in keV)")
        ->check(CLI::Range(0.01, 1e3))
        ->excludes(direct)
        ->group("Geometry");
    return direct;
  });
  flags.phrase("wavelength = a length", "--wavelength or --energy");
}

}  // namespace asterism::apps
