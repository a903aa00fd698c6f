#pragma once

#include "frames/source.hpp"

namespace asterism::frames {

/// What an operation's warnings say of frames whose monitor is not above zero.
struct UnlitFrames {
  /// These two follow the name of one frame, and the number of several.
  std::string_view one;
  std::string_view several;
  /// This follows "a frame whose monitor is not above zero".
  std::string_view in_stream;
};

/// The divisor of each frame that was asked for: 1 if `monitor` is empty, and 0 where it is not
/// above zero. Refuses several frames of which none is lit.
std::vector<double> read_monitors(const Source& source, const Input& monitor,
                                  const UnlitFrames& words, const RunOptions& run);

/// The same for the values that a stream got with a batch of this many frames.
std::vector<double> check_monitors(std::vector<double> monitors, std::size_t frames,
                                   const UnlitFrames& words, const RunOptions& run);

}  // namespace asterism::frames
