#include <algorithm>

#include "base/log.hpp"
#include "base/options.hpp"
#include "cryo/maps/fsc.hpp"
#include "cryo/maps/map_inputs.hpp"
#include "cryo/maps/map_names.hpp"
#include "cryo/maps/map_outputs.hpp"
#include "cryo/postprocess/masks.hpp"
#include "cryo/postprocess/summary.hpp"
#include "io/core/text.hpp"

namespace asterism {
namespace cryo {
namespace {

const OutputKind sharpened_kind{"a post-processed map", {"Asterism postprocess:"}};

PostprocessOptions resolve_postprocess_options(PostprocessOptions o) {
  check_ranges_of(o);
  refuse_if(o.first.empty(), "no half map is named; give one with `first`");
  refuse_if(o.first.array && o.second.empty(), "an array as `first` needs `second`");
  if (o.second.empty()) o.second = second_half_of(o.first.name).value_or("");
  if (o.second.empty()) {
    fail_input(
        "the name {} has no 'half1', from which the second half map's would follow; give the "
        "first half map, or name the second with `second`",
        o.first.name);
  }
  o.automatic_mask = o.automatic_mask && o.mask.empty();
  const MaskRecipe& recipe = o.recipe;
  refuse_if(
      !o.automatic_mask &&
          (recipe.low_pass || recipe.threshold || recipe.extension || recipe.soft_edge),
      "`recipe.low_pass`, `recipe.threshold`, `recipe.extension` and `recipe.soft_edge` shape "
      "only the automatic mask");
  refuse_if(o.force_mask && !o.automatic_mask && o.mask.empty(), "`force_mask` needs a mask");
  refuse_if(o.fit_to >= o.fit_from, "`fit_to` must be a higher resolution than `fit_from`");
  refuse_if(!o.output.empty() && (o.into.make || o.masked_into.make || o.mask_into.make),
            "`output` and `into` both say where the result goes");
  if (io::extension_of(o.output) == "mrc" || io::extension_of(o.output) == "star")
    o.output = std::filesystem::path(o.output).replace_extension();
  if (!o.output.empty() && !std::filesystem::path(o.output).has_filename())
    fail_input("`output` is the folder {0}; expected the root of a name, as in {0}map", o.output);
  return o;
}

OutputPlan plan_postprocess_outputs(const PostprocessOptions& o) {
  if (o.output.empty()) return {};
  // All follow from the root, so that none replaces a map that reconstruct_fourier wrote.
  OutputPlan plan{{{o.output + ".mrc", &sharpened_kind, false},
                   {o.output + ".star", &summary_table_kind, false},
                   {o.output + ".svg", &summary_picture_kind, false}}};
  // An earlier automatic mask stays, because users go on with it.
  if (o.automatic_mask) plan.files.push_back({o.output + "_automask.mrc", &sharpened_kind, false});
  const std::string masked = o.output + "_masked.mrc";
  if (o.automatic_mask || !o.mask.empty()) {
    plan.files.push_back({masked, &sharpened_kind, false});
  } else if (sharpened_kind.is_kind_of(masked)) {
    plan.outdated.emplace_back(masked);
  }
  return plan;
}

/// Two half maps, and the steps that need both.
class HalfMaps {
 public:
  HalfMaps(const runtime::Engine& engine, const RunOptions& run, const PostprocessOptions& options)
      : engine_(engine),
        run_(run),
        options_(options),
        first_(options.first, options.pixel_size),
        second_(read_second()) {
    const double pixel_size = common_pixel_size(first_, second_, overrides_);
    refuse_if(pixel_size == 0,
              "the headers give no pixel size, or the 1 Å that stands for none; give it with "
              "`pixel_size`");
    if (!options.mask.empty()) mask = read_mask(options.mask, first_, pixel_size, overrides_);
    unmasked_ = correlate_shells(engine, first_.map, second_.map, pixel_size);
    // Even maps without noise differ by more, if they come from different particles.
    if (unmasked_.never_falls_below(0.99999)) {
      fail_input(
          "{} and {} are the same map, whose FSC says nothing; expected the maps of two "
          "independent halves of the particles",
          first_.name, second_.name);
    }
    refuse_if(!unmasked_.resolution(gold_standard),
              "the half maps disagree from the first shell on; expected two maps of one particle");
  }

  /// Makes the automatic mask, if that is wanted.
  FscCurve correlate(SummaryFacts& facts) {
    if (!mask && !options_.automatic_mask) return unmasked_;
    const CorrectedFsc corrected = mask ? correlate_within(*mask) : fit_mask();
    facts.mask_share = share_within(mask.value());
    facts.first_random_shell = corrected.first_random_shell;
    return judge_mask(run_, corrected, options_.force_mask);
  }

  [[nodiscard]] io::Map mean() const {
    io::Map mean = blank();
    engine_.parallel_for(mean.side(), [&](std::size_t z) {
      std::ranges::transform(first_.map.section(z), second_.map.section(z), mean.section(z).begin(),
                             [](float a, float b) { return a / 2 + b / 2; });
    });
    return mean;
  }

