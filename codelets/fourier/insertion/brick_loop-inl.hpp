// The loop that all CPU insertion kernels share. Highway includes it once for each SIMD target.

#if defined(ASTERISM_FOURIER_BRICK_LOOP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ASTERISM_FOURIER_BRICK_LOOP_INL
#undef ASTERISM_FOURIER_BRICK_LOOP_INL
#else
#define ASTERISM_FOURIER_BRICK_LOOP_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstring>

#include "codelets/fourier/insertion/insert.hpp"
#include "fft/line_fft.hpp"
#include "runtime/tasks/team.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::fourier::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// One brick's sums for one batch, with `halo` more voxels on every side that are thrown away.
/// They stay in the cache, and adding them to the volume once keeps rounding errors small.
template <int halo>
class BrickSums {
 public:
  static constexpr int edge = brick_edge + 2 * halo;
  /// Not a power of two, or a column along z would fall into one set of the cache.
  static constexpr int plane = edge * edge + 4;

  /// Without a halo: where the voxel with this number lies.
  static constexpr int slot(int voxel) { return voxel + (voxel >> 8) * (plane - edge * edge); }

  [[nodiscard]] Sample* data() { return sums_.data(); }

  /// Adds the sums to the brick and clears them.
  HWY_NOINLINE void move_into(Brick& brick) {
    const hn::CappedTag<float, brick_edge> d;
    for (int row = 0; row < brick_edge * brick_edge; ++row) {
      const Sample* sums =
          data() + halo + edge * (row % brick_edge + halo) + plane * (row / brick_edge + halo);
      for (int x = 0; x < brick_edge; x += static_cast<int>(hn::Lanes(d))) {
        const int i = row * brick_edge + x;
        hn::Vec<decltype(d)> re;
        hn::Vec<decltype(d)> im;
        hn::Vec<decltype(d)> weight;
        hn::Vec<decltype(d)> unused;
        hn::LoadInterleaved4(d, &sums[x].re, re, im, weight, unused);
        hn::Store(hn::Add(re, hn::Load(d, brick.re + i)), d, brick.re + i);
        hn::Store(hn::Add(im, hn::Load(d, brick.im + i)), d, brick.im + i);
        hn::Store(hn::Add(weight, hn::Load(d, brick.weight + i)), d, brick.weight + i);
      }
    }
    std::memset(data(), 0, sums_.size() * sizeof(Sample));
  }

 private:
  fft::AlignedVector<Sample> sums_ = fft::AlignedVector<Sample>(edge * plane);
};

/// Members claim bricks, so no two write the same voxel. For each view within `reach` of a brick,
/// `method.add(view, surface, cut, origin, sums)` adds to the brick's sums.
template <int halo, class Method>
void insert_by_bricks(const Insertion& insertion, float reach, Method& method,
                      const runtime::Team& team) {
  BrickSums<halo> sums;
  team.share(static_cast<std::size_t>(insertion.share_count), [&](std::size_t i) HWY_ATTR {
    const BrickPart& share = insertion.shares[i];
    if (share.part != 0) return;
    bool touched = false;
    for (int view = 0; view < insertion.view_count; ++view) {
      const Surface& surface = insertion.surfaces[view];
      const Cut cut = cut_cube<brick_edge>(surface, share.origin, reach);
      if (!touches_cube<brick_edge>(cut)) continue;
      method.add(insertion.views[view], surface, cut, share.origin, sums.data());
      touched = true;
    }
    if (touched) sums.move_into(insertion.bricks[share.brick]);
  });
}

}  // namespace asterism::fourier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
