#pragma once

#include <memory>

#include "base/span.hpp"
#include "codelets/regrid/tasks.hpp"
#include "runtime/tasks/job.hpp"

namespace asterism::regrid {

/// A SampleGeometry's arrays within one job, and the maker of the tasks that read them.
class Scatterer {
 public:
  virtual ~Scatterer() = default;

  /// Makes the lookup variant's table for these rows, in place of any earlier one.
  virtual void tabulate(const Span& /*rows*/) {}

  /// For the batch that follows, in degrees. The tasks of the slot's last batch must have ended.
  virtual void turn_to(std::size_t slot, const std::vector<double>& angles) = 0;

  virtual void submit(const ScatteringRefs& batch) = 0;
};

/// The samples of a run, as one of the two kernels takes them.
class SampleGeometry {
 public:
  virtual ~SampleGeometry() = default;

  /// The detector rows that can reach these layers; perhaps none.
  [[nodiscard]] virtual Span rows_for(int first_layer, int layers) const = 0;

  /// Those of them that can reach no lower layer.
  [[nodiscard]] Span new_rows_for(int first_layer, int layers) const {
    const Span all = rows_for(first_layer, layers);
    if (first_layer == 0) return all;
    const Span earlier = rows_for(0, first_layer);
    const int first = rows_rise ? std::max(all.first, earlier.end()) : all.first;
    const int end = rows_rise ? all.end() : std::min(all.end(), earlier.first);
    return {first, std::max(end - first, 0)};
  }

  /// The geometry must outlive it.
  [[nodiscard]] virtual std::unique_ptr<Scatterer> make_scatterer(runtime::Job& job) const = 0;

  const runtime::Codelet* codelet = nullptr;
  /// Whether higher layers take later rows.
  bool rows_rise = true;
  /// The most pixels that a square of one pixel on the sphere can hold.
  double crowding = 1;
  /// The host memory that it and its Scatterer take, without a lookup table.
  double bytes = 0;
};

/// Of sample i of n, from the middle of their span.
inline double offset_of(int i, int n) { return (i - (n - 1) / 2.0) / n; }

/// The angles of the frames' samples, one frame after another.
inline std::vector<double> spread_angles(const std::vector<double>& middles, double step,
                                         int turns) {
  std::vector<double> angles;
  for (const double middle : middles) {
    for (int k = 0; k < turns; ++k) angles.push_back(middle + step * offset_of(k, turns));
  }
  return angles;
}

}  // namespace asterism::regrid
