#pragma once

#include <cmath>

#include "reference/backprojection.hpp"

// SART in double precision, one ray and one pixel at a time, from the formulas of
// docs/reference/conventions.md and docs/guide/sart.md.

namespace reference {

/// ASTRA's six numbers.
using Vectors = std::array<double, 6>;

struct Circle {
  double detector_width = 1;
  /// 0 for a parallel beam.
  double source_origin = 0;
  double origin_detector = 0;
  /// Of the detector, in its pixels: half its width less the centre.
  double shift = 0;
};

std::vector<Vectors> vectors_of(const std::vector<double>& degrees, const Circle& circle);

struct Line {
  double x;
  double y;
  double run;
  double rise;
};

/// Images have a page for each slice, and so do sinograms, whose rows are the views.
struct Sart {
  int columns = 0;
  int rows = 0;
  int rays = 0;
  double voxel_size = 1;
  bool is_fan = false;
  std::vector<Vectors> views;
  /// Golden if empty.
  std::vector<int> order;
  double relaxation = 1;
  /// A factor on the relaxation of each ray; ones if empty.
  std::vector<double> fades;
  double lower = -HUGE_VAL;
  double upper = HUGE_VAL;
  /// Each may be empty, or have one page for all slices.
  Stack mask;
  Stack ray_mask;
  Stack start;

  [[nodiscard]] Line ray(int view, int number) const;
  [[nodiscard]] Stack project(const Stack& images) const;
  [[nodiscard]] Stack iterate(const Stack& sinograms, int iterations) const;
  [[nodiscard]] double residual(const Stack& sinograms, const Stack& images) const;
};

/// Sinograms from views, or views from sinograms.
Stack exchange_pages_and_rows(const Stack& stack);

}  // namespace reference
