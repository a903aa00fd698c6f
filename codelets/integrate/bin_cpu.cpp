#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/integrate/bin_cpu.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <cstring>
#include <functional>
#include <utility>

#include "codelets/integrate/partial_sums.hpp"
#include "codelets/integrate/tile_maker.hpp"
#include "runtime/tasks/team.hpp"

// A vector holds one pixel of several frames, so that a share is read once for all of them.

HWY_BEFORE_NAMESPACE();
namespace asterism::integrate::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, frame_group>;
using Vector = hn::Vec<Doubles>;
constexpr std::size_t lanes = hn::MaxLanes(Doubles());

struct Terms {
  double normalisation;
  double dark;
};

// Asks for the next tile's pixels a few at a time: they lie in too many rows for the processor to
// foresee.
class Prefetcher {
 public:
  Prefetcher(const Binning& b, std::size_t tile, std::size_t first_frame) {
    if (tile >= b.tiling.tiles()) return;
    const TilePlace place = b.tiling.place_of(tile);
    const std::size_t size = bytes_of(b.type);
    row_bytes_ = place.columns * size;
    for (std::size_t row = place.rows; row-- > 0;) {
      for (std::size_t frame = first_frame; frame < lesser(first_frame + lanes, b.frames);
           ++frame) {
        rows_[left_++] =
            b.pixels + frame * b.pitch + ((place.top + row) * b.tiling.width + place.left) * size;
      }
    }
  }

  HWY_INLINE void step() {
    if (left_ == 0) return;
    const std::byte* row = rows_[--left_];
    for (std::size_t i = 0; i < row_bytes_; i += 64)
      __builtin_prefetch(row + row_bytes_ - 1 - i, 0, 2);
  }

 private:
  std::array<const std::byte*, tile_rows * lanes> rows_;
  std::size_t left_ = 0;
  std::size_t row_bytes_ = 0;
};

using LeftOut = std::array<double, causes_of_omission>;

// Returns whether all the values are plain. Their extremes tell that soonest, but would miss a NaN.
template <class T>
HWY_INLINE bool widen(const T* values, std::size_t count, frames::Values<T> plain,
                      double* HWY_RESTRICT out) {
  if constexpr (std::is_integral_v<T>) {
    T least = plain.high;
    T greatest = plain.low;
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = values[i];
      least = lesser(least, values[i]);
      greatest = greater(greatest, values[i]);
    }
    return least >= plain.low && greatest <= plain.high;
  } else {
    unsigned unusual = 0;
#pragma omp simd reduction(| : unusual)
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = values[i];
      unusual |= plain.include(values[i]) ? 0U : 1U;
    }
    return unusual == 0;
  }
}

// Sets what is no count in a staged row to NaN, and tallies it. Most of it lies in gaps that are
// masked anyway. Returns whether there is none elsewhere.
template <class T>
HWY_INLINE bool screen(const frames::ValidValues<T>& valid, const T* turned,
                       const PixelTerms* terms, std::size_t columns, std::size_t used_lanes,
                       double* out, LeftOut& left_out) {
  HWY_ALIGN std::uint8_t is_bad[tile_columns * lanes];
#pragma omp simd
  for (std::size_t i = 0; i < columns * lanes; ++i) is_bad[i] = valid.include(turned[i]) ? 0 : 1;
  bool is_whole = true;
  for (std::size_t column = 0; column < columns; ++column) {
    std::uint64_t any = 0;
    std::memcpy(&any, is_bad + column * lanes, lanes);
    if (any == 0 || terms[column].normalisation == 0) continue;
    is_whole = false;
    for (std::size_t lane = 0, i = column * lanes; lane < lanes; ++lane, ++i) {
      if (is_bad[i] == 0) continue;
      out[i] = NAN;
      if (lane < used_lanes) ++left_out[valid.rule_for(turned[i])];
    }
  }
  return is_whole;
}

// As [pixel][frame], with NaN for what is left out. Spare lanes repeat the last frame. Returns
// whether nothing is.
template <class T>
HWY_NOINLINE bool stage(const Binning& b, const frames::ValidValues<T>& valid,
                        const TilePlace& place, const PixelTerms* terms, std::size_t first_frame,
                        double* HWY_RESTRICT staged, LeftOut& left_out) {
  bool is_whole = true;
  for (std::size_t row = 0; row < place.rows; ++row) {
    const T* rows[lanes];
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const std::byte* frame = b.pixels + lesser(first_frame + lane, b.frames - 1) * b.pitch;
      rows[lane] =
          reinterpret_cast<const T*>(frame) + (place.top + row) * b.tiling.width + place.left;
    }
    HWY_ALIGN T turned[tile_columns * lanes];
#pragma GCC ivdep
    for (std::size_t column = 0; column < place.columns; ++column) {
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < lanes; ++lane)
        turned[column * lanes + lane] = rows[lane][column];
    }
    double* out = staged + row * tile_columns * lanes;
    if (!widen(turned, place.columns * lanes, valid.plain, out) &&
        !screen(valid, turned, terms + row * tile_columns, place.columns, b.frames - first_frame,
                out, left_out))
      is_whole = false;
  }
  return is_whole;
}

