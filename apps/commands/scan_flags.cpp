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

void add_scan_flags(Flags& flags, const OptionTable& table, ScanOptions& scan,
                    std::optional<double>& roll_angle, bool& find_roll) {
  CLI::App& app = flags.command();
  flags.alias("scan.input", "--projections");
  flags.alias("scan.flats_after", "--flats2");
  flags.replace("scan.views", [&](const std::string& names, const std::string& help) {
    return app
        .add_option_function<std::vector<std::string>>(
            names, [&scan](const std::vector<std::string>& texts) { add_view_ranges(texts, scan); },
            help)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  });
  flags.parse("roll_angle", [&](const std::string& text) {
    find_roll = CLI::ignore_case(text) == "auto";
    if (!find_roll) roll_angle = parse_list("--roll-angle", text, 1, 1)[0];
  });
  flags.phrase("scan.signal = transmission", "--transmission");
  flags.phrase("scan.signal = line_integrals", "--line-integrals");
  flags.phrase("find_roll", "--roll-angle auto");
  flags.phrase("centre_x, centre_y", "--center X,Y");
  // Advice on the axis sends the users of all these commands to backproject.
  flags.phrase("parameter", "--parameter");
  flags.phrase("parameter = x_centre", "--parameter x-center");
  flags.phrase("region", "--region");
  flags.add(table, {"scan.input", "output"});

  CLI::Option* transmission =
      app.add_flag_callback(
             "--transmission", [&scan] { scan.signal = Signal::transmission; },
             "The input needs no flat, only the logarithm")
          ->group("Scan");
  app.add_flag_callback(
         "--line-integrals", [&scan] { scan.signal = Signal::line_integrals; },
         "The input needs no flat and no logarithm")
      ->excludes(transmission)
      ->group("Scan");
  app.get_option("--no-half-acquisition")->excludes("--half-acquisition");
}

void parse_centre(const std::string& given, std::optional<double>& x, std::optional<double>& y) {
  const std::string text = CLI::ignore_case(given);
  if (text == "auto") return;
  if (text.starts_with("auto,")) {
    y = parse_list("--center", text.substr(5), 1, 1)[0];
    return;
  }
  parse_given_centre(text, x, y);
}

void parse_given_centre(const std::string& text, std::optional<double>& x,
                        std::optional<double>& y) {
  const std::vector<double> values = parse_list("--center", text, 1, 2);
  x = values[0];
  if (values.size() > 1) y = values[1];
}

void print_centre(double x, double y, double roll_degrees) {
  const bool is_sideways = std::lround(roll_degrees / 90) % 2 != 0;
  fmt::print("centre: {:.9g}{}\n", x, is_sideways ? fmt::format(",{:.9g}", y) : "");
}

void print_roll(double degrees, bool is_asked_for, std::optional<double> given) {
  if (is_asked_for || degrees != given.value_or(0)) fmt::print("roll: {:.9g}\n", degrees);
}

}  // namespace asterism::apps
