#pragma once

#include "codelets/scan/normalise.hpp"
#include "runtime/task.hpp"

// Each holds its kernel's arguments with their pointers left empty.

namespace asterism::scan {

using runtime::Access;
using runtime::Codelet;
using runtime::CpuContext;
using runtime::CudaContext;
using runtime::Ref;

struct NormaliseTask {
  static constexpr Codelet codelet{"scan_normalise", 1, "pixel"};

  /// Two elements for each pixel if they are floats.
  Ref<std::uint16_t> raw;
  Ref<PixelResponse> responses;
  std::size_t first_response;
  Ref<float> lines;
  Ref<PixelCounts> counts;
  Normalisation shape;

  [[nodiscard]] std::vector<Access> accesses() const {
    return {reads(raw), reads(responses), writes(lines), updates(counts)};
  }
  [[nodiscard]] double work() const {
    return 1.0 * shape.lines.views * shape.lines.rows * shape.lines.width;
  }

  [[nodiscard]] Normalisation bind(const runtime::Arrays& arrays) const {
    Normalisation bound = shape;
    bound.raw = arrays[raw];
    bound.responses = arrays[responses] + first_response;
    bound.lines.values = arrays[lines];
    bound.counts = arrays[counts];
    return bound;
  }

  void run(const CpuContext& on) const { normalise(bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { normalise(bind(on.arrays), on.worker); }
};

template <class Filter>
struct InPlaceTask {
  Ref<float> lines;
  Filter shape;

  [[nodiscard]] std::vector<Access> accesses() const { return {updates(lines)}; }

  [[nodiscard]] Filter bind(const runtime::Arrays& arrays) const {
    Filter bound = shape;
    bound.lines.values = arrays[lines];
    return bound;
  }
};

struct PhaseTask : InPlaceTask<PhaseFilter> {
  static constexpr Codelet codelet{"scan_phase", 1, "padded pixel"};

  [[nodiscard]] double work() const {
    return 1.0 * shape.lines.views * shape.padded_height * shape.padded_width;
  }
  void run(const CpuContext& on) const { retrieve_phase(bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { retrieve_phase(bind(on.arrays), on.worker); }
};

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

}  // namespace asterism::scan
