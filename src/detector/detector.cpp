#include "detector/detector.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/checks.hpp"
#include "base/log.hpp"
#include "io/core/text.hpp"

namespace asterism::detector {

using Pair = std::array<int, 2>;

/// A family of detectors, whose modules start at pixel 0 and alternate with gaps.
struct DetectorModel {
  std::string_view family;
  double micrometres;
  /// Each member's name after the family's, and its shape.
  std::vector<std::pair<std::string_view, Pair>> members;
  /// Zero if it is of one piece.
  Pair module{};
  Pair gap{};
  /// The first and the last column of each module that a CdTe sensor leaves blind.
  std::optional<Pair> seam{};
  bool has_markers = false;
  bool is_round = false;
};

namespace {

const std::vector<DetectorModel>& detector_models() {
  static const std::vector<DetectorModel> models = {
      {"pilatus",
       172,
       {{"100k", {195, 487}},
        {"200k", {407, 487}},
        {"300k", {619, 487}},
        {"300kw", {195, 1475}},
        {"900k", {619, 1475}},
        {"900kw", {195, 4439}},
        {"1m", {1043, 981}},
        {"2m", {1679, 1475}},
        {"6m", {2527, 2463}}},
       {195, 487},
       {17, 7},
       Pair{242, 244},
       true},
      {"pilatus4",
       150,
       {{"260k", {530, 513}},
        {"260kw", {255, 1033}},
        {"1m", {1080, 1033}},
        {"2m", {1630, 1553}},
        {"4m", {2180, 2073}}},
       {255, 513},
       {20, 7},
       Pair{256, 256},
       true},
      {"eiger",
       75,
       {{"500k", {514, 1030}},
        {"1m", {1065, 1030}},
        {"4m", {2167, 2070}},
        {"9m", {3269, 3110}},
        {"16m", {4371, 4150}}},
       {514, 1030},
       {37, 10},
       {},
       true},
      {"eiger2",
       75,
       {{"250k", {512, 512}},
        {"500k", {512, 1028}},
        {"1m", {1062, 1028}},
        {"1mw", {512, 2068}},
        {"2mw", {512, 4148}},
        {"4m", {2162, 2068}},
        {"9m", {3262, 3108}},
        {"16m", {4362, 4148}}},
       {512, 1028},
       {38, 12},
       Pair{513, 514},
       true},
      {"jungfrau",
       75,
       {{"1m", {1064, 1030}}, {"4m", {2164, 2068}}},
       {514, 1030},
       {36, 8},
       {},
       true},
      {"maxipix",
       55,
       {{"", {256, 256}}, {"2x2", {516, 516}}, {"5x1", {256, 1296}}},
       {256, 256},
       {4, 4}},
      {"lambda",
       55,
       {{"60k", {256, 256}},
        {"250k", {516, 516}},
        {"750k", {516, 1556}},
        {"2m", {1556, 1556}},
        {"7m5", {2596, 2596}},
        {"7.5m", {2596, 2596}},
        {"10m", {2596, 4676}}},
       {256, 256},
       {4, 4}},
      {"perkin", 200, {{"", {2048, 2048}}}},
      {"rayonixmx225", 73.242, {{"", {3072, 3072}}}},
      {.family = "mar345",
       .micrometres = 100,
       .members = {{"", {3450, 3450}}, {"0", {3450, 3450}}},
       .is_round = true},
      {.family = "mar133", .micrometres = 64, .members = {{"", {2048, 2048}}}, .is_round = true},
      {.family = "rayonix133",
       .micrometres = 64,
       .members = {{"", {2048, 2048}}},
       .is_round = true},
      {.family = "mar165", .micrometres = 39.5, .members = {{"", {4096, 4096}}}, .is_round = true},
      {.family = "rayonixsx165",
       .micrometres = 39.5,
       .members = {{"", {4096, 4096}}},
       .is_round = true}};
  return models;
}

std::string plain_name(const std::string& name) {
  std::string plain = io::lower_case(name);
  std::erase_if(plain, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return plain;
}

void check_values(const Poni& poni) {
  const auto check_length = [](std::string_view name, std::optional<double> metres) {
    check_range(name, metres, 1e-15, 1e6);
  };
  check_length("calibration.distance", poni.distance);
  check_range("calibration.wavelength, in metres,", poni.wavelength, 1e-15, 1e-4);
  if (poni.parallax) check_length("calibration.sensor_thickness", poni.sensor_thickness);
  check_range("calibration.orientation", poni.orientation, 1, 4);
  for (const double angle : poni.rotation) check_range("calibration.rotation", angle, -1e3, 1e3);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    check_length("calibration.pixel", poni.pixel[axis]);
    check_range("calibration.poni", poni.poni[axis], -1e6, 1e6);
    if (poni.shape) check_range("calibration.shape", (*poni.shape)[axis], 1, 1e6);
    if (poni.module) check_range("calibration.module", (*poni.module)[axis], 1, 1e6);
  }
}

void refuse_unequal_pixels(const Poni& poni) {
  const std::string plain = plain_name(poni.detector);
  const auto names = [&](std::string_view start) { return plain.starts_with(start); };
  if (plain == "jungfrau" || plain == "jungfrau500k" ||
      std::ranges::any_of(std::array{"imxpad", "xpad", "pixirad", "cirpad", "aarhus", "rapid",
                                     "jungfrau8m", "jungfrau16m", "nexus"},
                          names)) {
    fail_input(
        "{} names the detector {}, whose pixels are not one flat, even grid; that is not supported",
        poni.name, poni.detector);
  }
}

}  // namespace

Detector::Detector(const Poni& poni) : name(poni.detector), shape(poni.shape) {
  refuse_unequal_pixels(poni);
  std::string plain = plain_name(name);
  if (const std::size_t material = plain.find("cdte"); material != std::string::npos)
    plain.erase(material, 4);
  Pair full{};
  for (const DetectorModel& model : detector_models()) {
    for (const auto& [member, its_shape] : model.members) {
      if (plain != std::string(model.family).append(member)) continue;
      model_ = &model;
      full = its_shape;
    }
  }
  if (is_known()) module_ = poni.module.value_or(model_->module);
  if (poni.module && (!is_known() || model_->module[0] == 0))
    fail_input("{} has a module_size, but its detector has no known gaps between modules",
               poni.name);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    if (!is_known() && !poni.pixel[axis]) {
      fail_input("{} gives no pixel size, and its detector '{}' is not a known one", poni.name,
                 name.empty() ? "Detector" : name);
    }
    const double usual = is_known() ? 1e-6 * model_->micrometres : 0;
    pixel[axis] = poni.pixel[axis].value_or(usual);
    if (!is_known()) continue;
    const double ratio = pixel[axis] / usual;
    if (model_->module[axis] == 0) {
      full[axis] = static_cast<int>(std::min(std::round(full[axis] / ratio), 1e9));
    } else if (ratio > 1.5 && ratio < full[axis] && std::abs(ratio - std::round(ratio)) < 1e-3) {
      binning_[axis] = static_cast<int>(std::round(ratio));
      full[axis] /= binning_[axis];
    }
  }
  if (is_known() && (!shape || model_->module[0] == 0 || binning_ != Pair{1, 1})) shape = full;
}

