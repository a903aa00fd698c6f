#pragma once

#include "asterism/input.hpp"
#include "asterism/runtime.hpp"
#include "io/stacks/frames.hpp"

namespace asterism::scan {

/// An array, an image file, "file.h5::/path", an HDF5 file of Asterism's, a folder or a pattern. A
/// series leaves out the files that are `taken`.
io::FrameSet open_frames(const Input& input, const std::vector<std::filesystem::path>& taken,
                         const RunOptions& run);

}  // namespace asterism::scan
