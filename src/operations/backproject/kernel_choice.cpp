#include "operations/backproject/kernel_choice.hpp"

#include "base/fail.hpp"
#include "operations/backproject/row_filter.hpp"

namespace asterism::backproject {
namespace {

Kernel direct_kernel(const scan::Scan& scan, const SliceStack& geometry) {
  if (geometry.cone_of(0) != nullptr) {
    for (int slice = 0; slice < geometry.slices.count; ++slice) {
      if (!geometry.cone_of(slice)->weights.is_upright) return Kernel::vectors;
    }
    return Kernel::cone;
  }
  if (geometry.is_sweep()) return Kernel::general;
  const VoxelBox box = geometry.box_of({0, geometry.slices.count});
  // The grouped layout stores zeros for every column that a slice lands on beyond the detector.
  const IndexRange columns = geometry.footprint({0, 1}, {0, scan.views()}, whole_tile).columns;
  if (box.tilt.cosine == 0 && box.roll.cosine == 1 &&
      columns.high - columns.low < 4 * scan.width + 256)
    return Kernel::tomography;
  const DetectorMap rise = box.detector_map({1, 0});
  const bool is_steep = rise.v.z > 0 && rise.v.z <= 1 && std::abs(rise.u.z) <= column_drift;
  return is_steep && box.z.count > 1 ? Kernel::laminography : Kernel::general;
}

// Empty if there is none.
std::string_view obstacle_to_gridding(const scan::Scan& scan, const SliceStack& geometry) {
  if (geometry.cone_of(0) != nullptr)
    return "a `beam.geometry` other than parallel, or lengths that are not in pixels";
  if (geometry.is_sweep()) return "a sweep of `parameter`";
  const VoxelBox box = geometry.box_of({0, 1});
  if (box.tilt.cosine != 0) return "a `lamino_angle` other than 90";
  if (box.roll.cosine != 1) return "a roll together with `filter = none`";
  if (std::max(std::abs(box.x.step), std::abs(box.y.step)) > 1)
    return "steps in `x_region` or `y_region` that are longer than a pixel of the binned views";
  if (direct_kernel(scan, geometry) != Kernel::tomography)
    return "an `x_region` or `y_region` that reaches far beyond the detector";
  return {};
}

}  // namespace

Kernel choose_kernel(const BackprojectOptions& options, const scan::Scan& scan,
                     const SliceStack& geometry) {
  if (options.method == BackprojectMethod::direct) return direct_kernel(scan, geometry);
  if (const std::string_view obstacle = obstacle_to_gridding(scan, geometry); !obstacle.empty())
    fail_input("`method = fourier` cannot take {}; `method = direct` can", obstacle);
  return Kernel::gridding;
}

bool would_gain_from_gridding(const BackprojectOptions& options, const scan::Scan& scan,
                              const SliceStack& geometry) {
  if (options.method != BackprojectMethod::direct || geometry.slices.count < slice_group ||
      !obstacle_to_gridding(scan, geometry).empty())
    return false;
  constexpr double many_updates = 3e10;
  // A point of the Fourier method costs a core about as much as 60 updates.
  constexpr double updates_per_point = 60;
  const double updates = static_cast<double>(geometry.slice_size()) * scan.views();
  const auto points =
      static_cast<double>(gridding_sizes(options, scan, geometry).scratch_size(scan.views()));
  return updates * geometry.slices.count >= many_updates &&
         updates >= 3 * updates_per_point * points;
}

GriddingSizes gridding_sizes(const BackprojectOptions& options, const scan::Scan& scan,
                             const SliceStack& geometry) {
  const RowSetting setting(options, scan, geometry, 0);
  const VoxelBox box = geometry.box_of({0, 1});
  const auto furthest = [](const GridAxis& axis) {
    return std::max(std::abs(axis.from), std::abs(axis.at(axis.count - 1)));
  };
  const double radius = std::hypot(furthest(box.x), furthest(box.y));
  const double origin = box.u_origin + setting.lead;
  return GriddingSizes::fitting(box, setting.extended_width, origin - radius, origin + radius);
}

}  // namespace asterism::backproject
