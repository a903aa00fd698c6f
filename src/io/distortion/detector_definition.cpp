#include "io/distortion/detector_definition.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "io/hdf5/hdf5_array.hpp"
#include "io/stacks/hdf5_frames.hpp"

namespace asterism::io {
namespace {

/// A table of four corners for this many takes 1.5 GiB.
constexpr std::uint64_t most_tabled_pixels = std::uint64_t{1} << 25U;

/// The NXdetector of a file's latest entry.
class DetectorGroup {
 public:
  explicit DetectorGroup(const std::filesystem::path& path) : file_(path) {
    std::string latest;
    for (const std::string& entry : file_.groups_in("/")) {
      const std::string time = file_.text(entry + "/start_time");
      for (const std::string& instrument : file_.groups_in(entry)) {
        for (const std::string& group : file_.groups_in(instrument)) {
          if (file_.attribute(group, "NX_class") != "NXdetector") continue;
          if (!group_.empty() && time <= latest) continue;
          group_ = group;
          latest = time;
        }
      }
    }
    if (group_.empty())
      fail_input("{} has no NXdetector; expected a detector that pyFAI has saved", path.string());
  }

  [[nodiscard]] bool has(const char* item) const { return file_.has_link(path_of(item)); }
  [[nodiscard]] std::string name_of(const char* item) const { return file_.name_of(path_of(item)); }
  [[nodiscard]] std::string text(const char* item) const { return file_.text(path_of(item)); }
  [[nodiscard]] std::vector<hsize_t> sides(const char* item) const {
    return file_.shape_of(path_of(item));
  }

  /// Nothing if the item is absent.
  template <std::size_t count>
  [[nodiscard]] std::optional<std::array<double, count>> numbers(const char* item, double least,
                                                                 double most) const {
    if (!has(item)) return std::nullopt;
    const std::vector<double> found = read_hdf5_numbers(file_, path_of(item));
    const auto is_in_range = [&](double value) { return value >= least && value <= most; };
    if (found.size() != count || !std::ranges::all_of(found, is_in_range)) {
      fail_input("{} is {:.60}; expected {} from {} to {}", name_of(item),
                 fmt::to_string(fmt::join(found, ", ")), count == 1 ? "a number" : "two numbers",
                 least, most);
    }
    std::array<double, count> values{};
    std::ranges::copy(found, values.begin());
    return values;
  }

  [[nodiscard]] double number(const char* item, double least, double most, double absent) const {
    return numbers<1>(item, least, most).value_or(std::array{absent})[0];
  }

  /// Of a detector of that shape, with these further sides.
  [[nodiscard]] PixelTable<float> table(const char* item, std::array<int, 2> shape,
                                        std::vector<hsize_t> further = {}) const {
    if (!has(item)) return {};
    const std::shared_ptr<const Hdf5Array> array = open_hdf5_array(file_, path_of(item));
    const std::vector<hsize_t> found = sides(item);
    PixelTable<float> table;
    bool fits = found.size() == 2 + further.size() &&
                std::equal(further.begin(), further.end(), found.begin() + 2);
    for (std::size_t axis = 0; fits && axis < 2; ++axis) {
      const auto side = static_cast<int>(std::min<hsize_t>(found[axis], longest_side + 1));
      table.binning[axis] = side / shape[axis];
      fits =
          side >= shape[axis] && side <= longest_side && side / table.binning[axis] == shape[axis];
    }
    if (!fits) {
      further.insert(further.begin(), shape.begin(), shape.end());
      fail_input("{} has the shape {}; expected {}", name_of(item), fmt::join(found, " x "),
                 fmt::join(further, " x "));
    }
    if (found[0] * found[1] > most_tabled_pixels) {
      fail_input("{} has {} x {} pixels; expected at most {}", name_of(item), found[0], found[1],
                 most_tabled_pixels);
    }
    table.columns = found[1];
    for (const hsize_t side : further) table.values_per_pixel *= side;
    const std::size_t count = found[0] * found[1] * table.values_per_pixel;
    // A mask may be saved sparsely.
    const std::string fault = array->presence({0, count}).fault;
    if (!fault.empty() && std::string_view(item) != "mask")
      fail_input("some or all of {} {}, so it would read as zeros", name_of(item), fault);
    table.values.resize(count);
    if (!array->read(0, PixelBuffer::of(table.values)))
      fail_input("{} is damaged: its compressed data do not unpack", name_of(item));
    return table;
  }

