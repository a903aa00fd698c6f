#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/integrate/median_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <span>
#include <vector>

#include "codelets/integrate/median.hpp"
#include "runtime/tasks/team.hpp"

// A bin's pixels are listed once for all frames. Each frame's median is then found by quickselect.

HWY_BEFORE_NAMESPACE();
namespace asterism::integrate::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Sums = hn::CappedTag<double, 8>;
constexpr std::size_t padding = 16;

/// The pixels of one bin, and what all frames share of them.
struct BinPixels {
  void list(const TableByBin& table, const BinSpan& span, std::size_t width) {
    count = span.shares;
    places.resize(std::max(places.size(), count));
    for (std::vector<float>* own : {&darks, &normalisations, &weights}) own->resize(places.size());
    std::size_t i = 0;
    for (const RunPlace& run : std::span(table.runs + span.first_run, span.runs)) {
      for (const BinWeight& share : std::span(table.shares + run.first, run.count)) {
        const PixelTerms terms = table.terms_of(run, share);
        places[i] = run.pixel_of(share, width);
        darks[i] = terms.dark;
        normalisations[i] = terms.normalisation;
        weights[i++] = std::abs(share.share * terms.normalisation);
      }
    }
  }

  std::size_t count = 0;
  std::vector<std::uint32_t> places;
  std::vector<float> darks;
  std::vector<float> normalisations;
  std::vector<float> weights;
};

/// The weighted values that may still be the median. Those that are NaN do not count, and such
/// values fill the last vector.
class Candidates {
 public:
  template <class T>
  void gather(const BinPixels& bin, const T* frame, const frames::ValidValues<T> valid) {
    count_ = bin.count;
    values_.resize(std::max(values_.size(), count_ + padding));
    weights_.resize(values_.size());
    constexpr std::size_t block = 256;
    for (std::size_t first = 0; first < count_; first += block) {
      const std::size_t count = std::min(block, count_ - first);
      T raw[block];
      for (std::size_t i = 0; i < count; ++i) raw[i] = frame[bin.places[first + i]];
      const float* darks = &bin.darks[first];
      const float* normalisations = &bin.normalisations[first];
      float* values = &values_[first];
#pragma omp simd
      for (std::size_t i = 0; i < count; ++i) {
        const float counted = valid.include(raw[i]) ? static_cast<float>(raw[i]) : NAN;
        values[i] = (counted - darks[i]) / normalisations[i];
      }
    }
    std::copy_n(bin.weights.begin(), count_, weights_.begin());
    keep([](auto values) HWY_ATTR { return hn::Eq(values, values); });
  }

  /// 0 if there are no values.
  double select_median() {
    const double half = weigh(HUGE_VALF)[1] / 2;
    double below = 0;
    float pivot = 0;
    float least_above = HUGE_VALF;
    while (count_ > 0) {
      pivot = choose_pivot();
      const auto at = hn::Set(Floats(), pivot);
      const auto [less, up_to] = weigh(pivot);
      if (less > 0 && below + less >= half) {
        least_above = pivot;
        keep([at](auto values) HWY_ATTR { return values < at; });
        continue;
      }
      below += up_to;
      if (below > half) break;
      keep([at](auto values) HWY_ATTR { return values > at; });
      if (below < half) continue;
      for (const float value : std::span(values_.data(), count_))
        least_above = lesser(least_above, value);
      return least_above < HUGE_VALF ? 0.5 * (double{pivot} + least_above) : pivot;
    }
    return pivot;
  }

 private:
  // Places that vary keep any order of the values from being the worst one.
  float choose_pivot() {
    std::array<float, 3> some{};
    for (float& one : some) {
      state_ = state_ * 1664525U + 1013904223U;
      one = values_[state_ * std::uint64_t{count_} >> 32U];
    }
    return greater(lesser(some[0], some[1]), lesser(greater(some[0], some[1]), some[2]));
  }

  // The weights of the values below the pivot, and of those up to it.
  [[nodiscard]] std::array<double, 2> weigh(float pivot) const {
    const Sums d;
    const hn::Rebind<float, Sums> narrow;
    const auto at = hn::Set(narrow, pivot);
    auto less = hn::Zero(d);
    auto up_to = hn::Zero(d);
    for (std::size_t i = 0; i < count_; i += hn::Lanes(d)) {
      const auto values = hn::LoadU(narrow, &values_[i]);
      const auto weights = hn::LoadU(narrow, &weights_[i]);
      less += hn::PromoteTo(d, hn::IfThenElseZero(values < at, weights));
      up_to += hn::PromoteTo(d, hn::IfThenElseZero(values <= at, weights));
    }
    return {hn::GetLane(hn::SumOfLanes(d, less)), hn::GetLane(hn::SumOfLanes(d, up_to))};
  }

  template <class Test>
  HWY_INLINE void keep(Test is_kept) {
    const Floats d;
    float* const all_values = values_.data();
    float* const all_weights = weights_.data();
    std::fill_n(all_values + count_, padding, NAN);
    std::size_t kept = 0;
    for (std::size_t i = 0, count = count_; i < count; i += hn::Lanes(d)) {
      const auto values = hn::LoadU(d, all_values + i);
      const auto weights = hn::LoadU(d, all_weights + i);
      const auto chosen = is_kept(values);
      hn::StoreU(hn::Compress(values, chosen), d, all_values + kept);
      hn::StoreU(hn::Compress(weights, chosen), d, all_weights + kept);
      kept += hn::CountTrue(d, chosen);
    }
    count_ = kept;
    std::fill_n(all_values + count_, padding, NAN);
  }

  std::size_t count_ = 0;
  std::vector<float> values_;
  std::vector<float> weights_;
  std::uint32_t state_ = 1;
};

template <class T>
void find_typed_medians(const Binning& b, const TableByBin& table, const runtime::Team& team) {
  // Neighbouring bins read the same cache lines.
  constexpr std::size_t bins_together = 8;
  const frames::ValidValues<T> valid = b.validity.of_type<T>();
  std::array<BinPixels, bins_together> pixels;
  Candidates candidates;
  team.share(divide_up(b.sums.bins, bins_together), [&](std::size_t group) HWY_ATTR {
    const std::size_t first = group * bins_together;
    const std::size_t end = lesser(first + bins_together, b.sums.bins);
    for (std::size_t bin = first; bin < end; ++bin)
      pixels[bin - first].list(table, table.bins[bin], b.tiling.width);
    for (std::size_t frame = 0; frame < b.frames; ++frame) {
      const auto* raw = reinterpret_cast<const T*>(b.pixels + frame * b.pitch);
      for (std::size_t bin = first; bin < end; ++bin) {
        if (b.sums(frame, count_sum, bin) == 0) continue;
        candidates.gather(pixels[bin - first], raw, valid);
        store_median(b, frame, bin, table.bins[bin], candidates.select_median());
      }
    }
  });
}

}  // namespace

void median_kernel(const Binning& b, const TableByBin& table, const runtime::Team& team) {
  io::with_exact_type(b.type, [&]<class T>(T) { find_typed_medians<T>(b, table, team); });
}

}  // namespace asterism::integrate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::integrate {

HWY_EXPORT(median_kernel);

void find_medians(const Binning& binning, const TableByBin& table, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(median_kernel)(binning, table, team);
}

}  // namespace asterism::integrate
#endif
