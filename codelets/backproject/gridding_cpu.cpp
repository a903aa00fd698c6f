// The Fourier method on the CPU. A member owns a strip of the grid's columns, spreads into it the
// terms that reach it, and transforms it along y while it is still in the cache.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/backproject/gridding_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "codelets/backproject/gridding.hpp"
#include "runtime/tasks/staged_loops.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::backproject::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using fft::AlignedVector;
using fft::LineFft;

constexpr int window = GriddingWindow::width;

/// The FFT of one line for each pair of a group.
class GroupFft {
 public:
  GroupFft(LineFft::Kind kind, int length)
      : pitch_(static_cast<std::ptrdiff_t>(LineFft::pitch(length))),
        fft_(kind, length, slice_pairs),
        in_(static_cast<std::size_t>(slice_pairs * pitch_)),
        out_(in_.size()) {}

  /// Of `count` values. Any that follow them are zero.
  void run(const GroupValues* values, int count) {
    Complex* in = in_.data();
    const std::ptrdiff_t pitch = pitch_;
    for (int i = 0; i < count; ++i) {
      for (int pair = 0; pair < slice_pairs; ++pair) in[pair * pitch + i] = values[i].pairs[pair];
    }
    fft_(in, out_.data());
  }

  [[nodiscard]] const Complex* line(int pair) const { return out_.data() + pair * pitch_; }

  HWY_INLINE void take(int i, GroupValues& values) const {
    for (int pair = 0; pair < slice_pairs; ++pair) values.pairs[pair] = line(pair)[i];
  }

 private:
  std::ptrdiff_t pitch_;
  LineFft fft_;
  AlignedVector<Complex> in_;
  AlignedVector<Complex> out_;
};

/// One member's part in the three stages.
class GroupGridder {
 public:
  static constexpr int strip_width = GriddingSizes::cell_block;

  explicit GroupGridder(const Gridding& gridding) : g_(gridding) {
    for (int view = 0; view < g_.target.layout.views; ++view) lines_.push_back(g_.line_of(view));
  }

  void make_terms(int view, int group) {
    const int half = g_.sizes.period / 2;
    const double turns = lines_[static_cast<std::size_t>(view)].turns;
    Complex* factors = factors_.data() + half;
#pragma omp simd
    for (int m = -half; m <= half; ++m) write_factor(turns, m, factors[m].re, factors[m].im);
    row_fft_.run(g_.filtered_row(view, group), g_.target.layout.columns);
    GroupValues* terms = g_.terms_of(view);
    for (int m = -half; m <= half; ++m) {
      GroupValues values;
      row_fft_.take(m < 0 ? m + g_.sizes.period : m, values);
      for (int pair = 0; pair < slice_pairs; ++pair)
        terms[m].pairs[pair] = times(values.pairs[pair], factors[m]);
    }
  }

  void make_strip(int number) {
    const GriddingSizes& sizes = g_.sizes;
    const int first = number * strip_width;
    std::fill(strip_.begin(), strip_.end(), GroupValues{});
    for (int view = 0; view < g_.target.layout.views; ++view) {
      // The grid is periodic, and negative frequencies are its upper half.
      for (const int left : {first, first - sizes.columns}) spread_view(view, left);
    }
    for (int column = 0; column < strip_width; ++column) transform_column(strip_column(column));
    for (int j = 0; j < g_.target.box.y.count; ++j) {
      GroupValues* row = g_.grid_row(j) + first;
      for (int column = 0; column < strip_width; ++column) row[column] = strip_column(column)[j];
    }
  }

  void finish_row(int j, int group) {
    const Backprojection& target = g_.target;
    const int width = target.box.x.count;
    x_fft_.run(g_.grid_row(j), g_.sizes.columns);
    const float scale = target.scale * g_.corrections[width + j];
    const int slices = std::min(slice_group, target.box.z.count - group * slice_group);
    for (int k = 0; k < slices; ++k) {
      const float* line = &x_fft_.line(k / 2)->re + k % 2;
      float* row =
          target.voxels +
          (static_cast<std::ptrdiff_t>(group * slice_group + k) * target.box.y.count + j) * width;
      for (const auto& [from, to] : {std::pair(0, width / 2), std::pair(width / 2, width)}) {
        store(line + 2 * place_in_period(from, width, g_.sizes.columns), g_.corrections + from,
              scale, to - from, row + from);
      }
    }
  }

 private:
  static constexpr int chunk = 32;

  /// For a chunk of terms along one axis: each one's first cell, and its weights from there on.
  struct Weights {
    alignas(64) int firsts[chunk];
    alignas(64) float of[window][chunk];

    /// Term i lies at `place` + i · `step`.
    HWY_INLINE void fill(double place, double step, int count) {
      const double whole = std::floor(place);
      const auto first = static_cast<float>(place - whole);
      const auto cell = static_cast<int>(whole);
      const auto rise = static_cast<float>(step);
      alignas(64) float offsets[chunk];
#pragma omp simd
      for (int i = 0; i < count; ++i) {
        const float here = first + static_cast<float>(i) * rise;
        const float lowest = std::ceil(here - GriddingWindow::reach);
        firsts[i] = cell + static_cast<int>(lowest);
        offsets[i] = lowest - here;
      }
      for (int k = 0; k < window; ++k) {
#pragma omp simd
        for (int i = 0; i < count; ++i)
          of[k][i] = GriddingWindow::at(offsets[i] + static_cast<float>(k));
      }
    }
  };

