#pragma once

#include "io/stacks/frames.hpp"
#include "runtime/models/calibration.hpp"

namespace asterism::frames {

inline bool has_long_blocks(const io::Frames& frames) {
  return frames.about.packing.value().longest_block > io::longest_short_block;
}

/// For the codelets that feed these frames.
runtime::Workloads workloads_for(const io::Frames& frames);
runtime::Workloads all_workloads();

}  // namespace asterism::frames
