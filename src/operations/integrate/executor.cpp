#include "operations/integrate/executor.hpp"

#include "base/fail.hpp"
#include "base/log.hpp"
#include "operations/integrate/curves/labels.hpp"

namespace asterism::integrate {
namespace {

Binning shape_of(const Problem& problem, int first) {
  const IntegrateOptions& options = problem.options;
  return {.tiling = problem.layout.tiling,
          .least_variance = options.variance_floor.value_or(0),
          .sums = {nullptr, problem.fields(), problem.layout.bins()},
          .clipping = {0, options.sigma_clip.value_or(0),
                       error_model_of(options) == ErrorModel::poisson,
                       !is_float(problem.source.frames->about.origin_of(first).stored)}};
}

}  // namespace

Executor::Executor(runtime::Run& run, const Problem& problem, Plan plan)
    : ExecutorBase(run, problem, BinTask::codelet, plan.batches_in_flight,
                   {0, static_cast<std::uint64_t>(problem.source.count), "frames"}),
      depth_(plan.depth),
      loader_(job_, problem.source,
              {depth_, plan.batches_in_flight, problem.source.frames->about.height}),
      sums_(problem.source.batches(depth_).size(), plan.batches_in_flight, problem.sums_of(depth_)),
      bounds_(0, plan.batches_in_flight, static_cast<std::size_t>(depth_) * problem.layout.bins()) {
  if (plan.table) {
    table_.emplace(job_, std::move(*plan.table));
  } else {
    job_.overrides().device = DeviceKind::cpu;
    job_.overrides().variant = runtime::Variant::dynamic;
  }
  if (problem.stream) return;
  sink_ = std::make_shared<CurveSink>(run, problem, problem.factors, problem.groups, *omissions_);
  gather_.emplace(run, job_,
                  [this](runtime::Job& job, const std::string& label, const runtime::Handle* sums) {
                    sink_->submit(job, {sums}, unpack<Span>(label));
                  });
}

Executor::Batch Executor::batch_of(const Array& frames, std::vector<double> monitor) const {
  const io::StridedImages images = images_of_batch(frames, problem_.stream.value());
  const Span all{0, images.count};
  if (monitor.empty()) monitor.assign(all.size(), 1);
  if (monitor.size() != all.size())
    fail_input("the monitor has {} values; expected one for each of {} frames", monitor.size(),
               all.count);
  for (const double value : monitor) {
    if (!std::isfinite(value)) fail_input("the monitor is {}; expected a finite number", value);
  }
  if (std::ranges::any_of(monitor, [](double value) { return value <= 0; }))
    log(run_.options(), LogLevel::warning,
        "a frame whose monitor is not above zero gets an empty curve");
  return {pipeline::frames_of(images, "the batch"), all,
          std::make_shared<CurveSink>(run_, problem_,
                                      factors_from(std::move(monitor), problem_.options),
                                      std::vector{all}, *omissions_)};
}

IntegrateResult Executor::curves_of(const std::optional<Batch>& batch) const {
  IntegrateResult result = problem_.result(batch ? batch->numbers.count : 0);
  if (batch) batch->sink->hand_over(result);
  return result;
}

std::vector<Executor::Batch> Executor::batches_of(std::size_t round) {
  std::vector<Batch> batches;
  if (round > 0) return batches;
  for (const Span& numbers : problem_.source.batches(depth_))
    batches.push_back({problem_.source.frames, numbers});
  return batches;
}

void Executor::add(const Batch& batch) {
  if (!sink_) sink_ = batch.sink;
  for (int first = batch.numbers.first; first < batch.numbers.end(); first += depth_) {
    const int count = std::min(depth_, batch.numbers.end() - first);
    const runtime::Ref<double> sums = bin(*batch.frames, first, count);
    if (gather_) {
      gather_->deliver(pack(Span{first, count}), sums, problem_.sums_of(count));
    } else {
      batch.sink->submit(job_, sums, {first, count});
    }
  }
}

runtime::Ref<double> Executor::bin(const io::Frames& frames, int first, int count) {
  const frames::Source& source = problem_.source;
  const int rounds = clip_rounds_of(problem_.options);
  BinTask task{.layout = &problem_.layout, .shape = shape_of(problem_, source.first + first)};
  if (table_) task.table = table_->refs();
  task.shape.frames = static_cast<std::size_t>(count);
  limiter_.next(task.shape.frames);
  const frames::LoadedFrames batch =
      loader_.load(frames, source.first + first, count, {0, source.frames->about.height},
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

void Executor::end_round(const runtime::WorkQueue& /*queue*/) {
  limiter_.drain();
  if (gather_) gather_->finish();
}

void Executor::check_complete() const {
  if (problem_.stream || !omissions_->are_all_frames_empty()) return;
  fail_input("no pixel falls in any bin: all are masked, dummies or outside the range ({})",
             describe_method(problem_));
}

void Executor::write(Result& result) {
  if (!sink_) return;
  omissions_->report(problem_, run_.options());
  sink_->finish();
  sink_->hand_over(result);
}

}  // namespace asterism::integrate
