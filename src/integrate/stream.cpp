#include "integrate/stream.hpp"

#include <variant>

#include "frames/feeder.hpp"
#include "frames/probes.hpp"
#include "integrate/plan.hpp"
#include "integrate/probes.hpp"
#include "integrate/table.hpp"
#include "runtime/fail.hpp"
#include "runtime/window.hpp"

namespace asterism::integrate {
namespace {

using runtime::Device;
using runtime::Variant;

// A table costs about one pass of the dynamic variant, so it pays from the second pass on. Without
// one, the job has to keep to that variant.
std::optional<TableDraft> draft_table(runtime::Engine& engine, const Demand& demand,
                                      const Plan& plan) {
  const runtime::Limits& limits = engine.environment().limits;
  const runtime::Machine& machine = engine.machine();
  const bool is_forced = limits.variant == Variant::lookup || limits.device == Device::cuda ||
                         machine.cpu_workers == 0;
  const bool has_passes = demand.source.count > plan.depth || clip_rounds_of(demand.options) > 0;
  const bool has_user = limits.variant != Variant::dynamic || !machine.gpus.empty();
  if (!is_forced && !(has_passes && has_user)) return std::nullopt;
  TableDraft draft(engine, demand.layout, plan.table_bytes);
  if (draft.is_whole()) return draft;
  if (!is_forced) return std::nullopt;
  fail_input("a table of the pixels' shares of {} bins needs more than the {} that is left for it",
             demand.layout.bins(), describe_bytes(plan.table_bytes));
}

Binning shape_of(const Demand& demand) {
  const IntegrateOptions& options = demand.options;
  return {.type = demand.source.type(),
          .tiling = demand.layout.tiling,
          .validity = demand.source.validity,
          .least_variance = options.variance_floor.value_or(1),
          .sums = {nullptr, demand.fields(), demand.layout.bins()},
          .clipping = {0, options.sigma_clip.value_or(0),
                       error_model_of(options) == ErrorModel::poisson}};
}

}  // namespace

void stream_frames(runtime::Engine& engine, runtime::Run& run, const Demand& demand,
                   Destination& destination, const RunOptions& options) {
  const frames::Source& source = demand.source;
  const Plan plan = make_plan(engine, demand);
  std::optional<TableDraft> draft = draft_table(engine, demand, plan);
  run.mark(fmt::format("{} table; batches of {} frames, {} at a time",
                       draft ? "made a" : "needs no", plan.depth, plan.batches_in_flight));
  std::vector<runtime::Probe> probes = frames::probes_for(*source.frames);
  probes.push_back(binning_probe());
  run.prepare(probes);

  runtime::Limits limits = engine.environment().limits;
  if (!draft) {
    limits.device = Device::cpu;
    limits.variant = Variant::dynamic;
  }
  runtime::Job job(engine, run.ledger(), limits);
  std::optional<TableData> table;
  BinTask task{.layout = &demand.layout, .shape = shape_of(demand)};
  if (draft) task.table = table.emplace(job, std::move(*draft)).refs();

  const auto batches = static_cast<std::size_t>(divide_up(source.count, plan.depth));
  const std::size_t cells = static_cast<std::size_t>(plan.depth) * demand.layout.bins();
  const frames::Rows rows{0, source.frames->about.height};
  frames::Feeder feeder(job, source, {plan.depth, plan.batches_in_flight, rows.count});
  runtime::Ring<double> sums(batches, plan.batches_in_flight, cells * demand.fields());
  runtime::Ring<Bounds> bounds(0, plan.batches_in_flight, cells);
  runtime::Window<std::monostate> window(job,
                                         {plan.batches_in_flight,
                                          [] { return std::monostate(); },
                                          {0, static_cast<std::uint64_t>(source.count), "frames"},
                                          options.progress});
  const int rounds = clip_rounds_of(demand.options);
  for (std::size_t turn = 0; turn < batches; ++turn) {
    const int done = static_cast<int>(turn) * plan.depth;
    const int count = std::min(plan.depth, source.count - done);
    task.shape.frames = static_cast<std::size_t>(count);
    window.next(task.shape.frames);
    const frames::Batch batch = feeder.feed(source.first + done, count, rows,
                                            {&BinTask::codelet, (rounds + 1) * task.work()});
    task.pixels = batch.pixels;
    task.shape.pitch = batch.pitch;
    task.sums = sums[turn];
    if (rounds > 0) task.bounds = bounds[turn];
    for (int round = 0; round <= rounds; ++round) {
      task.shape.clipping.round = round;
      job.submit(task);
    }
    job.submit(WriteTask{&destination, static_cast<std::size_t>(done), task.shape.frames, task.sums,
                         demand.fields(), demand.layout.bins()});
  }
  window.drain();
  run.mark("integrated the frames");
}

}  // namespace asterism::integrate
