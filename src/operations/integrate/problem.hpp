#pragma once

#include "codelets/integrate/bin.hpp"
#include "frames/follow/follower.hpp"
#include "operations/integrate/curves/curve_groups.hpp"
#include "operations/integrate/inputs/axes.hpp"
#include "operations/integrate/inputs/detector_frames.hpp"

namespace asterism::integrate {

/// Drops those of pyFAI's settings that the other options exclude.
IntegrateOptions resolve_overrides(IntegrateOptions options);

/// Refuses values out of range, and flags that would have no effect.
void check_options(const IntegrateOptions& options);
/// Refuses those that do not go with given variances.
void check_use_of_variances(const IntegrateOptions& options);

Splitting splitting_of(const IntegrateOptions& options);
ErrorModel error_model_of(const IntegrateOptions& options);
/// 0 without sigma clipping.
int clip_rounds_of(const IntegrateOptions& options);

std::string_view name_of(Splitting splitting);
std::string_view name_of(ErrorModel model);

/// Consecutive frames of one geometry that have one Layout.
struct LayoutRun {
  std::size_t geometry;
  /// Among the frames that were asked for of its input.
  Span frames;
  /// In metres; 0 if it is the calibration's.
  double wavelength = 0;
};

/// The opened and checked input of an integration, with its bins. Its frames are numbered through
/// all inputs. While a scan is followed, they are those that arrived last.
struct Problem {
  Problem(runtime::Run& run, IntegrateOptions given,
          std::optional<pipeline::StreamShape> its_stream = {});

  /// Waits for more frames of a followed scan; false if it has ended. No task may be running.
  bool await_frames(runtime::Run& run);

  /// Without the curves.
  [[nodiscard]] IntegrateResult result(int frames) const;

  [[nodiscard]] std::vector<LayoutRun> frame_runs() const;
  [[nodiscard]] Layout layout_of(const LayoutRun& run) const;
  [[nodiscard]] const DetectorFrames& input_of(const LayoutRun& run) const {
    return inputs[geometries[run.geometry].input];
  }
  /// Among the frames of all inputs.
  [[nodiscard]] int number_of(const LayoutRun& run) const;
  /// The input that has a frame of that number, and its place among that one's.
  [[nodiscard]] std::pair<const DetectorFrames*, int> find_frame(int number) const;

  [[nodiscard]] int frames() const { return static_cast<int>(factors.size()); }
  [[nodiscard]] bool is_merged() const { return geometries.size() > 1; }
  /// Whether the frames are not all known beforehand.
  [[nodiscard]] bool is_open_ended() const { return stream || options.follow; }
  /// Whether it makes a difference that frames have wavelengths of their own.
  [[nodiscard]] bool depends_on_wavelength(const Geometry& geometry) const {
    return unit.power != 0 || geometry.poni.parallax;
  }

  /// The doubles that a batch of this many frames leaves: its sums, and then its tallies.
  [[nodiscard]] std::size_t sums_of(int frames) const {
    return static_cast<std::size_t>(frames) * fields() * axes.bins() + tally_count;
  }

  [[nodiscard]] std::size_t fields() const {
    return options.sigma_clip || error_model_of(options) == ErrorModel::azimuthal ? spread_fields
                                                                                  : plain_fields;
  }

  IntegrateOptions options;
  std::optional<pipeline::StreamShape> stream;
  const detector::Unit& unit;
  std::unique_ptr<frames::Follower> follower;
  std::vector<DetectorFrames> inputs;
  std::vector<Geometry> geometries;
  /// How often a followed scan has masked more pixels.
  int mask_revision = 0;
  Axes axes;
  /// For each frame: what it is divided by, or 0 if it is to be empty.
  std::vector<double> factors;
  CurveGroups groups;
  OutputPlan outputs;

 private:
  void open(runtime::Run& run, const frames::Opening& opening);
  int take_arrival(runtime::Run& run, const frames::Arrival& arrival, frames::Ending ending);
  void assign_frames();

  std::vector<double> radial_edges_;
};

}  // namespace asterism::integrate