 private:
  [[nodiscard]] std::string path_of(const char* item) const { return group_ + "/" + item; }

  Hdf5File file_;
  std::string group_;
};

std::array<int, 2> shape_in(const DetectorGroup& group) {
  const auto whole = [](auto sides) {
    return std::array{static_cast<int>(sides[0]), static_cast<int>(sides[1])};
  };
  if (const auto shape = group.numbers<2>("shape", 1, longest_side)) return whole(*shape);
  for (const char* item : {"pixel_corners", "mask", "darkcurrent", "flatfield"}) {
    const std::vector<hsize_t> sides = group.sides(item);
    const auto is_side = [](hsize_t side) { return side >= 1 && side <= longest_side; };
    if (sides.size() >= 2 && is_side(sides[0]) && is_side(sides[1])) return whole(sides);
  }
  if (const auto shape = group.numbers<2>("max_shape", 1, longest_side)) return whole(*shape);
  fail_input("{} is missing; expected a detector that pyFAI has saved", group.name_of("shape"));
}

// A byte for each pixel, which is 1 if any of its values is bad.
template <class IsBad>
PixelTable<std::uint8_t> mask_from(const PixelTable<float>& table, IsBad is_bad) {
  PixelTable<std::uint8_t> mask{{}, table.columns, 1, table.binning};
  mask.values.resize(table.values.size() / table.values_per_pixel);
  for (const float* first = table.values.data(); std::uint8_t & bad : mask.values) {
    bad = std::any_of(first, first + table.values_per_pixel, is_bad) ? 1 : 0;
    first += table.values_per_pixel;
  }
  return mask;
}

void read_corners(const DetectorGroup& group, DetectorDefinition& detector) {
  const std::vector<hsize_t> sides = group.sides("pixel_corners");
  const hsize_t corners = sides.size() == 4 && sides[2] == 6 ? 6 : 4;
  detector.corners = group.table("pixel_corners", detector.shape, {corners, 3});
  if (detector.has_hexagons() && detector.corners.binning != std::array{1, 1})
    fail_input("{} has hexagons, and the detector is binned; expected no binning",
               group.name_of("pixel_corners"));
  const auto is_nowhere = [](float metres) { return !std::isfinite(metres); };
  detector.unplaced = mask_from(detector.corners, is_nowhere);
  std::ranges::replace_if(detector.corners.values, is_nowhere, 0.0F);
  detector.is_flat = group.number("IS_FLAT", 0, 1, 1) != 0;
  detector.is_contiguous = group.number("IS_CONTIGUOUS", 0, 1, 1) != 0;
}

std::vector<float> read_image(const DetectorGroup& group, const char* item,
                              std::array<int, 2> shape) {
  PixelTable<float> image = group.table(item, shape);
  if (image.binning != std::array{1, 1}) {
    fail_input("{} has the shape {}; expected {}", group.name_of(item),
               fmt::join(group.sides(item), " x "), fmt::join(shape, " x "));
  }
  return std::move(image.values);
}

}  // namespace

DetectorDefaults read_detector_defaults(const std::filesystem::path& path) {
  const DetectorGroup group(path);
  const auto orientation = static_cast<int>(group.number("orientation", 0, 4, 0));
  return {orientation == 0 ? 3 : orientation, group.text("sensor_material"),
          group.number("sensor_thickness", 0, 1, 0)};
}

DetectorDefinition read_detector_definition(const std::filesystem::path& path) {
  const DetectorGroup group(path);
  DetectorDefinition detector{shape_in(group), group.numbers<2>("pixel_size", 1e-9, 1)};
  read_corners(group, detector);
  detector.mask = mask_from(group.table("mask", detector.shape), [](float v) { return v != 0; });
  detector.dark = read_image(group, "darkcurrent", detector.shape);
  detector.flat = read_image(group, "flatfield", detector.shape);
  for (float& response : detector.flat) response = response > 0 ? response : NAN;
  if (const auto dummy = group.numbers<1>("dummy", -HUGE_VAL, HUGE_VAL)) {
    const double reach = group.number("delta_dummy", 0, HUGE_VAL, 0);
    detector.dummy = {(*dummy)[0] - reach, (*dummy)[0] + reach};
  }
  return detector;
}

}  // namespace asterism::io
