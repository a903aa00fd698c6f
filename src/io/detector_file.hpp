#pragma once

#include "io/frames.hpp"
#include "io/hdf5.hpp"

namespace asterism::io {

/// What an Eiger master file, or another NeXus file, says of its detector.
struct DetectorFile {
  std::shared_ptr<const Frames> frames;
  /// Not zero where a pixel is bad. Null if there is none of the frames' shape.
  std::shared_ptr<const Frames> mask{};
  /// An Eiger writes the type's largest value for a gap, a bad pixel or an overflow.
  bool is_eiger = false;
  /// How many frames the acquisition was set up for; 0 if that is not known.
  double planned_frames = 0;
  std::vector<std::string> warnings{};
};

/// Looks for the frames if the name has no path.
DetectorFile open_detector_file(const Hdf5Name& name);

}  // namespace asterism::io
