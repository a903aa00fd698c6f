#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

// Filtered backprojection in double precision, straight from the formulas of
// docs/reference/conventions.md and docs/guide/backproject.md.

namespace reference {

/// Values as [page][row][column].
struct Stack {
  int width = 0;
  int height = 0;
  std::vector<double> values;

  [[nodiscard]] int pages() const { return static_cast<int>(values.size()) / (width * height); }
  [[nodiscard]] std::size_t index(int page, int row, int column) const {
    return static_cast<std::size_t>((page * height + row) * width + column);
  }
  double& operator()(int page, int row, int column) { return values[index(page, row, column)]; }
  double operator()(int page, int row, int column) const {
    return values[index(page, row, column)];
  }
};

struct Places {
  double from;
  double step;
  int count;
};

/// One slice, with its centre in the frames. Angles are in degrees.
struct Slice {
  double z = 0;
  double centre_x = 0;
  double centre_y = 0;
  double tilt = 90;
  double roll = 0;
};

struct Backprojection {
  Places x;
  Places y;
  std::vector<Slice> slices;
  /// Of the frequency in cycles per pixel. Empty for no filter at all.
  std::function<double(double)> window = [](double) { return 1.0; };
  bool zero_padding = false;
  bool half_acquisition = false;
  /// If positive, the sum of the Fourier method, with rows that repeat after so many columns.
  int period = 0;
};

Stack backproject(const Stack& line_integrals, const std::vector<double>& angles,
                  const Backprojection& method);

/// With the filter 1 / (1 + strength * f^2), on images that continue their edges for ever.
Stack retrieve_phase(const Stack& transmissions, double strength);

Stack remove_rings(const Stack& line_integrals, int window);

}  // namespace reference
