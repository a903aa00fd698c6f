#pragma once

#include "frames/inputs.hpp"

// What the readers of files that are still being written share.
namespace asterism::frames {

/// Frames that are whole and have not been taken yet.
struct Arrival {
  Inputs inputs;
  Span frames;
};

/// Why a scan is no longer waited for.
enum class Ending { none, stopped, quiet };

/// What one look at a growing input finds.
struct PollResult {
  std::optional<Arrival> arrival{};
  /// Why frames that have been begun or planned cannot be read yet; else empty.
  std::string obstacle{};
};

/// How many of some frames are whole, if the first `certain` are. A writer may have stored only the
/// start or the end of the newest frame, and the rest then reads as `fill`. So a frame is whole
/// once its first and its last row hold something else, or a later frame does.
int count_whole_frames(const io::Frames& frames, int certain, float fill);

/// Whether a file has been left alone long enough that its writer is probably done with it.
bool has_settled(const std::filesystem::path& file, Ending ending);

}  // namespace asterism::frames