// Beside the staged pixels, of which those without a usable variance become NaN.
HWY_NOINLINE void stage_variances(const Binning& b, const TilePlace& place, const PixelTerms* terms,
                                  std::size_t first_frame, double* staged, double* variances,
                                  LeftOut& left_out) {
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const float* image = b.variances + lesser(first_frame + lane, b.frames - 1) * b.variance_pitch;
    for (std::size_t row = 0; row < place.rows; ++row) {
      const float* given = image + (place.top + row) * b.tiling.width + place.left;
      for (std::size_t column = 0, pixel = row * tile_columns; column < place.columns;
           ++column, ++pixel) {
        const bool is_usable = is_usable_variance(given[column]);
        variances[pixel * lanes + lane] = is_usable ? given[column] : 0;
        if (is_usable || terms[pixel].normalisation == 0) continue;
        const double raw = std::exchange(staged[pixel * lanes + lane], NAN);
        if (!std::isnan(raw) && first_frame + lane < b.frames) ++left_out[without_variance];
      }
    }
  }
}

// Most tiles lose no pixel to a dummy, and then only the counts have to be summed.
HWY_NOINLINE void add_whole_runs(const Binning& b, const TileWeights& tile, const double* staged,
                                 std::size_t first_frame, PartialSums& partial,
                                 Prefetcher& prefetcher) {
  const Doubles d;
  const Vector least_variance = hn::Set(d, b.least_variance);
  for (const BinRun& run : std::span(tile.runs, tile.run_count)) {
    double* out = partial.of(run.bin) + first_frame * plain_fields;
    Vector signal = hn::Set(d, -run.darks);
    Vector variance = hn::Zero(d);
    const auto add = [&](const BinWeight& share) HWY_ATTR {
      const Vector raw = hn::Load(d, staged + share.pixel * lanes);
      const Vector c = hn::Set(d, share.share);
      signal = hn::MulAdd(c, raw, signal);
      variance = hn::MulAdd(c * c, hn::Max(raw, least_variance), variance);
    };
    const BinWeight* share = tile.shares + run.first;
    const BinWeight* end = share + run.count;
    for (; end - share >= 8; share += 8) {
      prefetcher.step();
      __builtin_prefetch(share + 256);
#pragma GCC unroll 8
      for (int i = 0; i < 8; ++i) add(share[i]);
    }
    for (; share != end; ++share) add(*share);
    const Vector sums[plain_fields] = {signal, hn::Set(d, run.normalisations),
                                       hn::Set(d, run.shares), variance,
                                       hn::Set(d, run.share_squares)};
    for (std::size_t i = 0; i < plain_fields; ++i)
      hn::Store(hn::Load(d, out + i * lanes) + sums[i], d, out + i * lanes);
  }
}

// `variances` is null unless they are given.
template <std::size_t fields, bool clips>
HWY_NOINLINE void add_runs(const Binning& b, const TileWeights& tile, const Terms* terms,
                           const double* staged, const double* variances, std::size_t first_frame,
                           PartialSums& partial, Prefetcher& prefetcher) {
  const Doubles d;
  const Vector least_variance = hn::Set(d, b.least_variance);
  for (const BinRun& run : std::span(tile.runs, tile.run_count)) {
    HWY_ALIGN double low[lanes] = {};
    HWY_ALIGN double high[lanes] = {};
    for (std::size_t lane = 0; clips && lane < lanes; ++lane) {
      const Bounds& bounds =
          b.bounds[lesser(first_frame + lane, b.frames - 1) * b.sums.bins + run.bin];
      low[lane] = bounds.low;
      high[lane] = bounds.high;
    }
    double* out = partial.of(run.bin) + first_frame * fields;
    Vector sums[fields];
    for (std::size_t i = 0; i < fields; ++i) sums[i] = hn::Load(d, out + i * lanes);

    for (std::uint32_t i = run.first; i < run.first + run.count; ++i) {
      if (i % 8 == 0) {
        prefetcher.step();
        __builtin_prefetch(tile.shares + i + 256);
      }
      const BinWeight& share = tile.shares[i];
      const Vector stored = hn::Load(d, staged + share.pixel * lanes);
      const Vector normalisation = hn::Set(d, terms[share.pixel].normalisation);
      auto is_valid = hn::Eq(stored, stored);
      const Vector raw = hn::IfThenElseZero(is_valid, stored);
      const Vector signal = raw - hn::Set(d, terms[share.pixel].dark);
      if constexpr (clips) {
        const Vector value = signal / normalisation;
        is_valid =
            hn::And(is_valid, hn::And(value >= hn::Load(d, low), value <= hn::Load(d, high)));
      }
      const Vector c = hn::IfThenElseZero(is_valid, hn::Set(d, share.share));
      sums[signal_sum] = hn::MulAdd(c, signal, sums[signal_sum]);
      sums[normalisation_sum] = hn::MulAdd(c, normalisation, sums[normalisation_sum]);
      sums[count_sum] += c;
      sums[share_square_sum] += c * c;
      const Vector variance = variances != nullptr ? hn::Load(d, variances + share.pixel * lanes)
                                                   : hn::Max(raw, least_variance);
      sums[variance_sum] = hn::MulAdd(c * c, variance, sums[variance_sum]);
      if constexpr (fields == spread_fields) {
        const Vector cs = c * signal;
        const Vector cn = c * normalisation;
        sums[signal_squares] = hn::MulAdd(cs, cs, sums[signal_squares]);
        sums[mixed_products] = hn::MulAdd(cs, cn, sums[mixed_products]);
        sums[normalisation_squares] = hn::MulAdd(cn, cn, sums[normalisation_squares]);
      }
    }
    for (std::size_t i = 0; i < fields; ++i) hn::Store(sums[i], d, out + i * lanes);
  }
}

}  // namespace

