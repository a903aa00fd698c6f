#pragma once

#include "asterism/runtime.hpp"
#include "io/frames.hpp"

namespace asterism::scan {

/// An image file, "file.h5::/path", an HDF5 file of Asterism's, a folder or a pattern. A
/// series leaves out the files that are `taken`.
io::FrameSet open_frames(const std::string& name, const std::vector<std::filesystem::path>& taken,
                         const RunOptions& run);

}  // namespace asterism::scan
