#pragma once

#include "base/maths/elementary.hpp"
#include "codelets/backproject/project.hpp"
#include "fft/line_fft.hpp"

// The Fourier method of tomography. With Q the transform of a filtered row over a period of L
// columns, f = m / L, and u the column at which a voxel lands, as in VoxelBox:
//
//     voxel += scale / L · Σ over the views and |f| <= 1/2 of Q(f) sinc²(f) exp(2 pi i f u)
//
// The two end terms count half. The sum is a non-uniform FFT: each term is spread over a periodic
// grid of frequencies under a window, the grid is transformed, and the window's own transform is
// divided out.
namespace asterism::backproject {

using fft::Complex;

/// Two slices are the real and the imaginary part of one transform.
inline constexpr int slice_pairs = slice_group / 2;

/// A value of each slice of a group, so that all share their weights.
struct alignas(64) GroupValues {
  Complex pairs[slice_pairs];
};

/// exp(beta (sqrt(1 - (2 t / width)²) - 1)) at t cells from a term. It was published with FINUFFT
/// (Barnett, Magland and af Klinteberg, 2019).
struct GriddingWindow {
  static constexpr int width = 7;
  static constexpr float reach = width / 2.0F;
  /// The least number of cells for each voxel.
  static constexpr double oversampling = 1.25;
  static constexpr double beta = 0.97 * 3.141592653589793 * width * (1 - 0.5 / oversampling);

  /// Less its value at the rim, so that rounding cannot decide there what a cell gets.
  ASTERISM_SHARED static float at(float t) {
    constexpr auto exponent = static_cast<float>(beta * 1.4426950408889634);
    const float root = sqrtf(greater(1 - t * t * (1 / (reach * reach)), 0.0F));
    return power_of_two(exponent * (root - 1)) - power_of_two(-exponent);
  }
};

/// The lengths of the three transforms.
struct GriddingSizes {
  /// L, which is even.
  int period;
  /// The cells of the grid along x and y.
  int columns;
  int rows;

  /// Both grid sides are multiples of this.
  static constexpr int cell_block = 16;

  /// For voxels that land on the columns from `lowest` to `highest` of rows that have `width`.
  static GriddingSizes fitting(const VoxelBox& box, int width, double lowest, double highest);

  [[nodiscard]] ASTERISM_SHARED int terms() const { return period + 1; }
  [[nodiscard]] ASTERISM_SHARED std::size_t spectra_size(int views) const {
    return static_cast<std::size_t>(views) * static_cast<std::size_t>(terms());
  }
  [[nodiscard]] std::size_t scratch_size(int views) const {
    return spectra_size(views) + static_cast<std::size_t>(columns) * static_cast<std::size_t>(rows);
  }
};

/// One view's terms, which lie on a line through the origin of the grid.
struct TermLine {
  /// From one term to the next, in cells.
  double x;
  double y;
  /// From one term's phase to the next, in turns, by which the middle voxel becomes the origin.
  double turns;

  /// The terms from `first` to `last`.
  struct Run {
    int first;
    int last;

    /// Leaves those whose place m · step lies from `low` to `high`.
    ASTERISM_SHARED void keep(double step, double low, double high) {
      const double inverse = fabs(step) > 1e-12 ? 1 / step : 1e12;
      const double from = ceil(lesser(low * inverse, high * inverse));
      const double to = floor(greater(low * inverse, high * inverse));
      first = static_cast<int>(lesser(greater(from, 1.0 * first), last + 1.0));
      last = static_cast<int>(greater(lesser(to, 1.0 * last), first - 1.0));
    }
  };
};

/// The arguments of the Fourier method, for a block of views and a slab. The layout is grouped, and
/// no voxel is larger than a pixel.
struct Gridding {
  Backprojection target;
  GriddingSizes sizes;
  /// From window_corrections().
  const float* corrections;
  /// The terms as [view][m + L / 2], and then the grid as [row][column].
  GroupValues* scratch;

  [[nodiscard]] ASTERISM_SHARED GroupValues* terms_of(int view) const {
    return scratch + sizes.spectra_size(view) + sizes.period / 2;
  }
  [[nodiscard]] ASTERISM_SHARED GroupValues* grid_row(int row) const {
    return scratch + sizes.spectra_size(target.layout.views) +
           static_cast<std::ptrdiff_t>(row) * sizes.columns;
  }
  [[nodiscard]] ASTERISM_SHARED const GroupValues* filtered_row(int view, int group) const {
    return reinterpret_cast<const GroupValues*>(target.filtered +
                                                target.layout.start_of(view, group));
  }

  [[nodiscard]] ASTERISM_SHARED TermLine line_of(int view) const {
    const VoxelBox& box = target.box;
    const Linear u = box.detector_map(target.views[view]).u;
    return {u.x * sizes.columns / sizes.period, u.y * sizes.rows / sizes.period,
            u.at(box.x.count / 2, box.y.count / 2, 0) / sizes.period};
  }

  /// What turns Q(m / L) into term m.
  [[nodiscard]] ASTERISM_SHARED Complex factor_of(double turns, int m) const {
    const double whole = turns * m;
    const auto phase = static_cast<float>(whole - rint(whole));
    const float f = static_cast<float>(m) / static_cast<float>(sizes.period);
    const float sinc = m == 0 ? 1 : sine_of_turns(f / 2) / (3.14159265F * f);
    const float size =
        sinc * sinc * (2 * abs(m) == sizes.period ? 0.5F : 1) / static_cast<float>(sizes.period);
    return {size * cosine_of_turns(phase), size * sine_of_turns(phase)};
  }

  /// Stores a pair's transform at voxel (i, j).
  ASTERISM_SHARED void store(int i, int j, int group, int pair, const Complex& value) const {
    const float correction = corrections[i] * corrections[target.box.x.count + j];
    target.store(i, j, group * slice_group + 2 * pair, correction * value.re);
    target.store(i, j, group * slice_group + 2 * pair + 1, correction * value.im);
  }
};

/// Where voxel i of `count` lies in a transformed line of `length`.
ASTERISM_SHARED int place_in_period(int i, int count, int length) {
  return i - count / 2 + (i < count / 2 ? length : 0);
}

ASTERISM_SHARED Complex times(const Complex& a, const Complex& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/// One over the window's transform, for each column of a slice and then for each row.
std::vector<float> window_corrections(const VoxelBox& box, const GriddingSizes& sizes);

void grid_back(const Gridding& gridding, const runtime::Team& team);
void grid_back(const Gridding& gridding, runtime::CudaWorker& worker);

}  // namespace asterism::backproject
