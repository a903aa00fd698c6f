#pragma once

#include "io/stacks/frames.hpp"

namespace asterism::io {

inline constexpr std::string_view fit2d_mask_mark{"M\0\0\0A\0\0\0S\0\0\0K", 13};

/// One frame that is 1 where a Fit2D .msk file masks.
std::shared_ptr<Frames> open_fit2d_mask(const std::filesystem::path& path);

}  // namespace asterism::io
