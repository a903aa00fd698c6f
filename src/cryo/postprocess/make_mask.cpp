#include <algorithm>
#include <cmath>

#include "base/log.hpp"
#include "base/options.hpp"
#include "cryo/maps/map_inputs.hpp"
#include "cryo/maps/map_names.hpp"
#include "cryo/maps/map_outputs.hpp"
#include "cryo/postprocess/masks.hpp"

namespace asterism {
namespace cryo {
namespace {

const OutputKind mask_kind{"a mask", {"Asterism mask:"}};

void check_mask_options(const MaskOptions& o) {
  check_ranges_of(o);
  const auto partners = std::ranges::count(
      std::array{&o.and_map, &o.or_map, &o.and_not_map, &o.or_not_map}, false, &Input::empty);
  refuse_if(o.input.empty() != o.box.has_value(),
            "give either `input`, or `box` for a spherical mask");
  refuse_if(!o.output.empty() && o.into.make, "`output` and `into` both say where the mask goes");
  refuse_if(partners > 1, "give only one of `and_map`, `or_map`, `and_not_map` and `or_not_map`");
  refuse_if(!o.helix && o.helix_share != MaskOptions().helix_share, "`helix_share` needs `helix`");
  if (o.box) {
    refuse_if(partners > 0 || o.recipe.low_pass > 0 || o.recipe.threshold ||
                  o.recipe.extension.value_or(0) != 0,
              "a spherical mask has no second map, `recipe.low_pass`, `recipe.threshold` or "
              "`recipe.extension`");
    refuse_if(o.outer_radius.value_or(unbounded) <= o.inner_radius,
              "`outer_radius` must be greater than `inner_radius`");
  } else {
    refuse_if(o.inner_radius != 0 || o.outer_radius || o.centre_x != 0 || o.centre_y != 0 ||
                  o.centre_z != 0,
              "radii and a centre belong to a spherical mask, which `box` makes");
  }
}

/// Calls `body` with each voxel and its place from the origin.
template <class Body>
void for_each_voxel(const runtime::Engine& engine, const io::Map& map, const Body& body) {
  const int origin = map.box() / 2;
  engine.parallel_for(map.side(), [&](std::size_t z) {
    for (std::size_t y = 0; y < map.side(); ++y) {
      for (int x = -origin; float& value : map.row(z, y))
        body(value, x++, static_cast<int>(y) - origin, static_cast<int>(z) - origin);
    }
  });
}

io::Map make_sphere(const runtime::Engine& engine, const MaskOptions& o, MaskRecipe& recipe) {
  recipe = {0, 0, 0, o.recipe.soft_edge.value_or(6)};
  const double width = recipe.soft_edge.value();
  const double outer = o.outer_radius.value_or(o.box.value() / 2.0 - width);
  io::Map mask(o.box.value(), o.pixel_size.value_or(0));
  for_each_voxel(engine, mask, [&](float& value, int x, int y, int z) {
    const double radius = std::hypot(x - o.centre_x, y - o.centre_y, z - o.centre_z);
    const double outside = std::max(o.inner_radius - radius, radius - outer);
    value = width == 0 && radius == outer ? 0 : static_cast<float>(soft_edge_at(outside, width));
  });
  return mask;
}

void combine(const MaskOptions& o, const NamedMap& input, double threshold) {
  for (const Input* partner : {&o.and_map, &o.or_map, &o.and_not_map, &o.or_not_map}) {
    if (partner->empty()) continue;
    const bool needs_both = partner == &o.and_map || partner == &o.and_not_map;
    const bool is_negated = partner == &o.and_not_map || partner == &o.or_not_map;
    const NamedMap other_map = input.read_partner(*partner);
    check_same_grid(input, other_map, {o.pixel_size, o.ignore_origin});
    const std::span<float> own = input.map.values();
    std::ranges::transform(own, other_map.map.values(), own.begin(),
                           [&](float first, float other) -> float {
                             const bool second = (other >= threshold) != is_negated;
                             return needs_both ? first > 0 && second : first > 0 || second;
                           });
  }
}

io::Map make_from_map(const runtime::Engine& engine, const MaskOptions& o, MaskRecipe& recipe) {
  NamedMap input(o.input, o.pixel_size);
  engine.require_memory(3.5 * static_cast<double>(input.map.values().size_bytes()),
                        fmt::format("a mask at a box of {}", input.map.box()));
  const double pixel_size = o.pixel_size.value_or(input.stated_pixel_size());
  recipe = prepare_for_mask(engine, input.map, pixel_size, o.recipe);
  binarise(input.map, recipe.threshold.value(), input.name);
  combine(o, input, recipe.threshold.value());
  grow_mask(engine, input.map, recipe);
  if (o.pixel_size) input.map.set_pixel_size(pixel_size);
  return std::move(input.map);
}

}  // namespace
}  // namespace cryo

MaskResult make_mask(Runtime& runtime, const MaskOptions& given, const RunOptions& run) {
  using namespace cryo;
  MaskOptions o = given;
  check_mask_options(o);
  const io::ImageName name = o.output.empty() ? io::ImageName() : io::parse_image_name(o.output);
  MapOutputs outputs({{plan_derived_file(name.path, mask_kind)}},
                     name_maps({{&o.input, "`input`"},
                                {&o.and_map, "`and_map`"},
                                {&o.or_map, "`or_map`"},
                                {&o.and_not_map, "`and_not_map`"},
                                {&o.or_not_map, "`or_not_map`"}}),
                     run);
  const runtime::Engine& engine = runtime.engine();
  if (o.box) engine.require_memory(std::pow(*o.box, 3) * sizeof(float), "a mask of this `box`");

  MaskResult result;
  const io::Map mask =
      o.box ? make_sphere(engine, o, result.recipe) : make_from_map(engine, o, result.recipe);
  if (o.helix || o.invert) {
    for_each_voxel(engine, mask, [&](float& value, int, int, int z) {
      if (o.helix) {
        value *= static_cast<float>(soft_edge_at(std::abs(z) - o.helix_share * mask.box() / 2,
                                                 result.recipe.soft_edge.value()));
      }
      if (o.invert) value = 1 - value;
    });
  }
  result.box = mask.box();
  result.pixel_size =
      o.pixel_size || io::is_stated_pixel_size(mask.pixel_size()) ? mask.pixel_size() : 0;
  result.share = share_within(mask);
  const std::string description = o.box ? "a sphere" : describe_recipe(result.recipe);
  log(run, LogLevel::info, "{}; the mask covers {:.1f} % of the box", description,
      100 * result.share);
  if (result.share == 0 || result.share == 1)
    log(run, LogLevel::warning, "the mask is {}", result.share == 0 ? "empty" : "the whole box");

  if (o.output.empty()) {
    result.values = hand_over(mask, o.into, "`into`");
  } else {
    outputs.write(name, mask, "mask: " + description);
  }
  outputs.commit(mask);
  return result;
}

}  // namespace asterism
