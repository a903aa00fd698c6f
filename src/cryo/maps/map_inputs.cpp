#include "cryo/maps/map_inputs.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "io/codecs/gzip_file.hpp"
#include "io/images/mrc.hpp"
#include "pipeline/arrays.hpp"

namespace asterism::cryo {
namespace {

void check_cubic_voxels(const std::string& name) {
  const io::ImageName parsed = io::parse_map_name(name);
  if (parsed.format != io::ImageFormat::mrc) return;
  io::ImageHeader header{};
  io::GzipFile(parsed.path).read_at(0, header);
  if (const std::optional<io::MrcVoxel> voxel = io::uneven_voxel_of(header)) {
    fail_input(
        "{} has voxels of {:.4g} Å at angles of {:.4g} degrees; expected cubes, so resample it, or "
        "give `pixel_size` if only the header is wrong",
        name, fmt::join(voxel->sides, " x "), fmt::join(voxel->angles, ", "));
  }
}

io::Map read_cube(const Input& input) {
  if (!input.array) return io::read_map(input.name);
  const Sides& sides = input.array->sides;
  const io::StridedImages sections = pipeline::images_of(*input.array, input.name);
  if (sections.width < 2 || sections.height != sections.width || sections.count != sections.width)
    fail_input("{} has the sides {}; expected a cube", input.name, fmt::join(sides, " x "));
  io::Map map(sections.width, 0);
  for (std::size_t z = 0; z < map.side(); ++z) {
    pipeline::read_rows(sections, static_cast<int>(z), 0, io::PixelBuffer::of(map.section(z)));
  }
  io::check_finite(map, input.name);
  return map;
}

}  // namespace

std::vector<std::filesystem::path> name_maps(
    std::initializer_list<std::pair<Input*, const char*>> maps) {
  std::vector<std::filesystem::path> paths;
  for (const auto& [map, option] : maps) {
    if (map->array) {
      map->name = option;
    } else if (!map->empty()) {
      paths.push_back(io::parse_map_name(map->name).path);
    }
  }
  return paths;
}

NamedMap::NamedMap(const Input& input, std::optional<double> given_pixel_size)
    : name(input.name), map(read_cube(input)), given_pixel_size_(given_pixel_size) {
  if (!input.array && !given_pixel_size) check_cubic_voxels(name);
}

NamedMap NamedMap::read_partner(const Input& input) const {
  NamedMap partner(input, given_pixel_size_);
  if (partner.map.box() != map.box()) {
    fail_input("{} has a box of {}; expected {}, like {}", input.name, partner.map.box(), map.box(),
               name);
  }
  return partner;
}

double NamedMap::stated_pixel_size() const {
  return io::is_stated_pixel_size(map.pixel_size()) ? map.pixel_size() : 0;
}

std::string NamedMap::describe_offset_from(const NamedMap& other) const {
  if (!map.origin || !other.map.origin ||
      std::ranges::equal(*map.origin, *other.map.origin,
                         [](float a, float b) { return std::abs(a - b) < 0.25F; }))
    return "";
  return fmt::format("{} has its origin at ({:g}) voxels and {} at ({:g})", name,
                     fmt::join(*map.origin, ", "), other.name, fmt::join(*other.map.origin, ", "));
}

double common_pixel_size(const NamedMap& first, const NamedMap& second,
                         const HeaderOverrides& overrides) {
  if (overrides.pixel_size) {
    if (!(*overrides.pixel_size > 0))
      fail_input("`pixel_size` is {}; expected a positive number", *overrides.pixel_size);
    return *overrides.pixel_size;
  }
  const double a = first.stated_pixel_size();
  const double b = second.stated_pixel_size();
  if (a > 0 && b > 0 && std::abs(a / b - 1) > 0.01) {
    fail_input("{} has voxels of {:.4g} Å and {} of {:.4g} Å; `pixel_size` takes them all the same",
               first.name, a, second.name, b);
  }
  return a > 0 ? a : b;
}

void check_same_grid(const NamedMap& first, const NamedMap& second,
                     const HeaderOverrides& overrides) {
  common_pixel_size(first, second, overrides);
  const std::string offset = second.describe_offset_from(first);
  if (!overrides.ignore_origin && !offset.empty())
    fail_input("{}; give `ignore_origin` if only a header is wrong", offset);
}

io::Map read_mask(const Input& input, const NamedMap& masked, double pixel_size,
                  const HeaderOverrides& overrides) {
  NamedMap mask = masked.read_partner(input);
  const io::Statistics range = io::statistics_of(mask.map.values());
  if (range.minimum < -0.01F || range.maximum > 1.01F || range.maximum <= 0) {
    fail_input("the mask {} runs from {} to {}; expected values from 0 to 1, not all 0", mask.name,
               range.minimum, range.maximum);
  }
  const double own = mask.stated_pixel_size();
  if (!overrides.pixel_size && own > 0 && pixel_size > 0 && std::abs(own / pixel_size - 1) > 0.01) {
    fail_input(
        "the mask {} has a pixel size of {:.4g} Å and the maps {:.4g} Å; resample it, or give "
        "`pixel_size` if only a header is wrong",
        mask.name, own, pixel_size);
  }
  const std::string offset = mask.describe_offset_from(masked);
  if (!overrides.ignore_origin && !offset.empty()) {
    fail_input("the mask {}; resample it, or give `ignore_origin` if only a header is wrong",
               offset);
  }
  return std::move(mask.map);
}

}  // namespace asterism::cryo
