#pragma once

#include "io/stacks/frames.hpp"

namespace asterism::io {

/// By the first bytes of a file, which are 1234 in either byte order.
bool is_mar345(std::string_view start);

/// The image of a mar345 or mar555 file, packed in either version of CCP4's scheme.
std::shared_ptr<Frames> open_mar345_frames(const std::filesystem::path& path);

}  // namespace asterism::io
