#include "io/beamline/poni.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/fail.hpp"
#include "io/core/image_layout.hpp"
#include "io/core/text.hpp"

namespace asterism::io {
namespace {

using nlohmann::json;

bool is_none(const std::string& value) { return value.empty() || lower_case(value) == "none"; }

// Recalibration appends a block, so each line overwrites what earlier ones said.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& path) : lines_(path), poni_{path} {}

  Poni read() {
    while (lines_.next()) {
      const std::string_view line = lines_.text();
      const std::size_t colon = line.find(':');
      if (colon == std::string_view::npos) continue;
      key_ = trimmed(line.substr(0, colon));
      value_ = trimmed(line.substr(colon + 1));
      const std::string key = lower_case(key_);
      take(key == "dist" ? "distance" : key);
    }
    for (const char* key : {"Distance", "Poni1", "Poni2", "Rot1", "Rot2", "Rot3"}) {
      if (!seen_.contains(lower_case(key)))
        fail_input("{} has no {}; expected a PONI file", poni_.name, key);
    }
    if (!unsupported_.empty())
      fail_input("{} has {} in its Detector_config, which is not supported", poni_.name,
                 unsupported_);
    apply_detectors_habits();
    return poni_;
  }

 private:
  // What pyFAI reads otherwise for some detectors.
  void apply_detectors_habits() {
    const std::string detector = lower_case(poni_.detector);
    // In version 1, a pixel size makes a FReLoN a generic detector, which has no mask.
    if (detector == "frelon" && poni_.pixel[0] && !seen_.contains("detector_config"))
      poni_.detector.clear();
    if (pitch_ && !detector.starts_with("pixirad") && detector != "hexdetector")
      fail_input("{} has a pitch, but its detector has no hexagonal pixels", poni_.name);
    if (pitch_) poni_.pixel = {std::nullopt, pitch_};
    // A Pilatus gives its two offset files as its spline, with the one for x first as a rule.
    const std::string names = poni_.spline;
    const std::vector<std::string_view> files = split_at(names, ",");
    if (!detector.starts_with("pilatus") || files.size() != 2) return;
    poni_.spline.clear();
    poni_.x_offset_file = trimmed(files[0]);
    poni_.y_offset_file = trimmed(files[1]);
    const std::string first = lower_case(poni_.x_offset_file.filename().string());
    const std::string second = lower_case(poni_.y_offset_file.filename().string());
    const auto [in_first, in_second] = std::ranges::mismatch(first, second);
    if (in_first != first.end() && in_second != second.end() && *in_first == 'y' &&
        *in_second == 'x')
      std::swap(poni_.x_offset_file, poni_.y_offset_file);
  }

  void take(const std::string& key) {
    // The last two are remarks that calibration programs add.
    static const std::set<std::string> known = {"poni_version", "detector",   "detector_config",
                                                "distance",     "poni1",      "poni2",
                                                "rot1",         "rot2",       "rot3",
                                                "pixelsize1",   "pixelsize2", "wavelength",
                                                "splinefile",   "parallax",   "calibrant",
                                                "image"};
    if (seen_.insert(key).second && !known.contains(key))
      poni_.unknown_keys.push_back(as_utf8(key_.substr(0, 40)));
    if (key == "detector_config") return take_configuration();
    value_ = trimmed(value_.substr(0, value_.find(" #")));
    if (key == "poni_version" && (number() < 1 || number() > 3)) fail("a version from 1 to 3");
    if (key == "distance") poni_.distance = length();
    if (key == "poni1" || key == "poni2") poni_.poni[index_in(key)] = number();
    if (key == "rot1" || key == "rot2" || key == "rot3") poni_.rotation[index_in(key)] = number();
    if (key == "pixelsize1" || key == "pixelsize2") poni_.pixel[index_in(key)] = length_if_any();
    if (key == "wavelength") poni_.wavelength = length_if_any();
    if (key == "splinefile") poni_.spline = file();
    if (key == "detector")
      poni_.detector = is_none(value_) || lower_case(value_) == key ? "" : value_;
    if (key == "parallax") {
      poni_.parallax = lower_case(value_) == "true";
      if (!poni_.parallax && !is_none(value_) && lower_case(value_) != "false")
        fail("True or False");
    }
  }

  void take_configuration() {
    // Printing and copying JSON recurse.
    const auto is_shallow = [this](int depth, json::parse_event_t, json&) {
      constexpr int deepest = 16;
      if (depth > deepest) fail("fewer nested brackets");
      return true;
    };
    const json configuration = json::parse(value_, is_shallow, false);
    if (!configuration.is_object()) fail("a JSON object");
    poni_.pixel = {};
    poni_.shape.reset();
    poni_.orientation = 0;
    poni_.module = poni_.binning = std::nullopt;
    poni_.radius = pitch_ = std::nullopt;
    poni_.spline = poni_.x_offset_file = poni_.y_offset_file = poni_.detector_file = "";
    unsupported_.clear();
    for (const auto& [name, value] : configuration.items()) {
      if (value.is_null()) continue;
      key_ = name;
      value_ = value.is_string() ? value.get<std::string>() : value.dump();
      take_setting(lower_case(name), value);
    }
  }

