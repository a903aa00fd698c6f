#include <cmath>

#include "detector/surfaces/surfaces.hpp"

namespace asterism::detector {
namespace {

/// A flat grid whose pixels have each been moved a little.
class OffsetSurface final : public PixelSurface {
 public:
  explicit OffsetSurface(Mounting mounting) : mounting_(std::move(mounting)) {}

  void locate(const PixelRun& run, RunVectors& places) const override {
    const auto halves = halves_to(run.point);
    const Construction& parts = mounting_.parts;
    for (std::size_t i = 0; i < run.count; ++i) {
      const Pair point = {static_cast<int>(2 * run.row + halves[0]),
                          static_cast<int>(2 * (run.first_column + i) + halves[1])};
      const auto offset = run.point == PixelPoint::centre ? of_pixel(point[0] / 2, point[1] / 2)
                                                          : of_corner(point[0] / 2, point[1] / 2);
      for (std::size_t axis = 0; axis < 2; ++axis) {
        const double index = 0.5 * point[axis];
        const double even = parts.is_reversed[axis] ? mounting_.shape[axis] - index : index;
        places[axis][i] =
            parts.unbinned_pixel[axis] * (even - offset[axis] / 100) - mounting_.poni[axis];
      }
    }
    places[2].fill(0);
  }

  [[nodiscard]] bool shares_corners() const override { return true; }

 private:
  [[nodiscard]] std::array<double, 2> of_pixel(int row, int column) const {
    const auto& [shape, hundredths] = *mounting_.parts.offsets;
    const auto at = static_cast<std::size_t>(std::int64_t{row} * shape[1] + column);
    return {hundredths[0][at], hundredths[1][at]};
  }

  // pyFAI's rule: the whole hundredths of the first pixel round the corner that has an offset in y.
  // The gaps have none, so the edge of a module moves with that module.
  [[nodiscard]] std::array<double, 2> of_corner(int row, int column) const {
    std::array<double, 2> offset{};
    for (const auto [r, c] :
         {Pair{row, column}, {row - 1, column}, {row - 1, column - 1}, {row, column - 1}}) {
      if (r < 0 || c < 0 || r >= mounting_.shape[0] || c >= mounting_.shape[1]) continue;
      const auto [down, along] = of_pixel(r, c);
      offset = {std::trunc(down), std::trunc(along)};
      if (offset[0] != 0) break;
    }
    return offset;
  }

  Mounting mounting_;
};

}  // namespace

SharedSurface offset_surface(const Mounting& mounting) {
  return std::make_shared<OffsetSurface>(mounting);
}

}  // namespace asterism::detector
