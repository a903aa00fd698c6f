#pragma once

#include "codelets/scan/finish.hpp"
#include "codelets/scan/normalise.hpp"
#include "codelets/scan/resample.hpp"
#include "runtime/tasks/task.hpp"

// Each holds its kernel's arguments with their pointers left empty.

namespace asterism::scan {

using runtime::Access;
using runtime::Codelet;
using runtime::CpuContext;
using runtime::CudaContext;
using runtime::Ref;

/// The task that normalises a block of raw views.
struct NormaliseTask {
  static constexpr Codelet codelet{"scan_normalise", 1, "pixel"};

  /// Two elements for each pixel if they are floats.
  Ref<std::uint16_t> raw;
  Ref<PixelResponse> responses;
  std::size_t first_response;
  Ref<float> lines;
  Ref<PixelCounts> counts;
  Normalisation shape;
  /// For each view of the scan; only read if `shape` has a flat_stride.
  Ref<float> flat_places;
  int first_view = 0;

  [[nodiscard]] std::vector<Access> accesses() const {
    std::vector<Access> all = {reads(raw), reads(responses), writes(lines), updates(counts)};
    if (shape.flat_stride > 0) all.push_back(reads(flat_places));
    return all;
  }
  [[nodiscard]] double work() const {
    return (shape.zinger_threshold > 0 ? 2.0 : 1.0) * shape.lines.views * shape.lines.rows *
           shape.lines.width;
  }

  [[nodiscard]] Normalisation bind(const runtime::TaskBuffers& arrays) const {
    Normalisation bound = shape;
    bound.raw = arrays[raw];
    bound.responses = arrays[responses] + first_response;
    bound.lines.values = arrays[lines];
    bound.counts = arrays[counts];
    if (shape.flat_stride > 0) bound.flat_places = arrays[flat_places] + first_view;
    return bound;
  }

  void run(const CpuContext& on) const { normalise(bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { normalise(bind(on.arrays), on.worker); }
};

/// The base of the tasks that change a block of lines in place.
template <class Filter>
struct InPlaceTask {
  Ref<float> lines;
  Filter shape;

  [[nodiscard]] std::vector<Access> accesses() const { return {updates(lines)}; }

  [[nodiscard]] Filter bind(const runtime::TaskBuffers& arrays) const {
    Filter bound = shape;
    bound.lines.values = arrays[lines];
    return bound;
  }
};

/// The task that applies Paganin's filter to a block.
struct PhaseTask : InPlaceTask<PhaseFilter> {
  static constexpr Codelet codelet{"scan_phase", 1, "padded pixel"};

  [[nodiscard]] double work() const {
    return 1.0 * shape.lines.views * shape.padded_height * shape.padded_width;
  }
  void run(const CpuContext& on) const { retrieve_phase(bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { retrieve_phase(bind(on.arrays), on.worker); }
};

/// The task that removes rings from a block's sinograms.
struct RingTask : InPlaceTask<RingFilter> {
  static constexpr Codelet codelet{"scan_rings", 1, "pixel"};

  /// At the usual window, the sort and the medians take about as long as each other.
  [[nodiscard]] double work() const {
    return 0.5 * shape.lines.views * shape.lines.kept * shape.lines.width *
           (1 + std::pow(shape.window / 21.0, 2));
  }
  void run(const CpuContext& on) const { remove_rings(bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { remove_rings(bind(on.arrays), on.worker); }
};

/// The base of the tasks that fill one block of lines from another.
template <class Method>
struct ResampleTask {
  Ref<float> from;
  Ref<float> to;
  Method shape;

  [[nodiscard]] std::vector<Access> accesses() const { return {reads(from), writes(to)}; }

  [[nodiscard]] Method bind(const runtime::TaskBuffers& arrays) const {
    Method bound = shape;
    bound.from.values = arrays[from];
    bound.to.values = arrays[to];
    return bound;
  }

  void run(const CpuContext& on) const { resample(bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { resample(bind(on.arrays), on.worker); }
};

/// The task that bins a block's pixels.
struct PixelBinningTask : ResampleTask<PixelBinning> {
  static constexpr Codelet codelet{"scan_bin", 1, "pixel"};

  [[nodiscard]] double work() const {
    return 1.0 * shape.from.views * shape.from.rows * shape.from.width;
  }
};

/// The task that undoes the roll of a block's views.
struct UnrollTask : ResampleTask<Unrolling> {
  static constexpr Codelet codelet{"scan_unroll", 1, "pixel"};

  [[nodiscard]] double work() const {
    return 1.0 * shape.to.views * shape.to.rows * shape.to.width;
  }
};

/// The task that masks slices and turns them into grey levels.
struct FinishTask : InPlaceTask<Finishing> {
  static constexpr Codelet codelet{"scan_finish", 1, "voxel"};

  [[nodiscard]] double work() const {
    return 1.0 * shape.lines.views * shape.lines.rows * shape.lines.width;
  }
  void run(const CpuContext& on) const { finish_slices(bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { finish_slices(bind(on.arrays), on.worker); }
};

}  // namespace asterism::scan
