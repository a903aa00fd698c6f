// One tile of a slice on the CPU. Highway includes it once for each SIMD target.

#if defined(ASTERISM_SART_SINGLE_SLICE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ASTERISM_SART_SINGLE_SLICE_INL
#undef ASTERISM_SART_SINGLE_SLICE_INL
#else
#define ASTERISM_SART_SINGLE_SLICE_INL
#endif

#include <algorithm>
#include <utility>

#include "codelets/sart/landings-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::sart::HWY_NAMESPACE {

/// Wide vectors pick from two registers several times faster than they gather.
constexpr int table_size = HWY_TARGET == HWY_AVX2 ? 16 : 32;

/// `index` is taken modulo the table's size.
HWY_INLINE Vector look_up(const float* table, Indices index) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return {
      _mm512_permutex2var_ps(hn::LoadU(d, table).raw, index.raw, hn::LoadU(d, table + lanes).raw)};
#elif HWY_TARGET == HWY_AVX2
  return hn::IfNegativeThenElse(
      hn::BitCast(d, hn::ShiftLeft<28>(index)),
      Vector{_mm256_permutevar8x32_ps(hn::LoadU(d, table + lanes).raw, index.raw)},
      Vector{_mm256_permutevar8x32_ps(hn::LoadU(d, table).raw, index.raw)});
#else
  return hn::GatherIndex(d, table, index & hn::Set(ints, table_size - 1));
#endif
}

HWY_INLINE hn::Mask<Floats> is_in_table(Indices index) {
  return hn::RebindMask(d, (index & hn::Set(ints, -table_size)) == hn::Zero(ints));
}

/// The CPU's layout for a slice on its own, with neighbouring pixels or rays in the lanes.
struct SingleSlice {
  static constexpr int edge = table_size;
  static constexpr int depth = 1;

  /// `corrections` has a table's worth of spare rays at its end.
  HWY_INLINE static void correct(const ImageTile& tile, const ViewRays& view, const Grid& grid,
                                 const float* corrections, const RayBounds& bounds) {
    float* const values = tile.values;
    const float* const mask = tile.mask;
    const Landings<edge> landings(tile, view, grid, depth);
    for (int i = 0; i < edge * edge; i += lanes) {
      const Indices rays = hn::Load(ints, landings.rays + i);
      const Vector fraction = hn::Load(d, landings.fractions + i);
      const int least = std::min(landings.rays[i], landings.rays[i + lanes - 1]);
      const Indices near = rays - hn::Set(ints, least);
      const bool are_near = hn::AllTrue(d, is_in_table(near));
      const auto pick = [&](const float* table) HWY_ATTR {
        return HWY_LIKELY(are_near) ? look_up(table + least, near)
                                    : hn::GatherIndex(d, table, rays);
      };
      const Vector value = bounds.corrected(hn::Load(d, values + i), pick(corrections),
                                            pick(corrections + 1), fraction);
      hn::Store(mask != nullptr ? value * hn::Load(d, mask + i) : value, d, values + i);
    }
  }

  /// Adds the tile's share to the sums of its rays.
  HWY_INLINE static void project(const ImageTile& tile, const Ray* rays, RaySpan span, float* sums,
                                 const float* /*next*/) {
    HWY_ALIGN float columns[edge * edge];
    bool has_columns = false;
    // The rays of a fan can turn from steep to flat within a tile.
    for (int first = span.first, count = 0; first < span.end; first += count) {
      HWY_ALIGN float entries[lanes] = {};
      HWY_ALIGN float slopes[lanes] = {};
      const bool is_steep = rays[first].is_steep;
      const int most = std::min(lanes, span.end - first);
      for (count = 0; count < most && rays[first + count].is_steep == is_steep; ++count) {
        entries[count] = rays[first + count].entry(tile.column, tile.row);
        slopes[count] = static_cast<float>(rays[first + count].slope);
      }
      if (!is_steep && !std::exchange(has_columns, true)) transpose(tile.values, columns);
      HWY_ALIGN float parts[lanes];
      hn::Store(walk(is_steep ? tile.values : columns, hn::Load(d, entries), hn::Load(d, slopes)),
                d, parts);
      for (int i = 0; i < count; ++i) sums[first + i] += parts[i];
    }
  }

 private:
  /// Only the tile's own pixels count, so that the sums of all tiles add up to a ray's.
  HWY_INLINE static Vector walk(const float* lines, Vector entries, Vector slopes) {
    Vector sum = all(0);
#pragma GCC unroll 32
    for (int step = 0; step < edge; ++step) {
      const Vector places = hn::MulAdd(all(static_cast<float>(step)), slopes, entries);
      const Vector floors = hn::Floor(places);
      const auto pixel = [&](Indices index) HWY_ATTR {
        return hn::IfThenElseZero(is_in_table(index), look_up(lines + step * edge, index));
      };
      const Indices index = hn::ConvertTo(ints, floors);
      const Vector first = pixel(index);
      sum += hn::MulAdd(places - floors, pixel(index + hn::Set(ints, 1)) - first, first);
    }
    return sum;
  }

  HWY_INLINE static void transpose(const float* rows, float* columns) {
    for (int y = 0; y < edge; y += lanes) {
      for (int x = 0; x < edge; x += lanes) {
        Vector block[lanes];
        for (int i = 0; i < lanes; ++i) block[i] = hn::Load(d, rows + (y + i) * edge + x);
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
        for (int round = 1; round < lanes; round *= 2) {
          Vector claimed[lanes];
          for (int i = 0; i < lanes / 2; ++i) {
            claimed[i] = hn::ConcatEven(d, block[2 * i + 1], block[2 * i]);
            claimed[lanes / 2 + i] = hn::ConcatOdd(d, block[2 * i + 1], block[2 * i]);
          }
          for (int i = 0; i < lanes; ++i) block[i] = claimed[i];
        }
#endif
        for (int i = 0; i < lanes; ++i) hn::Store(block[i], d, columns + (x + i) * edge + y);
      }
    }
  }
};

}  // namespace asterism::sart::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
