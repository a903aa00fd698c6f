#pragma once

#include "asterism/frames.hpp"
#include "asterism/runtime.hpp"
#include "io/beamline/detector_file.hpp"
#include "io/stacks/joined_frames.hpp"

namespace asterism::frames {

/// The frames of several inputs as one series, and what their files say of them.
struct Inputs {
  std::shared_ptr<const io::Frames> frames;
  /// The unions of the files' own masks and gaps; empty if they have none.
  std::vector<std::uint8_t> mask{};
  std::vector<std::uint8_t> gaps{};
  /// If there is one input.
  std::vector<int> mesh{};
  /// Empty unless an input has channels.
  std::string channel{};
  /// Why one of their masks cannot be opened; mostly empty.
  std::string lost_mask{};
  /// Those that have not been logged yet.
  std::vector<std::string> warnings{};
};

/// Opens one HDF5 input.
using Hdf5Opener = std::function<io::DetectorFile(const io::Hdf5Name&)>;

/// Joins files, "file.h5::/path", folders, patterns, and the names in .txt or .lst files; or takes
/// an array.
Inputs open_inputs(const std::vector<Input>& given, const Hdf5Opener& open_hdf5,
                   const io::Joining& joining, const RunOptions& run);

/// The files of a folder or pattern, each with the name's "::/path" if it has one.
std::vector<std::string> expand_pattern(const std::string& name);

/// The values of an option that may be repeated. The first may be empty.
std::vector<Input> listed(const Input& first, std::vector<Input> more);

inline std::vector<Input> masks_of(const FrameOptions& options) {
  return listed(options.mask, options.more_masks);
}

/// Adds one mask to another. Either may be empty.
void unite(const std::vector<std::uint8_t>& more, std::vector<std::uint8_t>& mask);

}  // namespace asterism::frames
