#include "scan_flags.hpp"

namespace asterism::apps {

void add_scan_flags(CLI::App& app, ScanOptions& scan) {
  app.option_defaults()->group("Scan");
  app.add_option("-i,--input,--projections", scan.input.name,
                 "DXchange, NXtomo, TIFF or MRC; file.h5::/path, a folder, or a quoted pattern")
      ->required();
  app.add_option("--flats", scan.flats.name,
                 "Open-beam frames, named in the same ways [from the input]");
  app.add_option("--darks", scan.darks.name, "Dark frames [from the input, or zero]");
  app.add_option("--angles", scan.angles.name,
                 "A text file in degrees, or file.h5::/path [from the input]");
  add_value<double>(app, "--overall-angle", scan.overall_angle,
                    "Even steps over this many degrees; negative reverses [180, or 360 where a "
                    "whole turn is needed]");
  app.add_option("--image-keys", scan.image_keys,
                 "file.h5::/path of NXtomo's image_key [from the input]");
  CLI::Option* transmission = app.add_flag_callback(
      "--transmission", [&scan] { scan.signal = Signal::transmission; },
      "The input needs no flat, only the logarithm");
  app.add_flag_callback(
         "--line-integrals", [&scan] { scan.signal = Signal::line_integrals; },
         "The input needs no flat and no logarithm")
      ->excludes(transmission);
  app.add_flag("--sinogram", scan.sinograms, "Each page is a sinogram of line integrals");

  app.option_defaults()->group("Pre-processing");
  add_value<int>(app, "--remove-rings", scan.ring_window,
                 "By sorting, with a median over this many columns [21]")
      ->expected(0, 1)
      ->default_str("21");
  add_value<double>(app, "--delta-beta", scan.delta_beta,
                    "Apply Paganin's filter for this material");
  add_value<double>(app, "--energy", scan.energy, "In keV [from NXtomo]");
  add_value<double>(app, "--distance", scan.distance,
                    "From sample to detector, in metres [from NXtomo]");
  add_value<double>(app, "--pixel-size", scan.pixel_size,
                    "In metres; makes the values per metre, not per pixel");
}

void add_slice_output(CLI::App& app, std::string& output) {
  app.add_option("-o,--output", output, ".tif, .h5, .mrc, or slice-%05d.tif for a file each")
      ->required();
}

}  // namespace asterism::apps
