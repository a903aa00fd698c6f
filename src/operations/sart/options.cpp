#include "operations/sart/problem.hpp"

#include "base/options.hpp"
#include "io/core/image_layout.hpp"
#include "runtime/run/checkpoint.hpp"
#include "scan/options.hpp"

namespace asterism::sart {
namespace {

constexpr auto geometry_names =
    std::to_array<std::string_view>({"parallel", "fanflat", "parallel_vec", "fanflat_vec"});

void check_geometry(const SartOptions& o) {
  refuse_if(o.centre && o.find_centre, "`centre` is both given and to be found");
  refuse_if(o.find_roll && o.roll_angle.value_or(0) != 0,
            "`roll_angle` is both given and to be found");
  refuse_if(!o.sinogram_mask.empty() &&
                (o.find_roll || std::remainder(o.roll_angle.value_or(0), 90) != 0),
            "`sinogram_mask` marks the detector's pixels, which a `roll_angle` other than a right "
            "angle mixes");
  const auto refuse_option = [&](bool is_given, std::string_view option) {
    if (is_given) fail_input("{} does not apply to `geometry` {}", option, name_of(o.geometry));
  };
  if (o.geometry == SartGeometry::fanflat) {
    refuse_if(!o.source_origin || !o.origin_detector,
              "`geometry = fanflat` needs `source_origin` and `origin_detector`");
    if (*o.source_origin + *o.origin_detector <= 0)
      fail_input("`origin_detector` is {}, which puts the detector behind the source",
                 *o.origin_detector);
  } else {
    refuse_option(o.source_origin.has_value(), "`source_origin`");
    refuse_option(o.origin_detector.has_value(), "`origin_detector`");
  }
  if (!has_vectors(o)) return refuse_option(!o.vectors.empty(), "`vectors`");
  if (o.vectors.empty()) fail_input("`geometry` {} needs `vectors`", name_of(o.geometry));
  refuse_option(o.centre || o.centre_y || o.find_centre, "`centre`");
  refuse_option(o.find_roll, "`find_roll`");
  refuse_option(o.scan.angle_unit.has_value(), "`scan.angle_unit`");
  refuse_option(o.detector_width.has_value(), "`detector_width`");
  refuse_option(!o.scan.angles.empty(), "`scan.angles`");
  refuse_option(o.scan.overall_angle.has_value(), "`scan.overall_angle`");
  refuse_option(o.half_acquisition, "`half_acquisition`");
}

void check_iteration(const SartOptions& o) {
  refuse_if(o.sweeps && o.iterations, "`sweeps` and `iterations` both give the length of the run");
  if (!(o.relaxation > 0 && o.relaxation < 2))
    fail_input("`relaxation` is {}; expected more than 0 and less than 2", o.relaxation);
  scan::check_tolerance_and_bounds(o.tolerance, o.minimum, o.maximum);
  refuse_if(!o.view_order.empty() && o.order != ViewOrder::golden,
            "`view_order` and `order` both give the order");
  refuse_if(o.seed && o.order != ViewOrder::random, "`seed` needs `order = random`");
  refuse_if(o.order_file.empty() == (o.order == ViewOrder::from_file),
            "`order` needs golden, sequential, random or the name of a file");
}

}  // namespace

void check_options(const SartOptions& options) {
  check_ranges_of(options);
  scan::check_options(options.scan);
  scan::check_options(options.format, options.output);
  check_geometry(options);
  check_iteration(options);
  runtime::Checkpoint::check_options(
      options.checkpoint, scan::has_arrays(options.scan, {&options.vectors, &options.mask,
                                                          &options.sinogram_mask, &options.start}));
}

std::string_view name_of(std::optional<SartGeometry> geometry) {
  return geometry_names.at(static_cast<std::size_t>(geometry.value_or(SartGeometry::parallel)));
}

}  // namespace asterism::sart

