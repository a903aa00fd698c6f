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

void add_frame_flags(CLI::App& app, FrameOptions& frames) {
  app.option_defaults()->group("Frames");
  using Names = std::vector<std::string>;
  const auto take = [&frames](const Names& names) {
    frames.inputs.assign(names.begin(), names.end());
  };
  CLI::Option* named = app.add_option_function<Names>(
      "-i,--input", take,
      "Eiger master or NeXus files, EDF, CBF, TIFF, SMV, mar345, Bruker or .npy; file.h5::/path, a "
      "folder, a pattern, or a .txt file of names");
  // Beside -i, these are most likely the rest of an unquoted pattern of darks or flats.
  app.add_option_function<Names>(
      "FRAMES",
      [take, named](const Names& names) {
        if (named->count() > 0)
          throw InputError("'" + names.front() +
                           "' follows no flag, though there is -i; several darks or flats need a "
                           "quoted pattern");
        take(names);
      },
      "Or the same without -i");
  add_span(app, "--frames", frames.range,
           "Only this frame, counted from 0, or those up to TO, which is left out [all]");
  app.add_option("--channel", frames.channel,
                 "Of a file with several channels: a name such as threshold_1, or a number from 0");
  app.add_option_function<Names>(
         "-m,--mask",
         [&frames](const Names& names) {
           frames.mask = names.front();
           frames.more_masks.assign(names.begin() + 1, names.end());
         },
         "An image that is not 0 at bad pixels; may be repeated. The detector's gaps and the "
         "files' own masks also hold")
      ->allow_extra_args(false);
  app.add_option_function<std::string>(
         "--valid-range",
         [&frames](const std::string& text) { frames.valid_range = parse_limits(text); },
         "The least and the greatest valid value; one may be left out, as in ,65000 [the file's]")
      ->type_name("FROM,TO");
  add_value<double>(app, "-u,--dummy", frames.dummy,
                    "A value that marks a bad pixel, besides the detector's own markers");
  add_value<double>(app, "-U,--delta-dummy,--delta_dummy", frames.delta_dummy,
                    "How far from it a value may be [0]");
}

void add_wavelength_flags(CLI::App& app, std::optional<double>& wavelength) {
  CLI::Option* direct =
      add_value<double>(app, "-w,--wavelength", wavelength, "In Å [the PONI file's]");
  app.add_option_function<double>(
         "-e,--energy", [&wavelength](double energy) { wavelength = kev_angstroms / energy; },
         "Or in keV")
      ->check(CLI::Range(0.01, 1e4))
      ->excludes(direct);
}

}  // namespace asterism::apps
