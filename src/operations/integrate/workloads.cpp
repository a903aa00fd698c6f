#include "detector/radial_geometry.hpp"
#include "frames/frame_loader.hpp"
#include "io/hdf5/hdf5.hpp"
#include "operations/integrate/executor.hpp"
#include "operations/integrate/table.hpp"

namespace asterism::integrate {
namespace {

using runtime::Data;

// A square detector around the beam, with bins about two pixels wide.
Layout make_layout(std::size_t side) {
  constexpr double pixel = 1e-4;
  const double half = 0.5 * pixel * static_cast<double>(side);
  const Poni poni{.pixel = {pixel, pixel}, .distance = 2 * half, .poni = {half, half}};
  const Tiling tiling{side, side};
  Layout layout{tiling,
                make_geometry(poni, detector::Detector(poni), static_cast<int>(side),
                              static_cast<int>(side), detector::unit_named("r_m")),
                Splitting::full, std::vector<std::uint8_t>(side * side)};
  layout.radial = {0, 2 * pixel, static_cast<int>(side / 2)};
  return layout;
}

void run_workload(runtime::Job& job, double scale) {
  // One core bins about this many pixels in a millisecond.
  const double pixels = std::min(scale, 256.0) * 4e5;
  const std::size_t frames = frame_group * (pixels > 3e7 ? 4 : 1);
  const double side = std::sqrt(pixels / static_cast<double>(frames));
  const Layout layout =
      make_layout(tile_columns * divide_up(static_cast<std::size_t>(side), tile_columns));
  std::optional<HostTable> host_table;
  {
    const runtime::PauseWorkers pause;
    host_table = make_table(job.engine(), layout, HUGE_VAL);
  }
  const TableData table(job, std::move(host_table).value());
  const std::size_t pitch = layout.mask.size() * sizeof(std::uint32_t);
  Data<std::byte> counts(frames * pitch);
  // Memory that was never written is one page of zeros, which stays in the cache.
  job.parallel_for(frames, [&](std::size_t frame) {
    std::ranges::fill(counts.to_fill().subspan(frame * pitch, pitch), std::byte{1});
  });
  const Data<double> sums(frames * plain_fields * layout.bins() + tally_count);
  const Binning shape{.type = io::PixelType::uint32,
                      .frames = frames,
                      .pitch = pitch,
                      .tiling = layout.tiling,
                      .sums = {nullptr, plain_fields, layout.bins()}};
  for (int repeat = 0; repeat < 3; ++repeat) {
    job.submit(BinTask{&layout, table.refs(), counts, sums, {}, shape});
    job.wait();
  }
}

}  // namespace

runtime::Workloads all_workloads() { return {{{&BinTask::codelet}, run_workload}}; }

runtime::Workloads workloads_for(const Problem& problem) {
  return frames::workloads_for(*problem.source.frames) + all_workloads();
}

runtime::Forecast forecast_for(const Problem& problem) {
  const int count = problem.source.count;
  const BinTask task{
      .shape = {.frames = static_cast<std::size_t>(count), .tiling = problem.layout.tiling}};
  const auto sums = static_cast<double>(problem.sums_of(count) * sizeof(double));
  // The spread of the pixels doubles the cost of a pass.
  const int passes =
      (clip_rounds_of(problem.options) + 1) * (problem.fields() == spread_fields ? 2 : 1);
  return frames::forecast_for(problem.source) +
         runtime::Forecast{
             {{&BinTask::codelet, passes * task.work()}},
             sums,
             sums,
             0,
             io::is_hdf5_name(problem.options.output) && !problem.options.sum ? sums : 0};
}

}  // namespace asterism::integrate
