#include "operations/integrate/executor.hpp"

#include "base/fail.hpp"
#include "operations/integrate/curves/labels.hpp"

namespace asterism::integrate {
namespace {

Binning shape_of(const Problem& problem, const Layout& layout, const io::Origin& origin) {
  const IntegrateOptions& options = problem.options;
  return {.tiling = layout.tiling,
          .least_variance = options.variance_floor.value_or(0),
          .sums = {nullptr, problem.fields(), layout.bins()},
          .clipping = {0, options.sigma_clip.value_or(0),
                       error_model_of(options) == ErrorModel::poisson, !is_float(origin.stored)}};
}

}  // namespace

Executor::Executor(runtime::Run& run, Problem& problem, const Plan& plan)
    : ExecutorBase(run, problem, problem.options.median ? MedianTask::codelet : BinTask::codelet,
                   plan.batches_in_flight,
                   {0, problem.options.follow ? 0 : problem.factors.size(), "frames"}),
      depth_(plan.depth),
      tables_(run, job_, problem, plan),
      loader_(job_, problem.inputs.front().source,
              {depth_, plan.batches_in_flight, problem.inputs.front().source.frames->about.height,
               problem.options.follow ? plan.batches : problem.inputs.size()}),
      sums_(plan.batches, plan.batches_in_flight, problem.sums_of(depth_)),
      bounds_(0, plan.batches_in_flight, static_cast<std::size_t>(depth_) * problem.axes.bins()) {
  const LayoutRun first = problem.frame_runs().front();
  const bool has_table = tables_.find(first, first.frames.count) != nullptr;
  run.log_stage(fmt::format("{} table; batches of {} frames, {} at a time",
                            has_table ? "made a" : "needs no", depth_, plan.batches_in_flight));
  for (const DetectorFrames& input : problem.inputs) {
    if (!input.variances || input.variances->about.count > 1) continue;
    const std::size_t pixels = input.variances->pixels();
    auto& image =
        common_variances_.try_emplace(input.variances.get(), pixels * sizeof(float)).first->second;
    input.variances->read(0, 0, {io::PixelType::float32, image.to_fill().data(), pixels});
  }
  if (problem.stream) return;
  make_sink();
  if (problem.options.follow) return;
  gather_.emplace(run, job_,
                  [this](runtime::Job& job, const std::string& label, const runtime::Handle* sums) {
                    sink_->submit(job, {sums}, unpack<Span>(label));
                  });
}

void Executor::make_sink() {
  sink_ = std::make_shared<CurveSink>(
      run_, problem_,
      CurveRequest{problem_.factors, problem_.groups, problem_.inputs.front().variances != nullptr},
      *omissions_, first_sink_.get());
  const int before = problem_.follower ? problem_.follower->taken_before() : 0;
  if (before == 0) first_sink_ = sink_;
  frames_ = before + problem_.frames();
}

Executor::Batch Executor::batch_of(const Array& frames, const BatchValues& values) const {
  const pipeline::StreamShape& stream = problem_.stream.value();
  const io::StridedImages images = images_of_batch(frames, stream);
  const int count = images.count;
  std::shared_ptr<const io::Frames> variances = problem_.inputs.front().variances;
  if (values.variance) {
    check_use_of_variances(problem_.options);
    if (error_model_of(problem_.options) == ErrorModel::azimuthal)
      fail_input("`variance` with `sigma_clip` needs `error_model = hybrid`");
    const io::StridedImages own = pipeline::images_of(*values.variance, "`variance`");
    if (own.width != images.width || own.height != images.height ||
        (own.count != 1 && own.count != count)) {
      fail_input(
          "`variance` has {} images of {} x {}; expected 1 or {} of {} x {}, like the frames",
          own.count, own.height, own.width, count, images.height, images.width);
    }
    variances = pipeline::frames_of(own, "`variance`");
  }
  CurveRequest request{factors_of_batch(values.monitor, static_cast<std::size_t>(count),
                                        problem_.options, run_.options()),
                       {count, problem_.options.sum ? 1 : count},
                       variances != nullptr};
  return {{0, {0, count}},
          count,
          pipeline::frames_of(images, "the batch"),
          variances,
          std::make_shared<CurveSink>(run_, problem_, std::move(request), *omissions_, nullptr)};
}

IntegrateResult Executor::curves_of(const std::optional<Batch>& batch) const {
  IntegrateResult result = problem_.result(batch ? batch->frames_in_run : 0);
  if (batch) batch->sink->hand_over(result);
  return result;
}

std::vector<Executor::Batch> Executor::batches_of(std::size_t round) {
  std::vector<Batch> batches;
  if (round > 0) {
    const runtime::PauseWorkers pause;
    if (!problem_.options.follow || !problem_.await_frames(run_)) return batches;
    make_sink();
  }
  for (const LayoutRun& run : problem_.frame_runs()) {
    const DetectorFrames& input = problem_.input_of(run);
    for (const Span& part : input.source.batches(depth_, run.frames)) {
      batches.push_back({{run.geometry, part, run.wavelength},
                         run.frames.count,
                         input.source.frames,
                         input.variances});
    }
  }
  // A merged curve is kept until its last frame is done, so the inputs go on side by side.
  if (problem_.groups.curves() > 1)
    std::ranges::stable_sort(batches, {}, [](const Batch& one) { return one.part.frames.first; });
  return batches;
}

void Executor::add(const Batch& batch) {
  if (!first_sink_) first_sink_ = batch.sink;
  const Span& all = batch.part.frames;
  for (int done = 0; done < all.count; done += depth_) {
    const Span numbers{problem_.number_of(batch.part) + done, std::min(depth_, all.count - done)};
    const runtime::Ref<double> sums =
        bin(batch, problem_.input_of(batch.part).source.first + all.first + done, numbers.count);
    if (gather_) {
      gather_->deliver(pack(numbers), sums, problem_.sums_of(numbers.count));
    } else {
      (batch.sink ? batch.sink : sink_)->submit(job_, sums, numbers);
    }
  }
}

void Executor::load_variances(const io::Frames& images, int first, int count, BinTask& task) {
  const bool is_common = images.about.count == 1;
  const auto kept = common_variances_.find(&images);
  task.variances =
      kept != common_variances_.end()
          ? kept->second
          : loader_.load_as_floats(images, is_common ? 0 : first, is_common ? 1 : count).pixels;
  task.shape.variance_pitch = is_common ? 0 : images.pixels();
}

runtime::Ref<double> Executor::bin(const Batch& batch, int first, int count) {
  const io::Origin& origin = batch.frames->about.origin_of(first);
  const int rounds = clip_rounds_of(problem_.options);
  const auto layout = std::make_shared<const Layout>(problem_.layout_of(batch.part));
  BinTask task{.layout = layout, .shape = shape_of(problem_, *layout, origin)};
  task.shape.frames = static_cast<std::size_t>(count);
  const TableData* table = tables_.find(batch.part, batch.frames_in_run);
  std::optional<runtime::OnDevice> on_cores;
  if (table != nullptr) {
    task.table = table->refs();
  } else {
    on_cores.emplace(job_, DeviceKind::cpu, runtime::Variant::dynamic);
  }
  limiter_.next(task.shape.frames);
  const frames::LoadedFrames loaded =
      loader_.load(*batch.frames, first, count, {0, batch.frames->about.height},
                   {&BinTask::codelet, (rounds + 1) * task.work()});
  task.pixels = loaded.pixels;
  task.shape.pitch = loaded.pitch;
  task.shape.type = loaded.type;
  task.shape.validity = problem_.input_of(batch.part).source.rules->validity_of(origin);
  if (batch.variances) load_variances(*batch.variances, first, count, task);
  task.sums = sums_[turn_];
  if (rounds > 0) task.bounds = bounds_[turn_];
  ++turn_;
  for (int round = 0; round <= rounds; ++round) {
    task.shape.clipping.round = round;
    job_.submit(task);
  }
  if (table != nullptr && problem_.options.median) job_.submit(table->median_task(task));
  return task.sums;
}

void Executor::end_round(const runtime::WorkQueue& /*queue*/) {
  limiter_.drain();
  if (gather_) gather_->finish();
  if (problem_.options.follow) sink_->publish();
}

void Executor::check_complete() const {
  if (problem_.stream || !omissions_->are_all_frames_empty()) return;
  fail_input("no pixel falls in any bin: all are masked, dummies or outside the range ({})",
             describe_method(problem_));
}

void Executor::write(Result& result) {
  if (!first_sink_) return;
  omissions_->report(problem_, run_.options());
  first_sink_->finish();
  first_sink_->hand_over(result);
}

}  // namespace asterism::integrate
