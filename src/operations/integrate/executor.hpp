#pragma once

#include "frames/frame_loader.hpp"
#include "operations/integrate/curves/curve_sink.hpp"
#include "operations/integrate/plan.hpp"
#include "operations/integrate/table.hpp"
#include "pipeline/executor.hpp"
#include "pipeline/root_gather.hpp"

namespace asterism::integrate {

/// Some frames of a LayoutRun.
struct FramesToBin {
  LayoutRun part;
  /// How many frames that run has.
  int frames_in_run;
  std::shared_ptr<const io::Frames> frames;
  /// Null, or one image, or one for each of `frames`.
  std::shared_ptr<const io::Frames> variances;
  /// A stream's batch has a sink of its own, on its own rank.
  std::shared_ptr<CurveSink> sink{};
};

/// What a stream gets with a batch of frames.
struct BatchValues {
  std::vector<double> monitor;
  std::optional<Array> variance;

  [[nodiscard]] bool empty() const { return monitor.empty(); }
};

/// The executor of an integration, which reads, decodes and bins frames, and takes each batch's
/// sums to rank 0. Each arrival of a followed scan is a round.
class Executor final : public pipeline::ExecutorBase<Problem, FramesToBin, IntegrateResult> {
 public:
  Executor(runtime::Run& run, Problem& problem, const Plan& plan);

  [[nodiscard]] Batch batch_of(const Array& frames, const BatchValues& values) const;
  /// Of a stream's batch that has been added; without one, a result of no frames.
  [[nodiscard]] Result curves_of(const std::optional<Batch>& batch) const;

  std::vector<Batch> batches_of(std::size_t round) override;
  void add(const Batch& batch) override;
  void end_round(const runtime::WorkQueue& queue) override;
  void check_complete() const override;
  Result summarise() override { return problem_.result(frames_); }
  void write(Result& result) override;

 private:
  void make_sink();
  /// The sums are there until a few batches later. `first` counts among the batch's `frames`.
  runtime::Ref<double> bin(const Batch& batch, int first, int count);
  void load_variances(const io::Frames& images, int first, int count, BinTask& task);

  int depth_;
  int frames_ = 0;
  Tables tables_;
  frames::FrameLoader loader_;
  runtime::BufferRing<double> sums_;
  runtime::BufferRing<Bounds> bounds_;
  /// The images of those inputs whose frames all have the same variances.
  std::map<const io::Frames*, runtime::Data<std::byte>> common_variances_;
  std::size_t turn_ = 0;
  std::shared_ptr<Omissions> omissions_ = std::make_shared<Omissions>();
  /// That of this round, and that of the first batch, which has the preview.
  std::shared_ptr<CurveSink> sink_;
  std::shared_ptr<CurveSink> first_sink_;
  std::optional<pipeline::RootGather> gather_;
};

/// For the codelets that this problem uses, and for every codelet of the operation.
runtime::Workloads workloads_for(const Problem& problem);
runtime::Workloads all_workloads();

runtime::Forecast forecast_for(const Problem& problem);

}  // namespace asterism::integrate
