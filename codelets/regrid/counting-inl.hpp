// What the CPU's two scattering kernels share. Highway includes it once for each SIMD target.

#if defined(ASTERISM_REGRID_COUNTING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ASTERISM_REGRID_COUNTING_INL
#undef ASTERISM_REGRID_COUNTING_INL
#else
#define ASTERISM_REGRID_COUNTING_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <climits>
#include <utility>
#include <vector>

#include "codelets/regrid/scatter.hpp"
#include "runtime/tasks/team.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::regrid::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Keys = hn::RebindToSigned<Floats>;
constexpr std::size_t lanes = hn::MaxLanes(Floats());
constexpr int no_key = INT_MAX;

/// A whole number below 2^22 lands in the low bits of a sum with 1.5 * 2^23.
HWY_INLINE hn::Vec<Keys> floor_of(hn::Vec<Floats> values) {
  const auto shift = hn::Set(Floats(), 0x1.8p23F);
  return hn::BitCast(Keys(), hn::Floor(values) + shift) - hn::BitCast(Keys(), shift);
}

/// The keys of some samples, each of which names a voxel. Few of them differ.
class KeyCounts {
 public:
  static constexpr std::size_t most_at_once = 64;

  [[nodiscard]] bool has_room() const { return size_ + most_at_once <= capacity; }

  /// `keys_from(i)` gives a vector of them, from the `i`th on.
  template <class KeysFrom>
  HWY_INLINE void add(std::size_t count, KeysFrom keys_from) {
    // What lies beyond the count is overwritten by the next call, or by the padding.
    for (std::size_t i = 0; i < count; i += lanes)
      hn::StoreU(keys_from(i), Keys(), keys_ + size_ + i);
    size_ += count;
  }

  /// Calls `take(key, count)` once for each key, and forgets them. The count of no_key is wrong.
  template <class Take>
  HWY_INLINE void flush(Take take) {
    const Keys k;
    const auto none = hn::Set(k, no_key);
    hn::StoreU(none, k, keys_ + size_);
    auto next = none;
    for (std::size_t i = 0; i < size_; i += lanes) next = hn::Min(next, hn::Load(k, keys_ + i));
    for (std::size_t counted = 0; counted < size_;) {
      const auto current = hn::MinOfLanes(k, next);
      next = none;
      std::size_t so_far = 0;
      for (std::size_t i = 0; i < size_; i += lanes) {
        const auto keys = hn::Load(k, keys_ + i);
        const auto is_later = keys > current;
        next = hn::Min(next, hn::IfThenElse(is_later, keys, none));
        so_far += lanes - hn::CountTrue(k, is_later);
      }
      take(hn::GetLane(current),
           static_cast<std::uint32_t>(so_far - std::exchange(counted, so_far)));
    }
    size_ = 0;
  }

 private:
  static constexpr std::size_t capacity = 512;

  HWY_ALIGN int keys_[capacity + lanes];
  std::size_t size_ = 0;
};

template <bool is_corrected>
HWY_INLINE void add_to_voxel(const LayerSlab& slab, std::size_t voxel, std::uint32_t count,
                             const PixelValue& value) {
  slab.signal[voxel] += count * value.signal;
  slab.counts[voxel] += count;
  if (is_corrected && slab.normalisation != nullptr)
    slab.normalisation[voxel] += count * value.normalisation;
}

/// Calls `body(frame, pixels, valid)` with one row of each frame, in its own type.
template <class Body>
HWY_INLINE void for_each_frame(const Scattering& s, int row, Body body) {
  io::with_exact_type(s.type, [&]<class T>(T) HWY_ATTR {
    const frames::ValidValues<T> valid = s.validity.of_type<T>();
    for (std::size_t frame = 0; frame < static_cast<std::size_t>(s.frames); ++frame) {
      const T* pixels = reinterpret_cast<const T*>(s.pixels + frame * s.pitch);
      body(frame, pixels + std::ptrdiff_t{row - s.first_row} * s.width, valid);
    }
  });
}

/// One row of all the frames of a batch.
class RowValues {
 public:
  explicit RowValues(const Scattering& scattering)
      : s_(scattering),
        width_(static_cast<std::size_t>(s_.width)),
        raw_(static_cast<std::size_t>(s_.frames) * width_) {}

  void read(int row) {
    first_pixel_ = static_cast<std::size_t>(row) * width_;
    for_each_frame(s_, row, [&](std::size_t frame, const auto* pixels, auto valid) HWY_ATTR {
      double* values = &raw_[frame * width_];
      for (std::size_t i = 0; i < width_; ++i)
        values[i] = valid.include(pixels[i]) ? static_cast<double>(pixels[i]) : double{NAN};
    });
  }

  /// The signal is NaN for what is left out.
  template <bool is_corrected>
  [[nodiscard]] HWY_INLINE PixelValue at(int frame, std::size_t column) const {
    const double raw = raw_[static_cast<std::size_t>(frame) * width_ + column];
    return is_corrected ? s_.correct(raw, first_pixel_ + column, frame) : PixelValue{raw, 1};
  }

 private:
  const Scattering& s_;
  std::size_t width_;
  std::size_t first_pixel_ = 0;
  /// As [frame][column].
  std::vector<double> raw_;
};

/// The layers that one member owns.
struct Layers {
  int first;
  int end;
};

inline void clear(const LayerSlab& slab, const Layers& layers) {
  const auto count = static_cast<std::size_t>((layers.end - layers.first) * slab.width);
  for (int z = 0; z < slab.depth; ++z) {
    const std::size_t first = slab.index_of(-(slab.width / 2), layers.first, z - slab.depth / 2);
    std::fill_n(slab.signal + first, count, 0.0);
    std::fill_n(slab.counts + first, count, 0U);
    if (slab.normalisation != nullptr) std::fill_n(slab.normalisation + first, count, 0.0);
  }
}

inline void tally_row(const Scattering& s, int row, const runtime::Team& team) {
  const std::uint8_t* mask = s.mask + std::ptrdiff_t{row} * s.width;
  std::array<double, frames::rule_count + 1> found{};
  for_each_frame(s, row, [&](std::size_t, const auto* pixels, auto valid) HWY_ATTR {
    for (int i = 0; i < s.width; ++i) {
      if (!valid.plain.include(pixels[i]) && mask[i] == 0) ++found[valid.rule_for(pixels[i])];
    }
  });
  const auto lock = team.lock();
  for (unsigned rule = 0; rule < frames::rule_count; ++rule) s.left_out[rule] += found[rule];
}

/// Cuts the slab into this many parts for each member, and has `adder.add_row(row, layers)` called
/// for each part and row.
template <class Adder>
HWY_INLINE void share_layers(const Scattering& s, const runtime::Team& team, int parts_of_member,
                             Adder adder) {
  const int parts = lesser(s.slab.layers, team.size() > 1 ? parts_of_member * team.size() : 1);
  team.share(static_cast<std::size_t>(parts), [&](std::size_t item) HWY_ATTR {
    const auto edge = [&](std::size_t i) {
      return s.slab.first_layer + static_cast<int>(i) * s.slab.layers / parts;
    };
    const Layers layers{edge(item), edge(item + 1)};
    if (s.clears) clear(s.slab, layers);
    for (int row = s.first_tallied_row + static_cast<int>(item); row < s.end_tallied_row;
         row += parts)
      tally_row(s, row, team);
    for (int row = s.first_row; row < s.first_row + s.rows; ++row) adder.add_row(row, layers);
  });
}

}  // namespace asterism::regrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
