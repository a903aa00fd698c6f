#pragma once

#include "io/stacks/frames.hpp"

namespace asterism::io {

/// Every image of a file in the ESRF data format, which may be compressed with gzip or bzip2.
std::shared_ptr<Frames> open_edf_frames(const std::filesystem::path& path);

}  // namespace asterism::io
