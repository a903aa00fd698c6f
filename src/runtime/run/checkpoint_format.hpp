#pragma once

#include <cstdint>
#include <filesystem>

namespace asterism::runtime {

/// The number of a checkpoint's format; 0 if there is no such file, or it is no checkpoint.
std::uint32_t format_of_checkpoint(const std::filesystem::path& path);

}  // namespace asterism::runtime
