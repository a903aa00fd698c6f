#include "operations/integrate/plan.hpp"

#include <numeric>

#include "base/fail.hpp"
#include "frames/frame_loader.hpp"
#include "pipeline/memory_budget.hpp"

namespace asterism::integrate {

namespace {

using runtime::Variant;

// A table costs about one pass of the dynamic variant, so it pays from the second pass on.
std::optional<HostTable> make_host_table(runtime::Engine& engine, const Problem& problem, int depth,
                                         double table_bytes) {
  const runtime::PlacementOverrides& overrides = engine.environment().overrides;
  const runtime::Machine& machine = engine.machine();
  const bool is_forced = overrides.variant == Variant::lookup ||
                         overrides.device == DeviceKind::cuda || machine.cpu_workers == 0;
  const std::optional<io::StridedImages> array = problem.source.frames->in_memory();
  const bool has_passes = (array && array->is_on_gpu()) || problem.source.count > depth ||
                          clip_rounds_of(problem.options) > 0;
  const bool has_user = overrides.variant != Variant::dynamic || !machine.gpus.empty();
  if (!is_forced && !(has_passes && has_user)) return std::nullopt;
  std::optional<HostTable> table = make_table(engine, problem.layout, table_bytes);
  if (table || !is_forced) return table;
  fail_input("a table of the pixels' shares of {} bins needs more than the {} that is left for it",
             problem.layout.bins(), describe_bytes(table_bytes));
}

}  // namespace

Plan make_plan(runtime::Run& run, const Problem& problem) {
  const runtime::Resources& resources = run.resources();
  const runtime::Machine& machine = resources.machine;
  const frames::Source& source = problem.source;
  const int rows = source.frames->about.height;
  const Layout& layout = problem.layout;
  const auto sums =
      static_cast<double>(layout.bins() * (problem.fields() * sizeof(double) + sizeof(Bounds)));
  const double frame = static_cast<double>(frames::FrameLoader::pitch_of(source, rows)) + sums;

  // A GPU needs long tasks, and frames that are read as pixels need pinned memory.
  const bool has_gpu = !machine.gpus.empty();
  const double wanted = has_gpu && source.frames->about.packing ? 0x1p29 : 0x1p27;
  constexpr int group = frame_group;
  int depth = group * static_cast<int>(std::clamp(std::round(wanted / frame / group), 1.0, 8.0));
  // A GPU waits for the cores that read, so no member of their team should be left without a frame.
  const int team = machine.team_sizes.empty() ? 1 : machine.team_sizes.back();
  const int even = std::lcm(group, team);
  const bool is_evened =
      has_gpu && source.frames->about.packing && depth % even != 0 && even <= 2 * depth;
  if (is_evened) depth = std::max(depth / even, 1) * even;
  const auto whole_run = source.batches(depth).size();
  std::size_t in_flight = std::min<std::size_t>(whole_run, has_gpu ? (is_evened ? 4 : 6) : 3);
  depth = std::min(depth, divide_up(source.count, resources.ranks));

  const auto fixed = static_cast<double>(layout.mask.size() +
                                         (layout.flat.size() + layout.dark.size()) * sizeof(float));
  const auto needed = [&] {
    return fixed + frames::FrameLoader::bytes_for(source, {depth, in_flight, rows}) +
           static_cast<double>(in_flight) * depth * sums;
  };
  const pipeline::MemoryBudget budget(resources);
  const double memory = budget.host;
  const double largest_batch = std::min(0x1p31, budget.gpu / 8);
  while (depth > 1 && (needed() > memory / 2 || depth * frame > largest_batch)) {
    if (in_flight > 2 && needed() > memory / 2) {
      --in_flight;
    } else {
      depth = depth > group ? depth - group : depth / 2;
    }
  }
  if (needed() > memory / 2) in_flight = 1;
  run.engine().require_memory(needed(), fmt::format("integrating into {} bins", layout.bins()));
  // A table is there twice while it is made.
  Plan plan{depth, in_flight,
            make_host_table(run.engine(), problem, depth, (memory - needed()) / 3)};
  run.log_stage(fmt::format("{} table; batches of {} frames, {} at a time",
                            plan.table ? "made a" : "needs no", depth, in_flight));
  return plan;
}

}  // namespace asterism::integrate
