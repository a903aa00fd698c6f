#pragma once

#include "io/stacks/frames.hpp"

namespace asterism::io {

/// The image of a CBF file with byte-offset compression. The file may be compressed too.
std::shared_ptr<Frames> open_cbf_frames(const std::filesystem::path& path);

}  // namespace asterism::io
