#pragma once

#include <array>
#include <memory>
#include <optional>

#include "detector/detector.hpp"

namespace asterism::detector {

/// The centre of a pixel, and its corners in order round it. The top is towards row 0.
enum class PixelPoint { centre, top_left, bottom_left, bottom_right, top_right };

/// The same point of neighbouring pixels in one row.
struct PixelRun {
  /// The most that a PixelSurface is asked for at once.
  static constexpr std::size_t longest = 72;

  std::size_t row;
  std::size_t first_column;
  std::size_t count;
  PixelPoint point = PixelPoint::centre;
  /// The corners serve to find how far a pixel reaches, and not what it covers. That matters only
  /// for a pixel that has more than four.
  bool is_for_extent = false;
};

/// A number for each pixel of a run.
using RunValues = std::array<double, PixelRun::longest>;

/// A vector for each pixel of a run, as [axis][pixel]. The axes are those of a PONI file before its
/// rotations: down the rows, along them, and along the beam.
using RunVectors = std::array<RunValues, 3>;

/// Pixels in one plane, of which the top left corner lies at origin + step * index. Lengths are
/// metres, and pairs are for rows, then columns.
struct EvenGrid {
  std::array<double, 2> origin;
  std::array<double, 2> step;
};

/// The places of a detector's pixels. A flat grid is one kind. Each other kind is a class in
/// surfaces/, and a line in surface_of().
class PixelSurface {
 public:
  virtual ~PixelSurface() = default;

  /// In metres from the point of normal incidence.
  virtual void locate(const PixelRun& run, RunVectors& places) const = 0;

  /// The unit normals, which point away from the sample.
  virtual void find_normals(const PixelRun& run, RunVectors& normals) const;

  /// The factors by which the solid angle is corrected for the pixels' sizes.
  virtual void find_areas(const PixelRun& run, RunValues& areas) const;

  /// If so, a pixel's other corners are the top left ones of its neighbours, and those of one more
  /// row and column may be asked for. It is not so across a gap between modules.
  [[nodiscard]] virtual bool shares_corners() const = 0;

  /// Set if the surface is nothing more than this.
  [[nodiscard]] virtual std::optional<EvenGrid> even_grid() const { return std::nullopt; }
};

/// For frames of that size, which the detector must be able to have.
std::shared_ptr<const PixelSurface> surface_of(const Poni& poni, const Detector& detector,
                                               int width, int height);

}  // namespace asterism::detector
