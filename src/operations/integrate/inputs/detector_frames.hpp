#pragma once

#include "asterism/integrate.hpp"
#include "codelets/integrate/layout.hpp"
#include "frames/source.hpp"
#include "runtime/run/run.hpp"

namespace asterism::integrate {

/// The frames of one input that is merged, or of all inputs, and what corrects them.
struct DetectorFrames {
  /// Reads what belongs to each frame of the source. While frames arrive, it keeps only those for
  /// which all of that is there.
  void read_values(const IntegrateOptions& options, const RunOptions& run);
  /// The part of that which takes the wavelengths from the frames' files.
  void read_own_wavelengths(const RunOptions& run);

  frames::Source source;
  Input monitor{};
  /// As [row][column]; null if there is none.
  std::shared_ptr<const std::vector<float>> flat{};
  std::shared_ptr<const std::vector<float>> dark{};
  /// Null, or one image, or one for each of the source's whole series.
  std::shared_ptr<const io::Frames> variances{};

  /// For each frame: its monitor times the normalisation factor, or 0 if it is to be empty.
  std::vector<double> factors{};
  /// For each frame, in metres; empty if the calibration's holds.
  std::vector<double> wavelengths{};
  /// The calibration's own, unless an option or several calibrations have settled it.
  std::optional<double> calibrated_wavelength{};
  bool may_use_own_wavelengths = true;
  /// Of all frames so far, as their files state them.
  Interval stated_wavelengths{};
};

/// One place of a detector, and the frames that it took there.
struct Geometry {
  Poni poni;
  /// Among the DetectorFrames, and among the frames that were asked for of those.
  std::size_t input;
  Span frames;
  /// It has no axes, and points into the input's images.
  Layout layout;
  /// What its frames are divided by besides their factors.
  double scale = 1;
};

/// All the input of an integration.
struct Detectors {
  std::vector<DetectorFrames> inputs;
  std::vector<Geometry> geometries;
};

/// Opens and checks the calibrations, the frames and their corrections.
Detectors open_detectors(runtime::Run& run, const IntegrateOptions& options,
                         const detector::Unit& unit, const frames::Opening& opening);

/// The options' calibrations, with what the options override.
std::vector<Poni> resolve_calibrations(const IntegrateOptions& options, const RunOptions& run);

/// What a stream's frames with these monitors are divided by.
std::vector<double> factors_of_batch(std::vector<double> monitors, std::size_t frames,
                                     const IntegrateOptions& options, const RunOptions& run);

}  // namespace asterism::integrate
