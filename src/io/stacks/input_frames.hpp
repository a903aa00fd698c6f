#pragma once

#include "io/beamline/nexus_detector.hpp"
#include "io/hdf5/hdf5.hpp"

namespace asterism::io {

/// The frames of one HDF5 input, numbered through all its data files, with its detector's notes.
/// If the detector has a mask for each frame, they become floats that are `masked_pixel` there.
std::shared_ptr<const Frames> as_one_input(const Hdf5Name& name,
                                           std::shared_ptr<const Frames> frames,
                                           const NexusDetector& detector);

}  // namespace asterism::io
