#include <cmath>
#include <numbers>

#include "detector/surfaces/polygons.hpp"

namespace asterism::detector {
namespace {

/// Where each row, or each column, begins and ends.
using Rulings = std::vector<std::array<Vector3, 2>>;

/// Corners that are the sum of a vector for their row and one for their column.
struct RuledCorners {
  Rulings rows;
  Rulings columns;

  Vector3 operator()(std::size_t row, std::size_t column, std::size_t corner) const {
    return rows[row][corner == 1 || corner == 2 ? 1 : 0] + columns[column][corner / 2];
  }
};

/// A straight line of pixels across chips of `chip` pixels, which are wider where the chips meet.
struct PixelLine {
  int count;
  double pixel;
  int chip = count;
  double border_width = 1;

  void append_to(Rulings& rulings, const Vector3& start, const Vector3& direction) const {
    double widths = 0;
    for (int index = 0; index < count; ++index) {
      const Vector3 before = start + widths * pixel * direction;
      widths += joins_chips(index, count, chip) ? border_width : 1;
      rulings.push_back({before, start + widths * pixel * direction});
    }
  }
};

PixelLine line_along(std::size_t axis, const Construction& parts) {
  return {parts.named.shape[axis], parts.unbinned_pixel[axis], parts.module[axis],
          parts.named.model->border_width};
}

// The XPAD S540's bars are one chip high.
Rulings rows_of_spaced_bars(const Construction& parts) {
  constexpr double room = 3.57e-3;
  const PixelLine bar{parts.module[0], parts.unbinned_pixel[0]};
  Rulings rows;
  for (int i = 0; std::ssize(rows) < parts.named.shape[0]; ++i)
    bar.append_to(rows, {i * (bar.count * bar.pixel + room), 0, 0}, Vector3::UnitX());
  return rows;
}

// The CirPAD's bars are seven chips long. Each begins 20 pixels beyond the end of the one before.
Rulings rows_of_arc(const Construction& parts) {
  constexpr double tilt = 6.74 * std::numbers::pi / 180;
  constexpr double pixels_to_next = 598;
  const PixelLine bar{560, parts.unbinned_pixel[0], 80, parts.named.model->border_width};
  Rulings rows;
  Vector3 start = Vector3::Zero();
  for (int i = 0; std::ssize(rows) < parts.named.shape[0]; ++i) {
    const Vector3 direction(std::cos(i * tilt), 0, std::sin(i * tilt));
    bar.append_to(rows, start, direction);
    start += pixels_to_next * bar.pixel * direction;
  }
  return rows;
}

// The first column touches the detector's plane, and the others bend towards the sample.
Rulings columns_of_cylinder(int count, double pixel, double radius) {
  const auto edge = [&](int index) {
    const double angle = index * pixel / radius;
    // pyFAI holds them in single precision, which moves an Aarhus's by up to 0.001 pixel.
    return Vector3(0, static_cast<float>(radius * std::sin(angle)),
                   static_cast<float>(radius * (std::cos(angle) - 1)));
  };
  Rulings columns;
  for (int i = 0; i < count; ++i) columns.push_back({edge(i), edge(i + 1)});
  return columns;
}

}  // namespace

SharedSurface ruled_surface(const Mounting& mounting) {
  using enum Arrangement;
  const Construction& parts = mounting.parts;
  const Arrangement arrangement = parts.arrangement();
  RuledCorners corners;
  if (arrangement == cylinder) {
    const auto [down, along] = parts.unbinned_pixel;
    PixelLine{mounting.shape[0] * parts.binning[0], down}.append_to(corners.rows, Vector3::Zero(),
                                                                    Vector3::UnitX());
    corners.columns =
        columns_of_cylinder(mounting.shape[1] * parts.binning[1], along, parts.radius);
  } else {
    line_along(1, parts).append_to(corners.columns, Vector3::Zero(), Vector3::UnitY());
  }
  if (arrangement == wide_borders)
    line_along(0, parts).append_to(corners.rows, Vector3::Zero(), Vector3::UnitX());
  if (arrangement == spaced_bars) corners.rows = rows_of_spaced_bars(parts);
  if (arrangement == arc) corners.rows = rows_of_arc(parts);
  const bool is_flat = arrangement == wide_borders || arrangement == spaced_bars;
  const bool is_contiguous = arrangement == wide_borders || arrangement == cylinder;
  return std::make_shared<QuadrilateralSurface<RuledCorners>>(mounting, std::move(corners), is_flat,
                                                              is_contiguous);
}

}  // namespace asterism::detector
