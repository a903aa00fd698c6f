#pragma once

#include <map>

#include "codelets/regrid/tasks.hpp"
#include "operations/regrid/plan.hpp"
#include "operations/regrid/volume_sink.hpp"
#include "pipeline/batch_limiter.hpp"

namespace asterism::regrid {

/// Submits the tasks that take frames into the slabs of a pass, and those to a destination.
class Scatterer {
 public:
  Scatterer(runtime::Run& run, const Demand& demand, const SampleGeometry& geometry,
            const Plan& plan);

  void begin(const LayerPass& pass);

  void make_room() { limiter_.make_room(); }

  /// `first` counts from the source's first frame, and so do the turns. The slabs of the first pass
  /// start as zeros; a later one's need a batch that `clears` them.
  void scatter(const LayerPass& pass, int first, int count, Ref<ScaledTurn> turns, bool clears);

  /// Sums the slabs of the lowest `active_ranks` ranks. The first writes them while the next pass
  /// starts.
  void end(const LayerPass& pass, int active_ranks, VolumeSink* sink);

  void wait();

  /// Logs the pixels that were left out. All ranks call it once, at the end.
  void report(const RunOptions& run);

 private:
  [[nodiscard]] std::size_t points_per_row() const;
  void write_slab(const SlabPlace& place, std::size_t turn, VolumeSink& sink);

  runtime::Ranks& ranks_;
  const frames::Source& source_;
  const SampleGeometry& geometry_;
  const Plan& plan_;
  int side_;
  /// Outlives the job, whose tasks read it.
  HostBuffer table_;
  runtime::Job job_;
  runtime::Data<float> columns_;
  runtime::Data<SampleRow> rows_;
  runtime::Data<std::uint8_t> mask_;
  frames::FrameLoader loader_;
  /// One for each slab, so that the slabs' tasks need not wait for each other.
  std::map<int, runtime::Data<double>> left_out_;
  runtime::BufferRing<double> signals_;
  runtime::BufferRing<std::uint32_t> counts_;
  runtime::BufferRing<float> piece_means_;
  runtime::BufferRing<std::uint32_t> piece_counts_;
  std::size_t slab_turn_ = 0;
  std::size_t piece_turn_ = 0;
  pipeline::BatchLimiter<> limiter_;
};

/// Streams this rank's frames through each pass's slabs. Only the first rank has a destination.
void stream_passes(runtime::Run& run, const Demand& demand, const SampleGeometry& geometry,
                   const Plan& plan, VolumeSink* sink);

}  // namespace asterism::regrid