void bin_kernel(const Binning& b, const std::function<TileWeights(std::size_t)>& tile_at,
                const runtime::Team& team) {
  PartialSums partial(b, team.common<SharedSums>(b), lanes);
  const auto staged = hwy::AllocateAligned<double>(tile_pixels * lanes);
  const auto variances =
      b.variances != nullptr ? hwy::AllocateAligned<double>(tile_pixels * lanes) : nullptr;
  std::vector<Terms> terms(tile_pixels);
  auto* add = add_runs<plain_fields, false>;
  if (b.sums.fields == spread_fields)
    add = b.clipping.round > 0 ? add_runs<spread_fields, true> : add_runs<spread_fields, false>;
  LeftOut left_out{};
  std::function<bool(const TilePlace&, const PixelTerms*, std::size_t)> stage_pixels;
  io::with_exact_type(b.type, [&]<class T>(T) {
    stage_pixels = [&, valid = b.validity.of_type<T>()](const TilePlace& place,
                                                        const PixelTerms* own, std::size_t frame) {
      return stage(b, valid, place, own, frame, staged.get(), left_out);
    };
  });

  const std::size_t across = b.tiling.across();
  team.share(b.tiling.bands(), [&](std::size_t band) HWY_ATTR {
    for (std::size_t number = band * across; number < (band + 1) * across; ++number) {
      const TileWeights tile = tile_at(number);
      if (tile.run_count == 0) continue;
      bool has_terms = false;
      for (std::size_t frame = 0; frame < b.frames; frame += lanes) {
        const bool is_whole = stage_pixels(b.tiling.place_of(number), tile.terms, frame);
        const bool is_last = frame + lanes >= b.frames;
        Prefetcher prefetcher(b, is_last ? number + 1 : number, is_last ? 0 : frame + lanes);
        if (variances) {
          stage_variances(b, b.tiling.place_of(number), tile.terms, frame, staged.get(),
                          variances.get(), left_out);
        } else if (is_whole && b.sums.fields == plain_fields) {
          add_whole_runs(b, tile, staged.get(), frame, partial, prefetcher);
          continue;
        }
        for (std::size_t i = 0; !has_terms && i < tile_pixels; ++i)
          terms[i] = {tile.terms[i].normalisation, tile.terms[i].dark};
        has_terms = true;
        add(b, tile, terms.data(), staged.get(), variances.get(), frame, partial, prefetcher);
      }
    }
  });
  partial.flush();
  if (b.clipping.round > 0) return;
  const auto lock = team.lock();
  double* tallies = b.sums.tallies(b.frames);
  std::transform(left_out.begin(), left_out.end(), tallies, tallies, std::plus());
}

}  // namespace asterism::integrate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::integrate {

HWY_EXPORT(bin_kernel);

void bin(const Binning& binning, const WeightTable& table, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(bin_kernel)
  (
      binning, [&](std::size_t tile) { return table[tile]; }, team);
}

void bin(const Binning& binning, const Layout& layout, const runtime::Team& team) {
  const auto maker = std::make_unique<TileMaker>(layout);
  HWY_DYNAMIC_DISPATCH(bin_kernel)
  (
      binning, [&](std::size_t tile) { return maker->make(tile); }, team);
}

}  // namespace asterism::integrate
#endif
