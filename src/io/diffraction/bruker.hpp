#pragma once

#include "io/stacks/frames.hpp"

namespace asterism::io {

inline constexpr std::string_view bruker_mark = "FORMAT :";

/// The image of a Bruker frame of format 86 or 100, with its overflows, baseline and scale.
std::shared_ptr<Frames> open_bruker_frames(const std::filesystem::path& path);

}  // namespace asterism::io
