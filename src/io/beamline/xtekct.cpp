#include "io/beamline/xtekct.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>
#include <set>

#include "base/fail.hpp"
#include "base/maths/degrees.hpp"
#include "io/core/file_series.hpp"
#include "io/core/text.hpp"
#include "io/stacks/frames.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;

/// The keys of one section of an INI file, in any letter case.
class IniSection {
 public:
  IniSection(const fs::path& path, std::string_view name) : file_(path.string()) {
    bool is_inside = false;
    for (LineReader reader(path); reader.next();) {
      const std::string_view line = trimmed(reader.text());
      if (line.starts_with('[')) is_inside = lower_case(line) == lower_case(name);
      const std::size_t equals = line.find('=');
      if (is_inside && equals != std::string_view::npos)
        values_[lower_case(trimmed(line.substr(0, equals)))] = trimmed(line.substr(equals + 1));
    }
    if (values_.empty()) fail_input("{} has no section {}", file_, name);
  }

  [[nodiscard]] bool has(std::string_view key) const { return !text(key).empty(); }
  [[nodiscard]] std::string text(std::string_view key, const std::string& otherwise = "") const {
    const auto found = values_.find(lower_case(key));
    return found != values_.end() ? found->second : otherwise;
  }
  [[nodiscard]] double number(std::string_view key, double least, double most,
                              std::optional<double> otherwise = {}) const {
    if (!has(key) && otherwise) return *otherwise;
    if (!has(key)) fail_input("{} lacks {}", file_, key);
    // Windows writes a decimal comma in many languages, and no value is a list.
    std::string digits = text(key);
    std::ranges::replace(digits, ',', '.');
    const std::optional<double> value = to_number(digits);
    if (!value || *value < least || *value > most)
      fail_input("{} has {}={}; expected a number from {:g} to {:g}", file_, key, text(key), least,
                 most);
    return *value;
  }
  [[nodiscard]] double length(std::string_view key) const { return number(key, 1e-9, 1e9); }
  [[nodiscard]] double or_zero(std::string_view key) const { return number(key, -1e9, 1e9, 0); }
  [[nodiscard]] int count(std::string_view key, int most = longest_side) const {
    return static_cast<int>(number(key, 1, most));
  }

 private:
  std::string file_;
  std::map<std::string, std::string> values_;
};

std::string escaped_for_glob(const std::string& text) {
  return std::regex_replace(text, std::regex(R"([*?\[\\])"), R"(\$&)");
}

/// The last part of a path on Windows.
std::string last_folder(const std::string& path) {
  const std::vector<std::string_view> parts = split_at(path, "\\/");
  return parts.empty() ? "" : std::string(parts.back());
}

/// What the TIFF files in a folder whose names end in a number have before it.
std::set<std::string> numbered_stems(const fs::path& folder) {
  std::set<std::string> stems;
  std::error_code is_no_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, is_no_folder)) {
    const std::string stem = entry.path().stem();
    const std::size_t digits = stem.find_last_not_of("0123456789") + 1;
    if (extension_of(entry.path()).starts_with("tif") && digits < stem.size() && stem[0] != '.')
      stems.insert(stem.substr(0, digits));
  }
  return stems;
}

/// Without the bytes beyond ASCII, in which the file's code page and the folder's differ.
std::string plain_part(std::string text) {
  std::erase_if(text, [](char c) { return static_cast<unsigned char>(c) > 127; });
  return lower_case(text);
}

}  // namespace

