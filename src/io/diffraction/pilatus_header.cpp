#include "io/diffraction/pilatus_header.hpp"

#include <sstream>

#include "io/core/text.hpp"

namespace asterism::io {

HeaderItems parse_pilatus_header(const std::filesystem::path& path, std::string_view text) {
  HeaderItems header(path);
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    const bool is_comment = line.starts_with("# ");
    if (is_comment) line.erase(0, 2);
    const std::size_t end = line.find_first_of(is_comment ? " :=" : "=");
    const std::size_t value = line.find_first_not_of(" :=", end);
    if (value != std::string::npos) header.set(line.substr(0, end), line.substr(value));
  }
  return header;
}

FrameNotes notes_of_pilatus_header(const HeaderItems& header, PixelType type) {
  const std::string detector = lower_case(header.text("Detector"));
  if (!header.find("Pixel_size") && detector.find("pilatus") == std::string::npos &&
      detector.find("eiger") == std::string::npos)
    return {};
  FrameNotes notes{.is_dectris = true,
                   .wavelength = as_wavelength(1e-10 * header.number("Wavelength").value_or(0))};
  // Floats have been summed or scaled since the header was written.
  if (!is_float(type) && header.number("Count_cutoff") > 0)
    notes.saturation = header.number("Count_cutoff");
  return notes;
}

}  // namespace asterism::io
