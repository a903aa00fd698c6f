#pragma once

#include "asterism/input.hpp"
#include "asterism/runtime.hpp"
#include "io/stacks/frames.hpp"

namespace asterism::scan {

/// An array, an image file, "file.h5::/path", an HDF5 file of Asterism's, a folder or a pattern. A
/// series leaves out the files that are `taken`.
io::FrameSet open_frames(const Input& input, const std::vector<std::filesystem::path>& taken,
                         const RunOptions& run);

/// In metres, if the frames are those of an MRC file that gives it.
std::optional<double> pixel_size_in_header(const io::Frames& frames);

/// For each frame, if each is a compressed file of its own. Otherwise empty.
std::vector<std::uint32_t> compressed_sizes(const io::Frames& frames);

}  // namespace asterism::scan
