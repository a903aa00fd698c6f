#pragma once

#include "asterism/backproject.hpp"
#include "codelets/backproject/project.hpp"
#include "operations/backproject/cone_weights.hpp"

namespace asterism::backproject {

using projector::Footprint;

inline double lamino_angle_of(const BackprojectOptions& o) { return o.lamino_angle.value_or(90); }
inline double roll_angle_of(const BackprojectOptions& o) { return o.roll_angle.value_or(0); }

/// The views of a scan as vectors, which any beam but a plain parallel one needs.
struct ConeViews {
  projector::ScanVectors vectors;
  ConeWeights weights{vectors};
};

/// The geometry of the slices: where they are, and how they stand to the frames.
class SliceStack {
 public:
  /// `centre_x` is on the uncropped detector. The options leave nothing to be found.
  SliceStack(const BackprojectOptions& options, const scan::Scan& scan, double centre_x);
  /// For a beam that is not plain. `o` has adopted the axis.
  SliceStack(const BackprojectOptions& options, const scan::Scan& scan, projector::ScanPlacement o);

  [[nodiscard]] bool is_sweep() const { return options_.parameter != SliceParameter::z; }
  [[nodiscard]] std::size_t slice_size() const {
    return static_cast<std::size_t>(x.count) * static_cast<std::size_t>(y.count);
  }

  /// Null for a plain parallel beam.
  [[nodiscard]] const ConeViews* cone_of(int slice) const {
    return cones_.empty() ? nullptr : &cones_[is_sweep() ? static_cast<std::size_t>(slice) : 0];
  }

  /// A sweep's slices each have their own box. Lengths are the views' pixels, or a cone's voxels,
  /// and the origin is in the views' array indices.
  [[nodiscard]] VoxelBox box_of(const Span& span) const;

  /// What is undone of the views before they are filtered. Without a filter nothing is, and the box
  /// has the roll.
  [[nodiscard]] scan::Roll roll_of(int slice) const;

  /// With the slices rounded up to whole tiles of `tile`.
  [[nodiscard]] Footprint footprint(const Span& span, const Span& some_views, int tile = 1) const;

  /// The column of the axis in the views, of which the middle is width / 2.
  [[nodiscard]] double centre_of(int slice) const { return box_of({slice, 1}).u_origin + 0.5; }

  /// The row of the views whose number the first slice has, if each further one has the next.
  [[nodiscard]] std::optional<int> first_row() const;

  /// Of the default slices, in detector pixels like the axes.
  double field_of_view = 0;
  GridAxis x{};
  GridAxis y{};
  /// The values of the parameter.
  GridAxis slices{};
  std::vector<SinCos> views;
  /// On the uncropped detector.
  std::array<double, 2> centre;

 private:
  [[nodiscard]] double swept_or(int slice, SliceParameter parameter, double fixed) const;
  [[nodiscard]] scan::Place origin_of(int slice) const;
  [[nodiscard]] scan::Roll whole_roll_of(int slice) const;
  void check() const;

  const BackprojectOptions& options_;
  const scan::Scan& scan_;
  /// One for each slice of a sweep.
  std::vector<ConeViews> cones_;
};

}  // namespace asterism::backproject
