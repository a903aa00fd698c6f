#include "operations/regrid/geometry/box.hpp"

#include <fmt/ranges.h>

#include "base/checks.hpp"

namespace asterism::regrid {
namespace {

constexpr int usual_side = 1024;

std::array<double, 3> in_pixels(std::array<double, 3> q, const Instrument& instrument) {
  for (double& part : q) part /= instrument.q_per_pixel();
  return q;
}

std::array<double, 3> voxel_of(const RegridOptions& o, const Instrument& instrument) {
  if (!o.voxel_size) return {o.scale, o.scale, o.scale};
  const std::array<double, 3> voxel = in_pixels(*o.voxel_size, instrument);
  if (!std::ranges::all_of(voxel, [](double side) { return side >= 0.1 && side <= 1000; })) {
    fail_input("`voxel_size` is {}; expected 0.1 to 1000 pixels, each of which is {:.4g} 1/Å",
               fmt::join(*o.voxel_size, ","), instrument.q_per_pixel());
  }
  return voxel;
}

}  // namespace

std::vector<double> VolumeBox::q_along(std::size_t axis, const Instrument& instrument) const {
  std::vector<double> q(instrument.wavelength ? static_cast<std::size_t>(size[axis]) : 0);
  for (int index = -(size[axis] / 2); double& value : q)
    value = (centre[axis] + voxel[axis] * index++) * instrument.q_per_pixel();
  return q;
}

VolumeBox make_box(const RegridOptions& o, const Instrument& instrument, bool is_stream,
                   const std::function<const DetectorSurvey&()>& survey) {
  const bool finds_centre =
      o.find_centre || (!o.centre && !instrument.square && !survey().is_in_beam);
  const bool is_off_origin =
      finds_centre || o.centre.value_or(std::array{0., 0., 0.}) != std::array{0., 0., 0.};
  const bool finds_size = !o.side && !o.shape && is_off_origin;
  if (!instrument.wavelength && (is_off_origin || o.voxel_size)) {
    fail_input("{} needs the wavelength, and no file states it; give `wavelength = a length`",
               o.voxel_size ? "`voxel_size`" : "a volume that is not centred on q = 0");
  }
  refuse_if(is_stream && (finds_centre || finds_size),
            "a stream cannot see what its scan will cover; give `centre` as three numbers, and "
            "`shape`");

  const int side = o.side.value_or(usual_side);
  VolumeBox box{{side, side, side}, voxel_of(o, instrument), {}};
  if (o.shape) std::ranges::reverse_copy(*o.shape, box.size.begin());
  if (o.centre && is_off_origin) box.centre = in_pixels(*o.centre, instrument);
  for (std::size_t axis = 0; axis < 3 && (finds_centre || finds_size); ++axis) {
    const auto voxel_at = [&](const Vector3& q) {
      return std::floor((q[static_cast<Eigen::Index>(axis)] - box.centre[axis]) / box.voxel[axis] +
                        0.5);
    };
    const double first = voxel_at(survey().covered.min());
    const double last = voxel_at(survey().covered.max());
    // A whole number of voxels from q = 0, so that the volumes of several scans share one grid.
    const double middle = finds_centre ? std::floor((first + last + 1) / 2) : 0;
    box.centre[axis] += middle * box.voxel[axis];
    if (!finds_size) continue;
    const double needed = std::max(2 * (middle - first), 2 * (last - middle) + 1);
    if (needed > longest_side) {
      fail_input(
          "the scan needs {:.0f} voxels along {}, and the longest side is {}; give a `shape`, or a "
          "larger `scale` or `voxel_size`",
          needed, "xyz"[axis], longest_side);
    }
    box.size[axis] = static_cast<int>(needed);
  }
  return box;
}

}  // namespace asterism::regrid
