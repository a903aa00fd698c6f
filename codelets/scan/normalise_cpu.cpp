#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/scan/normalise_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "codelets/scan/normalise.hpp"
#include "runtime/team.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::scan::HWY_NAMESPACE {
namespace {

template <class Raw>
void normalise_row(const Normalisation& n, int view, int row, PixelCounts& counts) {
  const RawRow<Raw> raw(n, view, row);
  const int width = n.lines.width;
  float* out = n.lines.row(view, row);
  unsigned bad = 0;
#pragma omp simd reduction(+ : bad)
  for (int x = 0; x < width; ++x) {
    out[x] = raw[x];
    bad += is_finite(out[x]) ? 0U : 1U;
  }
  for (int x = 0; bad > 0 && x < width; ++x) {
    if (!is_finite(out[x])) out[x] = raw.repaired(x, width, n.is_transmission ? 1 : 0);
  }
  counts.repaired += bad;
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
  team.share(static_cast<std::size_t>(n.lines.views), [&](std::size_t view) HWY_ATTR {
    for (int row = 0; row < n.lines.rows; ++row) {
      if (n.raw_is_float) {
        normalise_row<float>(n, static_cast<int>(view), row, counts);
      } else {
        normalise_row<std::uint16_t>(n, static_cast<int>(view), row, counts);
      }
    }
  });
  const auto lock = team.lock();
  n.counts->repaired += counts.repaired;
  n.counts->floored += counts.floored;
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
