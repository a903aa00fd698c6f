#include <numbers>

#include "codelets/backproject/tasks.hpp"
#include "operations/backproject/executor.hpp"
#include "projector/geometry/options.hpp"
#include "scan/tasks/preprocessor.hpp"

namespace asterism::backproject {
namespace {

using runtime::Data;
using runtime::Job;
using runtime::Workloads;

constexpr int repeats = 3;

std::vector<SinCos> half_turn(int views) {
  std::vector<SinCos> turns(static_cast<std::size_t>(views));
  for (int view = 0; SinCos & turn : turns) {
    const double angle = std::numbers::pi * view++ / views;
    turn = {std::cos(angle), std::sin(angle)};
  }
  return turns;
}

void run_filter(Job& job, double scale) {
  constexpr int width = 512;
  const int views = std::clamp(static_cast<int>(16 * scale), 2, 2048);
  const FilteredLayout layout{views, width, slice_group, true, 0};
  const Data lines(std::vector<float>(layout.size(), 1));
  const Data ones(std::vector<float>(2048, 1));
  const Data columns(std::vector<float>(width, 1));
  const Data response(std::vector<float>(2 * width, 1));
  const Data<float> filtered(layout.size());
  const Filtering shape{.lines = {nullptr, views, slice_group, width, 0, slice_group},
                        .extended_width = width,
                        .line_step = 1,
                        .length = 2 * width,
                        .layout = layout};
  for (int i = 0; i < repeats; ++i)
    job.submit(FilterTask{lines, ones, 0, columns, response, filtered, shape});
  job.wait();
}

void run_copy(Job& job, double scale) {
  const auto count = static_cast<std::size_t>(std::min(5e5 * scale, 1.6e7));
  const Data from(std::vector<float>(count, 1));
  const Data<float> to(count);
  for (int i = 0; i < repeats; ++i) job.submit(CopyTask{from, 0, count, to});
  job.wait();
}

void run_projection(Kernel kernel, Job& job, double scale) {
  // One core makes about this many updates in a millisecond.
  constexpr std::array rates = {1e7, 3e6, 3e5};
  constexpr std::array depths = {slice_group, 32, 1};
  const auto number = static_cast<std::size_t>(kernel);
  // A patch for every unit of scale, so that all of a team have work.
  const int side = 64 * std::clamp(static_cast<int>(std::ceil(std::sqrt(2 * scale))), 1, 16);
  const int views = std::clamp(
      static_cast<int>(scale * rates.at(number) / (side * side * depths.at(number))), 8, 512);
  const bool is_grouped = kernel == Kernel::tomography;
  const FilteredLayout layout{views, 3 * side / 2 + 2 * spare_columns,
                              is_grouped ? slice_group : side / 2, is_grouped, border_of(kernel)};
  const GridAxis across{-side / 2.0, 1, side};
  const VoxelBox box{across,
                     across,
                     {0, 1, depths.at(number)},
                     is_grouped ? SinCos{0, 1} : SinCos{0.5, std::sqrt(0.75)},
                     {1, 0},
                     layout.columns / 2.0,
                     layout.rows / 2.0};

  const Data angles(half_turn(views));
  const Data filtered(std::vector<float>(layout.size(), 1));
  const Data<float> voxels(static_cast<std::size_t>(side * side * box.z.count));
  for (int i = 0; i < repeats; ++i)
    submit_projection(job, kernel,
                      {filtered, 0, angles, 0, voxels, {.layout = layout, .box = box, .scale = 1}});
  job.wait();
}

void run_gridding(Job& job, double scale) {
  const int side = 64 * std::clamp(static_cast<int>(std::ceil(std::sqrt(scale))), 1, 16);
  const FilteredLayout layout{side, side, slice_group, true, 0};
  const GridAxis across{-side / 2.0, 1, side};
  const VoxelBox box{across, across, {0, 1, slice_group}, {0, 1}, {1, 0}, side / 2.0, 0};
  const GriddingSizes sizes = GriddingSizes::fitting(box, side, 0, side);
  const Data angles(half_turn(side));
  const Data filtered(std::vector<float>(layout.size(), 1));
  const Data corrections(window_corrections(box, sizes));
  const Data<GroupValues> scratch(sizes.scratch_size(side));
  const Data<float> voxels(layout.size());
  const ProjectionTarget target{filtered, 0,      angles,
                                0,        voxels, {.layout = layout, .box = box, .scale = 1}};
  for (int i = 0; i < repeats; ++i) job.submit(GriddingTask{target, sizes, corrections, scratch});
  job.wait();
}

void run_weighting(Job& job, double scale) {
  constexpr int side = 128;
  const int views = std::clamp(static_cast<int>(32 * scale), 2, 2048);
  const scan::LineIntegrals shape{nullptr, views, side, side, 0, side};
  const Data lines(std::vector<float>(static_cast<std::size_t>(views * side * side), 1));
  const Data weighted(std::vector<WeightedView>(static_cast<std::size_t>(views),
                                                {.ray = {{0, 1, 0}, {1e-3F, 0, 0}, {0, 0, 1e-3F}},
                                                 .along_rows = {1, 0, 0},
                                                 .velocity = {1, 0, 0}}));
  for (int i = 0; i < repeats; ++i)
    job.submit(ConeWeightingTask{lines, weighted, 0, {shape, 0, side}});
  job.wait();
}

void run_cone(Kernel kernel, Job& job, double scale) {
  constexpr int depth = 128;
  // One core makes about this many updates in a millisecond.
  const double updates = scale * (kernel == Kernel::cone ? 2e6 : 3e5);
  const int side = 16 * std::clamp(static_cast<int>(std::sqrt(updates / depth / 16) / 16), 1, 32);
  const int views = std::clamp(static_cast<int>(updates / depth / side / side), 4, 256);
  CircularScan circle{.beam = BeamShape::cone,
                      .columns = side,
                      .rows = depth,
                      .source_origin = 3.0 * std::max(side, depth)};
  for (int view = 0; view < views; ++view) circle.angles.push_back(90.0 * view / views);
  std::vector<projector::PixelMap> maps;
  for (const ViewGeometry& view : geometry_of(circle).views)
    maps.push_back(projector::PlacedView(circle.beam, view).pixel_map());
  const FilteredLayout layout{views, side, depth, false, border_of(kernel)};
  const GridAxis across{-side / 2.0, 1, side};
  const VoxelBox box{across,     across,     {-depth / 2.0, 1, depth}, {0, 1}, {1, 0},
                     side / 2.0, depth / 2.0};
  const Data angles(half_turn(views));
  const Data matrices(maps);
  const Data filtered(std::vector<float>(layout.size(), 1));
  const Data<float> voxels(static_cast<std::size_t>(side * side * depth));
  for (int i = 0; i < repeats; ++i)
    submit_cone(job, kernel,
                {filtered, 0, angles, 0, voxels, {.layout = layout, .box = box, .scale = 1}},
                matrices, false, 1);
  job.wait();
}

bool is_cone(Kernel kernel) { return kernel == Kernel::cone || kernel == Kernel::vectors; }

Workloads workloads_of(const std::vector<Kernel>& kernels) {
  Workloads workloads = {{{&FilterTask::codelet}, run_filter}, {{&CopyTask::codelet}, run_copy}};
  for (const Kernel kernel : kernels) {
    workloads.push_back({{&codelet_of(kernel)}, std::bind_front(run_projection, kernel)});
    if (kernel == Kernel::gridding) workloads.back().run = run_gridding;
    if (is_cone(kernel)) workloads.back().run = std::bind_front(run_cone, kernel);
  }
  if (std::ranges::any_of(kernels, is_cone))
    workloads.push_back({{&ConeWeightingTask::codelet}, run_weighting});
  return workloads;
}

}  // namespace

Workloads workloads_for(const Problem& problem) {
  return scan::workloads_for(problem.scan, problem.options.format) + workloads_of({problem.kernel});
}

Workloads all_workloads() {
  return workloads_of({Kernel::tomography, Kernel::laminography, Kernel::general, Kernel::gridding,
                       Kernel::cone, Kernel::vectors});
}

runtime::Forecast forecast_for(const Problem& problem) {
  const scan::Scan& scan = problem.scan;
  const SliceStack& geometry = problem.geometry;
  const int slices = geometry.slices.count;
  const int rows =
      geometry.footprint({0, slices}, {0, scan.views()}).rows.within(scan.height).count;
  const RowSetting setting(problem.options, scan, geometry, 0);
  const double filtered = 1.0 * scan.views() * (is_grouped(problem.kernel) ? slices : rows) *
                          std::max(setting.length, setting.extended_width);
  return scan::forecast_for(scan, rows, static_cast<double>(geometry.slice_size()) * slices) +
         runtime::Forecast{{{&FilterTask::codelet, filtered},
                            {&codelet_of(problem.kernel), problem.work_of(scan.views(), slices)}}};
}

runtime::Forecast least_forecast(const BackprojectOptions& options, const scan::Scan& scan) {
  const auto count_of = [](const std::optional<Range>& range, int otherwise) -> double {
    return range ? scan::axis_of("", *range).count : otherwise;
  };
  const double slices = count_of(options.region, options.z ? 1 : scan.height);
  const double lines = scan.views() * std::min(slices, 1.0 * scan.height);
  runtime::Forecast forecast;
  if (options.parameter == SliceParameter::z)
    forecast.work.push_back({&FilterTask::codelet, lines * scan.width});
  if (options.method == BackprojectMethod::direct) {
    // Only the models that the run will calibrate are sure to be there.
    const bool is_upright = lamino_angle_of(options) == 90;
    Kernel kernel = is_upright ? Kernel::tomography : Kernel::laminography;
    if (options.parameter != SliceParameter::z) kernel = Kernel::general;
    if (!projector::is_plain(options.beam)) kernel = is_upright ? Kernel::cone : Kernel::vectors;
    forecast.work.push_back(
        {&codelet_of(kernel), slices * scan.views() * count_of(options.x_region, scan.width) *
                                  count_of(options.y_region, scan.width)});
  }
  return forecast;
}

}  // namespace asterism::backproject
