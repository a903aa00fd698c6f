#include "operations/sart/stream.hpp"

#include <deque>

#include "base/log.hpp"
#include "operations/sart/sweeps/sweep_runner.hpp"
#include "pipeline/root_gather.hpp"

namespace asterism::sart {
namespace {

/// Gives the groups to whichever rank has room, with what the checkpoint knows of them.
class GroupQueue {
 public:
  GroupQueue(runtime::Run& run, const Demand& demand, const Plan& plan,
             const runtime::CheckpointFile* file, scan::Preprocessor& preprocessor)
      : demand_(demand),
        file_(file),
        preprocessor_(preprocessor),
        groups_(file != nullptr ? split_by_progress(plan.groups, demand.rows.first, *file)
                                : plan.groups),
        step_(preprocessor.units_per_claim(plan.groups.size(), run.ranks().count())),
        deal_(run.ranks(), divide_up(groups_.size(), step_)) {}

  std::optional<GroupState> next() {
    if (claimed_.empty()) claim();
    if (claimed_.empty()) return std::nullopt;
    GroupState state = std::move(claimed_.front());
    claimed_.pop_front();
    return state;
  }

  /// Of all slices, on all ranks.
  [[nodiscard]] std::uint64_t iterations_left() const {
    const auto each = static_cast<std::uint64_t>(demand_.schedule.iterations);
    std::uint64_t left = 0;
    for (int slice = 0; slice < demand_.rows.count; ++slice)
      left += each - std::min(each, progress_of(slice));
    return left;
  }

 private:
  [[nodiscard]] std::uint64_t progress_of(int slice) const {
    return file_ != nullptr ? file_->progress(static_cast<std::size_t>(slice)) : 0;
  }

  void claim() {
    const std::optional<std::size_t> number = deal_.next();
    if (!number) return;
    for (std::size_t i = *number * step_; i < std::min((*number + 1) * step_, groups_.size());
         ++i) {
      const Span& rows = groups_[i];
      GroupState& state = claimed_.emplace_back(GroupState{rows.first - demand_.rows.first});
      for (int k = 0; k < rows.count; ++k)
        state.slices.push_back({progress_of(state.first_slice + k)});
      if (!state.is_finished()) preprocessor_.queue(demand_.block_of(rows));
    }
  }

  const Demand& demand_;
  const runtime::CheckpointFile* file_;
  scan::Preprocessor& preprocessor_;
  std::vector<Span> groups_;
  std::size_t step_;
  runtime::WorkQueue deal_;
  std::deque<GroupState> claimed_;
};

/// Takes groups to the first rank: finished ones for the output, and any for the checkpoint.
class ResultRouter {
 public:
  ResultRouter(runtime::Run& run, runtime::Job& job, runtime::CheckpointFile* file,
               scan::SliceSink& sink)
      : own_job_(job),
        file_(file),
        sink_(sink),
        gather_(run, job, std::bind_front(&ResultRouter::take, this)) {}

  void deliver(const ActiveGroup& active) {
    gather_.deliver(active.state->pack(), active.group.images,
                    active.state->slices.size() * sink_.slice_size());
  }

  /// Adds the other ranks' residuals. Returns how many slices have been written.
  int finish(Residuals& residuals) {
    gather_.finish();
    for (const SliceState& slice : of_other_ranks_) residuals.add_all(slice.fits);
    return written_;
  }

 private:
  void take(runtime::Job& job, const std::string& label, const runtime::Handle* images) {
    const GroupState state = GroupState::unpack(label);
    if (file_ != nullptr) job.submit(SaveTask{file_, state, sink_.slice_size(), {images}});
    if (!state.is_finished()) return;
    sink_.submit(job, {images}, state.span(), &job == &own_job_);
    written_ += state.span().count;
    if (&job != &own_job_)
      of_other_ranks_.insert(of_other_ranks_.end(), state.slices.begin(), state.slices.end());
  }

