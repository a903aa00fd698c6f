#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/backproject/filter_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cstring>

#include "codelets/backproject/filtered.hpp"
#include "fft/line_fft.hpp"
#include "runtime/tasks/team.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::backproject::HWY_NAMESPACE {
namespace {

using fft::AlignedVector;
using fft::Complex;
using fft::LineFft;

class GroupFilter {
 public:
  explicit GroupFilter(const Filtering& filtering) : f_(filtering) {}

  void run(int view, int group) {
    const int rows = std::min(slice_group, f_.layout.rows - group * slice_group);
    for (int pair = 0; pair < pairs; ++pair) {
      Complex* line = lines_.data() + pair * pitch_;
      if (2 * pair < rows) {
        load(view, group * slice_group + 2 * pair, line);
        if (f_.length > 0) convolve(line);
      } else if (f_.layout.is_grouped) {
        std::fill_n(line, f_.extended_width, Complex{});
      }
    }
    store(view, group, f_.layout.is_grouped ? slice_group : rows);
  }

 private:
  static constexpr int pairs = slice_group / 2;

  void load(int view, int row, Complex* line) const {
    const WeightedRow first(f_, view, row);
    const WeightedRow second(f_, view, row + 1);
    const int width = f_.lines.width;
    Complex* detector = line + f_.lead;
#pragma omp simd
    for (int x = 0; x < width; ++x) {
      detector[x].re = first[x];
      detector[x].im = second[x];
    }
    const int end = f_.extended_width;
    std::fill(line, detector, Complex{});
    std::fill(detector + width, line + end, Complex{});
    const int middle = end + (length_ - end) / 2;
    std::fill(line + end, line + middle, f_.repeats_edges ? line[end - 1] : Complex{});
    std::fill(line + middle, line + length_, f_.repeats_edges ? line[0] : Complex{});
  }

  void convolve(Complex* line) {
    Complex* spectrum = spectrum_.data();
    const float* response = f_.response;
    const int length = length_;
    forward_(line, spectrum);
#pragma omp simd
    for (int i = 0; i < length; ++i) {
      spectrum[i].re *= response[i];
      spectrum[i].im *= response[i];
    }
    inverse_(spectrum, line);
  }

  void store(int view, int group, int rows) const {
    const FilteredLayout& layout = f_.layout;
    const int pitch = layout.pitch();
    float* out = f_.filtered + layout.start_of(view, group);
    for (int column = 0; column < layout.columns; ++column, out += pitch) {
      const int x = f_.first_column + column;
      const Complex* values = lines_.data() + std::clamp(x, 0, f_.extended_width - 1);
      if (x < 0 || x >= f_.extended_width) {
        std::fill_n(out, rows, 0.0F);
      } else if (rows == slice_group) {
        for (std::ptrdiff_t pair = 0; pair < pairs; ++pair)
          std::memcpy(out + 2 * pair, values + pair * pitch_, sizeof(Complex));
      } else {
        for (int row = 0; row < rows; ++row)
          out[row] = row % 2 == 0 ? values[row / 2 * pitch_].re : values[row / 2 * pitch_].im;
      }
      if (layout.is_grouped) continue;
      if (group == 0) std::fill_n(out - layout.border, layout.border, 0.0F);
      if (group + 1 == layout.groups())
        std::fill_n(out + rows, pitch - layout.border - layout.rows, 0.0F);
    }
  }

  const Filtering& f_;
  int length_ = std::max(f_.length, f_.extended_width);
  std::ptrdiff_t pitch_ = static_cast<std::ptrdiff_t>(LineFft::pitch(length_));
  LineFft forward_{LineFft::Kind::forward, std::max(f_.length, 1), 1};
  LineFft inverse_{LineFft::Kind::inverse, std::max(f_.length, 1), 1};
  AlignedVector<Complex> lines_ = AlignedVector<Complex>(static_cast<std::size_t>(pairs * pitch_));
  AlignedVector<Complex> spectrum_ = AlignedVector<Complex>(static_cast<std::size_t>(pitch_));
};

}  // namespace

void filter_kernel(const Filtering& filtering, const runtime::Team& team) {
  GroupFilter filter(filtering);
  // One member takes a whole view, because neighbouring groups share cache lines.
  team.share(static_cast<std::size_t>(filtering.layout.views), [&](std::size_t view) HWY_ATTR {
    for (int group = 0; group < filtering.layout.groups(); ++group)
      filter.run(static_cast<int>(view), group);
  });
}

}  // namespace asterism::backproject::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::backproject {

HWY_EXPORT(filter_kernel);

void filter_rows(const Filtering& filtering, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(filter_kernel)(filtering, team);
}

}  // namespace asterism::backproject
#endif
