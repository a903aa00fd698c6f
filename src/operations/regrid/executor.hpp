#pragma once

#include "codelets/regrid/tasks.hpp"
#include "operations/regrid/plan.hpp"
#include "operations/regrid/volume_sink.hpp"
#include "pipeline/executor.hpp"

namespace asterism::regrid {

/// Consecutive frames, and the angle of each in degrees.
struct TurningFrames {
  std::shared_ptr<const io::Frames> frames;
  Span numbers;
  std::vector<double> angles;
};

/// The executor of a regridding, which takes frames into the slabs of a pass. A pass is a round,
/// and is written during the next.
class Executor final : public pipeline::ExecutorBase<Problem, TurningFrames, RegridResult> {
 public:
  Executor(runtime::Run& run, Problem& problem, Plan plan);

  [[nodiscard]] Batch batch_of(const Array& frames, const std::vector<double>& angles) const;

  std::vector<Batch> batches_of(std::size_t round) override;
  void add(const Batch& batch) override;
  void end_round(const runtime::WorkQueue& queue) override;
  void check_complete() const override;
  Result summarise() override;
  void write(Result& result) override { sink_.finish(result); }

 private:
  [[nodiscard]] const LayerPass& pass() const { return plan_.passes[pass_]; }
  void tabulate_pass();
  void scatter(const io::Frames& frames, const Span& numbers, const std::vector<double>& angles);
  void write_slab(const SlabPlace& place, std::size_t turn);

  Plan plan_;
  int side_ = problem_.options.side;
  VolumeSink sink_;
  HostBuffer table_;
  std::size_t points_per_row_ =
      plan_.geometry.columns.size() * static_cast<std::size_t>(problem_.options.pixel_oversampling);
  runtime::Data<float> columns_{plan_.geometry.columns};
  runtime::Data<SampleRow> rows_{plan_.geometry.rows};
  runtime::Data<std::uint8_t> mask_{problem_.source.mask};
  frames::FrameLoader loader_{job_, problem_.source, plan_.loading};
  /// For each slot of the limiter.
  std::map<std::size_t, runtime::Data<ScaledTurn>> turns_;
  /// One for each slab, so that the slabs' tasks need not wait for each other.
  std::map<int, runtime::Data<double>> left_out_;
  runtime::BufferRing<double> signals_;
  runtime::BufferRing<std::uint32_t> counts_;
  runtime::BufferRing<float> piece_means_;
  runtime::BufferRing<std::uint32_t> piece_counts_;
  std::size_t pass_ = 0;
  /// Whether this rank has had a batch in the pass.
  bool has_begun_ = false;
  std::size_t slab_turn_ = 0;
  std::size_t piece_turn_ = 0;
};

/// For the codelets that this problem uses, and for every codelet of the operation.
runtime::Workloads workloads_for(const Problem& problem);
runtime::Workloads all_workloads();

runtime::Forecast forecast_for(const Problem& problem);

}  // namespace asterism::regrid
