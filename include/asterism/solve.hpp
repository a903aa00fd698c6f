#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "asterism/checkpoint.hpp"
#include "asterism/geometry.hpp"
#include "asterism/runtime.hpp"
#include "asterism/scan.hpp"

namespace asterism {

enum class Algorithm { sirt, os_sart, cgls, total_variation };

/// docs/guide/solve.md explains each under its flag.
struct SolveOptions {
  /// All from here to `into` are those of BackprojectOptions.
  ScanOptions scan;
  std::string output;
  BeamOptions beam;
  std::optional<double> centre_x;
  std::optional<double> centre_y;
  std::array<int, 2> projection_offset{};
  std::optional<double> lamino_angle;
  std::optional<double> roll_angle;
  bool find_roll = false;
  bool half_acquisition = false;
  bool detects_half_acquisition = true;
  std::optional<Range> x_region;
  std::optional<Range> y_region;
  std::optional<Range> region;
  std::optional<double> z;
  SliceFormat format;
  Destination into{};

  /// Says that there is nothing outside the regions, so that only their voxels are unknowns.
  bool is_sample_in_regions = false;

  Algorithm algorithm = Algorithm::os_sart;
  /// Passes over all views: by default 10 for OS-SART and CGLS, and otherwise 100. With a
  /// tolerance, ten times as many.
  std::optional<int> iterations;
  /// It stops once the residual is this fraction of the data's norm.
  std::optional<double> tolerance;
  /// For SIRT and OS-SART; 1 by default.
  std::optional<double> relaxation;
  /// For OS-SART. By default each subset has about 20 views, and there are at least 10.
  std::optional<int> subsets;
  /// A factor on the weight of the total variation that suits the noise; 1 by default.
  std::optional<double> tv_weight;
  std::optional<double> minimum;
  std::optional<double> maximum;
  /// Slices like those of the result.
  Input start;
  CheckpointOptions checkpoint;
};

ASTERISM_API OptionTable options_of(SolveOptions& options);

struct SolveResult {
  int width = 0;
  int height = 0;
  int slices = 0;
  /// As given or found.
  double centre_x = 0;
  double centre_y = 0;
  double roll_angle = 0;
  /// The norm of b - A x after each iteration.
  std::vector<double> residuals;
  /// As [slice][row][column], if no output was named.
  std::vector<float> values;
};

/// Throws InputError or RunError, and then leaves every file as it was.
ASTERISM_API SolveResult solve_scan(Runtime& runtime, const SolveOptions& options,
                                    const RunOptions& run = {});

}  // namespace asterism
