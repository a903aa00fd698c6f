#pragma once

#include <optional>

#include "io/stacks/oriented_frames.hpp"

namespace asterism::io {

class Hdf5File;

/// The instrument, as a facility's file describes it. Lengths are metres, and the energy is in keV.
/// A quantity whose unit is unclear is left out, so that its flag is asked for when it is needed.
struct ScanSetup {
  std::optional<double> energy;
  std::optional<double> detector_pixel_size;
  std::optional<double> detector_distance;
  /// From the source to the sample.
  std::optional<double> source_distance;
  /// These two already allow for any magnification.
  std::optional<double> sample_pixel_size;
  std::optional<double> propagation_distance;
  /// What undoes the detector's flips.
  Orientation orientation;
  /// The axis was put near an edge of the detector.
  bool is_half_field = false;
  /// The first angle and the step, in degrees.
  std::optional<std::pair<double, double>> rotation;
};

ScanSetup read_nxtomo_setup(const Hdf5File& file, const std::string& entry);

/// From Data Exchange's /measurement and /process.
ScanSetup read_exchange_setup(const Hdf5File& file);

}  // namespace asterism::io
