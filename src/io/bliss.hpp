#pragma once

#include "io/detector_file.hpp"

namespace asterism::io {

/// The scans of a BLISS file that hold one frame each.
struct BlissScans {
  /// How their titles start, and the word before their last.
  std::string title;
  std::string length;
};

/// Each frame is a scan's first image less its second, if it has one. The motors are the frames'
/// header values. Nothing if no title matches.
std::optional<DetectorFile> open_bliss_file(const std::filesystem::path& path,
                                            const BlissScans& scans);

}  // namespace asterism::io
