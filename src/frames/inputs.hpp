#pragma once

#include "frames/source.hpp"
#include "io/joined_frames.hpp"

namespace asterism::frames {

struct Inputs {
  std::shared_ptr<const io::Frames> frames;
  /// The union of the files' own masks; empty if they have none.
  std::vector<std::uint8_t> mask{};
  bool is_eiger = false;
};

/// Joins files, "file.h5::/path", folders, patterns, and the names in .txt or .lst files; or takes
/// an array.
Inputs open_inputs(const std::vector<Input>& given, const Hdf5Opener& open_hdf5,
                   const io::ForEach& for_each, const RunOptions& run);

/// Sets `mask` to 1 where the image is not zero.
void add_to_mask(const io::Frames& image, std::vector<std::uint8_t>& mask);

}  // namespace asterism::frames
