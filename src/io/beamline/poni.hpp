#pragma once

#include <filesystem>
#include <string>

#include "asterism/detector.hpp"

namespace asterism::io {

/// Versions 1 to 3. Refuses any unknown key of the detector's configuration. The files that it
/// names are not looked for.
Poni read_poni(const std::filesystem::path& path);

/// Version 2.1, or 3 with parallax.
std::string format_poni(const Poni& poni);

}  // namespace asterism::io
