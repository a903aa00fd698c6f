#pragma once

#include "codelets/scan/lines.hpp"

namespace asterism::scan {

/// The arguments of finishing, which masks slices in place, as [slice][row][column], and turns
/// their values into the grey levels of an integer type. All lengths share one unit.
///
///     level = round(clamp((value - low) · scale, 0, top_level))
struct Finishing {
  /// Its views are slices.
  LineIntegrals lines;
  /// Voxel (0, 0) lies here from the axis, and these steps lead to the next column and row.
  double first_x;
  double first_y;
  double step_x;
  double step_y;
  /// Voxels further from the axis become 0.
  double radius;
  /// If `top_level` is positive, `low` becomes level 0, and each unit above it is `scale` levels.
  float low;
  float scale;
  float top_level;

  /// Values that are not finite stay, so that the writer refuses them.
  [[nodiscard]] ASTERISM_SHARED float at(int slice, int row, int column) const {
    const double x = first_x + column * step_x;
    const double y = first_y + row * step_y;
    const float value = x * x + y * y > radius * radius ? 0 : lines.row(slice, row)[column];
    if (top_level == 0 || !is_finite(value)) return value;
    const float level = greater(lesser((value - low) * scale, top_level), 0.0F);
    return static_cast<float>(static_cast<int>(level + 0.5F));  // NOLINT(*-roundings): not negative
  }
};

void finish_slices(const Finishing& finishing, const runtime::Team& team);
void finish_slices(const Finishing& finishing, runtime::CudaWorker& worker);

}  // namespace asterism::scan
