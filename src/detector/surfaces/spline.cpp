#include <algorithm>

#include "detector/surfaces/surfaces.hpp"

namespace asterism::detector {
namespace {

/// The four cubic B-splines that are not 0 at a point.
struct CubicBasis {
  std::size_t first = 0;
  std::array<double, 4> weights{1};

  /// By the recurrence of Cox and de Boor. Beyond its knots a spline keeps its last value.
  CubicBasis(const std::vector<double>& knots, double place) {
    const auto low = knots.begin() + 3;
    const auto high = knots.end() - 4;
    place = std::clamp(place, *low, *high);
    // The span ends at this knot, and is not empty.
    const auto end =
        place < *high ? std::upper_bound(low, high, place) : std::lower_bound(low, high, place);
    first = static_cast<std::size_t>(end - low - 1);
    for (std::size_t degree = 1; degree <= 3; ++degree) {
      for (std::size_t i = degree; i-- > 0;) {
        const double from = knots[first + 4 + i - degree];
        const double rising = weights[i] * (place - from) / (knots[first + 4 + i] - from);
        weights[i + 1] += rising;
        weights[i] -= rising;
      }
    }
  }
};

/// A spline's values at the corners, the centres and the middles of the edges of a frame's pixels.
class SampledSpline {
 public:
  /// `places` has the spline's arguments for each half of a pixel.
  SampledSpline(const io::BicubicSpline& spline, const std::array<std::vector<double>, 2>& places)
      : coefficients_(spline.coefficients.data()), stride_(spline.knots[0].size() - 4) {
    for (std::size_t axis = 0; axis < 2; ++axis) {
      for (const double place : places[axis]) bases_[axis].emplace_back(spline.knots[axis], place);
    }
  }

  /// At the point that lies these halves of a pixel from each pixel's top left corner.
  void evaluate(const PixelRun& run, std::array<std::size_t, 2> halves, RunValues& values) const {
    const CubicBasis& down = bases_[0][2 * run.row + halves[0]];
    // The coefficients of the row's own spline, which stay the same up to the next knot.
    std::array<double, 4> along_row{};
    std::size_t first = SIZE_MAX;
    for (std::size_t i = 0; i < run.count; ++i) {
      const CubicBasis& along = bases_[1][2 * (run.first_column + i) + halves[1]];
      if (std::exchange(first, along.first) != along.first) {
        for (std::size_t k = 0; k < 4; ++k)
          along_row[k] = weigh(down, coefficients_ + (first + k) * stride_ + down.first);
      }
      values[i] = weigh(along, along_row.data());
    }
  }

 private:
  static double weigh(const CubicBasis& basis, const double* four) {
    const auto& [a, b, c, d] = basis.weights;
    return (a * four[0] + b * four[1]) + (c * four[2] + d * four[3]);
  }

  const double* coefficients_;
  std::size_t stride_;
  std::array<std::vector<CubicBasis>, 2> bases_;
};

// For each half of a frame's pixel, in unbinned pixels from the detector's own first corner.
std::array<std::vector<double>, 2> places_of_halves(const Mounting& mounting) {
  std::array<std::vector<double>, 2> places;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    for (int half = 0; half <= 2 * mounting.shape[axis]; ++half)
      places[axis].push_back(0.5 * half * mounting.parts.binning[axis]);
    if (mounting.parts.is_reversed[axis]) std::ranges::reverse(places[axis]);
  }
  return places;
}

/// A flat grid that a Fit2D spline distorts.
class SplineSurface final : public PixelSurface {
 public:
  explicit SplineSurface(const Mounting& mounting)
      : mounting_(mounting),
        places_(places_of_halves(mounting)),
        shifts_{SampledSpline(mounting.parts.spline->shifts[0], places_),
                SampledSpline(mounting.parts.spline->shifts[1], places_)} {}

  void locate(const PixelRun& run, RunVectors& places) const override {
    const auto halves = halves_to(run.point);
    for (std::size_t axis = 0; axis < 2; ++axis) {
      shifts_[axis].evaluate(run, halves, places[axis]);
      const double pixel = mounting_.parts.unbinned_pixel[axis];
      const double* even =
          &places_[axis][2 * (axis == 0 ? run.row : run.first_column) + halves[axis]];
      for (std::size_t i = 0; i < run.count; ++i)
        places[axis][i] = pixel * (even[2 * i * axis] + places[axis][i]) - mounting_.poni[axis];
    }
    places[2].fill(0);
  }

  // As in pyFAI, a pixel's height times its width, both measured through its centre.
  void find_areas(const PixelRun& run, RunValues& areas) const override {
    areas.fill(1);
    RunValues before;
    RunValues after;
    for (std::size_t axis = 0; axis < 2; ++axis) {
      shifts_[axis].evaluate(run, {axis, 1 - axis}, before);
      shifts_[axis].evaluate(run, {2 - axis, 1 + axis}, after);
      const double per_step = 1 / (places_[axis][2] - places_[axis][0]);
      for (std::size_t i = 0; i < run.count; ++i)
        areas[i] *= std::abs(1 + (after[i] - before[i]) * per_step);
    }
  }

  [[nodiscard]] bool shares_corners() const override { return true; }

 private:
  Mounting mounting_;
  std::array<std::vector<double>, 2> places_;
  std::array<SampledSpline, 2> shifts_;
};

}  // namespace

SharedSurface spline_surface(const Mounting& mounting) {
  return std::make_shared<SplineSurface>(mounting);
}

}  // namespace asterism::detector
