#include "io/diffraction/header_items.hpp"

#include <cmath>
#include <sstream>

#include "base/fail.hpp"
#include "io/core/text.hpp"

namespace asterism::io {

HeaderItems::HeaderItems(std::filesystem::path path, std::string_view text)
    : path_(std::move(path)) {
  for (std::size_t start = text.find('{') + 1; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(";\n", start), text.size());
    const std::string_view item = text.substr(start, end - start);
    if (const std::size_t equals = item.find('='); equals != std::string_view::npos)
      set(item.substr(0, equals), item.substr(equals + 1));
    start = end + 1;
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
  std::istringstream words(text(key));
  std::string one;
  for (std::size_t i = 0; i <= word; ++i) {
    if (!(words >> one)) return std::nullopt;
  }
  return to_number(one);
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

}  // namespace asterism::io
