#include "io/diffraction/header_items.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "io/core/text.hpp"

namespace asterism::io {

HeaderItems::HeaderItems(std::filesystem::path path, std::string_view text)
    : path_(std::move(path)) {
  for (const std::string_view item : split_at(text.substr(text.find('{') + 1), ";\n")) {
    if (const std::size_t equals = item.find('='); equals != std::string_view::npos)
      set(item.substr(0, equals), item.substr(equals + 1));
  }
}

void HeaderItems::set(std::string_view key, std::string_view value) {
  items_[lower_case(trimmed(key))] = trimmed(value);
}

std::optional<std::string> HeaderItems::find(std::string_view key) const {
  const auto found = items_.find(lower_case(key));
  return found != items_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<double> HeaderItems::number(std::string_view key, std::size_t word) const {
  const std::string value = text(key);
  const std::vector<std::string_view> words = split_at(value, " \t\n\v\f\r");
  return word < words.size() ? to_number(words[word]) : std::nullopt;
}

std::int64_t HeaderItems::whole(std::string_view key, double least, double most,
                                std::size_t word) const {
  const double value = number(key, word).value_or(NAN);
  if (!(value >= least && value <= most && value == std::floor(value)))
    fail(key, fmt::format("a whole number from {} to {}", least, most));
  return static_cast<std::int64_t>(value);
}

void HeaderItems::fail(std::string_view key, std::string_view expected) const {
  fail_input("{}: {} is '{:.40}'; expected {}", path_.string(), key, as_utf8(text(key)), expected);
}

std::optional<double> as_wavelength(double metres) {
  return metres > 1e-12 && metres < 1e-7 ? std::optional(metres) : std::nullopt;
}

HeaderItems parse_pilatus_header(const std::filesystem::path& path, std::string_view text) {
  HeaderItems header(path);
  for (std::string_view line : split_at(text, "\n")) {
    const bool is_comment = line.starts_with("# ");
    if (is_comment) line.remove_prefix(2);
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
