#include "detector/surface.hpp"

namespace asterism::detector {
namespace {

class FlatSurface final : public PixelSurface {
 public:
  explicit FlatSurface(const EvenGrid& grid) : grid_(grid) {}

  void locate(const PixelRun& run, RunVectors& places) const override {
    constexpr std::array<std::array<double, 2>, 5> offsets = {
        {{0.5, 0.5}, {0, 0}, {1, 0}, {1, 1}, {0, 1}}};
    const auto [down, along] = offsets.at(static_cast<std::size_t>(run.point));
    const auto [origin, step] = grid_;
    const double first = static_cast<double>(run.first_column) + along;
    places[0].fill(origin[0] + step[0] * (static_cast<double>(run.row) + down));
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

std::shared_ptr<const PixelSurface> surface_of(const Poni& poni, const Detector& detector,
                                               int width, int height) {
  EvenGrid grid{};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const double pixel = detector.pixel[axis];
    grid.step[axis] = poni.reverses(axis) ? -pixel : pixel;
    grid.origin[axis] =
        (poni.reverses(axis) ? (axis == 0 ? height : width) * pixel : 0) - poni.poni[axis];
  }
  return std::make_shared<FlatSurface>(grid);
}

}  // namespace asterism::detector
