#include "operations/regrid/geometry/square.hpp"

#include <algorithm>
#include <map>

#include "base/maths/degrees.hpp"

namespace asterism::regrid {
namespace {

class SquareScatterer final : public Scatterer {
 public:
  SquareScatterer(runtime::Job& job, const SquareGeometry& geometry)
      : job_(job),
        geometry_(geometry),
        columns_(geometry.columns),
        rows_(geometry.rows),
        task_{.columns = columns_, .rows = rows_, .sampling = geometry.sampling()},
        points_per_row_(geometry.columns.size() *
                        static_cast<std::size_t>(task_.sampling.per_side)) {}

  void tabulate(const Span& rows) override {
    job_.wait();
    if (const std::size_t bytes = rows.size() * points_per_row_ * sizeof(SpherePoint);
        bytes > table_.bytes()) {
      table_ = {};
      table_ = HostBuffer(bytes);
    }
    tabulated_ = rows;
    job_.parallel_for(rows.size(), [&](std::size_t i) {
      const int row = rows.first + static_cast<int>(i);
      tabulate_row(task_.sampling, row, points_of(row));
    });
  }

  void turn_to(std::size_t slot, const std::vector<double>& angles) override {
    task_.turns =
        turns_.insert_or_assign(slot, runtime::Data(geometry_.turns_at(angles))).first->second;
  }

  void submit(const ScatteringRefs& batch) override {
    task_.batch = batch;
    task_.table =
        tabulated_.count > 0 && batch.shape.rows > 0 ? points_of(batch.shape.first_row) : nullptr;
    job_.submit(task_);
  }

 private:
  SpherePoint* points_of(int row) {
    return &table_.as<SpherePoint>()[static_cast<std::size_t>(row - tabulated_.first) *
                                     points_per_row_];
  }

  runtime::Job& job_;
  const SquareGeometry& geometry_;
  HostBuffer table_;
  Span tabulated_;
  runtime::Data<float> columns_;
  runtime::Data<SampleRow> rows_;
  std::map<std::size_t, runtime::Data<ScaledTurn>> turns_;
  ScatterTask task_;
  std::size_t points_per_row_;
};

}  // namespace

bool SquareGeometry::suits(const Instrument& instrument, const VolumeBox& box) {
  return instrument.square && instrument.axis.x() == 0 && instrument.axis.z() == 0 &&
         box.has_cubic_voxels() && box.centre == std::array{0.0, 0.0, 0.0};
}

SquareGeometry::SquareGeometry(const RegridOptions& options, const Instrument& instrument,
                               const VolumeBox& box, double angle_step)
    : shape_{.width = instrument.width,
             .per_side = options.pixel_oversampling,
             .turns = options.angle_oversampling,
             .focus = static_cast<float>(instrument.square.value().focus()),
             .scale = static_cast<float>(box.voxel[0]),
             .turn_step = static_cast<float>(radians_per_degree * std::abs(angle_step) /
                                             options.angle_oversampling)},
      placement_(instrument.square.value()),
      height_(instrument.height),
      middle_layer_(box.size[1] / 2),
      scale_(box.voxel[0]),
      angle_step_(angle_step),
      sense_(-instrument.axis.y()) {
  codelet = &ScatterTask::codelet;
  rows_rise = placement_.directions[1] > 0;
  crowding = std::pow(placement_.stretch(shape_.width, height_), 3);
  const int n = shape_.per_side;
  for (int i = 0; i < shape_.width * n; ++i) {
    const int column = i / n;
    columns.push_back(static_cast<float>(placement_.directions[0] *
                                         (column + offset_of(i % n, n) - placement_.beam[0])));
  }
  for (int j = 0; j < height_ * n; ++j) {
    const int row = j / n;
    // Within a pixel, y always rises.
    const double y = placement_.directions[1] * (row - placement_.beam[1]) + offset_of(j % n, n);
    const double place = y / scale_ + 0.5;
    rows.push_back({static_cast<float>(y), static_cast<float>(y / scale_),
                    static_cast<int>(std::floor(place)) + middle_layer_,
                    static_cast<float>(place - std::floor(place))});
  }
}

std::vector<ScaledTurn> SquareGeometry::turns_at(const std::vector<double>& angles) const {
  std::vector<ScaledTurn> turns;
  for (const double degrees : spread_angles(angles, angle_step_, shape_.turns)) {
    const double angle = sense_ * radians_per_degree * degrees;
    turns.push_back({static_cast<float>(std::cos(angle) / scale_),
                     static_cast<float>(std::sin(angle) / scale_)});
  }
  return turns;
}

PixelSampling SquareGeometry::sampling() const {
  PixelSampling sampling = shape_;
  sampling.columns = columns.data();
  sampling.rows = rows.data();
  return sampling;
}

Span SquareGeometry::rows_for(int first_layer, int layers) const {
  const double beam_y = placement_.beam[1];
  const double stretch = placement_.stretch(shape_.width, height_);
  const auto edge_of = [&](int layer) {
    return placement_.directions[1] * shape_.scale * (layer - middle_layer_ - 0.5);
  };
  const auto [low, high] = std::minmax({edge_of(first_layer), edge_of(first_layer + layers)});
  const auto row_at = [&](double row) {
    return static_cast<int>(std::clamp<double>(row, 0, height_));
  };
  const int first = row_at(std::floor(beam_y + std::min(low, stretch * low) - 0.5));
  return {first, row_at(std::ceil(beam_y + std::max(high, stretch * high) + 0.5) + 1) - first};
}

std::unique_ptr<Scatterer> SquareGeometry::make_scatterer(runtime::Job& job) const {
  return std::make_unique<SquareScatterer>(job, *this);
}

}  // namespace asterism::regrid
