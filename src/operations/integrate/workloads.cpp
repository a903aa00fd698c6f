#include "base/maths/random.hpp"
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
                Splitting::full,
                {}};
  layout.radial = {0, 2 * pixel, static_cast<int>(side / 2)};
  return layout;
}

template <bool finds_medians>
void run_workload(runtime::Job& job, double scale) {
  // One core bins about this many pixels in a millisecond.
  const double pixels = std::min(scale, 256.0) * (finds_medians ? 1e5 : 4e5);
  const std::size_t frames = frame_group * (pixels > 3e7 ? 4 : 1);
  const double side = std::sqrt(pixels / static_cast<double>(frames));
  const auto layout = std::make_shared<const Layout>(
      make_layout(tile_columns * divide_up(static_cast<std::size_t>(side), tile_columns)));
  std::optional<HostTable> host_table;
  {
    const runtime::PauseWorkers pause;
    host_table = make_table(job.engine(), *layout, HUGE_VAL);
  }
  TableData table(job, std::move(host_table).value());
  if (finds_medians) table.index_bins(*layout);
  const std::size_t pitch = layout->tiling.width * layout->tiling.height * sizeof(std::uint32_t);
  Data<std::byte> counts(frames * pitch);
  // Memory that was never written is one page of zeros, which stays in the cache.
  job.parallel_for(frames, [&](std::size_t frame) {
    const std::span<std::byte> own = counts.to_fill().subspan(frame * pitch, pitch);
    std::ranges::fill(own, std::byte{0});
    Random random(1, frame);
    for (std::size_t i = 0; i < pitch; i += sizeof(std::uint32_t))
      own[i] = static_cast<std::byte>(random.next());
  });
  const Data<double> sums(frames * plain_fields * layout->bins() + tally_count);
  const Binning shape{.type = io::PixelType::uint32,
                      .frames = frames,
                      .pitch = pitch,
                      .tiling = layout->tiling,
                      .sums = {nullptr, plain_fields, layout->bins()}};
  for (int repeat = 0; repeat < 3; ++repeat) {
    const BinTask task{layout, table.refs(), counts, sums, {}, shape};
    job.submit(task);
    if (finds_medians) job.submit(table.median_task(task));
    job.wait();
  }
}

}  // namespace

runtime::Workloads all_workloads() {
  return {{{&BinTask::codelet}, run_workload<false>}, {{&MedianTask::codelet}, run_workload<true>}};
}

runtime::Workloads workloads_for(const Problem& problem) {
  runtime::Workloads own = all_workloads();
  if (!problem.options.median) own.pop_back();
  for (const DetectorFrames& input : problem.inputs)
    own = frames::workloads_for(*input.source.frames) + own;
  return own;
}

runtime::Forecast forecast_for(const Problem& problem) {
  const IntegrateOptions& options = problem.options;
  const auto sums = static_cast<double>(problem.sums_of(problem.frames()) * sizeof(double));
  const bool has_one_writer = io::is_hdf5_name(options.output) && !problem.groups.adds_frames();
  runtime::Forecast forecast{{}, sums, sums, 0, has_one_writer ? sums : 0};
  double pixels = 0;
  for (const DetectorFrames& input : problem.inputs) {
    const frames::Source& source = input.source;
    forecast = frames::forecast_for(source) + forecast;
    pixels += static_cast<double>(divide_up(static_cast<std::size_t>(source.count), frame_group) *
                                  frame_group * source.frames->pixels());
  }
  // The spread of the pixels doubles the cost of a pass, and a pixel has one or two shares.
  const int passes = (clip_rounds_of(options) + 1) * (problem.fields() == spread_fields ? 2 : 1);
  forecast.work.push_back({&BinTask::codelet, passes * pixels});
  if (options.median) forecast.work.push_back({&MedianTask::codelet, 1.5 * pixels});
  return forecast;
}

}  // namespace asterism::integrate
