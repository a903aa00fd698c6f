#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>

#include "asterism/frames.hpp"
#include "asterism/runtime.hpp"

namespace asterism {

/// As pyFAI defines them.
enum class Splitting { none, bounding_box, full };
enum class ErrorModel { poisson, azimuthal, hybrid };

/// docs/integrate.md explains each under its flag.
struct IntegrateOptions {
  FrameOptions frames;
  /// .dat, .xy or .chi for one curve, a pattern such as curve-%04d.dat for many, or .h5.
  std::string output;

  std::filesystem::path poni;
  /// These two override the PONI file. The wavelength is in Å.
  std::optional<int> orientation;
  std::optional<double> wavelength;

  std::string unit = "q_nm^-1";
  int radial_bins = 1000;
  /// Makes a cake.
  std::optional<int> azimuthal_bins;
  /// In the unit, and in degrees. By default all that the unmasked pixels cover.
  std::optional<std::array<double, 2>> radial_range;
  std::optional<std::array<double, 2>> azimuth_range;
  /// By default bounding_box, or none with sigma clipping.
  std::optional<Splitting> splitting;

  /// Images, named like the frames. Several are averaged.
  std::string dark;
  std::string flat;
  bool solid_angle = true;
  std::optional<double> polarization;
  double normalization_factor = 1;
  /// A value for each frame: a file of numbers, "file.h5::/path", or a key of the frames' headers.
  std::string monitor;

  /// By default poisson, or azimuthal with sigma clipping.
  std::optional<ErrorModel> error_model;
  /// The least Poisson variance of a pixel; 1 by default.
  std::optional<double> variance_floor;
  /// The threshold in standard deviations, and the rounds, which are 5 by default.
  std::optional<double> sigma_clip;
  std::optional<int> clip_rounds;
  /// What an empty bin holds.
  double empty = 0;
};

struct IntegrateResult {
  int frames = 0;
  /// The outer edges of the bins.
  std::array<double, 2> radial_range{};
  std::array<double, 2> azimuth_range{};
};

/// Throws InputError or RunError, and then leaves every file as it was.
IntegrateResult integrate_frames(Runtime& runtime, const IntegrateOptions& options,
                                 const RunOptions& run = {});

}  // namespace asterism