namespace asterism {

OptionTable options_of(SartOptions& o) {
  constexpr ValueRange length{1e-12, 1e12};
  constexpr ValueRange value{-1e38, 1e38};
  TableBuilder table;
  table.nest("scan", options_of(o.scan));

  table.heading("Geometry (ASTRA's; all lengths in one unit of your choice)");
  table.add("geometry", "--geometry", choice(o.geometry, sart::geometry_names), "The kind of beam",
            {.otherwise = "what the input states, or parallel"});
  table.add("vectors", "--vectors", &o.vectors,
            "For the vector forms: six numbers on a line for each view");
  table.add("detector_width", "--detector-width", &o.detector_width, "Of one detector pixel",
            {.range = length, .otherwise = "1"});
  table.add("source_origin", "--source-origin", &o.source_origin, "From the source to the axis",
            {.range = length});
  table.add("origin_detector", "--origin-detector", &o.origin_detector,
            "From the axis to the detector", {.range = {{-1e12, 1e12}}});
  table.add("centre", "--center", &o.centre, "Where the axis lands; pixel i covers i to i + 1",
            {.unit = "detector pixels",
             .range = {{-1e6, 1e6}},
             .otherwise = "auto; width / 2 if a fan of less than a whole turn does not show it",
             .form = "X[,Y]|auto[,Y]"});
  table.add("find_centre", "", &o.find_centre, "Refuse a fan whose views do not show its centre");
  scan::add_axis_options(table, o);
  scan::add_output_options(table, o);

  table.heading("Slices");
  table.add("detector_rows", "--rows", &o.detector_rows,
            "Only the slice of this detector row, or those up to TO, which is left out",
            {.otherwise = "all", .form = "FROM[,TO]"});
  table.add("size", "--size", &o.size, "Of a slice around the axis",
            {.unit = "voxels",
             .range = {{1, io::longest_side}},
             .otherwise = "the field of view",
             .form = "COLS[,ROWS]"});
  table.add("voxel_size", "--voxel-size", &o.voxel_size, "The side of a voxel",
            {.range = length, .otherwise = "1, times `scan.bin`"});
  table.add("flip_rows", "--flip-rows", &o.flip_rows,
            "Give the rows backproject's order. Otherwise they have ASTRA's, its reverse");

  table.heading("Iteration");
  table.add("sweeps", "--sweeps", &o.sweeps, "Passes over all views",
            {.range = {{1, 1e6}}, .otherwise = "1; with `tolerance`, 100"});
  table.add("iterations", "--iterations", &o.iterations, "Or single views, as ASTRA counts",
            {.range = {{1, 1e10}}});
  table.add("tolerance", "--tolerance", &o.tolerance,
            "Stop a slice once its residual is this fraction of its sinogram's norm");
  table.add("relaxation", "--relaxation", &o.relaxation,
            "Between 0 and 2; about 0.25 suits noisy data", {.otherwise = "1, as in ASTRA"});
  table.add("order", "--order", choice(o.order, {"golden", "sequential", "random"}),
            "Of the views; a file lists their numbers from 0",
            {.form = "golden|sequential|random|FILE"});
  table.add("order_file", "--order", &o.order_file);
  table.add("seed", "--seed", &o.seed, "For the random order", {.otherwise = "0"});
  table.add("minimum", "--min", &o.minimum, "A lower bound, applied after every view",
            {.range = value});
  table.add("maximum", "--max", &o.maximum, "An upper bound", {.range = value});
  table.add("mask", "--mask", &o.mask, "An image that is 0 where voxels take no part");
  table.add("sinogram_mask", "--sinogram-mask", &o.sinogram_mask,
            "A sinogram that is 0 where rays take no part; one, or one for each slice");
  table.add("start", "--start", &o.start,
            "One image, or one for each slice; an earlier output continues its run",
            {.otherwise = "zeros"});
  table.nest("checkpoint", options_of(o.checkpoint));
  return table.rows();
}

}  // namespace asterism
