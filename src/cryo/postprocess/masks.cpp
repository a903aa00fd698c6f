#include "cryo/postprocess/masks.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/checks.hpp"
#include "base/maths/quantile.hpp"
#include "cryo/postprocess/distances.hpp"
#include "cryo/postprocess/radial_filter.hpp"

namespace asterism::cryo {
namespace {

// In Å.
constexpr double usual_extension = 5;
constexpr double usual_soft_edge = 10;

/// Calls `body` with each row's voxels inside the inscribed sphere, and with the whole row.
template <class Body>
void for_each_chord(const io::Map& map, std::size_t step, const Body& body) {
  const int origin = map.box() / 2;
  for (std::size_t z = 0; z < map.side(); z += step) {
    for (std::size_t y = 0; y < map.side(); y += step) {
      const double left = origin * origin - std::pow(static_cast<int>(z) - origin, 2) -
                          std::pow(static_cast<int>(y) - origin, 2);
      const int half = left > 0 ? static_cast<int>(std::ceil(std::sqrt(left))) : 0;
      const std::span<float> row = map.row(z, y);
      body(std::span(row.begin() + std::min(origin - half + 1, origin + half),
                     row.begin() + origin + half),
           row);
    }
  }
}

/// Otsu's: the split of sorted values that has the greatest variance between its two parts.
double best_split(const std::vector<float>& sorted) {
  const double total = std::reduce(sorted.begin(), sorted.end(), 0.0);
  const auto all = static_cast<double>(sorted.size());
  std::pair<double, double> best{0, sorted.back()};
  double below = 0;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    below += sorted[i - 1];
    const auto count = static_cast<double>(i);
    const double gap = (total - below) / (all - count) - below / count;
    best = std::max(best, {count * (all - count) * gap * gap, sorted[i]});
  }
  return best.second;
}

// Otsu's threshold lies at the surface of the firm parts. Weaker parts join as far as they stand
// clear of the solvent's noise.
double choose_threshold(const io::Map& map) {
  const std::size_t step = std::max<std::size_t>(1, map.side() / 64);
  std::vector<float> values;
  for_each_chord(map, step, [&](std::span<const float> chord, auto) {
    for (std::size_t x = 0; x < chord.size(); x += step) values.push_back(chord[x]);
  });
  const double usual = quantile(values, 0.5);
  refuse_if(usual - quantile(values, 0.001) > 2 * (quantile(values, 0.999) - usual),
            "the map's density is negative, so no mask follows from it; reconstruct it with the "
            "images inverted, or give a mask or `recipe.threshold`");
  std::ranges::sort(values);
  const double surface = best_split(values);
  values.erase(std::ranges::lower_bound(values, surface), values.end());
  refuse_if(values.empty(), "the map is flat, so no mask follows from it");
  const double solvent = quantile(values, 0.5);
  const double noise = solvent - quantile(values, 0.16);
  return std::clamp(solvent + 4 * noise, std::lerp(solvent, surface, 0.3), surface);
}

}  // namespace

MaskRecipe prepare_for_mask(const runtime::Engine& engine, const io::Map& map, double pixel_size,
                            MaskRecipe recipe) {
  refuse_if(pixel_size == 0 && (recipe.low_pass != 0 || !recipe.extension || !recipe.soft_edge),
            "the header gives no pixel size, or the 1 Å that stands for none, and the mask needs "
            "one; give it with `pixel_size`");
  const auto in_voxels = [&](double length, double least) {
    return std::clamp(std::round(length / pixel_size), least, longest_mask_distance);
  };
  if (!recipe.low_pass) recipe.low_pass = usual_low_pass(pixel_size);
  if (!recipe.extension) recipe.extension = in_voxels(usual_extension, 2);
  if (!recipe.soft_edge) recipe.soft_edge = in_voxels(usual_soft_edge, 5);
  if (*recipe.low_pass > 0) {
    filter_radially({engine.loop(), map.values(), map.box()},
                    low_pass_table(map.box(), map.box() * pixel_size / *recipe.low_pass, 2), map);
  }
  if (recipe.threshold) return recipe;
  recipe.threshold = choose_threshold(map);
  for_each_chord(map, 1, [](std::span<float> chord, std::span<float> row) {
    constexpr float lowest = std::numeric_limits<float>::lowest();
    std::fill(row.data(), chord.data(), lowest);
    std::fill(chord.data() + chord.size(), row.data() + row.size(), lowest);
  });
  return recipe;
}

void binarise(const io::Map& map, double threshold, std::string_view name) {
  const float densest = io::statistics_of(map.values()).maximum;
  if (densest < threshold) {
    fail_input("no voxel of {} reaches the `recipe.threshold` of {:.6g}; the densest has {:.6g}",
               name, threshold, densest);
  }
  for (float& value : map.values()) value = value >= threshold ? 1 : 0;
}

double soft_edge_at(double distance, double width) {
  if (distance <= 0) return 1;
  return distance < width ? 0.5 + 0.5 * std::cos(std::numbers::pi * distance / width) : 0;
}

void grow_mask(const runtime::Engine& engine, const io::Map& mask, const MaskRecipe& recipe) {
  const double extension = recipe.extension.value();
  const double width = recipe.soft_edge.value();
  if (extension != 0) {
    const float source = extension > 0 ? 1 : 0;
    replace_by_distance(engine, mask, source, std::abs(extension), [&](double distance) {
      return distance < std::abs(extension) ? source : 1 - source;
    });
  }
  if (width > 0) {
    replace_by_distance(engine, mask, 1, width, [&](double distance) {
      return static_cast<float>(soft_edge_at(distance, width));
    });
  }
}

double share_within(const io::Map& mask) {
  const auto inside = std::ranges::count_if(mask.values(), [](float v) { return v > 0.5F; });
  return static_cast<double>(inside) / static_cast<double>(mask.values().size());
}

std::string describe_recipe(const MaskRecipe& recipe) {
  return fmt::format(
      "{}threshold {:.4g}, extended by {:g} voxels, soft edge of {:g}",
      recipe.low_pass > 0 ? fmt::format("filtered to {:g} A, ", *recipe.low_pass) : "",
      recipe.threshold.value(), recipe.extension.value(), recipe.soft_edge.value());
}

}  // namespace asterism::cryo
