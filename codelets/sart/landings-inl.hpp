// What the CPU's two layouts share. Highway includes it once for each SIMD target.

#if defined(ASTERISM_SART_LANDINGS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ASTERISM_SART_LANDINGS_INL
#undef ASTERISM_SART_LANDINGS_INL
#else
#define ASTERISM_SART_LANDINGS_INL
#endif

#include <hwy/highway.h>

#include "codelets/sart/tiled_images.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::sart::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, group_depth>;
using Vector = hn::Vec<Floats>;
constexpr Floats d;
constexpr hn::RebindToSigned<Floats> ints;
using Indices = hn::Vec<hn::RebindToSigned<Floats>>;
constexpr int lanes = static_cast<int>(hn::MaxLanes(d));

HWY_INLINE Vector all(float value) { return hn::Set(d, value); }

/// The two rays between which each pixel of a tile lands. Beyond the detector, its end ray stands
/// in.
template <int edge>
struct Landings {
  /// The first of the two, times `stride`.
  HWY_ALIGN std::int32_t rays[edge * edge];
  HWY_ALIGN float fractions[edge * edge];

  HWY_INLINE Landings(const ImageTile& tile, const ViewRays& view, const Grid& grid, int stride) {
    const Vector last = all(static_cast<float>(grid.rays - 1));
    const Vector offset_step = all(view.offset.down);
    const Vector depth_step = all(view.depth.down);
    // Pixels that only fill a tile up could lie beside the source.
    const Vector right = all(ViewRays::from_middle(grid.columns, grid.columns));
    const Vector bottom = all(ViewRays::from_middle(grid.rows, grid.rows));
    for (int column = 0; column < edge; column += lanes) {
      const Vector x =
          hn::Min(hn::Iota(d, ViewRays::from_middle(tile.column + column, grid.columns)), right);
      const Vector offset = hn::MulAdd(x, all(view.offset.across), all(view.offset.first));
      const Vector depth = hn::MulAdd(x, all(view.depth.across), all(view.depth.first));
      Vector y = all(ViewRays::from_middle(tile.row, grid.rows));
      for (int i = column; i < edge * edge; i += edge, y += all(1)) {
        Vector place = hn::MulAdd(y, offset_step, offset);
        if (grid.is_fan) place /= hn::MulAdd(hn::Min(y, bottom), depth_step, depth);
        place = hn::Clamp(hn::MulAdd(last, all(0.5F), place), all(0), last);
        const Indices ray = hn::ConvertTo(ints, place);
        hn::Store(ray * hn::Set(ints, stride), ints, rays + i);
        hn::Store(place - hn::ConvertTo(d, ray), d, fractions + i);
      }
    }
  }
};

/// The least and the greatest value of a corrected pixel, in every lane.
struct RayBounds {
  Vector lower;
  Vector upper;

  [[nodiscard]] HWY_INLINE Vector corrected(Vector value, Vector first, Vector second,
                                            Vector fraction) const {
    return hn::Min(upper, hn::Max(lower, value + hn::MulAdd(fraction, second - first, first)));
  }
};

}  // namespace asterism::sart::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
