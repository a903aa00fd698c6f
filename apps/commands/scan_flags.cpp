#include "commands/scan_flags.hpp"

#include <fmt/format.h>

#include "lists.hpp"

namespace asterism::apps {
namespace {

void add_view_ranges(const std::vector<std::string>& texts, ScanOptions& scan) {
  for (std::string text : texts) {
    std::ranges::replace(text, ':', ',');
    const std::vector<int> values = parse_whole_list("--views", text, 2, 3);
    scan.views.push_back({values[0], values[1], values.size() > 2 ? values[2] : 1});
  }
}

}  // namespace

void add_scan_flags(CLI::App& app, ScanOptions& scan) {
  app.option_defaults()->group("Scan");
  app.add_option("-i,--input,--projections", scan.input.name,
                 "DXchange, NXtomo, TIFF or MRC; file.h5::/path, a folder, or a quoted pattern")
      ->required();
  app.add_option("--flats", scan.flats.name,
                 "Open-beam frames, named in the same ways [from the input]");
  app.add_option("--flats-after,--flats2", scan.flats_after.name,
                 "Those taken after the views; the two series are interpolated");
  app.add_option("--darks", scan.darks.name, "Dark frames [from the input, or zero]");
  app.add_option("--angles", scan.angles.name,
                 "A text file, file.txt::COLUMN, or file.h5::/path [from the input]");
  add_choice<std::optional<AngleUnit>>(
      app, "--angle-unit", scan.angle_unit,
      {{"degrees", AngleUnit::degrees}, {"radians", AngleUnit::radians}},
      "[the file's own, or degrees]");
  add_value<double>(
      app, "--overall-angle", scan.overall_angle,
      "Even steps over this many degrees; negative reverses [180 or 360, as the views show]");
  app.add_option_function<std::vector<std::string>>(
         "--views",
         [&scan](const std::vector<std::string>& texts) { add_view_ranges(texts, scan); },
         "Only these, counted from 0; TO is left out, and several ranges may follow [all]")
      ->type_name("FROM,TO[,STEP]")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  app.add_option("--image-keys", scan.image_keys,
                 "file.h5::/path of NXtomo's image_key [from the input]");
  CLI::Option* transmission = app.add_flag_callback(
      "--transmission", [&scan] { scan.signal = Signal::transmission; },
      "The input needs no flat, only the logarithm");
  app.add_flag_callback(
         "--line-integrals", [&scan] { scan.signal = Signal::line_integrals; },
         "The input needs no flat and no logarithm")
      ->excludes(transmission);
  app.add_flag("--sinogram", scan.sinograms,
               "Each page is a sinogram; of line integrals, unless --transmission, --flats or "
               "--air-region is given");

  app.option_defaults()->group("Pre-processing");
  add_value<double>(app, "--remove-zingers", scan.zinger_threshold,
                    "Replace spots that exceed the median around them by this fraction [0.1]")
      ->expected(0, 1)
      ->default_str("0.1");
  add_pair(app, "--air-region", scan.air_region,
           "Columns that never see the sample, without TO. They correct the dose, and stand for "
           "missing flats")
      ->type_name("COLUMN_FROM,TO");
  app.add_flag("--subtract-background", scan.subtracts_background,
               "Take the level at the edge of each row for that of air");
  app.add_option("--bin", scan.bin,
                 "Average N x N pixels; all other flags stay in detector pixels [1]");
  add_value<int>(app, "--remove-rings", scan.ring_window,
                 "By sorting, with a median over this many columns [21]")
      ->expected(0, 1)
      ->default_str("21");
  add_value<double>(app, "--delta-beta", scan.delta_beta,
                    "Apply Paganin's filter for this material");
  add_value<double>(app, "--energy", scan.energy, "In keV [from the input]");
  add_value<double>(app, "--distance", scan.distance,
                    "From sample to detector, in metres [from the input]");
  add_value<double>(app, "--pixel-size", scan.pixel_size,
                    "In metres; makes the values per metre, not per pixel");
}

void add_roll_flag(CLI::App& app, double& degrees, bool& is_found) {
  app.add_option_function<std::string>(
         "--roll-angle",
         [&degrees, &is_found](const std::string& text) {
           is_found = CLI::ignore_case(text) == "auto";
           if (!is_found) degrees = parse_list("--roll-angle", text, 1, 1)[0];
         },
         "Of the axis about the beam, in degrees; auto measures it [0]")
      ->type_name("DEGREES|auto");
}

void add_half_acquisition_flags(CLI::App& app, bool& is_on, bool& is_detected) {
  CLI::Option* on =
      app.add_flag("--half-acquisition", is_on,
                   "A whole turn with the axis near an edge [if the file or the views show it]");
  app.add_flag_callback(
         "--no-half-acquisition", [&is_detected] { is_detected = false; },
         "Never take the scan for one")
      ->excludes(on);
}

void parse_centre(const std::string& given, std::optional<double>& x, std::optional<double>& y) {
  const std::string text = CLI::ignore_case(given);
  if (text == "auto") return;
  if (text.starts_with("auto,")) {
    y = parse_list("--center", text.substr(5), 1, 1)[0];
    return;
  }
  const std::vector<double> values = parse_list("--center", text, 1, 2);
  x = values[0];
  if (values.size() > 1) y = values[1];
}

void print_centre(double x, double y, double roll_degrees) {
  const bool is_sideways = std::lround(roll_degrees / 90) % 2 != 0;
  fmt::print("centre: {:.9g}{}\n", x, is_sideways ? fmt::format(",{:.9g}", y) : "");
}

void add_slice_output(CLI::App& app, std::string& output, SliceFormat& format) {
  using enum OutputType;
  app.add_option("-o,--output", output, ".tif, .h5, .mrc, or slice-%05d.tif for a file each")
      ->required();
  add_choice(app, "--output-type", format.type,
             {{"float32", float32}, {"uint16", uint16}, {"uint8", uint8}}, "[float32]");
  add_pair(
      app, "--output-window", format.window,
      "The values that become 0 and the largest integer [the least and the most of all slices]")
      ->type_name("MIN,MAX");
  add_value<double>(app, "--circular-mask", format.circular_mask,
                    "Set voxels to 0 beyond this fraction of the field of view's radius [1]")
      ->expected(0, 1)
      ->default_str("1");
}

}  // namespace asterism::apps
