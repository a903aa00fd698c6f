#include "operations/regrid/geometry/general.hpp"

#include <map>

#include "base/maths/degrees.hpp"

namespace asterism::regrid {
namespace {

class GeneralScatterer final : public Scatterer {
 public:
  GeneralScatterer(runtime::Job& job, const GeneralGeometry& geometry,
                   const std::vector<RayOffset>& corners)
      : job_(job),
        geometry_(geometry),
        corners_(corners),
        task_{.corners = corners_, .sampling = geometry.sampling()} {}

  void turn_to(std::size_t slot, const std::vector<double>& angles) override {
    task_.turns =
        turns_.insert_or_assign(slot, runtime::Data(geometry_.turns_at(angles))).first->second;
  }

  void submit(const ScatteringRefs& batch) override {
    task_.batch = batch;
    job_.submit(task_);
  }

 private:
  runtime::Job& job_;
  const GeneralGeometry& geometry_;
  runtime::Data<RayOffset> corners_;
  std::map<std::size_t, runtime::Data<GeneralTurn>> turns_;
  GeneralScatterTask task_;
};

RayOffset narrowed(const Vector3& v) {
  return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2])};
}

}  // namespace

GeneralGeometry::GeneralGeometry(const RegridOptions& options, Instrument instrument,
                                 const VolumeBox& box, double angle_step, DetectorSurvey survey)
    : instrument_(std::move(instrument)),
      box_(box),
      survey_(std::move(survey)),
      per_side_(options.pixel_oversampling),
      turns_(options.angle_oversampling),
      angle_step_(angle_step) {
  codelet = &GeneralScatterTask::codelet;
  crowding = 1 / std::pow(survey_.least_width, 2);
  bytes = 2 * DetectorSurvey::bytes_for(instrument_);
  std::vector<double> heights;
  for (const Bounds& row : survey_.rows) {
    if (!row.isEmpty()) heights.push_back(row.center().y());
  }
  rows_rise = heights.at(0) <= heights.back();
}

std::vector<GeneralTurn> GeneralGeometry::turns_at(const std::vector<double>& angles) const {
  const Matrix3 to_voxels = Vector3(box_.voxel.data()).cwiseInverse().asDiagonal();
  std::vector<GeneralTurn> turns;
  for (const double angle : spread_angles(angles, angle_step_, turns_)) {
    const Matrix3 turn = instrument_.to_sample(angle);
    const Matrix3 slopes = to_voxels * turn * survey_.axes;
    const Vector3 middle = to_voxels * (turn * survey_.middle - Vector3(box_.centre.data()));
    const auto along = [&](int axis) {
      const auto [x, y, z] = narrowed(slopes.row(axis));
      return VoxelCoordinate{x, y, z, static_cast<float>(middle[axis] + 0.5)};
    };
    turns.push_back({along(0), along(1), along(2)});
  }
  return turns;
}

GeneralSampling GeneralGeometry::sampling() const {
  return {.per_side = per_side_,
          .turns = turns_,
          .focus = static_cast<float>(instrument_.focus()),
          .height = box_.size[1],
          .corners = survey_.corners.data(),
          .corner_pitch = survey_.corner_pitch,
          .corner_step = survey_.corner_step,
          .origin = narrowed(-survey_.axes.transpose() * survey_.middle),
          .pixel_radius = static_cast<float>(survey_.pixel_radius),
          .sweep = static_cast<float>(radians_per_degree * std::abs(angle_step_) / 2),
          .voxels_per_pixel = narrowed(Vector3(box_.voxel.data()).cwiseInverse())};
}

// Each end of the span depends on one end of the layers, so spans move one way as layers rise.
Span GeneralGeometry::rows_for(int first_layer, int layers) const {
  const int first_voxel = first_layer - box_.size[1] / 2;
  // Half a voxel beyond the layers, for rounding.
  const double low = box_.centre[1] + box_.voxel[1] * (first_voxel - 1);
  const double high = low + box_.voxel[1] * (layers + 1);
  const auto is_past = [&](const Bounds& row, bool is_upper) {
    return is_upper ? row.min().y() > high : row.max().y() < low;
  };
  const auto row = [&](int i) -> const Bounds& {
    return survey_.rows[static_cast<std::size_t>(i)];
  };
  int first = 0;
  int end = instrument_.height;
  while (first < instrument_.height && is_past(row(first), !rows_rise)) ++first;
  while (end > first && is_past(row(end - 1), rows_rise)) --end;
  return {first, end - first};
}

std::unique_ptr<Scatterer> GeneralGeometry::make_scatterer(runtime::Job& job) const {
  return std::make_unique<GeneralScatterer>(job, *this, survey_.corners);
}

}  // namespace asterism::regrid
