#include "codelets/regrid/tasks.hpp"
#include "frames/frame_loader.hpp"
#include "operations/regrid/executor.hpp"
#include "operations/regrid/geometry.hpp"

namespace asterism::regrid {
namespace {

using runtime::Data;

// A strip of a detector across the beam, with the usual oversampling.
void run_workload(runtime::Job& job, double scale) {
  RegridOptions options;
  options.side = scale > 8 ? 256 : 32;
  const int side = options.side;
  // One core adds about this many pixels in a millisecond.
  const double pixels = scale * 3e3;
  const int rows = static_cast<int>(std::clamp(pixels / side / 8, 1.0, std::min(64.0, 1.0 * side)));
  const int frames = std::max(1, static_cast<int>(pixels / side / rows));
  std::vector<double> angles(static_cast<std::size_t>(frames));
  const double step = 100.0 / side;
  for (int i = 0; double& angle : angles) angle = step * i++;
  const SampleGeometry geometry(options, {3.3, 55e-6, {0.51 * side, 0.49 * rows}, {}}, side, rows,
                                step);

  const auto strip = static_cast<std::size_t>(side * rows);
  const std::size_t per_row =
      geometry.columns.size() * static_cast<std::size_t>(options.pixel_oversampling);
  std::vector<SpherePoint> table(per_row * static_cast<std::size_t>(rows));
  for (int row = 0; row < rows; ++row)
    tabulate_row(geometry.sampling(), row, &table[static_cast<std::size_t>(row) * per_row]);
  const LayerSlab slab{nullptr, nullptr, side, (side - rows) / 2, rows};
  const Data columns(geometry.columns);
  const Data sample_rows(geometry.rows);
  const Data turns(geometry.turns_at(angles));
  const Data mask(std::vector<std::uint8_t>(strip, 0));
  const Data values(std::vector<std::byte>(strip * angles.size(), std::byte{1}));
  const Data<double> signal(slab.voxels());
  const Data<std::uint32_t> counts(slab.voxels());
  const Data<float> means(slab.voxels());
  const Data<std::uint32_t> copied(slab.voxels());
  const Data left_out{std::vector<double>(frames::rule_count)};
  Scattering shape{.sampling = geometry.sampling(),
                   .rows = rows,
                   .pitch = strip,
                   .type = io::PixelType::uint8,
                   .frames = frames,
                   .slab = slab};
  for (int repeat = 0; repeat < 3; ++repeat) {
    shape.clears = repeat == 0;
    job.submit(ScatterTask{{columns, sample_rows, mask, turns},
                           table.data(),
                           values,
                           0,
                           {signal, counts},
                           left_out,
                           shape});
    job.submit(AverageTask{{signal, counts}, means, copied, {slab, 0, slab.voxels(), 0}});
    job.wait();
  }
}

}  // namespace

runtime::Workloads all_workloads() {
  return {{{&ScatterTask::codelet, &AverageTask::codelet}, run_workload}};
}

runtime::Workloads workloads_for(const Problem& problem) {
  return frames::workloads_for(*problem.source.frames) + all_workloads();
}

runtime::Forecast forecast_for(const Problem& problem) {
  const RegridOptions& o = problem.options;
  const io::Frames::Description& about = problem.source.frames->about;
  const SampleGeometry geometry(o, problem.placement, about.width, about.height,
                                problem.angle_step);
  const ScatterTask scatter{.shape = {.sampling = geometry.sampling(),
                                      .rows = geometry.rows_for(0, o.side).count,
                                      .frames = problem.source.count}};
  const double voxels = std::pow(o.side, 3);
  const double results = voxels * (sizeof(float) + sizeof(std::uint32_t));
  return frames::forecast_for(problem.source) +
         runtime::Forecast{
             {{&ScatterTask::codelet, scatter.work()}, {&AverageTask::codelet, voxels}},
             results,
             results,
             voxels * (sizeof(double) + sizeof(std::uint32_t)),
             o.output.empty() ? 0 : voxels * sizeof(float)};
}

}  // namespace asterism::regrid
