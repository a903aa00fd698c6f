#include "operations/backproject/cone_weights.hpp"

#include <Eigen/Geometry>

#include "base/checks.hpp"
#include "base/maths/degrees.hpp"
#include "scan/angles.hpp"
#include "scan/axis/axis.hpp"

namespace asterism::backproject {
namespace {

using projector::float3_of;
using projector::Orbit;
using projector::PlacedView;

WeightedView weighted_view(const PlacedView& view, const Orbit& orbit) {
  const Vector3 along_rows = view.column_step.normalized();
  const Vector3 radius = view.source - orbit.centre;
  const Vector3 velocity = orbit.axis.cross(radius);
  const Vector3 tangent = velocity.normalized();
  const auto of_column = [&](const Vector3& middle, const Vector3& direction) {
    return projector::LinearForm{static_cast<float>(view.column_step.dot(direction)), 0, 0,
                                 static_cast<float>(middle.dot(direction))};
  };
  // The ramp runs along the rows, which must therefore follow the source.
  const Vector3 normal = view.column_step.cross(view.row_step).normalized();
  const double lean = std::abs(tangent.cross(along_rows).dot(normal));
  if (lean > std::sin(3 * radians_per_degree)) {
    fail_input(
        "the detector's rows are {:.3g} degrees from the source's path; expected at most 3 for "
        "filtered backprojection, so give `roll_angle` with a circular geometry, or use solve",
        std::asin(lean) / radians_per_degree);
  }
  if (view.beam == BeamShape::parallel) {
    // The rays' direction turns by `velocity`, and the filter counts in pixels across it.
    const Vector3 across = view.column_step - view.source * view.source.dot(view.column_step);
    return {{float3_of(view.source), {}, {}},    float3_of(across.normalized()),
            float3_of(velocity / across.norm()), {},
            of_column(view.detector, tangent),   0};
  }
  const Vector3 middle = view.detector - view.source;
  const double distance = std::abs(middle.dot(normal));
  return {{float3_of(middle / distance), float3_of(view.column_step / distance),
           view.beam == BeamShape::fan ? Float3{} : float3_of(view.row_step / distance)},
          float3_of(along_rows),
          float3_of(velocity / (distance * view.column_step.norm())),
          of_column(middle, tangent.cross(-orbit.axis)),
          of_column(middle, tangent),
          0};
}

}  // namespace

ConeWeights::ConeWeights(const projector::ScanVectors& vectors) {
  refuse_if(
      !vectors.orbit,
      "the views of `beam.vectors` do not lie on one circle, as filtered backprojection needs; "
      "solve takes any views");
  const Orbit& orbit = *vectors.orbit;
  const ProjectionGeometry& geometry = vectors.geometry;
  const ConeWeighting angles_of{.is_parallel = geometry.beam == BeamShape::parallel};
  const double depth =
      std::max(std::abs(vectors.slices[2].from), std::abs(vectors.slices[2].last()));
  for (const ViewGeometry& given : geometry.views) {
    const PlacedView view(geometry.beam, given);
    views.push_back(weighted_view(view, orbit));
    const auto& [column, row, distance] = maps.emplace_back(view.pixel_map());
    magnification =
        std::max({magnification, std::hypot(column.x, column.y) / distance.first,
                  std::abs(row.z) / (geometry.beam == BeamShape::fan ? 1 : distance.first)});
    is_upright = is_upright && view.is_upright(geometry.columns, 2 * depth + 1);
    for (const int side : {0, 1}) {
      edges_.at(static_cast<std::size_t>(side)) +=
          angles_of.gamma_at(views.back(),
                             projector::centred(side * (geometry.columns - 1), geometry.columns)) /
          static_cast<double>(geometry.views.size());
    }
  }

  const bool has_opposites = !orbit.is_tilted() && !vectors.is_offset;
  if (has_opposites && !angles_of.is_parallel && orbit.is_short()) {
    weigh_short_scan(orbit.angles);
    return;
  }
  if (has_opposites && angles_of.is_parallel) period_ = 180;
  const scan::Coverage coverage(orbit.angles, period_);
  view_weights = coverage.weights;
  missing_ = coverage.missing;
  if (!vectors.is_offset) return;
  scan::check_whole_turn(orbit.angles);
  redundancy = {Redundancy::Kind::offset, static_cast<float>(-std::ranges::min(
                                              edges_, {}, [](double e) { return std::abs(e); }))};
}

void ConeWeights::weigh_short_scan(const std::vector<double>& angles) {
  const std::vector<scan::Stop> stops = scan::find_stops(angles, 360);
  view_weights.resize(angles.size());
  for (std::size_t i = 0; i < stops.size(); ++i) {
    const double gaps =
        stops[std::min(i + 1, stops.size() - 1)].angle - stops[i > 0 ? i - 1 : 0].angle;
    for (const int view : stops[i].views) {
      const auto number = static_cast<std::size_t>(view);
      view_weights[number] = static_cast<float>(gaps / 4 * radians_per_degree /
                                                static_cast<double>(stops[i].views.size()));
      views[number].angle =
          static_cast<float>((stops[i].angle - stops[0].angle) * radians_per_degree);
    }
  }
  const double span = stops.back().angle - stops.front().angle;
  redundancy = {Redundancy::Kind::short_scan,
                static_cast<float>((span - 180) / 2 * radians_per_degree)};
  period_ = 180 + 2 * std::min(std::abs(edges_[0]), std::abs(edges_[1])) / radians_per_degree;
  // The last view stands for the step after it, too.
  missing_ = std::max(period_ - span - span / static_cast<double>(stops.size()), 0.0);
  // Gaps between its ends count as they do in a whole turn.
  const scan::Coverage coverage(angles, 360);
  missing_ += std::max(coverage.missing - (360 - span - coverage.step) - 1e-6, 0.0);
}

std::string ConeWeights::describe() const {
  if (redundancy.kind == Redundancy::Kind::short_scan) {
    return fmt::format("a short scan of {:.4g} degrees, with Parker's weights",
                       180 + 2 * redundancy.reach / radians_per_degree);
  }
  if (redundancy.kind == Redundancy::Kind::offset)
    return "a whole turn with an offset detector, with Wang's weights";
  return period_ == 360 ? "a whole turn" : "parallel views";
}

void ConeWeights::check_coverage(const projector::ScanVectors& vectors,
                                 const scan::Outline& outline, const RunOptions& run) const {
  const double offset = vectors.axis_column / vectors.geometry.columns - 0.5;
  if (redundancy.kind == Redundancy::Kind::short_scan && std::abs(offset) > 0.05 &&
      outline.is_cut.at(offset < 0 ? 0 : 1)) {
    fail_input(
        "the axis lies {:.0f}% of the detector's width from its middle and the sample is cut at "
        "the nearer edge, but the views are no whole turn, so no view has the rays beyond that "
        "edge; solve can estimate them",
        100 * std::abs(offset));
  }
  scan::warn_of_missing_views(missing_, period_, run);
}

}  // namespace asterism::backproject
