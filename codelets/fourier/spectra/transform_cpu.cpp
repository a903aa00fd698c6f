#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/fourier/spectra/transform_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>

#include "codelets/fourier/spectra/transform.hpp"
#include "runtime/tasks/team.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::fourier::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using fft::AlignedVector;
using fft::LineFft;

/// One core's transform. Rows of padding are not transformed, nor are columns beyond the cutoff,
/// and each few columns are filtered while they are still in the cache.
class ImageTransformer {
 public:
  explicit ImageTransformer(const Transform& transform)
      : t_(transform),
        highest_(t_.highest()),
        pitch_(LineFft::pitch(t_.padded_box)),
        row_fft_(LineFft::Kind::real_forward, t_.padded_box, group),
        column_fft_(LineFft::Kind::forward, t_.padded_box, group),
        rows_(group * pitch_),
        lines_(group * pitch_),
        columns_(static_cast<std::size_t>(highest_ + group) * pitch_),
        row_(static_cast<std::size_t>(t_.layout.pitch + width)) {}

  void run(std::size_t image) {
    transform_rows(t_.images + image * static_cast<std::size_t>(t_.box * t_.box),
                   t_.filters[spectrum_of(image, 0)].background);
    const SpectrumLayout& layout = t_.layout;
    for (int first = 0; first <= highest_; first += group) {
      column_fft_(line(columns_, first), lines_.data());
      for (int u = first; u < std::min(first + group, highest_ + 1); ++u) {
        write_row(image, u, line(lines_, u - first));
        if (u > 0 && -u >= layout.first_u) write_row(image, -u, line(lines_, u - first));
      }
    }
    for (int u = layout.first_u; u < layout.first_u + layout.rows; ++u) {
      if (std::abs(u) <= highest_) continue;
      for (int s = 0; s < t_.spectra_per_image; ++s) {
        std::fill_n(output_row(image, s, u), layout.pitch, Sample{});
      }
    }
  }

 private:
  static constexpr int group = 8;
  static constexpr int width = 16;
  static constexpr int stretch = 256;

  template <class T>
  T* line(AlignedVector<T>& lines, int number) const {
    return lines.data() + static_cast<std::size_t>(number) * pitch_;
  }

  [[nodiscard]] std::size_t spectrum_of(std::size_t image, int s) const {
    return image * static_cast<std::size_t>(t_.spectra_per_image) + static_cast<std::size_t>(s);
  }

  [[nodiscard]] Sample* output_row(std::size_t image, int s, int u) const {
    return t_.spectra + spectrum_of(image, s) * t_.layout.size() +
           static_cast<std::ptrdiff_t>(u - t_.layout.first_u) * t_.layout.pitch;
  }

  static void subtract(const float* pixels, int count, float background, float* out) {
#pragma omp simd
    for (int x = 0; x < count; ++x) out[x] = pixels[x] - background;
  }

  void transform_rows(const float* image, float background) {
    const int origin = t_.box / 2;
    for (int first = 0; first < t_.box; first += group) {
      const int count = std::min(group, t_.box - first);
      int places[group];
      for (int i = 0; i < count; ++i) {
        const float* pixels = image + static_cast<std::ptrdiff_t>(first + i) * t_.box;
        subtract(pixels + origin, t_.box - origin, background, line(rows_, i));
        subtract(pixels, origin, background, line(rows_, i) + t_.padded_box - origin);
        places[i] = wrapped(first + i - origin, t_.padded_box);
      }
      row_fft_(rows_.data(), lines_.data());
      for (int u = 0; u <= highest_; ++u) {
        Complex* column = line(columns_, u);
        for (int i = 0; i < count; ++i) column[places[i]] = line(lines_, i)[u];
      }
    }
  }

  /// `column` is the transform at |u|, in FFT order.
  void write_row(std::size_t image, int u, const Complex* column) {
    Complex* centre = row_.data() - t_.layout.first_v;
    if (u >= 0) {
      std::copy_n(column, highest_ + 1, centre);
      std::copy_n(column + t_.padded_box - highest_, highest_, centre - highest_);
    } else {
      for (int v = -highest_; v <= highest_; ++v) {
        const Complex opposite = column[wrapped(-v, t_.padded_box)];
        centre[v] = {opposite.re, -opposite.im};
      }
    }
    for (int s = 0; s < t_.spectra_per_image; ++s) {
      const Filter& filter = t_.filters[spectrum_of(image, s)];
      Sample* row = output_row(image, s, u);
      // The next row comes from memory while the values of this one are computed.
      for (int v = 0; v < t_.layout.pitch; v += 4)
        __builtin_prefetch(row + t_.layout.pitch + v, 1, 2);
      const auto [first, end] = chord(filter, u);
      Sample* out = row - t_.layout.first_v;
      switch (t_.formula) {
        case Formula::plain:
          filter_row<Formula::plain>(filter, u, first, end, centre, out);
          break;
        case Formula::special:
          filter_row<Formula::special>(filter, u, first, end, centre, out);
          break;
        case Formula::dosed:
          filter_row<Formula::dosed>(filter, u, first, end, centre, out);
          break;
        case Formula::ewald:
          filter_row<Formula::ewald>(filter, u, first, end, centre, out);
          break;
      }
      std::fill(row, out + first, Sample{});
      std::fill(out + end, row + t_.layout.pitch, Sample{});
    }
  }