  std::optional<io::Map> mask;
  /// Of the automatic mask.
  MaskRecipe recipe;

 private:
  [[nodiscard]] NamedMap read_second() const {
    // The halves, the mask, two maps with random phases, and two transforms.
    engine_.require_memory(7.0 * static_cast<double>(first_.map.values().size_bytes()),
                           fmt::format("post-processing at a box of {}", first_.map.box()));
    NamedMap second = first_.read_partner(options_.second);
    check_same_grid(first_, second, overrides_);
    return second;
  }

  [[nodiscard]] io::Map blank() const {
    io::Map map(first_.map.box(), unmasked_.pixel_size);
    map.origin = first_.map.origin;
    return map;
  }

  [[nodiscard]] CorrectedFsc correlate_within(const io::Map& its_mask) const {
    return correlate_within_mask(engine_, first_.map, second_.map, its_mask, unmasked_,
                                 options_.randomise_below);
  }

  /// Widens the soft edge, unless the user has set it, until the mask no longer adds correlation.
  CorrectedFsc fit_mask() {
    constexpr int most_trials = 3;
    recipe = options_.recipe;
    // Detail beyond the resolution is noise, which the mask must not follow.
    if (const double resolution = unmasked_.resolution(0.5).value_or(0);
        !recipe.low_pass && resolution > usual_low_pass(unmasked_.pixel_size))
      recipe.low_pass = std::round(resolution);
    for (int trial = 1;; ++trial) {
      mask = mean();
      MaskRecipe chosen = prepare_for_mask(engine_, *mask, unmasked_.pixel_size, recipe);
      binarise(*mask, chosen.threshold.value(), "the filtered map");
      grow_mask(engine_, *mask, chosen);
      CorrectedFsc corrected = correlate_within(*mask);
      if (options_.recipe.soft_edge || trial == most_trials || !corrected.is_too_tight()) {
        recipe = chosen;
        log(run_, LogLevel::info, "automatic mask: {}", describe_recipe(recipe));
        return corrected;
      }
      recipe.soft_edge =
          std::min(std::round(1.6 * chosen.soft_edge.value()), longest_mask_distance);
    }
  }

  const runtime::Engine& engine_;
  const RunOptions& run_;
  const PostprocessOptions& options_;
  HeaderOverrides overrides_{options_.pixel_size, options_.ignore_origin};
  NamedMap first_;
  NamedMap second_;
  FscCurve unmasked_;
};

}  // namespace
}  // namespace cryo

PostprocessResult postprocess_map(Runtime& runtime, const PostprocessOptions& given,
                                  const RunOptions& run) {
  using namespace cryo;
  PostprocessOptions o = resolve_postprocess_options(given);
  std::vector<std::filesystem::path> inputs =
      name_maps({{&o.first, "`first`"}, {&o.second, "`second`"}, {&o.mask, "`mask`"}});
  inputs.push_back(o.mtf);
  MapOutputs outputs(plan_postprocess_outputs(o), inputs, run);
  const std::optional mtf = o.mtf.empty() ? std::nullopt : std::optional(io::read_mtf(o.mtf));
  const runtime::Engine& engine = runtime.engine();

  HalfMaps halves(engine, run, o);
  SummaryFacts facts{{o.first.name, o.second.name},
                     o.output + ".mrc",
                     o.automatic_mask ? o.output + "_automask.mrc" : o.mask.name,
                     o.output + "_masked.mrc"};
  PostprocessResult result{halves.correlate(facts)};
  if (result.fsc.never_falls_below(gold_standard)) {
    log(run, LogLevel::warning,
        "the FSC stays above {} up to Nyquist: the pixels are too coarse for this map, or the "
        "halves share particles or a filter",
        gold_standard);
  }
  const io::Map map = halves.mean();
  const GuinierPlot plot = sharpen(engine, run, o, mtf, map, result);

  const std::string description =
      fmt::format("{:.2f} A, B-factor {:.1f}", result.fsc.resolution(gold_standard).value_or(0),
                  result.b_factor);
  const auto deliver = [&](const io::Map& values, const std::string& name, const std::string& text,
                           const Destination& into, std::vector<float>& vector) {
    if (o.output.empty()) {
      vector = hand_over(values, into, "`into`");
    } else {
      outputs.write({name, io::ImageFormat::mrc}, values, "postprocess: " + text);
    }
  };
  deliver(map, facts.map, description, o.into, result.values);
  if (const std::optional<io::Map>& mask = halves.mask) {
    if (o.output.empty() || o.automatic_mask) {
      deliver(*mask, facts.mask, o.automatic_mask ? "mask, " + describe_recipe(halves.recipe) : "",
              o.mask_into, result.mask);
    }
    map.multiply_by(*mask);
    deliver(map, facts.masked_map, "masked, " + description, o.masked_into, result.masked);
  }
  if (!o.output.empty()) {
    outputs.write(o.output + ".star", format_summary(result, plot, facts));
    outputs.write(o.output + ".svg",
                  draw_summary(result, plot, std::filesystem::path(facts.map).filename()));
  }
  outputs.commit(map);
  return result;
}

}  // namespace asterism
