#include "detector/surface.hpp"

#include "detector/surfaces/surfaces.hpp"

namespace asterism::detector {
namespace {

class FlatSurface final : public PixelSurface {
 public:
  explicit FlatSurface(const EvenGrid& grid) : grid_(grid) {}

  void locate(const PixelRun& run, RunVectors& places) const override {
    const auto [down, along] = halves_to(run.point);
    const auto [origin, step] = grid_;
    const double first = 0.5 * static_cast<double>(2 * run.first_column + along);
    places[0].fill(origin[0] + step[0] * (0.5 * static_cast<double>(2 * run.row + down)));
    for (int i = 0; double& place : places[1]) place = origin[1] + step[1] * (first + i++);
    places[2].fill(0);
  }

  [[nodiscard]] bool shares_corners() const override { return true; }
  [[nodiscard]] std::optional<EvenGrid> even_grid() const override { return grid_; }

 private:
  EvenGrid grid_;
};

}  // namespace

void PixelSurface::find_normals(const PixelRun& /*run*/, RunVectors& normals) const {
  for (std::size_t axis = 0; axis < 3; ++axis) normals[axis].fill(axis == 2 ? 1 : 0);
}

void PixelSurface::find_areas(const PixelRun& /*run*/, RunValues& areas) const { areas.fill(1); }

std::shared_ptr<const PixelSurface> surface_of(const Poni& poni, const Detector& detector,
                                               int width, int height) {
  const Mounting mounting{
      detector.construction_for({height, width}), {height, width}, poni.poni, poni.distance};
  const Construction& parts = mounting.parts;
  if (parts.spline) return spline_surface(mounting);
  if (parts.offsets) return offset_surface(mounting);
  if (parts.definition && !parts.definition->corners.values.empty()) return table_surface(mounting);
  if (parts.arrangement() == Arrangement::hexagons) return honeycomb_surface(mounting);
  if (parts.arrangement() != Arrangement::even) return ruled_surface(mounting);
  EvenGrid grid{};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const double pixel =
        parts.definition ? parts.unbinned_pixel[axis] * parts.binning[axis] : detector.pixel[axis];
    grid.step[axis] = poni.reverses(axis) ? -pixel : pixel;
    grid.origin[axis] =
        (poni.reverses(axis) ? (axis == 0 ? height : width) * pixel : 0) - poni.poni[axis];
  }
  return std::make_shared<FlatSurface>(grid);
}

}  // namespace asterism::detector
