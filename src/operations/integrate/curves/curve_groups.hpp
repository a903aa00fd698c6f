#pragma once

#include <vector>

#include "base/span.hpp"

namespace asterism::integrate {

/// Which frames make which curve. Either each curve has a run of frames, or the frames go to the
/// curves in turn, as those of merged inputs do.
class CurveGroups {
 public:
  CurveGroups() = default;
  CurveGroups(int frames, int curves) : frames_(frames), curves_(curves) {}
  CurveGroups(int frames, std::vector<Span> runs)
      : frames_(frames), curves_(static_cast<int>(runs.size())), runs_(std::move(runs)) {}

  [[nodiscard]] int curves() const { return curves_; }
  [[nodiscard]] bool adds_frames() const { return frames_ > curves_; }

  [[nodiscard]] int curve_of(int frame) const {
    if (runs_.empty()) return frame % curves_;
    return static_cast<int>(std::ranges::upper_bound(runs_, frame, {}, &Span::end) - runs_.begin());
  }

  /// The first of a curve's frames, and how many it has.
  [[nodiscard]] Span frames_of(int curve) const {
    return runs_.empty() ? Span{curve, frames_ / curves_} : runs_[static_cast<std::size_t>(curve)];
  }

 private:
  int frames_ = 0;
  int curves_ = 0;
  std::vector<Span> runs_;
};

}  // namespace asterism::integrate
