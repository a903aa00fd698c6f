#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "asterism/geometry.hpp"

namespace asterism::io {

/// The section [XTekCT] of a Nikon scanner's .xtekct file, in millimetres and degrees.
struct NikonSettings {
  /// Of the frames, and of their folder.
  std::string name;
  std::string separator;
  std::string folder;
  double white_level;

  double source_object;
  double source_detector;
  /// Along the detector's rows, and along its columns.
  std::array<int, 2> pixels;
  std::array<double, 2> pixel_size;
  std::array<double, 2> detector_offset;
  /// The place of the axis, in the newer form whichever the file has.
  double object_offset;
  double object_roll;
  double object_tilt;

  int projections;
  double initial_angle;
  double angular_step;
  /// If the file has one around the origin.
  std::optional<VolumeGeometry> volume;
  /// The keys and values of corrections that would change the counts. Empty if there are none.
  std::string corrections;
};

NikonSettings read_xtekct(const std::filesystem::path& path);

/// The TIFF files of a Nikon scan.
struct NikonFrames {
  /// It matches them all.
  std::string pattern;
  std::filesystem::path first;
  /// For each in turn, how many steps it lies after the initial angle.
  std::vector<int> numbers;
};

/// `path` is that of the settings.
NikonFrames find_frames(const NikonSettings& settings, const std::filesystem::path& path);

}  // namespace asterism::io
