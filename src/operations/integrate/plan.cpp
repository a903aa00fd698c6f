#include "operations/integrate/plan.hpp"

#include <numeric>
#include <set>

#include "base/fail.hpp"
#include "frames/frame_loader.hpp"
#include "pipeline/memory_budget.hpp"

namespace asterism::integrate {

Plan make_plan(runtime::Run& run, const Problem& problem) {
  const runtime::Resources& resources = run.resources();
  const runtime::Machine& machine = resources.machine;
  // The input with the largest frames decides.
  const frames::Source& source =
      std::ranges::max_element(problem.inputs, {}, [](const DetectorFrames& input) {
        return input.source.frames->pixels();
      })->source;
  const int rows = source.frames->about.height;
  const bool follows = problem.options.follow;
  const std::size_t bins = problem.axes.bins();
  const std::size_t variances =
      problem.options.variance.empty() ? 0 : source.frames->pixels() * sizeof(float);
  const auto sums =
      static_cast<double>(bins * (problem.fields() * sizeof(double) + sizeof(Bounds)) + variances);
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
  // Few frames arrive between two looks at a running scan, and a buffer crosses the bus whole.
  if (follows) depth = std::min(depth, 2 * group);
  std::size_t batches = follows ? frames::planned_frames : 0;
  for (const LayoutRun& own : problem.frame_runs())
    batches += problem.input_of(own).source.batches(depth, own.frames).size();
  std::size_t in_flight = std::min<std::size_t>(batches, has_gpu ? (is_evened ? 4 : 6) : 3);
  if (!follows) depth = std::min(depth, divide_up(source.count, resources.ranks));

  std::set<const std::vector<float>*> images = {nullptr};
  double fixed = 0;
  for (const DetectorFrames& input : problem.inputs) {
    fixed += static_cast<double>(input.source.mask.size());
    for (const std::vector<float>* image : {input.flat.get(), input.dark.get()})
      fixed += images.insert(image).second ? static_cast<double>(image->size() * sizeof(float)) : 0;
  }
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
  run.engine().require_memory(needed(), fmt::format("integrating into {} bins", bins));
  const std::size_t tables = problem.groups.curves() > 1 ? problem.inputs.size() : 1;
  // A table is there twice while it is made.
  return {depth, batches, in_flight, tables, (memory - needed()) / static_cast<double>(tables + 2)};
}

}  // namespace asterism::integrate
