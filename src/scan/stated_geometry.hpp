#pragma once

#include <optional>
#include <string>

#include "asterism/geometry.hpp"
#include "asterism/input.hpp"
#include "asterism/runtime.hpp"

namespace asterism::scan {

/// What the title of views says of their beam, if `simulate scan` or `forward` wrote them. Any
/// others have the values of parallel tomography here.
class StatedGeometry {
 public:
  explicit StatedGeometry(const Input& input);

  /// Sets the lengths of a fan or a cone, unless a distance is given. They keep the unit of a given
  /// width. Returns whether it did so.
  bool fill_in(std::optional<double>& source_origin, std::optional<double>& origin_detector,
               std::optional<double>& detector_width, const RunOptions& run) const;

  ScanGeometry geometry = ScanGeometry::parallel;
  double lamino_angle = 90;
  /// The row that is level with the source.
  std::optional<double> centre_y;
  /// In widths of a pixel.
  std::optional<double> pixel_height;
  std::optional<double> source_offset;

 private:
  std::string name_;
  double source_origin_ = 0;
  double origin_detector_ = 0;
  double detector_width_ = 1;
};

}  // namespace asterism::scan
