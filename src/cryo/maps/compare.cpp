#include <algorithm>
#include <cmath>

#include "base/log.hpp"
#include "cryo/maps/fsc.hpp"
#include "cryo/maps/map_inputs.hpp"
#include "cryo/maps/map_outputs.hpp"

namespace asterism {
namespace {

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
  RunOptions without_preview = run;
  without_preview.preview.clear();
  cryo::MapOutputs outputs(
      {{{options.table}, {options.plot}}},
      cryo::name_maps(
          {{&options.first, "`first`"}, {&options.second, "`second`"}, {&options.mask, "`mask`"}}),
      without_preview);
  const runtime::Engine& engine = runtime.engine();
  const cryo::NamedMap first(options.first, options.pixel_size);
  // Both maps and both transforms; with a mask, that and two maps with random phases too.
  engine.require_memory(
      (options.mask.empty() ? 4.0 : 7.0) * static_cast<double>(first.map.values().size_bytes()),
      fmt::format("the FSC at a box of {}", first.map.box()));
  const cryo::NamedMap second = first.read_partner(options.second);
  const cryo::HeaderOverrides overrides{options.pixel_size, options.ignore_origin};
  const double pixel_size = common_pixel_size(first, second, overrides);
  if (pixel_size == 0) {
    log(run, LogLevel::info,
        "the headers give no pixel size, or the 1 Å that stands for none; give it with "
        "`pixel_size`");
  }
  if (const std::string offset = second.describe_offset_from(first);
      !options.ignore_origin && !offset.empty())
    log(run, LogLevel::warning, "{}; they are compared voxel by voxel all the same", offset);

  MapComparison comparison{cryo::correlate_shells(engine, first.map, second.map, pixel_size)};
  if (!options.mask.empty()) {
    const io::Map mask = read_mask(options.mask, first, pixel_size, overrides);
    comparison.fsc = judge_mask(
        run, cryo::correlate_within_mask(engine, first.map, second.map, mask, comparison.fsc),
        options.force_mask);
    first.map.multiply_by(mask);
    second.map.multiply_by(mask);
  }
  fit_voxels(first.map, second.map, comparison);

  if (!options.table.empty()) outputs.write(options.table, cryo::format_fsc_table(comparison.fsc));
  if (!options.plot.empty()) {
    const std::filesystem::path title = std::filesystem::path(options.first.name).filename();
    outputs.write(options.plot, io::draw({cryo::chart_of(comparison.fsc, title)}));
  }
  outputs.commit(first.map);
  return comparison;
}

}  // namespace asterism
