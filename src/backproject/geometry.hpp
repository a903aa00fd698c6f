#pragma once

#include "asterism/backproject.hpp"
#include "codelets/backproject/project.hpp"
#include "scan/scan.hpp"

namespace asterism::backproject {

/// The lowest and the highest array index at which some voxels land.
struct Reach {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  /// The indices that interpolation needs, within 0 to size - 1; at least one.
  [[nodiscard]] Span within(int size) const;
};

struct Footprint {
  Reach columns;
  Reach rows;
};

/// Where the slices are, and how they stand to the frames.
class Geometry {
 public:
  /// `centre_x` is on the uncropped detector.
  Geometry(const BackprojectOptions& options, const scan::Scan& scan, double centre_x);

  [[nodiscard]] bool is_sweep() const { return options_.parameter != SliceParameter::z; }
  [[nodiscard]] std::size_t slice_size() const {
    return static_cast<std::size_t>(x.count) * static_cast<std::size_t>(y.count);
  }

  /// A sweep's slices each have their own box. The origin is in the frames' array indices.
  [[nodiscard]] Box box_of(const Span& span) const;

  /// With the slices rounded up to whole tiles of `tile`.
  [[nodiscard]] Footprint footprint(const Span& span, const Span& some_views, int tile = 1) const;

  /// The column of the axis in the frames, of which the middle is width / 2.
  [[nodiscard]] double centre_of(int slice) const { return box_of({slice, 1}).u_origin + 0.5; }

  Axis x{};
  Axis y{};
  /// The values of the parameter.
  Axis slices{};
  std::vector<Turn> views;
  /// On the uncropped detector.
  std::array<double, 2> centre;

 private:
  void check(const scan::Scan& scan) const;

  const BackprojectOptions& options_;
};

/// Refuses what is wrong whatever the scan.
void check_options(const BackprojectOptions& options);

/// The swept parameter's middle value, or else `fixed`.
double usual_value(const BackprojectOptions& options, SliceParameter parameter, double fixed);

double centre_row(const BackprojectOptions& options, const scan::Scan& scan);

/// As --parameter spells it.
std::string_view name_of(SliceParameter parameter);

}  // namespace asterism::backproject
