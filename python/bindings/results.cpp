#include "results.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

namespace asterism::python {
namespace {

using namespace nb::literals;

nb::object array_of(std::vector<double> values) {
  return nb::ndarray<nb::numpy, double>(values.data(), {values.size()}).cast();
}

}  // namespace

nb::object fields_of(const FourierResult& result) {
  return record("box"_a = result.box, "pixel_size"_a = result.pixel_size,
                "particles"_a = result.particles, "resolution"_a = result.resolution,
                "resolution_is_limit"_a = result.resolution_is_limit,
                "skipped_rows"_a = result.skipped_rows);
}

nb::object fields_of(const BackprojectResult& result) {
  return record("shape"_a = nb::make_tuple(result.slices, result.height, result.width),
                "center"_a = result.centre_x, "center_y"_a = result.centre_y,
                "roll_angle"_a = result.roll_angle);
}

nb::object fields_of(const SartResult& result) {
  return record("shape"_a = nb::make_tuple(result.slices, result.height, result.width),
                "center"_a = result.centre, "center_y"_a = result.centre_y,
                "roll_angle"_a = result.roll_angle, "residuals"_a = array_of(result.residuals));
}

nb::object fields_of(const SolveResult& result) {
  return record("shape"_a = nb::make_tuple(result.slices, result.height, result.width),
                "center"_a = result.centre_x, "center_y"_a = result.centre_y,
                "roll_angle"_a = result.roll_angle, "residuals"_a = array_of(result.residuals));
}

nb::object fields_of(const ForwardResult& result) {
  return record("shape"_a = nb::make_tuple(result.views, result.rows, result.columns));
}

nb::object fields_of(const IntegrateResult& result) {
  return record("frames"_a = result.frames, "radial"_a = array_of(result.radial),
                "azimuthal"_a = result.azimuthal.empty() ? nb::none() : array_of(result.azimuthal));
}

nb::object fields_of(const RegridResult& result) {
  return record("frames"_a = result.frames, "angle_step"_a = result.angle_step,
                "samples"_a = result.samples, "filled_voxels"_a = result.filled_voxels);
}

nb::object fields_of(const MapComparison& result) {
  const auto masked = [&](std::vector<double> MaskedFsc::*curve) {
    return result.fsc.with_mask ? array_of(*result.fsc.with_mask.*curve) : nb::none();
  };
  constexpr double gold_standard = 0.143;
  return record(
      "values"_a = array_of(result.fsc.shells), "box"_a = result.fsc.box,
      "pixel_size"_a = result.fsc.pixel_size, "resolution"_a = result.fsc.resolution(gold_standard),
      "resolution_is_limit"_a = result.fsc.never_falls_below(gold_standard),
      "resolution_at_half"_a = result.fsc.resolution(0.5), "correlation"_a = result.correlation,
      "scale"_a = result.scale, "unmasked"_a = masked(&MaskedFsc::unmasked),
      "masked"_a = masked(&MaskedFsc::masked), "randomised"_a = masked(&MaskedFsc::randomised));
}

}  // namespace asterism::python
