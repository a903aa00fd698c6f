#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/log.hpp"
#include "cryo/maps/fsc.hpp"
#include "pipeline/arrays.hpp"

namespace asterism {
namespace {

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

io::Map read_like(const Input& input, const io::Map& model, const Input& model_input) {
  io::Map map = read_cube(input);
  if (map.box() != model.box()) {
    fail_input("{} has a box of {}; expected {}, like {}", input.name, map.box(), model.box(),
               model_input.name);
  }
  return map;
}

// Xmipp writes 1 Å into every header, so that value says nothing.
double stated_pixel_size(const io::Map& map) {
  return io::is_stated_pixel_size(map.pixel_size()) ? map.pixel_size() : 0;
}

bool is_elsewhere(const io::Map& map, const io::Map& model) {
  return map.origin && model.origin &&
         !std::ranges::equal(*map.origin, *model.origin,
                             [](float a, float b) { return std::abs(a - b) < 0.25F; });
}

std::string describe_origins(const std::string& name, const io::Map& map,
                             const std::string& model_name, const io::Map& model) {
  return fmt::format("{} has its origin at ({:g}) voxels and {} at ({:g})", name,
                     fmt::join(map.origin.value(), ", "), model_name,
                     fmt::join(model.origin.value(), ", "));
}

io::Map read_mask(const FscOptions& options, const io::Map& first, double pixel_size) {
  io::Map mask = read_like(options.mask, first, options.first);
  const io::Statistics range = io::statistics_of(mask.values());
  if (range.minimum < -0.01F || range.maximum > 1.01F || range.maximum <= 0) {
    fail_input("the mask {} runs from {} to {}; expected values from 0 to 1, not all 0",
               options.mask.name, range.minimum, range.maximum);
  }
  const double own = stated_pixel_size(mask);
  if (!options.pixel_size && own > 0 && pixel_size > 0 && std::abs(own / pixel_size - 1) > 0.01) {
    fail_input(
        "the mask {} has a pixel size of {:.4g} Å and the maps {:.4g} Å; resample it, or give "
        "`pixel_size` if only a header is wrong",
        options.mask.name, own, pixel_size);
  }
  if (!options.ignore_origin && is_elsewhere(mask, first)) {
    fail_input("the mask {}; resample it, or give `ignore_origin` if only a header is wrong",
               describe_origins(options.mask.name, mask, options.first.name, first));
  }
  return mask;
}

/// 0 if nothing gives it.
double common_pixel_size(const FscOptions& options, const io::Map& first, const io::Map& second) {
  if (options.pixel_size) {
    if (!(*options.pixel_size > 0))
      fail_input("`pixel_size` is {}; expected a positive number", *options.pixel_size);
    return *options.pixel_size;
  }
  const double a = stated_pixel_size(first);
  const double b = stated_pixel_size(second);
  if (a > 0 && b > 0 && std::abs(a / b - 1) > 0.01) {
    fail_input(
        "{} has voxels of {:.4g} Å and {} of {:.4g} Å; `pixel_size` compares them all the same",
        options.first.name, a, options.second.name, b);
  }
  return a > 0 ? a : b;
}

void fit_voxels(const io::Map& first, const io::Map& second, MapComparison& comparison) {
  const int origin = first.box() / 2;
  const double radius = std::max(first.box() / 2.0 - 2, 1.0);
  double count = 0, a = 0, b = 0, aa = 0, bb = 0, ab = 0;
  std::size_t i = 0;
  for (int z = -origin; z < first.box() - origin; ++z) {
    for (int y = -origin; y < first.box() - origin; ++y) {
      for (int x = -origin; x < first.box() - origin; ++x, ++i) {
        if (x * x + y * y + z * z > radius * radius) continue;
        const double p = first.values()[i];
        const double q = second.values()[i];
        count += 1;
        a += p;
        b += q;
        aa += p * p;
        bb += q * q;
        ab += p * q;
      }
    }
  }
  aa -= a * a / count;
  bb -= b * b / count;
  ab -= a * b / count;
  comparison.correlation = aa > 0 && bb > 0 ? ab / std::sqrt(aa * bb) : 0;
  comparison.scale = bb > 0 ? ab / bb : 0;
}

}  // namespace

MapComparison compare_maps(Runtime& runtime, const FscOptions& given, const RunOptions& run) {
  FscOptions options = given;
  std::vector<std::filesystem::path> inputs;
  for (const auto& [map, option] : {std::pair(&options.first, "`first`"),
                                    {&options.second, "`second`"},
                                    {&options.mask, "`mask`"}}) {
    if (map->array) {
      map->name = option;
    } else if (!map->empty()) {
      inputs.push_back(io::parse_map_name(map->name).path);
    }
  }
  check_outputs({{{options.table}, {options.plot}}}, inputs, run.overwrite);
  const io::Map first = read_cube(options.first);
  // Both maps and both transforms; with a mask, that and two maps with random phases too.
  runtime.engine().require_memory(
      (options.mask.empty() ? 4.0 : 7.0) * static_cast<double>(first.values().size_bytes()),
      fmt::format("the FSC at a box of {}", first.box()));
  const io::Map second = read_like(options.second, first, options.first);
  const double pixel_size = common_pixel_size(options, first, second);
  if (pixel_size == 0) {
    log(run, LogLevel::info,
        "the headers give no pixel size, or the 1 Å that stands for none; give it with "
        "`pixel_size`");
  }
  if (!options.ignore_origin && is_elsewhere(second, first)) {
    log(run, LogLevel::warning, "{}; they are compared voxel by voxel all the same",
        describe_origins(options.second.name, second, options.first.name, first));
  }

  MapComparison comparison{options.mask.empty()
                               ? cryo::correlate_shells(runtime.engine(), first, second, pixel_size)
                               : cryo::correlate_within_mask(runtime.engine(), run, first, second,
                                                             read_mask(options, first, pixel_size),
                                                             pixel_size, options.force_mask)};
  fit_voxels(first, second, comparison);

  const auto write = [](const std::filesystem::path& path, const std::string& text) {
    if (path.empty()) return;
    OutputFile file(path);
    file.write(text);
    file.commit();
  };
  write(options.table, cryo::format_fsc_table(comparison.fsc));
  write(options.plot,
        cryo::draw_fsc(comparison.fsc, std::filesystem::path(options.first.name).filename()));
  return comparison;
}

}  // namespace asterism
