// SART's work on one square tile on the CPU. Highway includes it once for each SIMD target.

#if defined(ASTERISM_SART_TILES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ASTERISM_SART_TILES_INL
#undef ASTERISM_SART_TILES_INL
#else
#define ASTERISM_SART_TILES_INL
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

/// The two pixels between which a ray passes at each of some steps. Only those of the tile count,
/// so that the sums of all tiles add up to the ray's.
struct Samples {
  Indices first;
  Vector first_weight;
  Vector second_weight;
};

/// A ray's way through a tile whose pixels are `depth` values apart.
template <int edge, int depth>
struct Crossing {
  float entry;
  float slope;
  int along;
  int across;

  HWY_INLINE Crossing(const Ray& ray, const Tile& tile)
      : entry(ray.entry(tile.column, tile.row)),
        slope(static_cast<float>(ray.slope)),
        along(ray.is_steep ? edge * depth : depth),
        across((edge + 1) * depth - along) {}

  [[nodiscard]] HWY_INLINE Samples from(int step) const {
    const Vector steps = hn::Iota(d, static_cast<float>(step));
    const Vector places = hn::MulAdd(steps, all(slope), all(entry));
    const Vector pixels =
        hn::ConvertTo(d, hn::ConvertTo(ints, hn::Clamp(places, all(0), all(edge - 2))));
    const Vector beyond = places - pixels;
    return {hn::ConvertTo(ints, hn::MulAdd(pixels, all(static_cast<float>(across)),
                                           steps * all(static_cast<float>(along)))),
            hn::Max(all(0), all(1) - hn::Abs(beyond)),
            hn::Max(all(0), all(1) - hn::Abs(beyond - all(1)))};
  }
};

/// The two rays between which each of some pixels lands. Beyond the detector, its end ray stands
/// in.
struct Landings {
  Indices ray;
  Vector fraction;
};

HWY_INLINE Landings land(const View& view, const Grid& grid, int column, int row) {
  // Pixels that only fill a tile up could lie beside the source.
  const Vector x = hn::Min(hn::Iota(d, View::from_middle(column, grid.columns)),
                           all(View::from_middle(grid.columns, grid.columns)));
  const float y = View::from_middle(lesser(row, grid.rows), grid.rows);
  const auto on = [&](const Plane& plane) HWY_ATTR {
    return hn::MulAdd(x, all(plane.across), all(plane.first + y * plane.down));
  };
  const auto last = static_cast<float>(grid.rays - 1);
  const Vector offset = grid.is_fan ? on(view.offset) / on(view.depth) : on(view.offset);
  const Vector place = hn::Clamp(offset + all(last / 2), all(0), all(last));
  const Indices ray = hn::ConvertTo(ints, place);
  return {ray, place - hn::ConvertTo(d, ray)};
}

struct Bounds {
  Vector lower;
  Vector upper;

  [[nodiscard]] HWY_INLINE Vector corrected(Vector value, Vector first, Vector second,
                                            Vector fraction) const {
    return hn::Min(upper, hn::Max(lower, value + hn::MulAdd(fraction, second - first, first)));
  }
};

/// A slice in each lane, so that all share their coordinates and nothing is gathered. The images
/// then exceed a core's cache, and each tile fetches the next while it is worked on.
struct StackedSlices {
  static constexpr int edge = 16;
  static constexpr int depth = lanes;

  /// `corrections` is [ray][slice], with a spare ray at its end.
  HWY_INLINE static void correct(const Tile& tile, const View& view, const Grid& grid,
                                 const float* corrections, const Bounds& bounds) {
    HWY_ALIGN std::int32_t places[edge * edge];
    HWY_ALIGN float fractions[edge * edge];
    for (int i = 0; i < edge * edge; i += lanes) {
      const Landings landings = land(view, grid, tile.column + i % edge, tile.row + i / edge);
      hn::Store(landings.ray * hn::Set(ints, depth), ints, places + i);
      hn::Store(landings.fraction, d, fractions + i);
    }
    float* const values = tile.values;
#pragma GCC unroll 4
    for (int i = 0; i < edge * edge; ++i) {
      const float* first = corrections + places[i];
      hn::Store(bounds.corrected(hn::Load(d, values + i * depth), hn::Load(d, first),
                                 hn::Load(d, first + depth), all(fractions[i])),
                d, values + i * depth);
    }
    for (int i = 0; tile.mask != nullptr && i < edge * edge; ++i)
      hn::Store(hn::Load(d, values + i * depth) * all(tile.mask[i]), d, values + i * depth);
  }

  HWY_INLINE static void add_ray(const Tile& tile, const Ray& ray, float* sums) {
    const Crossing<edge, depth> crossing(ray, tile);
    HWY_ALIGN std::int32_t places[edge];
    HWY_ALIGN float first_weights[edge];
    HWY_ALIGN float second_weights[edge];
    for (int step = 0; step < edge; step += lanes) {
      const Samples samples = crossing.from(step);
      hn::Store(samples.first, ints, places + step);
      hn::Store(samples.first_weight, d, first_weights + step);
      hn::Store(samples.second_weight, d, second_weights + step);
    }
    // Or the compiler would pick the vectors apart, which is slower than loading their lanes.
    __asm__("" : "+m"(places), "+m"(first_weights), "+m"(second_weights));
    const float* const first = tile.values;
    const float* const second = first + crossing.across;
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

/// Neighbouring pixels in the lanes, for a slice on its own.
struct SingleSlice {
  static constexpr int edge = 32;
  static constexpr int depth = 1;

  HWY_INLINE static void correct(const Tile& tile, const View& view, const Grid& grid,
                                 const float* corrections, const Bounds& bounds) {
    for (int i = 0; i < edge * edge; i += lanes) {
      const Landings landings = land(view, grid, tile.column + i % edge, tile.row + i / edge);
      const Vector value = bounds.corrected(
          hn::Load(d, tile.values + i), hn::GatherIndex(d, corrections, landings.ray),
          hn::GatherIndex(d, corrections + 1, landings.ray), landings.fraction);
      hn::Store(tile.mask != nullptr ? value * hn::Load(d, tile.mask + i) : value, d,
                tile.values + i);
    }
  }

  HWY_INLINE static void add_ray(const Tile& tile, const Ray& ray, float* sum) {
    const Crossing<edge, depth> crossing(ray, tile);
    Vector parts = all(0);
    for (int step = 0; step < edge; step += lanes) {
      const Samples samples = crossing.from(step);
      parts =
          hn::MulAdd(samples.first_weight, hn::GatherIndex(d, tile.values, samples.first), parts);
      parts = hn::MulAdd(samples.second_weight,
                         hn::GatherIndex(d, tile.values + crossing.across, samples.first), parts);
    }
    *sum += hn::GetLane(hn::SumOfLanes(d, parts));
  }
};

}  // namespace asterism::sart::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