bool Detector::has_markers() const { return is_known() && model_->has_markers; }

bool Detector::can_have(Pair frame_shape) const {
  if (!shape || shape == frame_shape) return true;
  if (!is_known() || model_->family != "mar345" || frame_shape[0] != frame_shape[1]) return false;
  // A plate may be scanned to less than its full diameter.
  return std::ranges::any_of(std::array{0.18, 0.24, 0.3}, [&](double metres) {
    return std::abs(frame_shape[0] * pixel[0] - metres) < pixel[0];
  });
}

std::optional<Detector> Detector::recognise(Pair frame_shape) const {
  for (const DetectorModel& model : detector_models()) {
    const auto is_usual = [&](double metres) {
      return std::abs(1e6 * metres / model.micrometres - 1) < 0.01;
    };
    if (!model.has_markers || model.family == "jungfrau" || !std::ranges::all_of(pixel, is_usual))
      continue;
    for (const auto& [member, its_shape] : model.members) {
      if (its_shape != frame_shape) continue;
      std::string found = fmt::format("{} {}", model.family, member);
      found[0] += 'A' - 'a';
      std::ranges::replace(found, 'm', 'M');
      return Detector({.name = "", .detector = found});
    }
  }
  return std::nullopt;
}

void Detector::mask_blind_pixels(int width, std::span<std::uint8_t> mask) const {
  if (!is_known()) return;
  const DetectorModel& model = *model_;
  const Pair none = {1, 0};
  const std::array<Pair, 2> seams = {
      none, plain_name(name).find("cdte") != std::string::npos ? model.seam.value_or(none) : none};
  const auto is_blind = [&](std::size_t axis, int index) {
    for (int i = 0; module_[axis] > 0 && i < binning_[axis]; ++i) {
      const int place = (index * binning_[axis] + i) % (module_[axis] + model.gap[axis]);
      if (place >= module_[axis] || (place >= seams[axis][0] && place <= seams[axis][1]))
        return true;
    }
    return false;
  };
  std::vector<std::uint8_t> blind_columns(static_cast<std::size_t>(width));
  for (int column = 0; std::uint8_t & blind : blind_columns) blind = is_blind(1, column++) ? 1 : 0;
  const int height = static_cast<int>(std::ssize(mask) / width);
  const Pair middle = {height / 2, width / 2};
  for (int row = 0; row < height; ++row) {
    const std::span pixels =
        mask.subspan(static_cast<std::size_t>(row) * blind_columns.size(), blind_columns.size());
    std::ranges::transform(pixels, blind_columns, pixels.begin(), std::bit_or());
    if (is_blind(0, row)) std::ranges::fill(pixels, 1);
    const double room = std::pow(middle[0], 2) - std::pow(row + 0.5 - middle[0], 2);
    for (int column = 0; model.is_round && column < width; ++column) {
      if (std::pow(column + 0.5 - middle[1], 2) > room)
        pixels[static_cast<std::size_t>(column)] = 1;
    }
  }
}

Poni resolve_calibration(const std::optional<Poni>& value, const std::filesystem::path& path,
                         std::optional<int> orientation, const RunOptions& run) {
  refuse_if(value && !path.empty(), "`calibration` and `poni` both give the calibration");
  if (value) check_values(*value);
  Poni poni = value ? *value : io::read_poni(path);
  poni.orientation = orientation.value_or(poni.orientation);
  if (!poni.unknown_keys.empty()) {
    log(run, LogLevel::warning, "{} has keys that no PONI file has, and that have no effect: {}",
        poni.name, fmt::join(poni.unknown_keys, ", "));
  }
  return poni;
}

}  // namespace asterism::detector
