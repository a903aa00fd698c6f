#pragma once

#include "io/frames.hpp"
#include "runtime/calibration.hpp"

namespace asterism::frames {

inline bool has_long_blocks(const io::Frames& frames) {
  return frames.about.packing.value().longest_block > io::longest_short_block;
}

/// For the codelets that feed these frames.
std::vector<runtime::Probe> probes_for(const io::Frames& frames);
std::vector<runtime::Probe> all_probes();

}  // namespace asterism::frames
