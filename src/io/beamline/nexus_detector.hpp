#pragma once

#include "io/hdf5/hdf5.hpp"
#include "io/stacks/frames.hpp"

namespace asterism::io {

/// A NeXus file's description of the detector that took some frames.
struct NexusDetector {
  FrameNotes notes;
  /// As [row][column]: 1 where one of its masks holds for all frames. Empty if it has none.
  std::vector<std::uint8_t> mask{};
  /// Those with an image for each frame.
  std::vector<std::shared_ptr<const Frames>> frame_masks{};
  std::vector<std::string> warnings{};
  /// Why one of its masks cannot be opened; mostly empty.
  std::string lost_mask{};
  /// In metres, if it has one for each frame.
  std::vector<double> wavelengths{};
  /// Why a list of them does not fit the frames; mostly empty.
  std::string unused_wavelengths{};
};

/// `data` is the path of the frames, or of the first of them. `channel` may be empty.
NexusDetector read_nexus_detector(const Hdf5File& file, const std::string& data,
                                  const std::string& channel, const Frames::Description& frames);

/// The wavelength in metres that a length or an energy in this unit of NeXus stands for. Nothing if
/// the unit is neither.
std::optional<double> wavelength_from(double value, const std::string& unit);

/// All that the entry with these frames lists, in metres. One that is not plausible is 0.
std::vector<double> read_nexus_wavelengths(const Hdf5File& file, const std::string& data);

/// Whether this is the path of a NeXus mask, whose upper 16 bits only tag a pixel.
bool is_nexus_mask(const std::string& path);

/// Sets `mask`, which has a byte for each pixel from `first_row` on, to 1 where the image masks.
void add_to_mask(const Frames& images, int image, int first_row, bool is_nexus,
                 std::span<std::uint8_t> mask);

/// The frames of one HDF5 input, numbered through all its data files, with its detector's notes.
/// If the detector has a mask for each frame, they become floats that are `masked_pixel` there.
/// `before` counts the input's frames before these.
std::shared_ptr<const Frames> as_one_input(const Hdf5Name& name,
                                           std::shared_ptr<const Frames> frames,
                                           const NexusDetector& detector, int before = 0);

}  // namespace asterism::io
