#pragma once

#include <filesystem>
#include <string>

namespace asterism::io {

/// The text in which a StackWriter keeps the description, from a TIFF, HDF5 or MRC file.
std::string read_title(const std::filesystem::path& path);

}  // namespace asterism::io