  /// A range of v that covers the row's samples within the cutoff.
  [[nodiscard]] std::pair<int, int> chord(const Filter& filter, int u) const {
    const auto* m = filter.metric;
    const auto x = static_cast<float>(u);
    const float middle = -m[1] * x / (2 * m[2]);
    const float half =
        std::sqrt(std::max(0.0F, middle * middle + (filter.cutoff - m[0] * x * x) / m[2])) + 2;
    const auto clamped = [&](float v) {
      return static_cast<int>(
          std::clamp(v, static_cast<float>(-highest_), static_cast<float>(highest_)));
    };
    return {clamped(middle - half), clamped(middle + half) + 1};
  }

  template <Formula formula>
  static void filter_row(const Filter& filter, int u, int first, int end, const Complex* in,
                         Sample* out) {
    for (int v = first; v < end; v += stretch) {
      filter_stretch<formula>(filter, static_cast<float>(u), v, std::min(stretch, end - v), in + v,
                              out + v);
    }
  }

  // Short loops over arrays, because one loop's chain of dependencies would leave the core waiting.
  template <Formula formula>
  static void filter_stretch(const Filter filter, float u, int first, int count, const Complex* in,
                             Sample* out) {
    const hn::CappedTag<float, width> d;
    const int lanes = static_cast<int>(hn::Lanes(d));
    const int padded = divide_up(count, lanes) * lanes;
    alignas(64) float factors[stretch];
    alignas(64) float turns[stretch];
    alignas(64) float weights[stretch];
    alignas(64) float sines[stretch];
    alignas(64) float cosines[stretch];
#pragma omp simd
    for (int i = 0; i < padded; ++i) {
      correct<formula>(filter, u, static_cast<float>(first + i), factors[i], turns[i], weights[i]);
    }
#pragma omp simd
    for (int i = 0; i < padded; ++i) sines[i] = factors[i] * sine_of_turns(turns[i]);
#pragma omp simd
    for (int i = 0; i < padded; ++i) cosines[i] = factors[i] * cosine_of_turns(turns[i]);

    alignas(64) Sample last[width];
    for (int i = 0; i < count; i += lanes) {
      hn::Vec<decltype(d)> re;
      hn::Vec<decltype(d)> im;
      hn::LoadInterleaved2(d, &in[i].re, re, im);
      const auto sine = hn::Load(d, sines + i);
      const auto cosine = hn::Load(d, cosines + i);
      Sample* to = i + lanes <= count ? out + i : last;
      hn::StoreInterleaved4(hn::NegMulAdd(im, sine, hn::Mul(re, cosine)),
                            hn::MulAdd(re, sine, hn::Mul(im, cosine)), hn::Load(d, weights + i),
                            hn::Zero(d), d, &to->re);
      if (to == last) std::copy_n(last, count - i, out + i);
    }
  }

  // A struct in the body of a simd loop would keep GCC from vectorising it.
  template <Formula formula>
  HWY_INLINE static void correct(const Filter& filter, float u, float v, float& factor,
                                 float& turns, float& weight) {
    const ctf::Correction correction = ctf::correction_at<formula>(filter, u, v);
    factor = correction.factor;
    turns = correction.turns;
    weight = correction.weight;
  }

  const Transform& t_;
  int highest_;
  std::size_t pitch_;
  LineFft row_fft_;
  LineFft column_fft_;
  AlignedVector<float> rows_;
  AlignedVector<Complex> lines_;
  AlignedVector<Complex> columns_;
  AlignedVector<Complex> row_;
};

}  // namespace

void transform_kernel(const Transform& transform, const runtime::Team& team) {
  ImageTransformer transformer(transform);
  team.share(static_cast<std::size_t>(transform.count),
             [&](std::size_t image) HWY_ATTR { transformer.run(image); });
}

}  // namespace asterism::fourier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::fourier {

HWY_EXPORT(transform_kernel);

void transform_images(const Transform& transform, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(transform_kernel)(transform, team);
}

}  // namespace asterism::fourier
#endif
