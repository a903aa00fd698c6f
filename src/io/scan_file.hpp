#pragma once

#include <optional>

#include "io/frames.hpp"

namespace asterism::io {

/// What a facility's file holds of a rotation scan.
struct ScanFile {
  FrameSet views;
  FrameSet flats;
  FrameSet darks;
  /// The name of the data set of angles; empty if there is none.
  std::string angles;
  /// In metres and keV.
  std::optional<double> pixel_size;
  std::optional<double> distance;
  std::optional<double> energy;
};

/// `name` is a DXchange or NXtomo file; "file::/entry" picks a scan, and "file::/data" the frames.
/// `image_keys`, if not empty, names a data set that takes the place of NXtomo's image_key.
ScanFile read_scan_file(const std::string& name, const std::string& image_keys);

/// In degrees, from "file.h5::/path" or from a text file of numbers.
std::vector<double> read_angles(const std::string& name);

}  // namespace asterism::io
