#pragma once

#include "codelets/regrid/tasks.hpp"
#include "operations/regrid/plan.hpp"
#include "operations/regrid/volume_sink.hpp"
#include "pipeline/executor.hpp"

namespace asterism::regrid {

/// A value for each of some frames.
struct FrameReadings {
  /// In degrees.
  std::vector<double> angles;
  std::vector<double> monitors;

  [[nodiscard]] bool empty() const { return angles.empty() && monitors.empty(); }
  [[nodiscard]] FrameReadings part(const Span& frames) const;
};

/// Consecutive frames, and their readings.
struct TurningFrames {
  std::shared_ptr<const io::Frames> frames;
  Span numbers;
  FrameReadings readings;
  /// Whether a stream's caller gave the monitors.
  bool has_monitor = false;
};

/// The executor of a regridding, which takes frames into the slabs of a pass. A pass is a round,
/// and is written during the next.
class Executor final : public pipeline::ExecutorBase<Problem, TurningFrames, RegridResult> {
 public:
  Executor(runtime::Run& run, Problem& problem, Plan plan);

  [[nodiscard]] Batch batch_of(const Array& frames, const FrameReadings& readings) const;

  std::vector<Batch> batches_of(std::size_t round) override;
  void add(const Batch& batch) override;
  void end_round(const runtime::WorkQueue& queue) override;
  void check_complete() const override;
  Result summarise() override;
  void write(Result& result) override { sink_.finish(result); }

 private:
  [[nodiscard]] const LayerPass& pass() const { return plan_.passes[pass_]; }
  [[nodiscard]] LayerSlab shape_of(const SlabPlace& place) const;
  SlabRefs slab_at(std::size_t turn);
  void settle_monitor(bool has_monitor);
  void agree_on_monitor();
  void scatter(const io::Frames& frames, const Span& numbers, const FrameReadings& readings);
  void write_slab(const SlabPlace& place, std::size_t turn);

  Plan plan_;
  VolumeSink sink_;
  std::unique_ptr<Scatterer> scatterer_ = problem_.geometry->make_scatterer(job_);
  runtime::Data<std::uint8_t> mask_{problem_.source.mask};
  runtime::Data<DarkAndFlat> darks_and_flats_{problem_.darks_and_flats};
  frames::FrameLoader loader_{job_, problem_.source, plan_.loading};
  /// For each slot of the limiter.
  std::map<std::size_t, runtime::Data<double>> monitors_;
  /// One for each slab, so that the slabs' tasks need not wait for each other.
  std::map<int, runtime::Data<double>> left_out_;
  runtime::BufferRing<double> signals_;
  runtime::BufferRing<std::uint32_t> counts_;
  runtime::BufferRing<double> normalisations_;
  bool is_normalised_ = problem_.is_normalised;
  /// Of a stream, once its first batch has come.
  std::optional<bool> has_monitor_;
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
