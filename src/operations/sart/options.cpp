#include "operations/sart/options.hpp"

#include "base/checks.hpp"
#include "io/core/image_layout.hpp"
#include "runtime/run/checkpoint.hpp"
#include "scan/options.hpp"

namespace asterism::sart {
namespace {

void check_geometry(const SartOptions& o) {
  constexpr double shortest = 1e-12;
  constexpr double longest = 1e12;
  check_range("--voxel-size", o.voxel_size, shortest, longest);
  check_range("--detector-width", o.detector_width, shortest, longest);
  check_range("--source-origin", o.source_origin, shortest, longest);
  check_range("--origin-detector", o.origin_detector, -longest, longest);
  for (const int side : o.size.value_or(std::array{1, 1}))
    check_range("--size", side, 1, io::longest_side);
  refuse_if(o.centre && o.find_centre, "--center is both given and to be found");
  check_range("--roll-angle", o.roll_angle, -180, 180);
  refuse_if(o.find_roll && o.roll_angle != 0, "--roll-angle is both given and to be found");
  refuse_if(!o.sinogram_mask.empty() && (o.find_roll || std::remainder(o.roll_angle, 90) != 0),
            "--sinogram-mask marks the detector's pixels, which a --roll-angle other than a right "
            "angle mixes");
  check_range("--center", o.centre, -1e6, 1e6);
  check_range("--center", o.centre_y, -1e6, 1e6);

  const auto refuse_flag = [&](bool is_given, std::string_view flag) {
    if (is_given) fail_input("{} does not apply to --geometry {}", flag, name_of(o.geometry));
  };
  if (o.geometry == SartGeometry::fanflat) {
    refuse_if(!o.source_origin || !o.origin_detector,
              "--geometry fanflat needs --source-origin and --origin-detector");
    if (*o.source_origin + *o.origin_detector <= 0)
      fail_input("--origin-detector is {}, which puts the detector behind the source",
                 *o.origin_detector);
  } else {
    refuse_flag(o.source_origin.has_value(), "--source-origin");
    refuse_flag(o.origin_detector.has_value(), "--origin-detector");
  }
  if (!has_vectors(o)) return refuse_flag(!o.vectors.empty(), "--vectors");
  if (o.vectors.empty()) fail_input("--geometry {} needs --vectors", name_of(o.geometry));
  refuse_flag(o.centre || o.centre_y || o.find_centre, "--center");
  refuse_flag(o.find_roll, "--roll-angle auto");
  refuse_flag(o.scan.angle_unit.has_value(), "--angle-unit");
  refuse_flag(o.detector_width.has_value(), "--detector-width");
  refuse_flag(!o.scan.angles.empty(), "--angles");
  refuse_flag(o.scan.overall_angle.has_value(), "--overall-angle");
  refuse_flag(o.half_acquisition, "--half-acquisition");
}

void check_iteration(const SartOptions& o) {
  refuse_if(o.sweeps && o.iterations, "--sweeps and --iterations both give the length of the run");
  check_range("--sweeps", o.sweeps, 1, 1e6);
  if (o.iterations) check_range("--iterations", static_cast<double>(*o.iterations), 1, 1e10);
  if (!(o.relaxation > 0 && o.relaxation < 2))
    fail_input("--relaxation is {}; expected more than 0 and less than 2", o.relaxation);
  if (o.tolerance && !(*o.tolerance > 0 && *o.tolerance < 1))
    fail_input("--tolerance is {}; expected a fraction between 0 and 1", *o.tolerance);
  check_range("--min", o.minimum, -1e38, 1e38);
  check_range("--max", o.maximum, -1e38, 1e38);
  if (o.minimum && o.maximum && *o.minimum > *o.maximum)
    fail_input("--min is {}, above --max, which is {}", *o.minimum, *o.maximum);
  refuse_if(!o.view_order.empty() && o.order != ViewOrder::golden,
            "`view_order` and `order` both give the order");
  refuse_if(o.seed && o.order != ViewOrder::random, "--seed needs --order random");
  refuse_if(o.order_file.empty() == (o.order == ViewOrder::from_file),
            "--order needs golden, sequential, random or the name of a file");
}

}  // namespace

void check_options(const SartOptions& options) {
  scan::check_options(options.scan);
  scan::check_options(options.format, options.output);
  check_geometry(options);
  check_iteration(options);
  const ScanOptions& scan = options.scan;
  const std::array inputs = {
      &scan.input,      &scan.flats,   &scan.flats_after,      &scan.darks,   &scan.angles,
      &options.vectors, &options.mask, &options.sinogram_mask, &options.start};
  runtime::Checkpoint::check_options(
      options.checkpoint,
      std::ranges::any_of(inputs, [](const Input* input) { return input->array.has_value(); }));
}

std::string_view name_of(SartGeometry geometry) {
  constexpr std::array<std::string_view, 4> names = {"parallel", "fanflat", "parallel_vec",
                                                     "fanflat_vec"};
  return names.at(static_cast<std::size_t>(geometry));
}

}  // namespace asterism::sart
