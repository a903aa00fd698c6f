#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/scan/phase_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>

#include "codelets/scan/lines.hpp"
#include "fft/line_fft.hpp"
#include "runtime/tasks/team.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::scan::HWY_NAMESPACE {
namespace {

using fft::AlignedVector;
using fft::Complex;
using fft::LineFft;

/// The filter is real and even, so two views pass through it as one complex image.
class PairFilter {
 public:
  explicit PairFilter(const PhaseFilter& filter) : f_(filter) {}

  void run(int first_view) {
    const LineIntegrals& lines = f_.lines;
    const int second_view = std::min(first_view + 1, lines.views - 1);
    for (int row = 0; row < lines.rows; ++row) {
      const float* first = lines.row(first_view, row);
      const float* second = lines.row(second_view, row);
      for (int x = 0; x < f_.padded_width; ++x) {
        const int source = edge_padded(x, lines.width, f_.padded_width);
        row_.data()[x] = {first[source], second[source]};
      }
      row_forward_(row_.data(), spectrum_row(row));
    }
    for (int x = 0; x < f_.padded_width; x += group) filter_columns(x);
    for (int row = lines.first_kept; row < lines.first_kept + lines.kept; ++row) {
      row_inverse_(spectrum_row(row), row_.data());
      store(&row_[0].im, lines.row(second_view, row));
      store(&row_[0].re, lines.row(first_view, row));
    }
  }

 private:
  static constexpr int group = 8;

  Complex* spectrum_row(int row) { return spectrum_.data() + row * row_pitch_; }

  void filter_columns(int first) {
    const LineIntegrals& lines = f_.lines;
    for (int y = 0; y < f_.padded_height; ++y) {
      const Complex* source = spectrum_row(edge_padded(y, lines.rows, f_.padded_height)) + first;
      for (int i = 0; i < group; ++i) columns_.data()[i * column_pitch_ + y] = source[i];
    }
    column_forward_(columns_.data(), transformed_.data());
    const PhaseFilter filter = f_;
    for (int i = 0; i < group; ++i) {
      Complex* column = transformed_.data() + i * column_pitch_;
#pragma omp simd
      for (int y = 0; y < filter.padded_height; ++y) {
        const float response = filter.response(first + i, y);
        column[y].re *= response;
        column[y].im *= response;
      }
    }
    column_inverse_(transformed_.data(), columns_.data());
    for (int y = lines.first_kept; y < lines.first_kept + lines.kept; ++y) {
      for (int i = 0; i < group; ++i)
        spectrum_row(y)[first + i] = columns_.data()[i * column_pitch_ + y];
    }
  }

  void store(const float* every_other, float* out) const {
    const std::ptrdiff_t width = f_.lines.width;
#pragma omp simd
    for (std::ptrdiff_t x = 0; x < width; ++x)
      out[x] = attenuation_of(greater(every_other[2 * x], least_transmission));
  }

  const PhaseFilter& f_;
  std::ptrdiff_t row_pitch_ = static_cast<std::ptrdiff_t>(LineFft::pitch(f_.padded_width));
  std::ptrdiff_t column_pitch_ = static_cast<std::ptrdiff_t>(LineFft::pitch(f_.padded_height));
  LineFft row_forward_{LineFft::Kind::forward, f_.padded_width, 1};
  LineFft row_inverse_{LineFft::Kind::inverse, f_.padded_width, 1};
  LineFft column_forward_{LineFft::Kind::forward, f_.padded_height, group};
  LineFft column_inverse_{LineFft::Kind::inverse, f_.padded_height, group};
  AlignedVector<Complex> row_ = AlignedVector<Complex>(static_cast<std::size_t>(row_pitch_));
  AlignedVector<Complex> spectrum_ =
      AlignedVector<Complex>(static_cast<std::size_t>(f_.lines.rows * row_pitch_));
  AlignedVector<Complex> columns_ =
      AlignedVector<Complex>(static_cast<std::size_t>(group * column_pitch_));
  AlignedVector<Complex> transformed_ = columns_;
};

}  // namespace

void phase_kernel(const PhaseFilter& filter, const runtime::Team& team) {
  PairFilter pair(filter);
  team.share(static_cast<std::size_t>(divide_up(filter.lines.views, 2)),
             [&](std::size_t i) HWY_ATTR { pair.run(2 * static_cast<int>(i)); });
}

}  // namespace asterism::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::scan {

HWY_EXPORT(phase_kernel);

void retrieve_phase(const PhaseFilter& filter, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(phase_kernel)(filter, team);
}

}  // namespace asterism::scan
#endif
