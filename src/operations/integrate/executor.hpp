#pragma once

#include "frames/frame_loader.hpp"
#include "operations/integrate/curves/curve_sink.hpp"
#include "operations/integrate/plan.hpp"
#include "pipeline/executor.hpp"
#include "pipeline/root_gather.hpp"

namespace asterism::integrate {

/// Consecutive frames, counted from the first that was asked for.
struct FramesToBin {
  std::shared_ptr<const io::Frames> frames;
  Span numbers;
  /// A stream's batch has a sink of its own, on its own rank.
  std::shared_ptr<CurveSink> sink{};
};

/// The executor of an integration, which reads, decodes and bins frames, and takes each batch's
/// sums to rank 0.
class Executor final : public pipeline::ExecutorBase<const Problem, FramesToBin, IntegrateResult> {
 public:
  Executor(runtime::Run& run, const Problem& problem, Plan plan);

  [[nodiscard]] Batch batch_of(const Array& frames, std::vector<double> monitor) const;
  /// Of a stream's batch that has been added; without one, a result of no frames.
  [[nodiscard]] Result curves_of(const std::optional<Batch>& batch) const;

  std::vector<Batch> batches_of(std::size_t round) override;
  void add(const Batch& batch) override;
  void end_round(const runtime::WorkQueue& queue) override;
  void check_complete() const override;
  Result summarise() override { return problem_.result(problem_.source.count); }
  void write(Result& result) override;

 private:
  /// The sums are there until a few batches later.
  runtime::Ref<double> bin(const io::Frames& frames, int first, int count);

  int depth_;
  std::optional<TableData> table_;
  frames::FrameLoader loader_;
  runtime::BufferRing<double> sums_;
  runtime::BufferRing<Bounds> bounds_;
  std::size_t turn_ = 0;
  std::shared_ptr<Omissions> omissions_ = std::make_shared<Omissions>();
  /// In a stream: that of the first batch, which has the preview.
  std::shared_ptr<CurveSink> sink_;
  std::optional<pipeline::RootGather> gather_;
};

/// For the codelets that this problem uses, and for every codelet of the operation.
runtime::Workloads workloads_for(const Problem& problem);
runtime::Workloads all_workloads();

runtime::Forecast forecast_for(const Problem& problem);

}  // namespace asterism::integrate
