#pragma once

#include <array>
#include <vector>

#include "runtime/run/engine.hpp"
#include "scan/axis/opposites.hpp"
#include "scan/sampler.hpp"
#include "scan/scan.hpp"

namespace asterism::scan {

/// A column, and how far from it the axis may lie.
struct CentreEstimate {
  double column = 0;
  double error = HUGE_VAL;
};

/// A centre that is less certain than this, in pixels, is refused.
inline constexpr double centre_tolerance = 0.5;

/// The column of the axis in the sampler's rows, from views that mirror each other. A whole turn
/// may have it anywhere, and a half turn in the middle two thirds.
CentreEstimate centre_from_mirrors(const Sampler& sampler, const Opposites& opposites, Beam beam);

/// The same for a fan of less than a whole turn, from the rays that it measures twice. The distance
/// is that from the source to the detector, in pixels.
CentreEstimate centre_from_conjugates(const Sampler& sampler, double source_distance);

/// The same for a fan that measures too few rays twice, from the path of the centre of mass among
/// its parallel rays. It needs a sample that never leaves the detector. The second estimate
/// supposes that it turned the other way.
std::array<CentreEstimate, 2> centres_from_rebinning(const Sampler& sampler,
                                                     double source_distance);

/// The column of the axis, from the sine on which the centre of mass moves. It needs a parallel
/// beam, and a sample that never leaves the detector. `views` has a line for each of the `angles`.
CentreEstimate centre_from_mass(const Profiles& views, const std::vector<double>& angles);

/// Whether the rays that a fan measures twice agree far better if every angle is negated. Without a
/// centre, each way gets the one that suits it best.
bool turns_the_other_way(const Sampler& sampler, double source_distance,
                         std::optional<double> centre);

/// Mirror images alone if they are good, since they do not need the values to be linear.
CentreEstimate combined(const CentreEstimate& of_mirrors, const CentreEstimate& of_mass);

/// The outline of the sample and what lies around it, from the middle rows of a few views.
struct Outline {
  /// The sample runs over the first, or over the last column.
  std::array<bool, 2> is_cut{};
  /// The level of the edges, if they are flat and it is far from 0. Otherwise 0.
  double background = 0;
  /// The noise's share of the norm of the line integrals.
  double noise = 0;
  CentreEstimate centre_of_mass;
};

Outline find_outline(const Sampler& sampler);

/// A roll on the frames, and how far from it the true one may be.
struct RollEstimate {
  double degrees;
  double error;
  /// How many times better the views mirror each other about it than about an upright line.
  double gain;
};

inline constexpr int rows_for_roll = 512;

/// Finds the line, up to 45 degrees from the columns, about which views mirror each other.
/// It looks at up to `most_rows` in the middle. Nothing if the frames have too few rows, or show no
/// such line.
std::optional<RollEstimate> measure_roll(const runtime::Engine& engine, const Scan& scan, Beam beam,
                                         int most_rows = rows_for_roll);

/// The range that evenly spaced views without angles cover.
struct AngularRange {
  /// 180 or 360, or 0 if they fit neither, or both.
  int degrees = 0;
  /// The last view is at that angle, and not a step short of it.
  bool has_end_point = false;
  /// The views are too few or too much alike to tell, and do not speak against it.
  bool is_assumed = false;
};

/// A whole turn ends as it began, and a half turn with the mirror image of that. `views` are stored
/// numbers. If the beam cannot give a `half_turn`, only a whole one is looked for.
AngularRange find_turn(const Sampler& sampler, const std::vector<int>& views, bool half_turn);

/// For half acquisition: weights from 0 to 2 for `count` columns, starting at `first`. Where
/// opposite views overlap, each fades out as the other fades in.
std::vector<float> overlap_weights(double axis, int width, int first, int count);

/// Refuses an axis that leaves no overlap.
void check_overlap(double axis, int width);

/// Refuses views of which too many have no opposite.
void check_whole_turn(const std::vector<double>& angles);

/// The place of a scan's axis, as given or found.
struct RotationAxis {
  /// Where the origin lands, as the options count it, but without their offset.
  Place origin;
  /// In degrees.
  double roll = 0;
  bool half_acquisition = false;
  Outline outline;
};

/// Finds and logs what the acquisition leaves open, and refuses what the views do not show. It does
/// not depend on which slices are wanted, so a preview has the axis of the whole volume.
RotationAxis resolve_axis(runtime::Run& run, const Scan& scan, const Acquisition& acquisition);

/// Warns if the line integrals beside the sample are not 0, as this iterative method expects.
void warn_of_background(const RotationAxis& axis, std::string_view method, const RunOptions& run);

/// Warns if the views miss any of the degrees that filtered backprojection needs.
void warn_of_missing_views(double missing, double needed, const RunOptions& run);

/// Warns if the sample is wider than the field of view. `remedy` is the operation's own advice.
void warn_of_wide_sample(const Scan& scan, const RotationAxis& axis, std::string_view remedy,
                         const RunOptions& run);

}  // namespace asterism::scan
