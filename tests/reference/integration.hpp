#pragma once

#include <string>

#include "reference/backprojection.hpp"

// Azimuthal integration in double precision, straight from the formulas of docs/guide/integrate.md.

namespace reference {

struct Calibration {
  double pixel1 = 2e-4;
  double pixel2 = 1.5e-4;
  double distance = 0.02;
  double poni1 = 0.0041;
  double poni2 = 0.0087;
  double rot1 = 0.1;
  double rot2 = -0.07;
  double rot3 = 0.3;
  int orientation = 3;
  double wavelength = 1e-10;

  [[nodiscard]] std::string text() const;
};

struct Curves {
  /// As [frame][chi][radial].
  Stack intensities;
  Stack errors;
  Stack counts;
  Stack normalisations;
};

struct Integration {
  Calibration calibration;
  std::string unit = "q_nm^-1";
  std::string split = "bbox";
  int radial_bins = 40;
  /// 0 for curves. A cake needs a sector, which must not reach all the way round.
  int chi_bins = 0;
  std::optional<std::array<double, 2>> radial_range;
  std::optional<std::array<double, 2>> sector;

  /// Each is empty, or has a value for each pixel.
  std::vector<double> mask;
  std::vector<double> dark;
  std::vector<double> flat;
  std::vector<double> monitor;
  std::optional<double> polarization;
  bool solid_angle = true;
  std::function<bool(double)> is_dummy = [](double) { return false; };

  std::string error_model = "poisson";
  double variance_floor = 0;
  std::optional<double> clip;
  int clip_rounds = 5;
  bool median = false;
  bool log_radial = false;
  /// Empty, or a value for each pixel of one frame or of all.
  std::vector<double> variances;

  [[nodiscard]] Curves integrate(const Stack& frames) const;
};

}  // namespace reference