  const runtime::Job& own_job_;
  runtime::CheckpointFile* file_;
  scan::SliceSink& sink_;
  std::atomic<int> written_ = 0;
  std::vector<SliceState> of_other_ranks_;
  pipeline::RootGather gather_;
};

// Brings a group's state up to the step that has ended, and takes the finished slices out of the
// group. Returns the iterations that were done or spared.
std::int64_t record_step(ActiveGroup& active, bool ends_sweep, const Demand& demand,
                         Residuals& residuals) {
  if (active.step_length == 0) {
    for (const SliceState& slice : active.state->slices) residuals.add_all(slice.fits);
    return 0;
  }
  Group& shape = active.group.shape;
  const std::int64_t left = demand.schedule.iterations - active.iterations;
  const std::span<const ResidualSums> fits =
      ends_sweep ? active.buffers->fits.fetch() : std::span<ResidualSums>();
  const int stepped = std::exchange(shape.count, 0);
  for (const std::uint8_t i : std::span(shape.slices, static_cast<std::size_t>(stepped))) {
    SliceState& slice = active.state->slices[i];
    const bool has_converged = ends_sweep && residuals.add(slice.fits.size(), fits[i]);
    if (ends_sweep) slice.fits.push_back(fits[i]);
    slice.progress =
        has_converged || left == 0 ? finished : static_cast<std::uint64_t>(active.iterations);
    if (slice.progress != finished) shape.slices[shape.count++] = i;
  }
  return std::int64_t{stepped} * active.step_length + (stepped - shape.count) * left;
}

std::vector<scan::Block> blocks_of(const Demand& demand, const Plan& plan) {
  std::vector<scan::Block> blocks;
  blocks.reserve(plan.groups.size());
  for (const Span& rows : plan.groups) blocks.push_back(demand.block_of(rows));
  return blocks;
}

Progress first_progress(const runtime::Run& run, const Demand& demand, const GroupQueue& queue,
                        const runtime::CheckpointFile* file) {
  const Progress progress{.total = queue.iterations_left(), .unit = "iterations"};
  const double all = static_cast<double>(demand.schedule.iterations) * demand.rows.count;
  if (const double done = all - static_cast<double>(progress.total); file != nullptr && done > 0) {
    log(run.options(), LogLevel::info,
        "resuming from {}, which has {:.0f} of {:.0f} iterations of all slices",
        file->path().string(), done, all);
  }
  run.options().progress(progress);
  return progress;
}

}  // namespace

void stream_slices(runtime::Run& run, const Demand& demand, const Plan& plan,
                   runtime::Checkpoint* checkpoint, scan::SliceSink& sink, Residuals& residuals) {
  runtime::CheckpointFile* file = checkpoint != nullptr ? &checkpoint->file : nullptr;
  const std::vector<scan::PixelResponse> responses =
      scan::Preprocessor::responses_for(run.engine(), demand.scan, blocks_of(demand, plan));
  runtime::Job job(run.engine(), run.stats());
  scan::Preprocessor preprocessor(
      job, demand.scan, responses,
      {blocks_of(demand, plan), plan.groups_in_flight, plan.read_ahead_bytes});
  SweepRunner runner(job, demand, plan, preprocessor);
  GroupQueue queue(run, demand, plan, file, preprocessor);
  Progress progress = first_progress(run, demand, queue, file);

  std::deque<GroupBuffers> buffers;
  ResultRouter router(run, job, file, sink);
  std::deque<ActiveGroup> active_groups;
  const auto begin_next = [&](const GroupBuffers* free, int saves) {
    std::optional<GroupState> state = queue.next();
    if (!state) return false;
    if (free == nullptr) free = &buffers.emplace_back(runner.make_buffers());
    active_groups.emplace_back(runner.begin(std::move(*state), *free, file)).saves = saves;
    return true;
  };
  while (std::ssize(active_groups) < plan.groups_in_flight && begin_next(nullptr, 0)) {
  }
  for (; !active_groups.empty(); active_groups.pop_front()) {
    ActiveGroup& active = active_groups.front();
    job.wait_for_group(active.tasks);
    progress.done += static_cast<std::uint64_t>(
        record_step(active, runner.ends_sweep(active), demand, residuals));
    run.options().progress(progress);

    const bool stops = checkpoint != nullptr && checkpoint->must_stop();
    const int saves = checkpoint != nullptr ? checkpoint->saves_asked() : 0;
    const bool is_finished = active.group.shape.count == 0;
    active.state->commits = std::exchange(active.saves, saves) < saves;
    job.begin_group();
    if (is_finished || stops || active.state->commits) router.deliver(active);
    if (stops) continue;
    if (is_finished) {
      begin_next(active.buffers, saves);
    } else {
      runner.step(active_groups.emplace_back(active));
    }
  }
  const int written = router.finish(residuals);
  if (checkpoint != nullptr && run.ranks().is_root() && written < demand.rows.count) {
    file->commit();
    checkpoint->stop();
  }
  preprocessor.report(run);
}

}  // namespace asterism::sart
