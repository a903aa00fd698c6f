#include "operations/solve/problem.hpp"

#include "projector/geometry/options.hpp"

namespace asterism::solve {
namespace {

constexpr auto algorithm_names = std::to_array<std::string_view>({"sirt", "os-sart", "cgls", "tv"});

}  // namespace

std::string_view name_of(Algorithm algorithm) {
  return algorithm_names.at(static_cast<std::size_t>(algorithm));
}

void check_options(const SolveOptions& o) {
  check_ranges_of(o);
  scan::check_options(o.format, o.output);
  refuse_if(o.z && o.region, "`z` and `region` both give the heights; `z` is for one slice");
  const auto refuse = [&](bool is_given, std::string_view option) {
    if (is_given) fail_input("{} does not apply to `algorithm` {}", option, name_of(o.algorithm));
  };
  using enum Algorithm;
  refuse(o.relaxation && o.algorithm != sirt && o.algorithm != os_sart, "`relaxation`");
  refuse(o.subsets && o.algorithm != os_sart, "`subsets`");
  refuse(o.tv_weight && o.algorithm != total_variation, "`tv_weight`");
  refuse(o.minimum && o.algorithm == cgls, "`minimum`");
  refuse(o.maximum && o.algorithm == cgls, "`maximum`");
  if (o.relaxation && !(*o.relaxation > 0))
    fail_input("`relaxation` is {}; expected more than 0", *o.relaxation);
  scan::check_tolerance_and_bounds(o.tolerance, o.minimum, o.maximum);
  runtime::Checkpoint::check_options(o.checkpoint,
                                     scan::has_arrays(o.scan, {&o.beam.vectors, &o.start}));
}

}  // namespace asterism::solve

namespace asterism {

OptionTable options_of(SolveOptions& o) {
  constexpr ValueRange value{-1e38, 1e38};
  TableBuilder table;
  projector::add_placement_options(table, o);
  table.add("region", "--region", &o.region, "The heights of the slices",
            {.otherwise = "a slice for each detector row"});
  table.add("z", "--z", &o.z, "Only the slice at this height",
            {.range = {{-scan::furthest_place, scan::furthest_place}}});
  table.add("is_sample_in_regions", "--sample-in-regions", &o.is_sample_in_regions,
            "There is nothing outside the regions, so only their voxels are unknowns");

  table.heading("Iteration");
  table.add("algorithm", "--algorithm", choice(o.algorithm, solve::algorithm_names),
            "The solver; tv also keeps the total variation small, which suits noise and few views");
  table.add("iterations", "--iterations", &o.iterations, "Passes over all views",
            {.range = {{1, 1e6}},
             .otherwise =
                 "10 for os-sart and cgls, and otherwise 100; with `tolerance`, ten times that"});
  table.add("tolerance", "--tolerance", &o.tolerance,
            "Stop once the residual is this fraction of the data's norm");
  table.add("relaxation", "--relaxation", &o.relaxation,
            "For sirt and os-sart; below 2 they converge", {.range = {{0, 10}}, .otherwise = "1"});
  table.add("subsets", "--subsets", &o.subsets, "For os-sart: into how many the views are divided",
            {.range = {{1, 1e6}}, .otherwise = "one for 20 views, and at least 10"});
  table.add("tv_weight", "--tv-weight", &o.tv_weight,
            "A factor on the weight that suits the noise; more gives flatter slices",
            {.range = {{1e-6, 1e6}}, .otherwise = "1"});
  table.add("minimum", "--min", &o.minimum, "A lower bound on the voxels", {.range = value});
  table.add("maximum", "--max", &o.maximum, "An upper bound", {.range = value});
  table.add("start", "--start", &o.start, "Slices like those of the output, such as backproject's",
            {.otherwise = "zeros"});
  table.nest("checkpoint", options_of(o.checkpoint));
  return table.rows();
}

}  // namespace asterism
