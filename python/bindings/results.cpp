#include "results.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

namespace asterism::python {
namespace {

using namespace nb::literals;

template <class T>
nb::object array_of(std::vector<T> values) {
  return nb::ndarray<nb::numpy, T>(values.data(), {values.size()}).cast();
}

/// A copy, or None if it is empty.
nb::object cube_of(const std::vector<float>& values, int box) {
  if (values.empty()) return nb::none();
  const auto side = static_cast<std::size_t>(box);
  return nb::ndarray<nb::numpy, float>(const_cast<float*>(values.data()), {side, side, side})
      .cast();
}

nb::object fields_of(const FscCurve& fsc) {
  const auto masked = [&](std::vector<double> MaskedFsc::*curve) {
    return fsc.with_mask ? array_of(*fsc.with_mask.*curve) : nb::none();
  };
  constexpr double gold_standard = 0.143;
  return record(
      "values"_a = array_of(fsc.shells), "box"_a = fsc.box, "pixel_size"_a = fsc.pixel_size,
      "resolution"_a = fsc.resolution(gold_standard),
      "resolution_is_limit"_a = fsc.never_falls_below(gold_standard),
      "resolution_at_half"_a = fsc.resolution(0.5), "unmasked"_a = masked(&MaskedFsc::unmasked),
      "masked"_a = masked(&MaskedFsc::masked), "randomised"_a = masked(&MaskedFsc::randomised));
}

}  // namespace

nb::object fields_of(const FourierResult& result) {
  nb::dict classes;
  for (const ClassMap& one : result.classes) {
    classes[nb::int_(one.number)] =
        record("values"_a = cube_of(one.values, result.box),
               "halves"_a = nb::make_tuple(cube_of(one.halves[0], result.box),
                                           cube_of(one.halves[1], result.box)),
               "particles"_a = one.particles, "resolution"_a = one.resolution,
               "resolution_is_limit"_a = one.resolution_is_limit);
  }
  return record("box"_a = result.box, "pixel_size"_a = result.pixel_size,
                "particles"_a = result.particles, "resolution"_a = result.resolution,
                "resolution_is_limit"_a = result.resolution_is_limit,
                "skipped_rows"_a = result.skipped_rows, "classes"_a = classes);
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
  return record("frames"_a = result.frames, "unit"_a = result.unit,
                "radial"_a = array_of(result.radial),
                "azimuthal"_a = result.azimuthal.empty() ? nb::none() : array_of(result.azimuthal));
}

nb::object fields_of(const RegridResult& result) {
  const auto axis = [](const std::vector<double>& q) {
    return q.empty() ? nb::none() : array_of(q);
  };
  const auto [depth, height, width] = result.shape;
  return record("frames"_a = result.frames, "angle_step"_a = result.angle_step,
                "samples"_a = result.samples, "filled_voxels"_a = result.filled_voxels,
                "shape"_a = nb::make_tuple(depth, height, width), "qx"_a = axis(result.qx),
                "qy"_a = axis(result.qy), "qz"_a = axis(result.qz));
}

nb::object fields_of(const MapComparison& result) {
  nb::object fields = fields_of(result.fsc);
  fields["correlation"] = result.correlation;
  fields["scale"] = result.scale;
  return fields;
}

nb::object fields_of(const PostprocessResult& result) {
  return record("fsc"_a = fields_of(result.fsc), "b_factor"_a = result.b_factor);
}

nb::object fields_of(const MaskResult& result) {
  const MaskRecipe& recipe = result.recipe;
  return record("box"_a = result.box, "pixel_size"_a = result.pixel_size, "share"_a = result.share,
                "lowpass"_a = recipe.low_pass, "ini_threshold"_a = recipe.threshold,
                "extend_inimask"_a = recipe.extension, "width_soft_edge"_a = recipe.soft_edge);
}

nb::object fields_of(const ProjectResult& result) {
  return record("box"_a = result.box, "pixel_size"_a = result.pixel_size,
                "rows"_a = array_of(result.rows));
}

}  // namespace asterism::python
