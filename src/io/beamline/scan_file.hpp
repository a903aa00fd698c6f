#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/beamline/scan_setup.hpp"
#include "io/stacks/frames.hpp"

namespace asterism::io {

/// The parts of a rotation scan that a facility's file holds.
struct ScanFile {
  FrameSet views;
  FrameSet flats;
  FrameSet darks;
  /// The name of the data set of angles; empty if there is none.
  std::string angles;
  ScanSetup setup;
  /// Each of `views` is the sinogram of one row.
  bool is_in_sinograms = false;
  /// How many image keys there are. A scan that was aborted has fewer frames.
  int planned_frames = 0;
  /// For each frame, if they are compressed one by one.
  std::vector<std::uint32_t> stored_bytes;
};

/// `name` is a DXchange or NXtomo file; "file::/entry" picks a scan, and "file::/data" the frames.
/// `image_keys`, if not empty, names a data set that takes the place of NXtomo's image_key.
ScanFile read_scan_file(const std::string& name, const std::string& image_keys);

/// A list of angles, in the unit in which a file stores them.
struct StoredAngles {
  std::vector<double> values;
  /// In lower case; empty if the file names none.
  std::string unit;

  [[nodiscard]] bool says_degrees() const { return unit.starts_with("deg") || unit == "°"; }
  [[nodiscard]] bool says_radians() const { return unit.starts_with("rad"); }
};

/// From "file.h5::/path", a .npy file, or a text file, of which "file.txt::2" is the second column.
StoredAngles read_stored_angles(const std::string& name);

/// The same in degrees. Refuses a unit that is neither degrees nor radians.
std::vector<double> read_angles(const std::string& name);

/// The angles of a text file: a list, or one column of a table. `column` is its number from 1. If
/// that is empty, the heading or the values must tell which it is. The heading may say radians.
StoredAngles read_angle_list(const std::filesystem::path& path, const std::string& column);

}  // namespace asterism::io
