#include "operations/integrate/stream.hpp"

#include "base/fail.hpp"
#include "frames/workloads.hpp"
#include "operations/integrate/workloads.hpp"
#include "pipeline/root_gather.hpp"

namespace asterism::integrate {
namespace {

using runtime::Device;
using runtime::Variant;

// A table costs about one pass of the dynamic variant, so it pays from the second pass on. Without
// one, the job has to keep to that variant.
std::optional<HostTable> make_host_table(runtime::Engine& engine, const Demand& demand,
                                         const Plan& plan) {
  const runtime::PlacementOverrides& overrides = engine.environment().overrides;
  const runtime::Machine& machine = engine.machine();
  const bool is_forced = overrides.variant == Variant::lookup || overrides.device == Device::cuda ||
                         machine.cpu_workers == 0;
  const bool has_passes = demand.source.count > plan.depth || clip_rounds_of(demand.options) > 0;
  const bool has_user = overrides.variant != Variant::dynamic || !machine.gpus.empty();
  if (!is_forced && !(has_passes && has_user)) return std::nullopt;
  HostTable host_table(engine, demand.layout, plan.table_bytes);
  if (host_table.is_whole()) return host_table;
  if (!is_forced) return std::nullopt;
  fail_input("a table of the pixels' shares of {} bins needs more than the {} that is left for it",
             demand.layout.bins(), describe_bytes(plan.table_bytes));
}

Binning shape_of(const Demand& demand, int first) {
  const IntegrateOptions& options = demand.options;
  return {.tiling = demand.layout.tiling,
          .least_variance = options.variance_floor.value_or(0),
          .sums = {nullptr, demand.fields(), demand.layout.bins()},
          .clipping = {0, options.sigma_clip.value_or(0),
                       error_model_of(options) == ErrorModel::poisson,
                       !is_float(demand.source.frames->about.origin_of(first).stored)}};
}

std::optional<HostTable> prepare(runtime::Run& run, const Demand& demand, const Plan& plan) {
  std::optional<HostTable> host_table = make_host_table(run.engine(), demand, plan);
  run.log_stage(fmt::format("{} table; batches of {} frames, {} at a time",
                            host_table ? "made a" : "needs no", plan.depth,
                            plan.batches_in_flight));
  run.calibrate({binning_workload()}, frames::workloads_for(*demand.source.frames));
  return host_table;
}

runtime::PlacementOverrides overrides_for(const runtime::Engine& engine, bool has_table) {
  runtime::PlacementOverrides overrides = engine.environment().overrides;
  if (!has_table) {
    overrides.device = Device::cpu;
    overrides.variant = Variant::dynamic;
  }
  return overrides;
}

}  // namespace

Binner::Binner(runtime::Run& run, const Demand& demand)
    : demand_(demand),
      plan_(make_plan(run, demand)),
      host_table_(prepare(run, demand, plan_)),
      job_(run.engine(), run.stats(), overrides_for(run.engine(), host_table_.has_value())),
      loader_(job_, demand.source,
              {plan_.depth, plan_.batches_in_flight, demand.source.frames->about.height}),
      limiter_(job_, {plan_.batches_in_flight,
                      {0, static_cast<std::uint64_t>(demand.source.count), "frames"},
                      run.options().progress}) {
  if (host_table_) table_.emplace(job_, std::move(*host_table_));
  const auto batches = demand.source.batches(plan_.depth).size();
  const std::size_t cells = static_cast<std::size_t>(plan_.depth) * demand.layout.bins();
  sums_ = {batches, plan_.batches_in_flight, demand.sums_of(plan_.depth)};
  bounds_ = {0, plan_.batches_in_flight, cells};
}

runtime::Ref<double> Binner::bin(int first, int count) {
  const frames::Source& source = demand_.source;
  const int rounds = clip_rounds_of(demand_.options);
  BinTask task{.layout = &demand_.layout, .shape = shape_of(demand_, source.first + first)};
  if (table_) task.table = table_->refs();
  task.shape.frames = static_cast<std::size_t>(count);
  limiter_.next(task.shape.frames);
  const frames::LoadedFrames batch =
      loader_.load(source.first + first, count, {0, source.frames->about.height},
                   {&BinTask::codelet, (rounds + 1) * task.work()});
  task.pixels = batch.pixels;
  task.shape.pitch = batch.pitch;
  task.shape.type = batch.type;
  task.shape.validity = batch.validity;
  task.sums = sums_[turn_];
  if (rounds > 0) task.bounds = bounds_[turn_];
  ++turn_;
  for (int round = 0; round <= rounds; ++round) {
    task.shape.clipping.round = round;
    job_.submit(task);
  }
  return task.sums;
}

void stream_frames(runtime::Run& run, const Demand& demand, CurveSink* sink) {
  Binner binner(run, demand);
  pipeline::RootGather gather(
      run, binner.job(),
      [&](runtime::Job& job, const std::string& label, const runtime::Handle* sums) {
        const auto batch = unpack<Span>(label);
        job.submit(WriteCurvesTask{sink, batch.first, batch.count, {sums}});
      });
  const std::vector<Span> batches = demand.source.batches(binner.depth());
  runtime::WorkQueue deal(run.ranks(), batches.size());
  for (; const auto number = deal.next(); binner.make_room()) {
    const Span batch = batches[*number];
    gather.deliver(pack(batch), binner.bin(batch.first, batch.count), demand.sums_of(batch.count));
  }
  binner.drain();
  gather.finish();
  run.log_stage("integrated the frames");
}

}  // namespace asterism::integrate
