#include "fuzz/detectors.hpp"

#include <fmt/ranges.h>

#include <set>

#include "detector/surface.hpp"
#include "io/core/text.hpp"
#include "support/inputs/distortion_files.hpp"
#include "support/inputs/frame_files.hpp"

namespace fuzz {
namespace {

using namespace asterism;

void place_pixels(const Poni& poni) {
  const detector::Detector detector(poni);
  const auto [height, width] = detector.shape.value_or(std::array{3, 5});
  if (1.0 * height * width > 2e4) return;
  const auto rows = static_cast<std::size_t>(height);
  const auto columns = static_cast<std::size_t>(width);
  std::vector<std::uint8_t> mask(rows * columns);
  const auto [down, along] = detector.construction_for({height, width}).binning;
  if (1.0 * height * width * down * along < 2e6) detector.mask_blind_pixels(width, mask);
  const auto surface = surface_of(poni, detector, width, height);
  detector::RunVectors vectors{};
  for (const std::size_t row : {std::size_t{0}, rows - 1}) {
    for (const std::size_t column : {std::size_t{0}, columns - 1}) {
      for (int point = 0; point < 5; ++point)
        surface->locate({row, column, 1, static_cast<detector::PixelPoint>(point)}, vectors);
      if (surface->shares_corners())
        surface->locate({row + 1, column, 2, detector::PixelPoint::top_left}, vectors);
      surface->find_normals({row, column, 1}, vectors);
      surface->find_areas({row, column, 1}, vectors[0]);
    }
  }
}

}  // namespace

void place_named_detector(const std::string& poni_file) { place_pixels(io::read_poni(poni_file)); }

examples::Files named_detector_examples() {
  examples::Files files;
  for (const auto& [name, settings] :
       {std::pair("Xpad_flat", R"("max_shape": [30, 20], "module_size": [7, 6])"),
        {"Cirpad", R"("binning": [20, 4], "orientation": 1)"},
        {"Rapid", R"("max_shape": [9, 8], "radius": 0.1, "pixel1": 3e-4)"},
        {"Jungfrau8M", R"("max_shape": [9, 700], "binning": 2)"},
        {"Pixirad-1", R"("max_shape": [5, 6], "pitch": 5e-5)"}}) {
    files.push_back(
        fmt::format("Detector: {}\nDetector_config: {{{}}}\nDistance: 1\nPoni1: 0\nPoni2: 0\nRot1: "
                    "0\nRot2: 0\nRot3: 0\n",
                    name, settings));
  }
  return files;
}

void place_by_spline(const std::string& file) {
  place_pixels({.detector = "FReLoN", .orientation = 2, .spline = file});
}

examples::Files spline_examples() { return {support::format_linear_spline(12, 20, -1, 0.1)}; }

void place_by_offsets(const std::string& file) {
  place_pixels({.detector = "Pilatus",
                .shape = std::array{4, 5},
                .x_offset_file = file,
                .y_offset_file = file});
}

examples::Files offset_examples() {
  return {support::format_edf(support::random_stack(5, 4, 1, -50, 50), "<f4")};
}

void place_by_detector_file(const std::string& list) {
  static const std::set<std::string_view> names = {
      "shape",         "max_shape",   "pixel_size",      "pixel_corners",   "mask",
      "darkcurrent",   "flatfield",   "dummy",           "delta_dummy",     "IS_FLAT",
      "IS_CONTIGUOUS", "orientation", "sensor_material", "sensor_thickness"};
  support::DetectorItems items;
  for (io::LineReader lines(list); lines.next();) {
    const std::vector<std::string_view>& words = lines.words();
    if (!names.contains(words[0])) continue;
    support::DetectorItem item;
    auto word = words.begin() + 1;
    for (double count = 1; word != words.end() && *word != ":"; ++word) {
      const double side = io::to_number(*word).value_or(0);
      count *= side;
      if (side < 1 || count > 1e4 || item.sides.size() == 6) lines.fail("expected a small shape");
      item.sides.push_back(static_cast<std::size_t>(side));
    }
    while (word != words.end() && ++word != words.end())
      item.values.push_back(io::to_number(*word).value_or(NAN));
    items[std::string(words[0])] = item;
  }
  std::filesystem::remove("detector.h5");
  support::save_detector("detector.h5", items);
  place_pixels(detector::resolve_calibration(Poni{.distance = 1, .detector_file = "detector.h5"},
                                             {}, {}, {}));
}

examples::Files detector_file_examples() {
  return {
      fmt::format("shape 2 : 2 1\nIS_FLAT : 0\norientation : 1\nmask 4 2 : 0 0 1\npixel_corners 4 "
                  "2 4 3 : {}\n",
                  fmt::join(support::even_corners(4, 2, {0.001, 0.002}).values, " ")),
      "pixel_size 2 : 1e-4 2e-4\ndarkcurrent 3 2 : 1 2\nflatfield 3 2 : 1 0\ndummy : "
      "-2\ndelta_dummy : 1.5\n"
      "IS_CONTIGUOUS : 0\nsensor_thickness : 1e-3\npixel_corners 3 2 6 3 : 0 1e-4 2e-4 3e-4 nan\n"};
}

}  // namespace fuzz
