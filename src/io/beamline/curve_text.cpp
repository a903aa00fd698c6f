#include "io/beamline/curve_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "io/core/text.hpp"

namespace asterism::io {
namespace {

// A file's name may hold anything.
std::string on_one_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' '; }, ' ');
  return as_utf8(text);
}

std::string format_rows(const CurveText& curve, bool with_errors) {
  std::string text;
  for (std::size_t i = 0; i < curve.radial.size(); ++i) {
    text += fmt::format("{:17.9e} {:17.9e}", curve.radial[i], curve.intensities[i]);
    text += with_errors ? fmt::format(" {:17.9e}\n", curve.errors[i]) : "\n";
  }
  return text;
}

}  // namespace

std::string format_columns(const CurveText& curve) {
  std::string text = fmt::format("# {}\n", on_one_line(curve.title));
  std::istringstream notes(curve.notes);
  for (std::string line; std::getline(notes, line);)
    text += fmt::format("# {}\n", on_one_line(line));
  const bool with_errors = !curve.errors.empty();
  return fmt::format("{}# {} I{}\n{}", text, curve.unit, with_errors ? " sigma" : "",
                     format_rows(curve, with_errors));
}

std::string format_chi(const CurveText& curve) {
  return fmt::format("{}\n{}\nIntensity\n{}\n{}", on_one_line(curve.title), curve.unit,
                     curve.radial.size(), format_rows(curve, false));
}

}  // namespace asterism::io
