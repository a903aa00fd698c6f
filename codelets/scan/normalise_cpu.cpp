#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/scan/normalise_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <vector>

#include "codelets/scan/zingers.hpp"
#include "runtime/tasks/team.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::scan::HWY_NAMESPACE {
namespace {

template <class Raw>
void remove_zingers(const RawRow<Raw>& raw, float* out, std::vector<std::uint8_t>& marks,
                    PixelCounts& counts) {
  const int width = raw.width();
  const float threshold = raw.n.zinger_threshold;
  const float dips = raw.n.is_transmission ? 0 : 1;
  marks.assign(static_cast<std::size_t>(width), 1);
  std::uint8_t* mark = marks.data();
  // Only a pixel that stands out from one of those beside it needs a closer look.
#pragma omp simd
  for (int x = 2; x < width - 2; ++x) {
    const float least = lesser(lesser(out[x - 2], out[x - 1]), lesser(out[x + 1], out[x + 2]));
    const float most = greater(greater(out[x - 2], out[x - 1]), greater(out[x + 1], out[x + 2]));
    mark[x] = greater(out[x] - least - threshold * fabsf(least),
                      dips * (most - out[x] - threshold * fabsf(most))) > 0;
  }
  for (int x = 0; x < width; ++x) {
    if (mark[x] != 0 && !raw.is_bad(x)) out[x] = without_zinger(raw, x, counts);
  }
}

template <class Raw>
void normalise_row(const Normalisation& n, int view, int row, std::vector<std::uint8_t>& marks,
                   PixelCounts& counts) {
  const RawRow<Raw> raw(n, view, row);
  const int width = n.lines.width;
  float* out = n.lines.row(view, row);
  if (raw.later_share > 0) {  // NOLINT(bugprone-branch-clone): it does not look into SIMD loops
#pragma omp simd
    for (int x = 0; x < width; ++x) out[x] = raw.between_flats(x);
  } else {
#pragma omp simd
    for (int x = 0; x < width; ++x) out[x] = raw.with_one_flat(x);
  }
  const float least = n.is_transmission ? least_transmission : -3.4e38F;
  unsigned doubtful = 0;
#pragma omp simd reduction(+ : doubtful)
  for (int x = 0; x < width; ++x)
    doubtful += (is_finite(out[x]) ? 0U : 1U) + (out[x] < least ? 1U : 0U);
  for (int x = 0; doubtful > 0 && x < width; ++x) {
    if (!raw.is_bad(x)) continue;
    out[x] = raw.repaired(x);
    ++counts.repaired;
  }
  if (n.zinger_threshold > 0) remove_zingers(raw, out, marks, counts);
  if (n.air.count > 0) {
    const float air = n.air_level(out);
#pragma omp simd
    for (int x = 0; x < width; ++x) out[x] = n.over_air(out[x], air);
  }
  if (!n.is_transmission) return;

  unsigned floored = 0;
#pragma omp simd reduction(+ : floored)
  for (int x = 0; x < width; ++x) {
    floored += out[x] < least_transmission ? 1U : 0U;
    out[x] = greater(out[x], least_transmission);
  }
  counts.floored += floored;
  if (!n.takes_logarithm) return;
#pragma omp simd
  for (int x = 0; x < width; ++x) out[x] = attenuation_of(out[x]);
}

}  // namespace

void normalise_kernel(const Normalisation& n, const runtime::Team& team) {
  PixelCounts counts{};
  std::vector<std::uint8_t> marks;
  team.share(static_cast<std::size_t>(n.lines.views), [&](std::size_t view) HWY_ATTR {
    for (int row = 0; row < n.lines.rows; ++row) {
      if (n.raw_is_float) {
        normalise_row<float>(n, static_cast<int>(view), row, marks, counts);
      } else {
        normalise_row<std::uint16_t>(n, static_cast<int>(view), row, marks, counts);
      }
    }
  });
  const auto lock = team.lock();
  n.counts->repaired += counts.repaired;
  n.counts->floored += counts.floored;
  n.counts->zingers += counts.zingers;
}

}  // namespace asterism::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::scan {

HWY_EXPORT(normalise_kernel);

void normalise(const Normalisation& normalisation, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(normalise_kernel)(normalisation, team);
}

}  // namespace asterism::scan
#endif
