#pragma once

#include "io/hdf5/hdf5.hpp"
#include "io/stacks/frames.hpp"

namespace asterism::io {

/// The frames of an Eiger master file or another HDF5 file, and what it says of their detector.
struct DetectorFile {
  std::shared_ptr<const Frames> frames;
  /// Empty, or 1 for each pixel that its masks leave out in all frames.
  std::vector<std::uint8_t> mask{};
  /// Likewise for those to which a virtual data set maps nothing.
  std::vector<std::uint8_t> gaps{};
  /// The axes before the rows, if there are several, as in a mesh scan.
  std::vector<int> mesh{};
  /// The name or number of the channel that was taken, if the frames have an axis for channels.
  std::string channel{};
  /// How many frames the acquisition was set up for; 0 if that is not known.
  double planned_frames = 0;
  std::vector<std::string> warnings{};
  /// Why one of its masks cannot be opened; mostly empty.
  std::string lost_mask{};
};

/// The data sets that hold an HDF5 input's frames.
struct FrameSets {
  /// In order. Those of a master may not exist yet.
  std::vector<std::string> paths;
  double planned_frames = 0;
};

/// Looks for them if the name has no path.
FrameSets find_frame_sets(const Hdf5File& file, const std::string& path);

/// An index along the axis before the rows.
struct Channel {
  int number;
  std::string name;
};

/// Nothing if the data set has no axis for channels. `wanted` is a name, a number from 0, or empty.
std::optional<Channel> find_channel(const Hdf5File& file, const std::string& data,
                                    const std::string& wanted);

/// By the name or the attributes of its data.
bool is_eiger_data(const Hdf5File& file, const std::string& data);

DetectorFile open_detector_file(const Hdf5Name& name, Content content, const std::string& channel);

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
