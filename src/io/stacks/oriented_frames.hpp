#pragma once

#include "io/stacks/frames.hpp"

namespace asterism::io {

/// A mirroring or a turn by right angles. The reversals apply after the transposition.
struct Orientation {
  bool transposes = false;
  bool reverses_columns = false;
  bool reverses_rows = false;
};

/// The same frames, mirrored or turned by right angles as they are read.
std::shared_ptr<const Frames> orient_frames(std::shared_ptr<const Frames> frames,
                                            const Orientation& orientation);

/// Frames from sinograms: row r of frame f is row f of the source's frame r.
std::shared_ptr<const Frames> swap_frames_and_rows(std::shared_ptr<const Frames> frames);

}  // namespace asterism::io
