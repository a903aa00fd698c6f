#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "io/stacks/frames.hpp"

namespace asterism::io {

/// The keys and values of an image file's header. Keys match in any letter case.
class HeaderItems {
 public:
  explicit HeaderItems(std::filesystem::path path) : path_(std::move(path)) {}
  /// Of "key = value ;" items behind an opening brace, as EDF and SMV have them.
  HeaderItems(std::filesystem::path path, std::string_view text);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void set(std::string_view key, std::string_view value);

  [[nodiscard]] std::optional<std::string> find(std::string_view key) const;
  [[nodiscard]] std::string text(std::string_view key, const std::string& otherwise = "") const {
    return find(key).value_or(otherwise);
  }
  /// That word of the value, if it is a number.
  [[nodiscard]] std::optional<double> number(std::string_view key, std::size_t word = 0) const;
  /// The same, for a whole number that must be there.
  [[nodiscard]] std::int64_t whole(std::string_view key, double least, double most,
                                   std::size_t word = 0) const;

  [[noreturn]] void fail(std::string_view key, std::string_view expected) const;

 private:
  std::filesystem::path path_;
  std::map<std::string, std::string> items_;
};

/// Nothing unless these metres can be the wavelength of X-rays, neutrons or electrons.
std::optional<double> as_wavelength(double metres);

/// The lines such as "# Exposure_time 0.1 s" that Dectris's detectors write into CBF and TIFF
/// files, or "Exposure_time=0.1", as FabIO rewrites them.
HeaderItems parse_pilatus_header(const std::filesystem::path& path, std::string_view text);

/// Empty notes if it is no such header.
FrameNotes notes_of_pilatus_header(const HeaderItems& header, PixelType type);

}  // namespace asterism::io
