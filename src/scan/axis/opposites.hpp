#pragma once

#include "scan/angles.hpp"
#include "scan/axis/profiles.hpp"

namespace asterism::scan {

/// Pairs of blends that are mirror images of each other about the axis.
struct Mirrors {
  std::vector<Blend> first;
  std::vector<Blend> second;
};

/// The views of a scan that face each other.
class Opposites {
 public:
  explicit Opposites(const Scan& scan) : scan_(scan) {}

  /// Up to so many pairs that are half a turn apart, spread over the scan. A half turn without its
  /// end point has none.
  [[nodiscard]] Mirrors pairs(int most) const;

  /// The two ends of the scan: the means over `breadth` steps, from `inward` steps in.
  struct Ends {
    Mirrors mirrors;
    /// By how many degrees they fall short of half a turn.
    double shortfall;
  };
  [[nodiscard]] Ends ends(int inward, int breadth) const;

  /// In degrees.
  [[nodiscard]] double span() const { return stops_.back().angle - stops_.front().angle; }
  [[nodiscard]] double step() const { return coverage_.step; }
  [[nodiscard]] bool is_whole_turn() const { return coverage_.missing == 0; }

  /// Of a whole turn.
  [[nodiscard]] Blend mean_view() const;

 private:
  void add(const Stop& stop, double factor, Blend& blend) const;

  const Scan& scan_;
  std::vector<Stop> stops_ = find_stops(scan_.angles, 360);
  Coverage coverage_{scan_.angles, 360};
};

}  // namespace asterism::scan
