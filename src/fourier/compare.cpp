#include <algorithm>
#include <cmath>

#include "fourier/fsc.hpp"
#include "runtime/fail.hpp"

namespace asterism {
namespace {

io::Map read_like(const std::string& name, const io::Map& model, const std::string& model_name) {
  io::Map map = io::read_map(name);
  if (map.box() != model.box()) {
    fail_input("{} has a box of {}; expected {}, like {}", name, map.box(), model.box(),
               model_name);
  }
  return map;
}

void apply_mask(const FscOptions& options, const io::Map& first, const io::Map& second) {
  const io::Map mask = read_like(options.mask, first, options.first);
  const io::Statistics range = io::statistics_of(mask.values());
  if (range.minimum < -0.01F || range.maximum > 1.01F || range.maximum <= 0) {
    fail_input("the mask {} runs from {} to {}; expected values from 0 to 1, not all 0",
               options.mask, range.minimum, range.maximum);
  }
  for (std::size_t i = 0; i < mask.values().size(); ++i) {
    first.values()[i] *= mask.values()[i];
    second.values()[i] *= mask.values()[i];
  }
}

// Xmipp writes 1 Å into every header, so that value gives way to any other.
double common_pixel_size(const FscOptions& options, const io::Map& first, const io::Map& second) {
  if (options.pixel_size) {
    if (!(*options.pixel_size > 0))
      fail_input("--angpix is {}; expected a positive number", *options.pixel_size);
    return *options.pixel_size;
  }
  const auto is_known = [](const io::Map& map) {
    return map.pixel_size() > 0 && map.pixel_size() != 1;
  };
  if (is_known(first) && is_known(second) &&
      std::abs(first.pixel_size() / second.pixel_size() - 1) > 0.01) {
    fail_input("{} has voxels of {:.4g} Å and {} of {:.4g} Å; --angpix compares them all the same",
               options.first, first.pixel_size(), options.second, second.pixel_size());
  }
  if (is_known(first)) return first.pixel_size();
  return is_known(second) ? second.pixel_size() : 1;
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

MapComparison compare_maps(Runtime& runtime, const FscOptions& options, const RunOptions& run) {
  std::vector<std::filesystem::path> inputs;
  for (const std::string& name : {options.first, options.second, options.mask}) {
    if (!name.empty()) inputs.push_back(io::parse_image_name(name).path);
  }
  runtime::check_outputs({{{options.table}, {options.plot}}}, inputs, run.overwrite);
  const io::Map first = io::read_map(options.first);
  // Both maps and both transforms.
  runtime.engine().require_memory(4.0 * static_cast<double>(first.values().size_bytes()),
                                  fmt::format("the FSC at a box of {}", first.box()));
  const io::Map second = read_like(options.second, first, options.first);
  const double pixel_size = common_pixel_size(options, first, second);
  if (!options.mask.empty()) apply_mask(options, first, second);

  MapComparison comparison{fourier::correlate_shells(runtime.engine(), first, second, pixel_size)};
  fit_voxels(first, second, comparison);

  const auto write = [](const std::filesystem::path& path, const std::string& text) {
    if (path.empty()) return;
    runtime::OutputFile file(path);
    file.write(text);
    file.commit();
  };
  write(options.table, fourier::format_fsc_table(comparison.fsc));
  write(options.plot,
        fourier::draw_fsc(comparison.fsc, std::filesystem::path(options.first).filename()));
  return comparison;
}

}  // namespace asterism
