#include <numeric>

#include "codelets/sart/tasks.hpp"
#include "operations/sart/executor.hpp"
#include "operations/sart/geometry.hpp"
#include "scan/tasks/preprocessor.hpp"

namespace asterism::sart {
namespace {

using runtime::Data;

void run_workload(Lanes lanes, runtime::Job& job, double scale) {
  const int depth = lanes == Lanes::slices ? group_depth : 1;
  // One core makes about this many updates in a millisecond.
  const double updates = scale * (lanes == Lanes::slices ? 2e6 : 8e5);
  // Enough views that packing the images counts for little, as in a real sweep.
  const int side = 32 * std::clamp(static_cast<int>(std::sqrt(updates / depth / 48) / 32), 1, 32);
  const int views = std::max(8, static_cast<int>(updates / depth / (side * side)));
  const Grid grid{side, side, side, false};
  const auto pixels = static_cast<std::size_t>(grid.pixels());
  const auto rays = static_cast<std::size_t>(views) * static_cast<std::size_t>(side);

  std::vector<int> numbers(static_cast<std::size_t>(views));
  std::iota(numbers.begin(), numbers.end(), 0);
  std::vector<ViewRays> geometry(numbers.size());
  std::transform(numbers.begin(), numbers.end(), geometry.begin(),
                 [&](int view) { return view_of(beam_at(111.25 * view, 1, 0, 0), grid); });
  const Data view_data(geometry);
  const Data mask(std::vector<std::uint8_t>(pixels, 1));
  const Data no_ray_mask(std::vector<std::uint8_t>{});
  const Data order(numbers);
  const Data gains(std::vector<float>(static_cast<std::size_t>(side), 1));
  const Data lengths(std::vector<float>(rays, static_cast<float>(2 * side)));
  const Data lines(std::vector<float>(rays * static_cast<std::size_t>(depth), 1));
  const Data<float> images(pixels * static_cast<std::size_t>(depth));
  const Data<ResidualSums> fits(group_depth);

  const SliceGeometryRefs slice_geometry{view_data, mask, {grid, views}};
  GroupRefs group{
      lines,
      no_ray_mask,
      false,
      images,
      {.lines = {nullptr, views, depth, side, 0, depth}, .voxel_size = 1, .count = depth}};
  std::iota(group.shape.slices, group.shape.slices + depth, 0);
  const Update update{
      .order_length = views, .iterations = views, .upper = 1, .starts_at_zero = true};
  for (int repeat = 0; repeat < 3; ++repeat) {
    submit_for_group(job, UpdateArguments{slice_geometry, group, order, lengths, gains, update});
    job.wait();
    submit_for_group(job, ResidualArguments{slice_geometry, group, fits});
    job.wait();
    if (lanes == Lanes::pixels) job.submit(LengthsTask{{slice_geometry, lengths}});
  }
  job.wait();
}

// For the codelets of groups of that kind; those of single slices include the rays' lengths.
runtime::CalibrationWorkload workload_for(Lanes lanes) {
  runtime::CalibrationWorkload result{
      {&codelet_of<UpdateArguments>(lanes), &codelet_of<ResidualArguments>(lanes)},
      [lanes](runtime::Job& job, double scale) { run_workload(lanes, job, scale); }};
  if (lanes == Lanes::pixels) result.codelets.push_back(&LengthsTask::codelet);
  return result;
}

}  // namespace

runtime::Workloads workloads_for(const Problem& problem) {
  const bool has_stacks = lanes_for(problem.rows.count) == Lanes::slices;
  return scan::workloads_for(problem.scan, problem.options.format) +
         (has_stacks ? all_workloads() : runtime::Workloads{workload_for(Lanes::pixels)});
}

runtime::Workloads all_workloads() {
  return {workload_for(Lanes::slices), workload_for(Lanes::pixels)};
}

namespace {

runtime::Forecast forecast_of(int slices, double pixels, double iterations, int views) {
  const Lanes lanes = lanes_for(slices);
  const int paid = lanes == Lanes::slices ? divide_up(slices, group_depth) * group_depth : slices;
  return {{{&codelet_of<UpdateArguments>(lanes), paid * pixels * iterations},
           {&codelet_of<ResidualArguments>(lanes),
            paid * pixels * std::ceil(iterations / views) * views},
           {&LengthsTask::codelet, pixels * views}}};
}

}  // namespace

runtime::Forecast forecast_for(const Problem& problem) {
  const int slices = problem.rows.count;
  const auto pixels = static_cast<double>(problem.geometry.grid.pixels());
  return scan::forecast_for(problem.scan, slices, pixels * slices) +
         forecast_of(slices, pixels, static_cast<double>(problem.schedule.iterations),
                     problem.scan.views());
}

runtime::Forecast least_forecast(const SartOptions& options, const scan::Scan& scan, int slices) {
  // A fan's field of view is smaller than its detector.
  const int side = is_fan(options) ? scan.width / 2 : scan.width;
  const auto [columns, rows] = options.size.value_or(std::array{side, side});
  return forecast_of(slices, 1.0 * columns * rows,
                     static_cast<double>(options.iterations.value_or(scan.views())), scan.views());
}

}  // namespace asterism::sart
