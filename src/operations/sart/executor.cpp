#include "operations/sart/executor.hpp"

#include "base/log.hpp"
#include "base/numbers_text.hpp"
#include "operations/sart/problem.hpp"

namespace asterism::sart {
namespace {

// Brings a group's state up to the step that has ended, and takes the finished slices out of the
// group. Returns the iterations that were done or spared.
std::int64_t record_step(ActiveGroup& active, const Problem& problem, Residuals& residuals) {
  if (active.step_length == 0) {
    for (const SliceState& slice : active.state->slices) residuals.add_all(slice.fits);
    return 0;
  }
  Group& shape = active.group.shape;
  const std::int64_t left = problem.schedule.iterations - active.iterations;
  const std::span<const ResidualSums> fits =
      active.ends_sweep ? active.buffers->fits.fetch() : std::span<ResidualSums>();
  const int stepped = std::exchange(shape.count, 0);
  for (const std::uint8_t i : std::span(shape.slices, static_cast<std::size_t>(stepped))) {
    SliceState& slice = active.state->slices[i];
    const bool has_converged = active.ends_sweep && residuals.add(slice.fits.size(), fits[i]);
    if (active.ends_sweep) slice.fits.push_back(fits[i]);
    slice.progress =
        has_converged || left == 0 ? finished : static_cast<std::uint64_t>(active.iterations);
    if (slice.progress != finished) shape.slices[shape.count++] = i;
  }
  return std::int64_t{stepped} * active.step_length + (stepped - shape.count) * left;
}

std::vector<scan::Block> blocks_of(const Problem& problem, const Plan& plan) {
  std::vector<scan::Block> blocks;
  blocks.reserve(plan.groups.size());
  for (const Span& rows : plan.groups) blocks.push_back(problem.block_of(rows));
  return blocks;
}

std::uint64_t progress_of(const runtime::Checkpoint* checkpoint, int slice) {
  return checkpoint != nullptr ? checkpoint->file.progress(static_cast<std::size_t>(slice)) : 0;
}

// Of all slices, on all ranks.
Progress iterations_left(const runtime::Run& run, const Problem& problem) {
  const auto each = static_cast<std::uint64_t>(problem.schedule.iterations);
  const std::uint64_t all = each * problem.rows.size();
  std::uint64_t done = 0;
  for (int slice = 0; slice < problem.rows.count; ++slice)
    done += std::min(each, progress_of(run.checkpoint(), slice));
  if (done > 0) {
    log(run.options(), LogLevel::info,
        "resuming from {}, which has {} of {} iterations of all slices",
        run.checkpoint()->file.path().string(), done, all);
  }
  return {0, all - done, "iterations"};
}

scan::SliceGrid grid_of(const ScanRays& geometry) {
  const Grid& grid = geometry.grid;
  return {{(1 - grid.columns) / 2.0, (1 - grid.rows) / 2.0}, {1, 1}, geometry.field_of_view / 2};
}

// Of a tolerance that was not reached, and of a residual that stays far above the noise.
void warn_of_residuals(const Problem& problem, const Residuals& residuals, const RunOptions& run) {
  const SartOptions& o = problem.options;
  const int slices = problem.rows.count;
  const std::vector<double>& norms = residuals.norms();
  if (o.tolerance && residuals.converged() < slices) {
    log(run, LogLevel::warning, "{} of {} did not reach `tolerance` {} in {}",
        slices - residuals.converged(), counted(slices, "slice"), *o.tolerance,
        counted(norms.size(), "sweep"));
  }
  const int views = problem.scan.views();
  const double share = residuals.last_share();
  const scan::Outline& outline = problem.geometry.axis.outline;
  // Noise leaves a residual of its own, which the views that were sampled show only for their rows.
  if (residuals.converged() == slices || problem.schedule.iterations < views ||
      o.relaxation * views < 10 || share < 2.5 * outline.noise || share < 0.15)
    return;
  const bool is_shuffled = o.order == ViewOrder::golden || o.order == ViewOrder::random;
  const bool has_stalled =
      norms.size() > 1 ? norms.back() > 0.9 * norms.end()[-2] : is_shuffled && share > 0.3;
  if (!has_stalled) return;
  log(run, LogLevel::warning,
      "the residual {} {:.0f}% of the sinogram's norm; the grid may not hold the object, so try a "
      "larger `size`. If air does not read 0, give `scan.subtracts_background`, and else check "
      "`centre`, the angles{}",
      norms.size() > 1 ? "has stopped falling at" : "is still", 100 * share,
      o.minimum || o.maximum || !o.mask.empty() ? ", the bounds and the mask"
                                                : " and the geometry");
}

}  // namespace

Executor::Executor(runtime::Run& run, const Problem& problem, Plan plan)
    : ExecutorBase(run, problem, codelet_of<UpdateArguments>(lanes_for(plan.groups.front().count)),
                   1, iterations_left(run, problem)),
      plan_(std::move(plan)),
      sink_(run, problem.name, problem.header, problem.options.format, grid_of(problem.geometry),
            problem.options.into, problem.options.scan.input),
      preprocessor_(job_, problem.scan, blocks_of(problem, plan_), plan_.groups_in_flight,
                    plan_.read_ahead_bytes) {
  // A checkpoint holds the slices, and only rank 0 writes that.
  sink_.open(checkpoint_ == nullptr);
  gather_.emplace(
      run, job_,
      [this](runtime::Job& job, const std::string& label, const runtime::Handle* images) {
        take(job, GroupState::unpack(label), {images});
      });
}

std::vector<Executor::Batch> Executor::batches_of(std::size_t round) {
  if (round > 0) return {};
  const std::vector<Span> groups =
      file_ != nullptr ? split_by_progress(plan_.groups, problem_.rows.first, *file_)
                       : plan_.groups;
  const std::size_t step = preprocessor_.units_per_claim(plan_.groups.size(), run_.ranks().count());
  std::vector<Batch> batches(divide_up(groups.size(), step));
  for (std::size_t i = 0; i < groups.size(); ++i) batches[i / step].push_back(groups[i]);
  return batches;
}

void Executor::add(const Batch& batch) {
  std::vector<GroupState> states;
  for (const Span& rows : batch) {
    GroupState& state = states.emplace_back(GroupState{rows.first - problem_.rows.first});
    for (int i = 0; i < rows.count; ++i)
      state.slices.push_back({progress_of(checkpoint_, state.first_slice + i)});
    if (!state.is_finished()) preprocessor_.queue(problem_.block_of(rows), problem_.scan);
  }
  for (GroupState& state : states) {
    if (!make_room()) return;
    if (free_buffers_.empty())
      free_buffers_.push_back(&buffers_.emplace_back(runner_.make_buffers(stays_on_gpu_)));
    groups_.emplace_back(runner_.begin(std::move(state), *free_buffers_.back(), file_)).saves =
        saves_;
    free_buffers_.pop_back();
  }
}

bool Executor::make_room() {
  while (std::ssize(groups_) >= plan_.groups_in_flight) step_oldest();
  return !stops_;
}

void Executor::step_oldest() {
  ActiveGroup active = std::move(groups_.front());
  groups_.pop_front();
  job_.wait_for_group(active.tasks);
  limiter_.add_progress(static_cast<std::size_t>(record_step(active, problem_, residuals_)));
  if (checkpoint_ != nullptr) {
    stops_ = checkpoint_->must_stop();
    saves_ = checkpoint_->saves_asked();
  }
  const bool is_finished = active.group.shape.count == 0;
  active.state->commits = std::exchange(active.saves, saves_) < saves_;
  job_.begin_group();
  const bool writes = sink_.is_written_by_each_rank();
  if (is_finished && writes) sink_.submit(job_, active.group.images, active.state->span());
  if (is_finished || stops_ || active.state->commits)
    gather_->deliver(active.state->pack(), active.group.images,
                     writes ? 0 : active.state->slices.size() * sink_.slice_size());
  if (is_finished || stops_) return free_buffers_.push_back(active.buffers);
  runner_.step(groups_.emplace_back(std::move(active)));
}

void Executor::take(runtime::Job& job, const GroupState& state, runtime::Ref<float> images) {
  if (file_ != nullptr) job.submit(SaveTask{file_, state, sink_.slice_size(), images});
  if (!state.is_finished()) return;
  if (!sink_.is_written_by_each_rank()) sink_.submit(job, images, state.span(), &job == &job_);
  written_ += state.span().count;
  if (&job != &job_)
    of_other_ranks_.insert(of_other_ranks_.end(), state.slices.begin(), state.slices.end());
}

void Executor::end_round(const runtime::WorkQueue& /*queue*/) {
  while (!groups_.empty()) step_oldest();
  gather_->finish();
  for (const SliceState& slice : of_other_ranks_) residuals_.add_all(slice.fits);
}

void Executor::check_complete() const {
  if (checkpoint_ == nullptr || written_ == problem_.rows.count) return;
  file_->commit();
  checkpoint_->stop();
}

SartResult Executor::summarise() {
  preprocessor_.report(run_);
  sink_.collect();
  const Grid& grid = problem_.geometry.grid;
  const scan::RotationAxis& axis = problem_.geometry.axis;
  return {grid.columns,
          grid.rows,
          problem_.rows.count,
          has_vectors(problem_.options) ? std::nullopt : std::optional(axis.origin.x),
          residuals_.norms(),
          {},
          axis.origin.y,
          axis.roll};
}

void Executor::write(Result& result) {
  warn_of_residuals(problem_, residuals_, run_.options());
  result.values = sink_.finish();
}

}  // namespace asterism::sart
