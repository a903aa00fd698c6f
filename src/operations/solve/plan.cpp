#include "operations/solve/executor.hpp"
#include "pipeline/memory_budget.hpp"

namespace asterism::solve {
namespace {

std::vector<scan::Block> blocks_to_read(const Problem& problem, const Span& views,
                                        double most_pixels) {
  const scan::Scan& scan = problem.scan;
  const Span& rows = problem.domain.rows;
  const scan::Roll roll = problem.vectors.roll.is_none() ? scan::Roll{} : problem.vectors.roll;
  std::vector<scan::Block> blocks;
  // Ring removal cannot split the views.
  if (scan.ring_window) {
    int step = rows.count;
    while (step > 1 && scan.views() * scan.pixels_read(step) > most_pixels)
      step = divide_up(step, 2);
    for (int row = rows.first; row < rows.end(); row += step)
      blocks.push_back({{0, scan.views()}, {row, std::min(step, rows.end() - row)}, roll});
    return blocks;
  }
  const auto step =
      static_cast<int>(std::clamp(most_pixels / scan.pixels_read(rows.count), 1.0, 1e6));
  for (int view = views.first; view < views.end(); view += step)
    blocks.push_back({{view, std::min(step, views.end() - view)}, rows, roll});
  return blocks;
}

}  // namespace

std::vector<ViewShare> make_plan(runtime::Run& run, const Problem& problem) {
  const runtime::Resources& resources = run.resources();
  const int views = problem.scan.views();
  if (views < resources.ranks)
    fail_input("there are {} ranks, and only {} views; each rank needs one", resources.ranks,
               views);
  const double most_pixels =
      std::min(32 * pipeline::mebibyte, static_cast<double>(resources.memory) / 256);
  const auto before = [&](std::int64_t rank) {
    return static_cast<int>(rank * views / resources.ranks);
  };
  std::vector<ViewShare> shares;
  for (int rank = 0; rank < resources.ranks; ++rank) {
    const Span own{before(rank), before(rank + 1) - before(rank)};
    shares.push_back({own, cut_projector(resources, problem.tables, own, problem.subsets),
                      blocks_to_read(problem, own, most_pixels)});
  }
  run.log_stage(fmt::format("{} slabs, and {} blocks of views", shares[0].cuts.slabs.size(),
                            shares[0].cuts.blocks.size()));
  return shares;
}

runtime::Workloads workloads_for(const Problem& problem) {
  runtime::Workloads workloads = scan::workloads_for(problem.scan, problem.options.format) +
                                 projector::workloads_for(problem.tables.kind);
  if (problem.options.algorithm == Algorithm::total_variation)
    workloads.push_back(solvers::difference_workload());
  return workloads;
}

runtime::Forecast forecast_for(const Problem& problem) {
  const double passes = 1 + problem.iterations * (problem.subsets > 1 ? 2.0 : 1.0);
  const io::StackHeader& header = problem.header;
  return scan::forecast_for(problem.scan, problem.domain.rows.count,
                            1.0 * header.width * header.height * header.depth()) +
         projector::forecast_for(problem.tables, passes, passes);
}

}  // namespace asterism::solve
