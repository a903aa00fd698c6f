#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/scan/rings_cpu.cpp"
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "codelets/scan/lines.hpp"
#include "fft/line_fft.hpp"
#include "runtime/tasks/team.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::scan::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Turns a float's bits into an integer of the same order, and back.
std::int32_t reordered(std::int32_t bits) { return bits ^ (bits >> 31 & 0x7fffffff); }

class SinogramFilter {
 public:
  explicit SinogramFilter(const RingFilter& filter) : f_(filter) {}

  void run(int row) {
    for (int x = 0; x < f_.lines.width; x += group)
      sort_columns(row, x, std::min(group, f_.lines.width - x));
    for (int x = 0; x < f_.lines.width; x += group)
      restore_columns(row, x, std::min(group, f_.lines.width - x));
  }

 private:
  /// The columns of a cache line.
  static constexpr int group = 16;

  // The view is part of the key, so equal values keep their order on every device.
  void sort_columns(int row, int first, int count) {
    for (int view = 0; view < views_; ++view) {
      const float* values = f_.lines.kept_row(view, row) + first;
      for (int i = 0; i < count; ++i) {
        keys_.data()[i * pitch_ + view] =
            std::int64_t{reordered(std::bit_cast<std::int32_t>(values[i] + 0.0F))} << 32 | view;
      }
    }
    for (int i = 0; i < count; ++i) {
      std::int64_t* keys = keys_.data() + i * pitch_;
      sorter_(keys, static_cast<std::size_t>(views_), hwy::SortAscending());
      float* sorted = sorted_.data() + (first + i) * pitch_;
      std::int32_t* order = order_.data() + (first + i) * pitch_;
      for (std::ptrdiff_t rank = 0; rank < views_; ++rank) {
        sorted[rank] = std::bit_cast<float>(reordered(static_cast<std::int32_t>(keys[rank] >> 32)));
        order[rank] = static_cast<std::int32_t>(keys[rank]);
      }
    }
  }

  void restore_columns(int row, int first, int count) {
    for (int i = 0; i < count; ++i) {
      take_medians(first + i);
      const std::int32_t* order = order_.data() + (first + i) * pitch_;
      for (int rank = 0; rank < views_; ++rank)
        restored_.data()[order[rank] * group + i] = medians_.data()[rank];
    }
    for (int view = 0; view < views_; ++view) {
      std::copy_n(restored_.data() + view * group, count, f_.lines.kept_row(view, row) + first);
    }
  }

  // Keeps the smaller half of the window in order, so that its last is the median.
  void take_medians(int column) {
    const hn::CappedTag<float, group> d;
    const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(d));
    const int half = f_.window / 2;
    for (std::ptrdiff_t rank = 0; rank < views_; rank += lanes) {
      for (int i = 0; i < f_.window; ++i) {
        auto value = hn::Load(d, sorted_.data() + f_.neighbour(column, i) * pitch_ + rank);
        // What lies below place i - half can no longer become the median.
        for (int place = std::max(0, i - half - 1); place < std::min(i, half + 1); ++place) {
          const auto held = hn::Load(d, smallest_.data() + place * lanes);
          hn::Store(hn::Min(held, value), d, smallest_.data() + place * lanes);
          value = hn::Max(held, value);
        }
        if (i <= half) hn::Store(value, d, smallest_.data() + i * lanes);
      }
      hn::Store(hn::Load(d, smallest_.data() + half * lanes), d, medians_.data() + rank);
    }
  }

  template <class T>
  [[nodiscard]] fft::AlignedVector<T> columns(int count) const {
    return fft::AlignedVector<T>(static_cast<std::size_t>(count * pitch_));
  }

  const RingFilter& f_;
  int views_ = f_.lines.views;
  std::ptrdiff_t pitch_ = static_cast<std::ptrdiff_t>(fft::LineFft::pitch(views_));
  hwy::Sorter sorter_;
  fft::AlignedVector<std::int64_t> keys_ = columns<std::int64_t>(group);
  fft::AlignedVector<float> sorted_ = columns<float>(f_.lines.width);
  fft::AlignedVector<std::int32_t> order_ = columns<std::int32_t>(f_.lines.width);
  fft::AlignedVector<float> medians_ = columns<float>(1);
  fft::AlignedVector<float> restored_ = columns<float>(group);
  fft::AlignedVector<float> smallest_ =
      fft::AlignedVector<float>(static_cast<std::size_t>(group * f_.window));
};

}  // namespace

void ring_kernel(const RingFilter& filter, const runtime::Team& team) {
  if (team.rank() >= filter.lines.kept) return;
  SinogramFilter sinogram(filter);
  team.share(static_cast<std::size_t>(filter.lines.kept),
             [&](std::size_t row) HWY_ATTR { sinogram.run(static_cast<int>(row)); });
}

}  // namespace asterism::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::scan {

HWY_EXPORT(ring_kernel);

void remove_rings(const RingFilter& filter, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(ring_kernel)(filter, team);
}

}  // namespace asterism::scan
#endif
