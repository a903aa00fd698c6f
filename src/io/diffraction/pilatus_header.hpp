#pragma once

#include "io/diffraction/header_items.hpp"
#include "io/stacks/frames.hpp"

namespace asterism::io {

/// The lines such as "# Exposure_time 0.1 s" that Dectris's detectors write into CBF and TIFF
/// files, or "Exposure_time=0.1", as FabIO rewrites them.
HeaderItems parse_pilatus_header(const std::filesystem::path& path, std::string_view text);

/// Empty notes if it is no such header.
FrameNotes notes_of_pilatus_header(const HeaderItems& header, PixelType type);

}  // namespace asterism::io
