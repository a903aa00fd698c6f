// Linear interpolation along columns, with permutes in place of gathers. Highway includes it once
// for each SIMD target.

#if defined(ASTERISM_PROJECTOR_RESAMPLING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ASTERISM_PROJECTOR_RESAMPLING_INL
#undef ASTERISM_PROJECTOR_RESAMPLING_INL
#else
#define ASTERISM_PROJECTOR_RESAMPLING_INL
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "codelets/projector/upright_rays.hpp"
#include "fft/line_fft.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::projector::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Floats>;
constexpr Floats d;
constexpr hn::RebindToSigned<Floats> ints;
using Indices = hn::Vec<decltype(ints)>;
constexpr int lanes = static_cast<int>(hn::MaxLanes(d));

inline int whole_vectors(int count) { return divide_up(count, lanes) * lanes; }

/// A reader of the samples at indices that rise or fall along a vector, and lie within `windows`
/// vectors of the lowest. It loads all of those. With 0 windows they may lie anywhere.
template <int windows>
class SamplePicker {
 public:
  HWY_INLINE SamplePicker(Indices indices, bool rises) : offsets_(indices) {
    if constexpr (windows > 0) {
      const Indices lowest = hn::TableLookupLanes(
          indices, hn::IndicesFromVec(ints, hn::Set(ints, rises ? 0 : lanes - 1)));
      lowest_ = hn::GetLane(lowest);
      offsets_ = hn::Sub(indices, lowest);
    }
  }

  HWY_INLINE Vector operator()(const float* samples) const {
    if constexpr (windows == 0) return hn::GatherIndex(d, samples, offsets_);
    const auto lane = hn::IndicesFromVec(d, hn::And(offsets_, hn::Set(ints, lanes - 1)));
    const Vector near = hn::TableLookupLanes(hn::LoadU(d, samples + lowest_), lane);
    if constexpr (windows == 1) return near;
    return hn::IfThenElse(hn::RebindMask(d, hn::Lt(offsets_, hn::Set(ints, lanes))), near,
                          hn::TableLookupLanes(hn::LoadU(d, samples + lowest_ + lanes), lane));
  }

 private:
  Indices offsets_;
  int lowest_ = 0;
};

/// The windows that a vector of places needs, each of which is `step` from the last.
HWY_INLINE int windows_for(float step) {
  // The margin is for the rounding of the places.
  const float reach = (lanes - 1) * std::abs(step) + 0.05F;
  if (reach < lanes - 1) return 1;
  return reach < 2 * lanes - 1 ? 2 : 0;
}

/// One thread's buffer for interpolating between and along columns of `count` samples.
class ColumnResampler {
 public:
  explicit ColumnResampler(int count) : mixed_(static_cast<std::size_t>(count + 4 * lanes)) {}

  /// sums[i] += the pair at first + i · step, for these i. The sums are aligned, and those of whole
  /// vectors around them may change.
  HWY_INLINE void add(const ColumnPair& pair, float first, float step, StepRange steps,
                      float* sums) {
    steps.keep(first, step, -1, static_cast<float>(pair.count));
    if (steps.first >= steps.end) return;
    steps.first -= steps.first % lanes;
    const float one_end = first + static_cast<float>(steps.first) * step;
    const float other_end = first + static_cast<float>(steps.end - 1) * step;
    const auto index_of = [&](float place) {
      return static_cast<int>(std::clamp(place, 0.0F, static_cast<float>(pair.count)));
    };
    mix(pair, index_of(std::min(one_end, other_end) - 1),
        index_of(std::max(one_end, other_end) + 3));
    const int windows = windows_for(step);
    if (windows == 1) return add_mixed<1>(pair.count, first, step, steps, sums);
    if (windows == 2) return add_mixed<2>(pair.count, first, step, steps, sums);
    add_mixed<0>(pair.count, first, step, steps, sums);
  }

 private:
  /// It has zeros before sample 0 and after the last.
  HWY_INLINE float* mixed() { return mixed_.data() + lanes; }

  HWY_INLINE void mix(const ColumnPair& pair, int first, int end) {
    float* to = mixed();
    if (pair.count < lanes) {
      for (int i = first; i < end; ++i)
        to[i] = pair.lower_share * pair.lower[i] + pair.upper_share * pair.upper[i];
      return;
    }
    const Vector lower = hn::Set(d, pair.lower_share);
    const Vector upper = hn::Set(d, pair.upper_share);
    for (int next = first - first % lanes; next < end; next += lanes) {
      const int i = std::min(next, pair.count - lanes);
      hn::StoreU(hn::MulAdd(lower, hn::LoadU(d, pair.lower + i),
                            hn::Mul(upper, hn::LoadU(d, pair.upper + i))),
                 d, to + i);
    }
  }

  template <int windows>
  HWY_INLINE void add_mixed(int count, float first, float step, StepRange steps, float* sums) {
    const float* samples = mixed();
    Vector numbers = hn::Iota(d, static_cast<float>(steps.first));
    for (int i = steps.first; i < steps.end; i += lanes) {
      const Vector place = hn::Min(
          hn::Max(hn::MulAdd(numbers, hn::Set(d, step), hn::Set(d, first)), hn::Set(d, -1.0F)),
          hn::Set(d, static_cast<float>(count)));
      const Vector below = hn::Floor(place);
      const SamplePicker<windows> pick(hn::ConvertTo(ints, below), step > 0);
      const Vector low = pick(samples);
      hn::Store(hn::MulAdd(hn::Sub(place, below), hn::Sub(pick(samples + 1), low),
                           hn::Add(low, hn::Load(d, sums + i))),
                d, sums + i);
      numbers = hn::Add(numbers, hn::Set(d, static_cast<float>(lanes)));
    }
  }

  fft::AlignedVector<float> mixed_;
};

}  // namespace asterism::projector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