  void take_setting(const std::string& key, const json& value) {
    if (key == "pixel1" || key == "pixel2") {
      poni_.pixel[index_in(key)] = length();
    } else if (key == "splinefile") {
      poni_.spline = file();
    } else if (key == "x_offset_file" || key == "y_offset_file") {
      (key[0] == 'x' ? poni_.x_offset_file : poni_.y_offset_file) = file();
    } else if (key == "filename") {
      poni_.detector_file = file();
    } else if (key == "radius" || key == "pitch") {
      (key == "radius" ? poni_.radius : pitch_) = length();
    } else if (key == "binning") {
      poni_.binning = binning_in(value.is_array() ? value : json::array({value, value}));
    } else if (key == "orientation") {
      if (!std::set<double>{0, 1, 2, 3, 4}.contains(number())) fail("1, 2, 3 or 4");
      poni_.orientation = static_cast<int>(number());
    } else if (key == "max_shape") {
      poni_.shape = sides_in(value);
    } else if (key == "module_size") {
      poni_.module = sides_in(value);
    } else if (key == "sensor") {
      take_sensor(value);
    } else if (!is_none(value_)) {
      note_unsupported(key_);
    }
  }

  void note_unsupported(const std::string& key) {
    constexpr std::size_t longest = 200;
    if (unsupported_.size() < longest)
      unsupported_ += (unsupported_.empty() ? "" : " and ") + as_utf8(key.substr(0, 40));
  }

  [[nodiscard]] std::array<int, 2> sides_in(const json& shape) const {
    const auto is_side = [](const json& side) {
      return side.is_number() && side >= 1 && side <= longest_side;
    };
    if (!shape.is_array() || shape.size() != 2 || !is_side(shape[0]) || !is_side(shape[1]))
      fail("rows and columns");
    return shape.get<std::array<int, 2>>();
  }

  [[nodiscard]] std::array<int, 2> binning_in(const json& factors) const {
    const auto is_factor = [](const json& factor) {
      return factor.is_number() && factor >= 1 && factor <= 1024 && factor == factor.get<int>();
    };
    if (factors.size() != 2 || !is_factor(factors[0]) || !is_factor(factors[1]))
      fail("one or two whole numbers from 1 to 1024");
    return factors.get<std::array<int, 2>>();
  }

  [[nodiscard]] std::filesystem::path file() const {
    if (value_.find('\0') != std::string::npos)
      lines_.fail(key_ + " has a zero byte; expected the name of a file");
    return is_none(value_) ? "" : value_;
  }

  void take_sensor(const json& sensor) try {
    poni_.sensor_material = sensor.at("material");
    const json thickness = sensor.value("thickness", json());
    poni_.sensor_thickness = thickness.is_null() ? 0 : thickness.get<double>();
    for (const auto& item : sensor.items()) {
      if (item.key() != "material" && item.key() != "thickness" && !item.value().is_null())
        note_unsupported("the sensor's " + item.key());
    }
  } catch (const json::exception&) {
    fail("a material and a thickness");
  }

  static std::size_t index_in(const std::string& key) {
    return static_cast<std::size_t>(key.back() - '1');
  }

  [[nodiscard]] double number() const {
    const std::optional<double> value = to_number(value_);
    if (!value) fail("a finite number");
    return *value;
  }

  [[nodiscard]] double length() const {
    if (number() <= 0) fail("a length in metres above 0");
    return number();
  }

  [[nodiscard]] std::optional<double> length_if_any() const {
    if (is_none(value_) || number() == 0) return std::nullopt;
    return length();
  }

  [[noreturn]] void fail(std::string_view expected) const {
    lines_.fail(fmt::format("{} is '{:.60}'; expected {}", key_, value_, expected));
  }

  LineReader lines_;
  Poni poni_;
  std::string key_;
  std::string value_;
  std::optional<double> pitch_;
  std::string unsupported_;
  std::set<std::string> seen_;
};

}  // namespace

Poni read_poni(const std::filesystem::path& path) { return Reader(path).read(); }

std::string format_poni(const Poni& poni) {
  json configuration = {{"orientation", poni.orientation == 0 ? 3 : poni.orientation}};
  if (poni.pixel[0]) configuration["pixel1"] = *poni.pixel[0];
  if (poni.pixel[1]) configuration["pixel2"] = *poni.pixel[1];
  if (poni.shape) configuration["max_shape"] = *poni.shape;
  if (poni.module) configuration["module_size"] = *poni.module;
  if (poni.binning) configuration["binning"] = *poni.binning;
  if (poni.radius) configuration["radius"] = *poni.radius;
  for (const auto& [key, file] : {std::pair("splineFile", poni.spline),
                                  {"x_offset_file", poni.x_offset_file},
                                  {"y_offset_file", poni.y_offset_file},
                                  {"filename", poni.detector_file}}) {
    if (!file.empty()) configuration[key] = as_utf8(file.string());
  }
  const std::string name = poni.detector.empty() ? "Detector" : poni.detector;
  if (poni.parallax) {
    configuration["sensor"] = {{"material", as_utf8(poni.sensor_material)},
                               {"thickness", poni.sensor_thickness}};
  }
  std::string text = fmt::format(
      "poni_version: {}\nDetector: {}\nDetector_config: {}\nDistance: {}\nPoni1: {}\nPoni2: "
      "{}\nRot1: {}\nRot2: {}\nRot3: {}\n",
      poni.parallax ? "3" : "2.1", poni.detector_file.empty() ? name : "NexusDetector",
      configuration.dump(), poni.distance, poni.poni[0], poni.poni[1], poni.rotation[0],
      poni.rotation[1], poni.rotation[2]);
  if (poni.wavelength) text += fmt::format("Wavelength: {}\n", *poni.wavelength);
  return poni.parallax ? text + "Parallax: True\n" : text;
}

}  // namespace asterism::io