  // A struct in the body of a simd loop would keep GCC from vectorising it.
  HWY_INLINE void write_factor(double turns, int m, float& re, float& im) const {
    const Complex factor = g_.factor_of(turns, m);
    re = factor.re;
    im = factor.im;
  }

  HWY_INLINE void store(const float* values, const float* corrections, float scale, int count,
                        float* voxels) const {
    if (!g_.target.adds) std::fill_n(voxels, count, 0.0F);
#pragma omp simd
    for (int i = 0; i < count; ++i) voxels[i] += scale * corrections[i] * values[2 * i];
  }

  /// Frequencies from -rows / 2 - window to rows / 2 + window; later the voxels' rows.
  GroupValues* strip_column(int column) { return strip_.data() + column * strip_pitch_; }

  void spread_view(int view, int left) {
    const TermLine& line = lines_[static_cast<std::size_t>(view)];
    TermLine::Run run{-g_.sizes.period / 2, g_.sizes.period / 2};
    run.keep(line.x, left - window / 2.0, left + strip_width - 1 + window / 2.0);
    for (int first = run.first; first <= run.last; first += chunk) {
      const int count = std::min(chunk, run.last + 1 - first);
      const GroupValues* terms = g_.terms_of(view) + first;
      for (int i = 0; i < count; ++i) __builtin_prefetch(terms + i);
      const int whole_vectors = divide_up(count, 8) * 8;
      across_.fill(first * line.x - left, line.x, whole_vectors);
      down_.fill(first * line.y + g_.sizes.rows / 2.0 + window, line.y, whole_vectors);
      for (int i = 0; i < count; ++i) spread_term(terms[i], i);
    }
  }

  HWY_INLINE void spread_term(const GroupValues& term, int i) {
    const hn::CappedTag<float, slice_group> d;
    const int first = std::max(0, -across_.firsts[i]);
    const int end = std::min(window, strip_width - across_.firsts[i]);
    for (int k = first; k < end; ++k) {
      float* cells = &(strip_column(across_.firsts[i] + k) + down_.firsts[i])->pairs[0].re;
      for (std::size_t lane = 0; lane < slice_group; lane += hn::Lanes(d)) {
        const auto value =
            hn::Mul(hn::Load(d, &term.pairs[0].re + lane), hn::Set(d, across_.of[k][i]));
#pragma GCC unroll 7
        for (std::size_t row = 0; row < window; ++row) {
          float* cell = cells + row * slice_group + lane;
          hn::Store(hn::MulAdd(value, hn::Set(d, down_.of[row][i]), hn::Load(d, cell)), d, cell);
        }
      }
    }
  }

  void transform_column(GroupValues* column) {
    const int rows = g_.sizes.rows;
    GroupValues* period = column + window;
    const auto add = [](GroupValues& sum, const GroupValues& term) {
      for (int pair = 0; pair < slice_pairs; ++pair) {
        sum.pairs[pair].re += term.pairs[pair].re;
        sum.pairs[pair].im += term.pairs[pair].im;
      }
    };
    for (int i = 0; i < window; ++i) {
      add(period[i], period[rows + i]);
      add(period[rows - 1 - i], period[-1 - i]);
    }
    std::swap_ranges(period, period + rows / 2, period + rows / 2);
    y_fft_.run(period, rows);
    const int height = g_.target.box.y.count;
    for (int j = 0; j < height; ++j) y_fft_.take(place_in_period(j, height, rows), column[j]);
  }

  const Gridding& g_;
  std::vector<TermLine> lines_;
  GroupFft row_fft_{LineFft::Kind::forward, g_.sizes.period};
  GroupFft y_fft_{LineFft::Kind::inverse, g_.sizes.rows};
  GroupFft x_fft_{LineFft::Kind::inverse, g_.sizes.columns};
  std::vector<Complex> factors_ = std::vector<Complex>(static_cast<std::size_t>(g_.sizes.terms()));
  /// Odd, so that the columns spread over the cache's sets.
  std::ptrdiff_t strip_pitch_ = g_.sizes.rows + 2 * window + 1;
  std::vector<GroupValues> strip_ =
      std::vector<GroupValues>(static_cast<std::size_t>(strip_width * strip_pitch_));
  Weights across_{};
  Weights down_{};
};

}  // namespace

void gridding_kernel(const Gridding& g, const runtime::Team& team) {
  GroupGridder gridder(g);
  runtime::StagedLoops loops(team);
  const VoxelBox& box = g.target.box;
  for (int group = 0; group < divide_up(box.z.count, slice_group); ++group) {
    loops.share(g.target.layout.views, [&](int view) HWY_ATTR { gridder.make_terms(view, group); });
    // From both ends inwards, because the strips of the lowest frequencies take longest.
    const int strips = g.sizes.columns / GroupGridder::strip_width;
    loops.share(strips, [&](int i) HWY_ATTR {
      gridder.make_strip(i % 2 == 0 ? i / 2 : strips - 1 - i / 2);
    });
    loops.share(box.y.count, [&](int j) HWY_ATTR { gridder.finish_row(j, group); });
  }
}

}  // namespace asterism::backproject::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::backproject {

HWY_EXPORT(gridding_kernel);

void grid_back(const Gridding& gridding, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(gridding_kernel)(gridding, team);
}

}  // namespace asterism::backproject
#endif
