#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "asterism/checkpoint.hpp"
#include "asterism/runtime.hpp"
#include "asterism/scan.hpp"

namespace asterism {

/// As ASTRA defines them.
enum class SartGeometry { parallel, fanflat, parallel_vec, fanflat_vec };

enum class ViewOrder { golden, sequential, random, from_file };

/// docs/guide/sart.md explains each under its flag. All lengths share one unit.
struct SartOptions {
  ScanOptions scan;
  /// .tif, .h5, .mrc, or a pattern such as slice-%05d.tif. If empty, the result has the slices.
  std::string output;
  /// The first detector row and the one after the last; by default all. Each gives a slice.
  std::optional<std::array<int, 2>> detector_rows;

  /// By default what the input states, or else parallel.
  std::optional<SartGeometry> geometry;
  /// For the vector forms: six numbers for each view.
  Input vectors;
  /// Of one detector pixel; 1 by default.
  std::optional<double> detector_width;
  std::optional<double> source_origin;
  std::optional<double> origin_detector;
  /// In detector pixels, of which pixel i covers i to i + 1. Without it, it is found from the
  /// views. A short fan that does not show it gets the middle, unless `find_centre` insists.
  std::optional<double> centre;
  bool find_centre = false;
  bool half_acquisition = false;

  /// Columns and rows. By default a square as wide as the field of view.
  std::optional<std::array<int, 2>> size;
  /// By default 1, times the binning.
  std::optional<double> voxel_size;
  /// Orders the rows of the slices, the mask and the start as backproject_scan does.
  bool flip_rows = false;

  /// One sweep by default, or up to 100 with a tolerance. An iteration is one view.
  std::optional<int> sweeps;
  std::optional<std::int64_t> iterations;
  /// A slice stops once its residual is this fraction of its sinogram's norm.
  std::optional<double> tolerance;
  double relaxation = 1;
  ViewOrder order = ViewOrder::golden;
  std::filesystem::path order_file;
  /// For the random order; 0 by default.
  std::optional<std::uint64_t> seed;
  std::optional<double> minimum;
  std::optional<double> maximum;
  /// Images, named like the scan.
  Input mask;
  Input sinogram_mask;
  Input start;

  CheckpointOptions checkpoint;

  /// These six are those of BackprojectOptions.
  std::optional<double> centre_y;
  std::optional<double> roll_angle;
  bool find_roll = false;
  bool detects_half_acquisition = true;
  SliceFormat format;
  Destination into{};

  /// The numbers of the views, in place of `order` and `order_file`.
  std::vector<int> view_order{};
};

ASTERISM_API OptionTable options_of(SartOptions& options);

struct SartResult {
  int width = 0;
  int height = 0;
  int slices = 0;
  /// As given or found. The vector forms have none.
  std::optional<double> centre;
  /// The norm of b - A x over all slices, after each sweep.
  std::vector<double> residuals;
  /// As [slice][row][column], if no output was named.
  std::vector<float> values;
  /// As given or found, like `centre`.
  double centre_y = 0;
  double roll_angle = 0;
};

/// Throws InputError or RunError, and then leaves every file as it was.
ASTERISM_API SartResult reconstruct_sart(Runtime& runtime, const SartOptions& options,
                                         const RunOptions& run = {});

}  // namespace asterism
