#pragma once

#include "io/beamline/detector_file.hpp"

namespace asterism::io {

/// The scans of a BLISS file that hold one frame each.
struct BlissScans {
  /// How their titles start, and the word before their last.
  std::string title;
  std::string length;
  /// Reads rows of one image with NaN for its bad pixels, which a difference would hide.
  std::function<void(const Frames& images, int image, int first_row, std::span<float> values)> read;
};

/// Each frame is a scan's first image less its second, if it has one. The motors are the frames'
/// header values. Nothing if no title matches.
std::optional<DetectorFile> open_bliss_file(const std::filesystem::path& path,
                                            const BlissScans& scans);

}  // namespace asterism::io
