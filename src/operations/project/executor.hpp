#pragma once

#include "operations/project/batch_projector.hpp"
#include "operations/project/image_sink.hpp"
#include "pipeline/executor.hpp"
#include "pipeline/root_gather.hpp"

namespace asterism::project {

/// The executor of a projection. Every rank holds the map's spectrum, and a batch is a run of
/// images.
class Executor final : public pipeline::ExecutorBase<const Problem, Span, ProjectResult> {
 public:
  /// The plan is the size of a batch that passes through the host.
  Executor(runtime::Run& run, const Problem& problem, int batch_size);

  std::vector<Batch> batches_of(std::size_t round) override;
  void add(const Batch& batch) override;
  void end_round(const runtime::WorkQueue& queue) override;
  Result summarise() override;
  void write(Result& result) override { result.values = sink_.finish(); }

 private:
  ImageSink sink_;
  bool stays_on_gpu_;
  BatchProjector projector_;
  pipeline::RootGather gather_;
};

int make_plan(runtime::Run& run, const Problem& problem);

inline runtime::Workloads workloads_for(const Problem& /*problem*/) {
  return workloads_of_projection(false);
}
runtime::Forecast forecast_for(const Problem& problem);

}  // namespace asterism::project
