#include "operations/sart/plan.hpp"

#include "base/fail.hpp"
#include "base/numbers_text.hpp"
#include "codelets/sart/tasks.hpp"
#include "pipeline/memory_budget.hpp"

namespace asterism::sart {
namespace {

struct Sizes {
  const scan::Scan& scan;
  const Grid& grid;
  Span rows;

  [[nodiscard]] double pixels() const { return static_cast<double>(grid.pixels()); }
  [[nodiscard]] double rays() const { return 1.0 * scan.views() * scan.width; }

  /// The mask twice, the rays' lengths, and the flats and darks.
  [[nodiscard]] double fixed() const {
    return pipeline::MemoryBudget::program + 2 * pixels() + 4 * rays() +
           16.0 * scan.flat_series() * scan.pixels_read(rows.count);
  }

  /// Raw views, line integrals, sinogram masks and images.
  [[nodiscard]] double arrays(int depth) const {
    return 4.0 * (1 + scan.line_arrays()) * scan.views() * scan.pixels_read(depth) +
           (rays() + 4 * pixels()) * depth;
  }

  /// With the tiled copy that a CPU works on.
  [[nodiscard]] double group(int depth) const {
    return arrays(depth) +
           4 * pixels() * (1 + (lanes_for(depth) == Lanes::slices ? group_depth : 1));
  }
};

// Each task packs and unpacks its images, which costs about as much as ten iterations.
int iterations_per_task(const Sizes& sizes, int depth) {
  constexpr double updates_per_task = 8e9;
  constexpr int least = 256;
  const int views = sizes.scan.views();
  const double tasks = std::ceil(sizes.pixels() * depth * views / updates_per_task);
  return divide_up(views, static_cast<int>(std::min(tasks, std::max(views / least, 1) * 1.0)));
}

}  // namespace

void check_memory(const runtime::Engine& engine, const scan::Scan& scan, const Grid& grid,
                  const Span& rows) {
  const Sizes sizes{scan, grid, rows};
  engine.require_memory(
      sizes.fixed() + sizes.group(1),
      fmt::format("a slice of {} x {} from {} views", grid.columns, grid.rows, scan.views()));
}

Plan make_plan(runtime::Run& run, const Problem& problem) {
  const auto& [machine, host_memory, ranks] = run.resources();
  const pipeline::MemoryBudget budget(run.resources());
  const Span& rows = problem.rows;
  const Sizes sizes{problem.scan, problem.geometry.grid, rows};
  const double room = budget.left_beside(sizes.fixed());
  const double group_room = 0.8 * room;
  // A GPU that cannot hold even single slices is left out, and must not slow the CPU down.
  const double gpu_room = budget.gpu / 3 - 4 * sizes.rays() - sizes.pixels();
  const bool uses_gpus = !machine.gpus.empty() && sizes.arrays(1) <= gpu_room;

  int depth = std::min(group_depth, rows.count);
  // Ranks with a few slices each are done sooner than one with a stack.
  if (lanes_for(divide_up(rows.count, ranks)) == Lanes::pixels)
    depth = divide_up(rows.count, ranks);
  while (depth > 1 &&
         (sizes.group(depth) > group_room || (uses_gpus && sizes.arrays(depth) > gpu_room)))
    depth /= 2;

  Plan plan{.iterations_per_task = iterations_per_task(sizes, depth),
            .read_ahead_bytes = room - group_room};
  for (int first = rows.first; first < rows.end(); first += depth)
    plan.groups.push_back({first, std::min(depth, rows.end() - first)});
  // Beside those being iterated, groups are read and written.
  const int wanted =
      uses_gpus ? 3 * static_cast<int>(machine.gpus.size()) + 1 : machine.cpu_workers + 1;
  // More would take the groups of the other ranks.
  const int share = divide_up(static_cast<int>(plan.groups.size()), ranks);
  plan.groups_in_flight = static_cast<int>(
      std::clamp(group_room / sizes.group(depth), 1.0, std::min<double>(wanted, share)));
  run.log_stage(fmt::format("{} of {}, {} at a time", counted(plan.groups.size(), "group"),
                            counted(plan.groups.front().count, "slice"), plan.groups_in_flight));
  return plan;
}

}  // namespace asterism::sart
