#pragma once

#include "asterism/integrate.hpp"
#include "codelets/integrate/layout.hpp"
#include "runtime/run/run.hpp"

namespace asterism::integrate {

/// The bins that all frames of an integration share. Layout explains the members.
struct Axes {
  BinAxis radial{};
  std::optional<BinAxis> chi{};
  Interval sector{-180, 180};

  [[nodiscard]] std::size_t bins() const {
    return static_cast<std::size_t>(radial.bins) * static_cast<std::size_t>(chi ? chi->bins : 1);
  }
  /// Whether the result is a curve along the azimuth.
  [[nodiscard]] bool is_along_chi() const { return chi && radial.bins == 1; }
};

/// Where no range is given, it is what the layouts' pixels cover. All ranks get the same.
Axes resolve_axes(runtime::Run& run, const IntegrateOptions& options, std::vector<Layout> layouts,
                  bool is_merged);

std::vector<double> centres_of(const BinAxis& axis);
std::vector<double> edges_of(const BinAxis& axis);

}  // namespace asterism::integrate