NikonSettings read_xtekct(const fs::path& path) {
  const IniSection keys(path, "[XTekCT]");
  if (const std::string unit = keys.text("Units"); !unit.empty() && lower_case(unit) != "mm")
    fail_input("{} has Units={}; expected mm", path.string(), unit);
  NikonSettings s{
      .name = keys.text("Name"),
      .separator = keys.text("InputSeparator", "_"),
      .folder = keys.text("InputFolderName"),
      .white_level = keys.length("WhiteLevel"),
      .source_object = keys.length("SrcToObject"),
      .source_detector = keys.length("SrcToDetector"),
      .pixels = {keys.count("DetectorPixelsX"), keys.count("DetectorPixelsY")},
      .pixel_size = {keys.length("DetectorPixelSizeX"), keys.length("DetectorPixelSizeY")},
      .detector_offset = {keys.or_zero("DetectorOffsetX"), keys.or_zero("DetectorOffsetY")},
      .object_offset = keys.or_zero("ObjectOffsetX"),
      .object_roll = keys.number("ObjectRoll", -44, 44, 0),
      .object_tilt = keys.number("ObjectTilt", -89, 89, 0),
      .projections = keys.count("Projections", most_frames),
      .initial_angle = keys.or_zero("InitialAngle"),
      .angular_step = keys.number("AngularStep", -360, 360)};

  const double top = keys.or_zero("CentreOfRotationTop");
  const double bottom = keys.or_zero("CentreOfRotationBottom");
  if (!keys.has("ObjectOffsetX"))
    s.object_offset = (top + bottom) / 2 * s.source_object / s.source_detector;
  if (!keys.has("ObjectRoll"))
    s.object_roll = -std::atan2(top - bottom, s.pixels[1] * s.pixel_size[1]) / radians_per_degree;

  // The signs of these are not known, and the whole field of view holds any such volume.
  const bool is_moved =
      keys.or_zero("OffsetX") != 0 || keys.or_zero("OffsetY") != 0 || keys.or_zero("OffsetZ") != 0;
  if (keys.has("VoxelsX") && !is_moved) {
    s.volume = {{keys.count("VoxelsX"), keys.count("VoxelsY"), keys.count("VoxelsZ")},
                {keys.length("VoxelSizeX"), keys.length("VoxelSizeY"), keys.length("VoxelSizeZ")}};
  }
  for (const auto& [key, neutral] : {std::pair("CoefX4", 0),
                                     {"CoefX3", 0},
                                     {"CoefX2", 0},
                                     {"CoefX1", 1},
                                     {"CoefX0", 0},
                                     {"Scale", 1},
                                     {"Scattering", 0}}) {
    if (keys.number(key, -1e9, 1e9, neutral) != neutral)
      s.corrections +=
          fmt::format("{}{}={}", s.corrections.empty() ? "" : ", ", key, keys.text(key));
  }
  return s;
}

NikonFrames find_frames(const NikonSettings& settings, const fs::path& path) {
  // Scans are copied from the scanner with their settings, so its own drive means nothing here.
  const fs::path home = path.has_parent_path() ? path.parent_path() : ".";
  std::string relative = settings.folder;
  std::ranges::replace(relative, '\\', '/');
  const std::string wanted = plain_part(settings.name + settings.separator);
  NikonFrames frames;
  for (const fs::path& folder : {home / relative, home / last_folder(settings.folder), home}) {
    for (const std::string& stem : numbered_stems(folder)) {
      if (frames.pattern.empty() && plain_part(stem) == wanted)
        frames.pattern = escaped_for_glob(folder / stem) + "[0-9]*.[tT][iI][fF]*";
    }
  }
  if (frames.pattern.empty()) {
    fail_input("{} names the images {}{}0001.tif and so on, and {} has none of them", path.string(),
               settings.name, settings.separator, (home / last_folder(settings.folder)).string());
  }
  const std::vector<fs::path> files = list_series(frames.pattern);
  std::vector<long long> numbers = file_numbers(files);
  if (files.size() == 1) numbers = {1};
  // Some scans end with a view that repeats the first.
  if (numbers.empty() || numbers.back() - std::min(numbers.front(), 1LL) > settings.projections) {
    fail_input("the {} files from {} to {} are not numbered as the {} projections of {}",
               files.size(), files.front().string(), files.back().filename().string(),
               settings.projections, path.string());
  }
  frames.first = files.front();
  for (const long long number : numbers)
    frames.numbers.push_back(static_cast<int>(number - std::min(numbers.front(), 1LL)));
  return frames;
}

}  // namespace asterism::io
