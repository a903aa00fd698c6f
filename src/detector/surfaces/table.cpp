#include "base/fail.hpp"
#include "detector/surfaces/polygons.hpp"

namespace asterism::detector {
namespace {

/// The corners in a detector's file.
struct TabledCorners {
  const io::PixelTable<float>* table;

  Vector3 operator()(std::size_t row, std::size_t column, std::size_t corner) const {
    const float* zyx = table->at(row, column) + 3 * corner;
    return {zyx[1], zyx[2], zyx[0]};
  }
};

// pyFAI calls a table contiguous unless it is told otherwise, even if it has gaps.
bool has_gaps(const io::PixelTable<float>& table) {
  const TabledCorners at{&table};
  const std::size_t rows = table.values.size() / table.values_per_pixel / table.columns;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < table.columns; ++column) {
      const Vector3 first = at(row, column, 0);
      const double half_diagonal = (at(row, column, 2) - first).squaredNorm() / 4;
      if ((row > 0 && (at(row - 1, column, 1) - first).squaredNorm() > half_diagonal) ||
          (column > 0 && (at(row, column - 1, 3) - first).squaredNorm() > half_diagonal))
        return true;
    }
  }
  return false;
}

}  // namespace

std::array<double, 2> pixel_of(const io::DetectorDefinition& definition,
                               const std::filesystem::path& file) {
  if (definition.pixel) return *definition.pixel;
  const io::PixelTable<float>& table = definition.corners;
  for (std::size_t i = 0; i < definition.unplaced.values.size(); ++i) {
    const auto at = [&](std::size_t corner) { return TabledCorners{&table}(0, i, corner); };
    const std::array sides = {(at(1) - at(0)).norm() * table.binning[0],
                              (at(3) - at(0)).norm() * table.binning[1]};
    if (definition.unplaced.values[i] == 0 && std::ranges::min(sides) > 0) return sides;
  }
  fail_input(
      "{} has no pixel_size, and no pixel_corners that give one; expected a detector that pyFAI "
      "has saved",
      file.string());
}

SharedSurface table_surface(const Mounting& mounting) {
  const io::DetectorDefinition& definition = *mounting.parts.definition;
  const TabledCorners corners{&definition.corners};
  if (definition.has_hexagons())
    return std::make_shared<HexagonSurface<TabledCorners>>(mounting, corners, definition.is_flat);
  Mounting finer = mounting;
  for (std::size_t axis = 0; axis < 2; ++axis)
    finer.parts.binning[axis] *= definition.corners.binning[axis];
  return std::make_shared<QuadrilateralSurface<TabledCorners>>(
      finer, corners, definition.is_flat,
      definition.is_contiguous && !has_gaps(definition.corners));
}

}  // namespace asterism::detector
