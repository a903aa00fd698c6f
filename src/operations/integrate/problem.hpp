#pragma once

#include "asterism/integrate.hpp"
#include "codelets/integrate/bin.hpp"
#include "codelets/integrate/layout.hpp"
#include "detector/radial_geometry.hpp"
#include "frames/source.hpp"
#include "io/beamline/poni.hpp"
#include "runtime/run/run.hpp"

namespace asterism::integrate {

/// Refuses values out of range, and flags that would have no effect.
void check_options(const IntegrateOptions& options);

Splitting splitting_of(const IntegrateOptions& options);
ErrorModel error_model_of(const IntegrateOptions& options);
/// 0 without sigma clipping.
int clip_rounds_of(const IntegrateOptions& options);

/// What frames with these monitors are divided by; 0 where a monitor is not above zero.
std::vector<double> factors_from(std::vector<double> monitors, const IntegrateOptions& options);

std::string_view name_of(Splitting splitting);
std::string_view name_of(ErrorModel model);

/// The opened and checked input of an integration, with its bins.
struct Problem {
  Problem(runtime::Run& run, IntegrateOptions given,
          std::optional<pipeline::StreamShape> its_stream = {});

  /// Without the curves.
  [[nodiscard]] IntegrateResult result(int frames) const;

  [[nodiscard]] std::size_t curves() const { return options.sum ? groups.size() : factors.size(); }
  /// Among all the frames of the inputs.
  [[nodiscard]] int first_frame_of(std::size_t curve) const {
    return source.first + (options.sum ? groups[curve].first : static_cast<int>(curve));
  }
  /// The doubles that a batch of this many frames leaves: its sums, and then its tallies.
  [[nodiscard]] std::size_t sums_of(int frames) const {
    return static_cast<std::size_t>(frames) * fields() * layout.bins() + tally_count;
  }

  [[nodiscard]] std::size_t fields() const {
    return options.sigma_clip || error_model_of(options) == ErrorModel::azimuthal ? spread_fields
                                                                                  : plain_fields;
  }

  IntegrateOptions options;
  std::optional<pipeline::StreamShape> stream;
  const detector::Unit& unit;
  Poni poni;
  detector::Detector detector;
  frames::Source source;
  Layout layout;
  /// For each frame: its monitor times the normalisation factor, or 0 if it is to be empty.
  std::vector<double> factors;
  /// The frames of each curve, if they are summed.
  std::vector<Span> groups;
  OutputPlan outputs;
};

[[nodiscard]] std::vector<double> centres_of(const BinAxis& axis);

}  // namespace asterism::integrate
