#include "operations/regrid/geometry/survey.hpp"

#include "base/fail.hpp"
#include "base/maths/degrees.hpp"
#include "codelets/detector/rays.hpp"

namespace asterism::regrid {
namespace {

using detector::PixelPoint;

int corner_step_of(const Instrument& instrument) {
  return instrument.rays.surface->shares_corners() ? 1 : 2;
}

// Along a side with this many pixels.
std::size_t count_corners(int pixels, int step) {
  return static_cast<std::size_t>((pixels - 1) * step + 2);
}

Eigen::Matrix3Xd rays_to(const Instrument& instrument, const detector::PixelRun& run) {
  const auto count = static_cast<Eigen::Index>(run.count);
  Eigen::MatrixX3d rays(count + Eigen::Index{detector::widest_vector}, 3);
  find_rays(instrument.rays, run, {&rays(0, 0), &rays(0, 1), &rays(0, 2)});
  return rays.topRows(count).transpose();
}

// One row of the table, in the laboratory.
Eigen::Matrix3Xd rays_to_corners(const Instrument& instrument, std::size_t row) {
  const auto width = static_cast<std::size_t>(instrument.width);
  if (corner_step_of(instrument) == 1)
    return rays_to(instrument, {row, 0, width + 1, PixelPoint::top_left});
  const bool is_top = row % 2 == 0;
  Eigen::MatrixXd pairs(6, instrument.width);
  pairs << rays_to(instrument,
                   {row / 2, 0, width, is_top ? PixelPoint::top_left : PixelPoint::bottom_left}),
      rays_to(instrument,
              {row / 2, 0, width, is_top ? PixelPoint::top_right : PixelPoint::bottom_right});
  return pairs.reshaped(3, 2 * instrument.width);
}

/// The arcs on which a scan takes the points of the laboratory through the sample.
class ScanArcs {
 public:
  ScanArcs(const Instrument& instrument, std::array<double, 2> angles)
      : axis_(instrument.axis),
        to_middle_(instrument.to_sample((angles[0] + angles[1]) / 2)),
        half_(sin_cos_of(std::min((angles[1] - angles[0]) / 2, 180.0))) {}

  /// Each coordinate is a + b cos t + c sin t, and is greatest at a crest or at an end of the arc.
  [[nodiscard]] Bounds bounds_of(const Vector3& point) const {
    const Vector3 middle = to_middle_ * point;
    const Vector3 centre = axis_ * axis_.dot(middle);
    const Eigen::Array3d radial = middle - centre;
    const Eigen::Array3d tangent = axis_.cross(middle).cwiseAbs();
    const Eigen::Array3d crest = (radial.square() + tangent.square()).sqrt();
    const auto most = [&](const Eigen::Array3d& start) -> Vector3 {
      return (start >= crest * half_.cosine)
          .select(crest, start * half_.cosine + tangent * half_.sine);
    };
    return {centre - most(-radial), centre + most(radial)};
  }

 private:
  Vector3 axis_;
  Matrix3 to_middle_;
  SinCos half_;
};

/// What a DetectorSurvey finds in one row of pixels.
struct RowSurvey {
  double pixel_radius = 0;
  double least_width = HUGE_VAL;
  Bounds in_laboratory;
  Bounds in_sample;
};

RowSurvey survey_row(const DetectorSurvey& survey, const Instrument& instrument,
                     const ScanArcs& arcs, int row, std::span<const std::uint8_t> mask) {
  const GeneralSampling table{.corners = survey.corners.data(),
                              .corner_pitch = survey.corner_pitch,
                              .corner_step = survey.corner_step};
  const double focus = instrument.focus();
  const auto ray = [&](const RayOffset& p) { return Vector3(p.x, p.y, p.z + focus); };
  RowSurvey found;
  for (int column = 0; column < instrument.width; ++column) {
    const PixelCorners pixel = table.corners_of(row, column);
    std::array round = {ray(pixel.top_left), ray(pixel.top_right), ray(pixel.bottom_right),
                        ray(pixel.bottom_left)};
    const Vector3 middle = focus * (round[0] + round[1] + round[2] + round[3]).normalized();
    const Vector3 q = survey.axes * middle - focus * Vector3::UnitZ();
    if (q.allFinite()) found.in_laboratory.extend(q);
    if (mask[static_cast<std::size_t>(column)] != 0) continue;
    double radius = 0;
    for (Vector3& corner : round) {
      corner *= focus / corner.norm();
      if (!corner.allFinite())
        fail_input("the pixel in row {} and column {} has no direction from the sample", row,
                   column);
      radius = std::max(radius, (corner - middle).norm());
    }
    found.pixel_radius = std::max(found.pixel_radius, radius);
    const double area = (round[2] - round[0]).cross(round[3] - round[1]).norm() / 2;
    if (area > 0) found.least_width = std::min(found.least_width, area / (2 * radius));
    const Bounds arc = arcs.bounds_of(q);
    found.in_sample.extend(Bounds(arc.min().array() - radius, arc.max().array() + radius));
  }
  return found;
}

}  // namespace

double DetectorSurvey::bytes_for(const Instrument& instrument) {
  const int step = corner_step_of(instrument);
  return static_cast<double>(sizeof(RayOffset) * count_corners(instrument.width, step) *
                             count_corners(instrument.height, step));
}

DetectorSurvey::DetectorSurvey(const Instrument& instrument, std::span<const std::uint8_t> mask,
                               std::array<double, 2> angles, const io::ForEach& loop)
    : corner_step(corner_step_of(instrument)),
      corner_pitch(static_cast<int>(count_corners(instrument.width, corner_step))) {
  const auto width = static_cast<std::size_t>(instrument.width);
  const auto height = static_cast<std::size_t>(instrument.height);
  const double focus = instrument.focus();
  const Vector3 middle_ray = rays_to(instrument, {height / 2, width / 2, 1});
  axes.col(2) = middle_ray.normalized();
  axes.col(0) = axes.col(2).unitOrthogonal();
  axes.col(1) = axes.col(2).cross(axes.col(0));
  middle = focus * (axes.col(2) - Vector3::UnitZ());

  const Matrix3 to_offsets = focus / middle_ray.norm() * axes.transpose();
  const auto pitch = static_cast<std::size_t>(corner_pitch);
  corners.resize(pitch * count_corners(instrument.height, corner_step));
  loop(corners.size() / pitch, [&](std::size_t row) {
    const Eigen::Matrix3Xd rays = rays_to_corners(instrument, row);
    for (RayOffset* corner = &corners[row * pitch]; const auto& ray : rays.colwise()) {
      const Eigen::Vector3f offset = (to_offsets * (ray - middle_ray)).cast<float>();
      *corner++ = {offset[0], offset[1], offset[2]};
    }
  });

  const ScanArcs arcs(instrument, angles);
  std::vector<RowSurvey> found(height);
  loop(height, [&](std::size_t row) {
    found[row] = survey_row(*this, instrument, arcs, static_cast<int>(row),
                            mask.subspan(row * width, width));
  });
  Bounds seen;
  for (const RowSurvey& row : found) {
    pixel_radius = std::max(pixel_radius, row.pixel_radius);
    least_width = std::min(least_width, row.least_width);
    seen.extend(row.in_laboratory);
    covered.extend(rows.emplace_back(row.in_sample));
  }
  is_in_beam =
      seen.exteriorDistance(Vector3::Zero()) < 0.1 * seen.sizes().maxCoeff() + pixel_radius;
}

}  // namespace asterism::regrid
