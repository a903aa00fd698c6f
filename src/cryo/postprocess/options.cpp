#include "base/options.hpp"

#include "asterism/postprocess.hpp"
#include "cryo/postprocess/masks.hpp"

namespace asterism {
namespace {

constexpr ValueRange map_pixel_sizes{1e-3, 1e6};

/// RELION's two programs spell these differently.
void add_recipe(TableBuilder& table, MaskRecipe& o, const std::array<std::string_view, 4>& flags) {
  constexpr double longest = cryo::longest_mask_distance;
  table.add("recipe.low_pass", flags[0], &o.low_pass,
            "Filter the map to this resolution first; 0 leaves it as it is",
            {.unit = "Å", .range = {{0}}, .otherwise = "15, or 4 voxels if that is more"});
  table.add("recipe.threshold", flags[1], &o.threshold, "The least density inside the mask",
            {.range = {{-1e30, 1e30}}, .otherwise = "from the map's histogram"});
  table.add("recipe.extension", flags[2], &o.extension,
            "Grow the mask by this much, or shrink it if this is negative",
            {.unit = "voxels", .range = {{-longest, longest}}, .otherwise = "5 Å, and at least 2"});
  table.add("recipe.soft_edge", flags[3], &o.soft_edge, "The width of its cosine edge",
            {.unit = "voxels", .range = {{0, longest}}, .otherwise = "10 Å, and at least 5"});
}

}  // namespace

OptionTable options_of(MaskOptions& o) {
  constexpr ValueRange place{-1e5, 1e5};
  TableBuilder table;
  table.heading("Files");
  table.add("input", "-i,--input", &o.input, "A cubic map, MRC or Spider, which may end in .gz");
  table.add("output", "-o,--output", &o.output, "The mask: .mrc or .vol");
  table.add("pixel_size", "--angpix", &o.pixel_size, "The pixel size",
            {.unit = "Å", .range = map_pixel_sizes, .otherwise = "from the header"});
  table.heading("Shape");
  add_recipe(table, o.recipe,
             {"--lowpass", "--ini_threshold", "--extend_inimask", "--width_soft_edge"});
  table.add("and_map", "--and", &o.and_map, "Keep only where this map is above the threshold too");
  table.add("or_map", "--or", &o.or_map, "Add where this map is above the threshold");
  table.add("and_not_map", "--and_not", &o.and_not_map,
            "Keep only where this map is below the threshold");
  table.add("or_not_map", "--or_not", &o.or_not_map, "Add where this map is below the threshold");
  table.add("ignore_origin", "--ignore-origin", &o.ignore_origin,
            "Take that map voxel by voxel, wherever its header puts it");
  table.add("helix", "--helix", &o.helix, "Keep only the middle of the box along z");
  table.add("helix_share", "--z_percentage", &o.helix_share, "The share of the box that it keeps",
            {.range = {{1e-3, 1}}, .reminder = "as a fraction of 1"});
  table.add("invert", "--invert", &o.invert, "Write 1 minus the mask");
  table.heading("A sphere, in place of an input");
  table.add("box", "--box_size", &o.box, "Make a spherical mask in a box of this size",
            {.range = {{2, 4096}}});
  table.add("inner_radius", "--inner_radius", &o.inner_radius, "The radius of its hollow",
            {.unit = "voxels", .range = {{0}}});
  table.add("outer_radius", "--outer_radius", &o.outer_radius, "Its radius",
            {.unit = "voxels", .range = {{0}}, .otherwise = "half the box, less the soft edge"});
  table.add("centre_x", "--center_x", &o.centre_x, "Its centre, from the middle of the box",
            {.unit = "voxels", .range = place});
  table.add("centre_y", "--center_y", &o.centre_y, "The same along y",
            {.unit = "voxels", .range = place});
  table.add("centre_z", "--center_z", &o.centre_z, "The same along z",
            {.unit = "voxels", .range = place});
  return table.rows();
}

OptionTable options_of(PostprocessOptions& o) {
  TableBuilder table;
  table.heading("Files");
  table.add("first", "-i,--input", &o.first,
            "The first unfiltered half map, MRC or Spider, which may end in .gz");
  table.add("second", "--i2", &o.second, "The second half map",
            {.otherwise = "the first's name, with half2 for half1"});
  table.add("output", "-o,--output", &o.output,
            "Write ROOT.mrc, ROOT_masked.mrc, ROOT.star and ROOT.svg", {.form = "ROOT"});
  table.add("pixel_size", "--angpix", &o.pixel_size, "The calibrated pixel size",
            {.unit = "Å", .range = map_pixel_sizes, .otherwise = "from the headers"});
  table.heading("Mask");
  table.add("mask", "--mask", &o.mask,
            "A map from 0 to 1; auto makes one, and writes it as ROOT_automask.mrc",
            {.otherwise = "auto", .form = "FILE|auto|none"});
  table.add("automatic_mask", "", &o.automatic_mask);
  add_recipe(table, o.recipe,
             {"--mask_lowpass", "--inimask_threshold", "--extend_inimask", "--width_mask_edge"});
  table.add("force_mask", "--force_mask", &o.force_mask,
            "Keep the masked curve even if the unmasked one reaches further");
  table.add("ignore_origin", "--ignore-origin", &o.ignore_origin,
            "Take the mask and the maps voxel by voxel, wherever their headers put them");
  table.add("randomise_below", "--randomize_at_fsc", &o.randomise_below,
            "Make phases random from where the unmasked FSC falls below this",
            {.range = {{0.15, 1}}});
  table.heading("Sharpening");
  table.add("mtf", "--mtf", &o.mtf, "Divide by the detector's MTF, from this STAR table");
  table.add("mtf_pixel_size", "--mtf_angpix", &o.mtf_pixel_size, "The detector's pixel size",
            {.unit = "Å", .range = map_pixel_sizes, .otherwise = "the map's"});
  table.add("fsc_weighting", "--skip_fsc_weighting", &o.fsc_weighting,
            "Do not weigh the shells by their FSC", {.is_negated = true});
  table.add("b_factor", "--bfactor", &o.b_factor, "Negative to sharpen; auto fits it",
            {.unit = "Å²", .range = {{-1e5, 1e5}}, .otherwise = "auto", .form = "B|auto"});
  table.add("fit_from", "--autob_lowres", &o.fit_from, "The lowest resolution in the fit",
            {.unit = "Å", .range = {{1e-3}}});
  table.add("fit_to", "--autob_highres", &o.fit_to, "The highest resolution in the fit",
            {.unit = "Å", .range = {{0}}, .otherwise = "Nyquist"});
  table.add("low_pass", "--low_pass", &o.low_pass,
            "Filter the result to this resolution; 0 does not, and -1 takes the map's own",
            {.unit = "Å", .range = {{-1e6, 1e6}}});
  table.add("low_pass_edge", "--filter_edge_width", &o.low_pass_edge, "That filter's cosine edge",
            {.unit = "shells", .range = {{0, 10000}}});
  return table.rows();
}

}  // namespace asterism
