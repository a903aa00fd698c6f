#include "frame_flags.hpp"

#include "asterism/error.hpp"
#include "lists.hpp"

namespace asterism::apps {

void add_frame_flags(CLI::App& app, FrameOptions& frames) {
  app.option_defaults()->group("Frames");
  using Names = std::vector<std::string>;
  const auto take = [&frames](const Names& names) {
    frames.inputs.assign(names.begin(), names.end());
  };
  CLI::Option* named = app.add_option_function<Names>(
      "-i,--input", take,
      "Eiger master or NeXus files, EDF, CBF, TIFF or .npy; file.h5::/path, a "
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
  app.add_option(
      "-m,--mask", frames.mask.name,
      "An image that is not 0 at bad pixels; the detector's gaps and a master's mask also hold");
  add_value<double>(app, "-u,--dummy", frames.dummy,
                    "A value that marks a bad pixel [a named Dectris detector's]");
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
