#include "codelets/regrid/tasks.hpp"
#include "frames/frame_loader.hpp"
#include "operations/regrid/executor.hpp"
#include "operations/regrid/geometry/general.hpp"
#include "operations/regrid/geometry/square.hpp"

namespace asterism::regrid {
namespace {

using runtime::Data;

// A strip of a detector across the beam, with the usual oversampling.
void run_workload(runtime::Job& job, double scale, bool is_general) {
  const int side = scale > 8 ? 256 : 32;
  // One core adds about this many pixels in a millisecond.
  const double pixels = scale * (is_general ? 1.5e3 : 3e3);
  const int rows = static_cast<int>(std::clamp(pixels / side / 8, 1.0, std::min(64.0, 1.0 * side)));
  const int frames = std::max(1, static_cast<int>(pixels / side / rows));
  std::vector<double> angles(static_cast<std::size_t>(frames));
  const double step = 100.0 / side;
  for (int i = 0; double& angle : angles) angle = step * i++;
  const RegridOptions options{.distance = 3.3, .beam = std::array{0.51 * side, 0.49 * rows}};
  const Poni poni{.pixel = {55e-6, 55e-6}};
  const Instrument instrument =
      make_instrument(options, poni, detector::Detector(poni), side, rows, {});
  const VolumeBox box{{side, rows, side}, {1, 1, 1}, {}};
  const auto strip = static_cast<std::size_t>(side * rows);
  const std::vector<std::uint8_t> unmasked(strip);
  std::unique_ptr<SampleGeometry> geometry;
  if (is_general) {
    const auto in_turn = [](std::size_t count, const auto& body) {
      for (std::size_t i = 0; i < count; ++i) body(i);
    };
    geometry = std::make_unique<GeneralGeometry>(
        options, instrument, box, step, DetectorSurvey(instrument, unmasked, {-180, 180}, in_turn));
  } else {
    geometry = std::make_unique<SquareGeometry>(options, instrument, box, step);
  }
  const std::unique_ptr<Scatterer> scatterer = geometry->make_scatterer(job);
  scatterer->tabulate({0, rows});
  scatterer->turn_to(0, angles);

  const LayerSlab slab{.width = side, .depth = side, .layers = rows};
  const Data mask(unmasked);
  const Data values(std::vector<std::byte>(strip * angles.size(), std::byte{1}));
  const Data<double> signal(slab.voxels());
  const Data<std::uint32_t> counts(slab.voxels());
  const Data<float> means(slab.voxels());
  const Data<std::uint32_t> copied(slab.voxels());
  const Data left_out{std::vector<double>(frames::rule_count)};
  ScatteringRefs batch{.pixels = values,
                       .mask = mask,
                       .slab = {signal, counts},
                       .left_out = left_out,
                       .shape = {.width = side,
                                 .rows = rows,
                                 .pitch = strip,
                                 .type = io::PixelType::uint8,
                                 .frames = frames,
                                 .slab = slab}};
  for (int repeat = 0; repeat < 3; ++repeat) {
    batch.shape.clears = repeat == 0;
    scatterer->submit(batch);
    job.submit(AverageTask{{signal, counts}, means, copied, {slab, 0, slab.voxels(), 0}});
    job.wait();
  }
}

runtime::Workloads workload_of(const runtime::Codelet& codelet) {
  return {{{&codelet, &AverageTask::codelet}, [&codelet](runtime::Job& job, double scale) {
             run_workload(job, scale, &codelet == &GeneralScatterTask::codelet);
           }}};
}

}  // namespace

runtime::Workloads all_workloads() {
  return workload_of(ScatterTask::codelet) + workload_of(GeneralScatterTask::codelet);
}

runtime::Workloads workloads_for(const Problem& problem) {
  return frames::workloads_for(*problem.source.frames) + workload_of(*problem.geometry->codelet);
}

runtime::Forecast forecast_for(const Problem& problem) {
  const RegridOptions& o = problem.options;
  const double work =
      scattering_work({.width = problem.instrument.width,
                       .rows = problem.geometry->rows_for(0, problem.box.size[1]).count,
                       .frames = problem.source.count},
                      o.pixel_oversampling, o.angle_oversampling);
  const double voxels = problem.box.voxels();
  const double results = voxels * (sizeof(float) + sizeof(std::uint32_t));
  return frames::forecast_for(problem.source) +
         runtime::Forecast{{{problem.geometry->codelet, work}, {&AverageTask::codelet, voxels}},
                           results,
                           results,
                           voxels * sum_bytes(problem.is_normalised),
                           o.output.empty() ? 0 : voxels * sizeof(float)};
}

}  // namespace asterism::regrid
