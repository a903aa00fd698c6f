#include "projector/geometry/options.hpp"

#include "base/checks.hpp"
#include "base/numbers_text.hpp"
#include "base/options.hpp"
#include "pipeline/arrays.hpp"
#include "projector/geometry/vectors.hpp"

namespace asterism::projector {
namespace {

constexpr auto beam_names =
    std::to_array<std::string_view>({"parallel", "fanflat", "cone", "parallel3d_vec", "cone_vec"});

}  // namespace

BeamShape shape_of(const BeamOptions& beam) {
  using enum ScanGeometry;
  if (beam.geometry == fanflat) return BeamShape::fan;
  return beam.geometry == cone || beam.geometry == cone_vec ? BeamShape::cone : BeamShape::parallel;
}

std::string_view name_of(std::optional<ScanGeometry> geometry) {
  return beam_names.at(static_cast<std::size_t>(geometry.value_or(ScanGeometry::parallel)));
}

void refuse_option(const BeamOptions& beam, bool is_given, std::string_view option) {
  if (is_given)
    fail_input("{} does not apply to `beam.geometry` {}", option, name_of(beam.geometry));
}

void check_options(const BeamOptions& o) {
  if (has_vectors(o)) {
    if (o.vectors.empty())
      fail_input("`beam.geometry` {} needs `beam.vectors`", name_of(o.geometry));
    refuse_option(o, o.detector_width.has_value(), "`beam.detector_width`");
    refuse_option(o, o.detector_height.has_value(), "`beam.detector_height`");
    refuse_option(o, o.reverses_rotation, "`beam.reverses_rotation`");
  } else {
    refuse_option(o, !o.vectors.empty(), "`beam.vectors`");
  }
  if (has_vectors(o) || is_parallel(o)) {
    refuse_option(o, o.source_origin.has_value(), "`beam.source_origin`");
    refuse_option(o, o.origin_detector.has_value(), "`beam.origin_detector`");
    return refuse_option(o, o.source_offset.has_value(), "`beam.source_offset`");
  }
  if (!o.source_origin || !o.origin_detector) {
    fail_input("`beam.geometry` {} needs `beam.source_origin` and `beam.origin_detector`",
               name_of(o.geometry));
  }
  if (*o.source_origin + *o.origin_detector <= 0) {
    fail_input("`beam.origin_detector` is {}, which puts the detector behind the source",
               *o.origin_detector);
  }
}

std::vector<ViewGeometry> read_vectors(const BeamOptions& beam) {
  constexpr std::size_t per_view = 12;
  std::vector<ViewGeometry> views;
  for (const auto& [line, v] : pipeline::read_number_lines(beam.vectors, per_view)) {
    if (v.size() != per_view) {
      fail_input("{}, line {}: found {}; expected 12, with decimal points", beam.vectors.name, line,
                 counted(v.size(), "number"));
    }
    views.push_back(
        {{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, {v[6], v[7], v[8]}, {v[9], v[10], v[11]}});
    if (const std::string_view fault = fault_of(shape_of(beam), views.back()); !fault.empty())
      fail_input("{}, line {}: the vectors are degenerate: {}", beam.vectors.name, line, fault);
  }
  if (views.empty()) fail_input("{} has no vectors", beam.vectors.name);
  return views;
}

CircularScan circular_scan_of(const BeamOptions& beam, int columns, int rows,
                              std::vector<double> angles) {
  const double width = beam.detector_width.value_or(1);
  return {.beam = shape_of(beam),
          .columns = columns,
          .rows = rows,
          .angles = std::move(angles),
          .detector_width = width,
          .detector_height = beam.detector_height.value_or(width),
          .source_origin = beam.source_origin.value_or(0),
          .origin_detector = beam.origin_detector.value_or(0),
          .source_offset = beam.source_offset.value_or(0)};
}

std::string describe_beam(const BeamOptions& o) {
  std::string text(name_of(o.geometry));
  if (has_vectors(o)) return text;
  text += fmt::format(", detector pixels of {:.9g}", o.detector_width.value_or(1));
  if (o.detector_height) text += fmt::format(" x {:.9g}", *o.detector_height);
  if (o.source_origin && o.origin_detector)
    text +=
        fmt::format(", source at {:.9g}, detector at {:.9g}", *o.source_origin, *o.origin_detector);
  if (o.source_offset) text += fmt::format(", source offset by {:.9g}", *o.source_offset);
  return text;
}

}  // namespace asterism::projector

namespace asterism {

OptionTable options_of(BeamOptions& o) {
  constexpr ValueRange length{1e-12, 1e12};
  constexpr ValueRange place{-1e12, 1e12};
  TableBuilder table;
  table.heading("Beam (ASTRA's; all lengths in one unit of your choice)");
  table.add("geometry", "--geometry", choice(o.geometry, projector::beam_names),
            "The kind of beam; with fanflat, each row has a fan of its own",
            {.otherwise = "what the input states, or parallel"});
  table.add("vectors", "--vectors", &o.vectors,
            "For the vector forms: twelve numbers on a line for each view");
  table.add("detector_width", "--detector-width", &o.detector_width, "Of one detector pixel",
            {.range = length, .otherwise = "1"});
  table.add("detector_height", "--detector-height", &o.detector_height, "Of one detector pixel",
            {.range = length, .otherwise = "its width"});
  table.add("source_origin", "--source-origin", &o.source_origin, "From the source to the axis",
            {.range = length});
  table.add("origin_detector", "--origin-detector", &o.origin_detector,
            "From the axis to the detector", {.range = place});
  table.add("source_offset", "--source-offset", &o.source_offset,
            "How far the source lies beside the axis, towards the last column",
            {.range = place, .otherwise = "0"});
  table.add("voxel_size", "--voxel-size", &o.voxel_size, "The side of a voxel",
            {.range = length, .otherwise = "the width of a pixel at the axis"});
  table.add("reverses_rotation", "--reverse-rotation", &o.reverses_rotation, "Negate every angle");
  return table.rows();
}

}  // namespace asterism
