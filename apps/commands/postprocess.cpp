#include <fmt/format.h>

#include <memory>

#include "asterism/postprocess.hpp"
#include "commands/subcommands.hpp"
#include "lists.hpp"

namespace asterism::apps {
namespace {

void add_map_tool_flags(Flags& flags) {
  flags.command()
      .add_flag("--quiet", flags.program().console.quiet, "Print only warnings and errors")
      ->group("Messages");
  flags.add_run_flags({"strict", "overwrite", "preview"}, false);
}

void spell_postprocess_options(Flags& flags, PostprocessOptions& o) {
  flags.parse("mask", [&o](const std::string& text) {
    o.automatic_mask = text == "auto";
    if (text != "auto" && text != "none") o.mask = text;
  });
  flags.alias("b_factor", "--adhoc_bfac");
  flags.parse("b_factor", [&o](const std::string& text) {
    if (text != "auto") o.b_factor = parse_list("--bfactor", text, 1, 1)[0];
  });
  flags.add_relion_files(o.first, "first", "no mask and no sharpening");
  flags.add(options_of(o));
  CLI::App& command = flags.command();
  add_switch(command, "--auto_mask", "As --mask auto")->group("Mask")->excludes("--mask");
  add_switch(command, "--auto_bfac", "As --bfactor auto")
      ->group("Sharpening")
      ->excludes("--bfactor");
  flags.refuse_relions({"--half_maps", "--molweight", "--locres", "--ampl_corr", "--randomize_at_A",
                        "--random_seed"});
  add_map_tool_flags(flags);
}

}  // namespace

void add_postprocess(CLI::App& app, Program& program) {
  CLI::App& command = *app.add_subcommand(
      "postprocess", "Mask two half maps, measure their resolution, and sharpen their mean");
  command.footer("Example:\n  asterism postprocess -i map_half1.mrc -o sharp");
  const auto options = std::make_shared<PostprocessOptions>();
  Flags flags(command, program);
  spell_postprocess_options(flags, *options);
  command.callback([options, &command, &program] {
    PostprocessOptions& o = *options;
    if (is_relions_command_line(command, o.output, "postprocess")) {
      if (command.count("--mask") + command.count("--auto_mask") == 0) o.automatic_mask = false;
      if (command.count("--bfactor") + command.count("--auto_bfac") == 0) o.b_factor = 0;
    }
    unset_if_negative(o.pixel_size);
    unset_if_negative(o.mtf_pixel_size);
    if (!program.is_root()) return;
    Runtime runtime;
    const PostprocessResult result = postprocess_map(runtime, o, program.run);
    const FscCurve& fsc = result.fsc;
    fmt::print(
        "resolution at FSC 0.143: {}\nB-factor: {:.1f} Å²\n",
        describe_resolution(fsc.resolution(0.143), fsc.never_falls_below(0.143), fsc.pixel_size),
        result.b_factor);
  });
}

void add_mask(CLI::App& app, Program& program) {
  CLI::App& command = *app.add_subcommand("mask", "Make a soft mask from a map");
  command.footer("Example:\n  asterism mask -i map.mrc -o mask.mrc");
  const auto options = std::make_shared<MaskOptions>();
  Flags flags(command, program);
  flags.add_relion_files(options->input, "input",
                         "no filter, a threshold of 0.01, no extension and no soft edge");
  flags.add(options_of(*options));
  add_switch(command, "--denovo",
             "As RELION writes it before --box_size; then there is no soft edge")
      ->group(command.get_option("--box_size")->get_group())
      ->needs("--box_size");
  const auto threads = std::make_shared<int>();
  command.add_option("--j", *threads, "Threads [all]")->group("Files")->check(CLI::PositiveNumber);
  add_map_tool_flags(flags);
  command.callback([options, threads, &command, &program] {
    MaskOptions& o = *options;
    MaskRecipe& recipe = o.recipe;
    if (recipe.low_pass) recipe.low_pass = std::max(*recipe.low_pass, 0.0);
    unset_if_negative(o.pixel_size);
    if (command.count("--denovo") > 0) {
      if (o.output.empty()) o.output = "mask.mrc";
      recipe.soft_edge = recipe.soft_edge.value_or(0);
      o.outer_radius = o.outer_radius.value_or(ValueRange::unbounded);
    }
    if (is_relions_command_line(command, o.output, "mask.mrc")) {
      recipe = {recipe.low_pass.value_or(0), recipe.threshold.value_or(0.01),
                recipe.extension.value_or(0), recipe.soft_edge.value_or(0)};
    }
    if (!program.is_root()) return;
    Runtime runtime({.cpu_workers = *threads});
    make_mask(runtime, o, program.run);
  });
}

}  // namespace asterism::apps
