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

/// What is known of how some frames are being written.
struct WritingOrder {
  /// So many of the first are whole.
  int certain;
  /// Whether a frame with data shows that those before it are whole.
  bool is_in_order;
  /// What a pixel reads as until it is written.
  float fill;
};

/// How many of the frames are whole. A writer may have stored only a part of the newest ones, so
/// those need something other than the fill value on each of their four edges.
int count_whole_frames(const io::Frames& frames, const WritingOrder& order);

/// How many are left without those at the end that hold nothing but the fill value.
int count_without_blank_end(const io::Frames& frames, float fill);

/// Whether a file has been left alone long enough that its writer is probably done with it.
bool has_settled(const std::filesystem::path& file, Ending ending);

}  // namespace asterism::frames
