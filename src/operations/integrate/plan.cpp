#include "operations/integrate/plan.hpp"

#include "base/fail.hpp"
#include "frames/frame_loader.hpp"

namespace asterism::integrate {

Plan make_plan(runtime::Run& run, const Demand& demand) {
  const runtime::Resources& resources = run.resources();
  const runtime::Machine& machine = resources.machine;
  const frames::Source& source = demand.source;
  const int rows = source.frames->about.height;
  const Layout& layout = demand.layout;
  const auto sums =
      static_cast<double>(layout.bins() * (demand.fields() * sizeof(double) + sizeof(Bounds)));
  const double frame = static_cast<double>(frames::FrameLoader::pitch_of(source, rows)) + sums;

  // A GPU needs long tasks, and frames that are read as pixels need pinned memory.
  const bool has_gpu = !machine.gpus.empty();
  const double wanted = has_gpu && source.frames->about.packing ? 0x1p29 : 0x1p27;
  constexpr int group = frame_group;
  int depth = group * static_cast<int>(std::clamp(std::round(wanted / frame / group), 1.0, 8.0));
  const auto whole_run = source.batches(depth).size();
  std::size_t in_flight = std::min<std::size_t>(whole_run, has_gpu ? 6 : 3);
  depth = std::min(depth, divide_up(source.count, resources.ranks));

  const auto fixed = static_cast<double>(layout.mask.size() +
                                         (layout.flat.size() + layout.dark.size()) * sizeof(float));
  const auto needed = [&] {
    return fixed + frames::FrameLoader::bytes_for(source, {depth, in_flight, rows}) +
           static_cast<double>(in_flight) * depth * sums;
  };
  const auto memory = static_cast<double>(resources.memory);
  const double largest_batch = std::min(0x1p31, machine.gpu_memory() / 8);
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
  return {depth, in_flight, (memory - needed()) / 3};
}

}  // namespace asterism::integrate
