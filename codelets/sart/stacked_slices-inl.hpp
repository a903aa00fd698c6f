// One tile of a stack on the CPU. Highway includes it once for each SIMD target.

#if defined(ASTERISM_SART_STACKED_SLICES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ASTERISM_SART_STACKED_SLICES_INL
#undef ASTERISM_SART_STACKED_SLICES_INL
#else
#define ASTERISM_SART_STACKED_SLICES_INL
#endif

#include "codelets/sart/landings-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::sart::HWY_NAMESPACE {

/// The CPU's layout with a slice in each lane, so that all share their coordinates and nothing is
/// gathered. The images then exceed a core's cache, and each tile fetches the next while it is
/// worked on.
struct StackedSlices {
  static constexpr int edge = 16;
  static constexpr int depth = lanes;

  /// `corrections` is [ray][slice], with spare rays at its end.
  HWY_INLINE static void correct(const ImageTile& tile, const ViewRays& view, const Grid& grid,
                                 const float* corrections, const RayBounds& bounds) {
    const Landings<edge> landings(tile, view, grid, depth);
    float* const values = tile.values;
#pragma GCC unroll 4
    for (int i = 0; i < edge * edge; ++i) {
      const float* first = corrections + landings.rays[i];
      hn::Store(bounds.corrected(hn::Load(d, values + i * depth), hn::Load(d, first),
                                 hn::Load(d, first + depth), all(landings.fractions[i])),
                d, values + i * depth);
    }
    for (int i = 0; tile.mask != nullptr && i < edge * edge; ++i)
      hn::Store(hn::Load(d, values + i * depth) * all(tile.mask[i]), d, values + i * depth);
  }

  /// Adds the tile's share to `sums`, which is [ray][slice]. `next` may be null.
  HWY_INLINE static void project(const ImageTile& tile, const Ray* rays, RaySpan span, float* sums,
                                 const float* next) {
    constexpr int line = 16;
    constexpr int row = edge * depth;
    for (int ray = span.first, rows = next != nullptr ? edge : 0; ray < span.end; ++ray) {
      if (ray - span.first < rows) {
        for (int i = 0; i < row; i += line) __builtin_prefetch(next + i, 1, 2);
        next += row;
      }
      add_ray(tile, rays[ray], sums + ray * depth);
    }
  }

 private:
  /// Only the tile's own pixels count, so that the sums of all tiles add up to the ray's.
  HWY_INLINE static void add_ray(const ImageTile& tile, const Ray& ray, float* sums) {
    const Vector entry = all(ray.entry(tile.column, tile.row));
    const Vector slope = all(static_cast<float>(ray.slope));
    const int along = ray.is_steep ? edge * depth : depth;
    const int across = (edge + 1) * depth - along;
    HWY_ALIGN std::int32_t places[edge];
    HWY_ALIGN float first_weights[edge];
    HWY_ALIGN float second_weights[edge];
    for (int step = 0; step < edge; step += lanes) {
      const Vector steps = hn::Iota(d, static_cast<float>(step));
      const Vector crossings = hn::MulAdd(steps, slope, entry);
      const Vector pixels =
          hn::ConvertTo(d, hn::ConvertTo(ints, hn::Clamp(crossings, all(0), all(edge - 2))));
      const Vector beyond = crossings - pixels;
      hn::Store(hn::ConvertTo(ints, hn::MulAdd(pixels, all(static_cast<float>(across)),
                                               steps * all(static_cast<float>(along)))),
                ints, places + step);
      hn::Store(hn::Max(all(0), all(1) - hn::Abs(beyond)), d, first_weights + step);
      hn::Store(hn::Max(all(0), all(1) - hn::Abs(beyond - all(1))), d, second_weights + step);
    }
    // Or the compiler would pick the vectors apart, which is slower than loading their lanes.
    __asm__("" : "+m"(places), "+m"(first_weights), "+m"(second_weights));
    const float* const first = tile.values;
    const float* const second = first + across;
    Vector parts[4] = {all(0), all(0), all(0), all(0)};
#pragma GCC unroll 16
    for (int i = 0; i < edge; ++i) {
      parts[i % 2] =
          hn::MulAdd(all(first_weights[i]), hn::Load(d, first + places[i]), parts[i % 2]);
      parts[2 + i % 2] =
          hn::MulAdd(all(second_weights[i]), hn::Load(d, second + places[i]), parts[2 + i % 2]);
    }
    hn::Store(hn::Load(d, sums) + ((parts[0] + parts[1]) + (parts[2] + parts[3])), d, sums);
  }
};

}  // namespace asterism::sart::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
