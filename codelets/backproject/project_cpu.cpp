// Backprojection on the CPU. A member owns a patch of columns, and takes each tile of it through a
// few views at a time, so that both the sums and the views' samples stay in the nearest cache.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/backproject/project_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <vector>

#include "codelets/backproject/project.hpp"
#include "fft/line_fft.hpp"
#include "runtime/tasks/team.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::backproject::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using fft::AlignedVector;

using Floats = hn::CappedTag<float, slice_group>;
using Vector = hn::Vec<Floats>;
constexpr Floats d;
constexpr hn::RebindToSigned<Floats> ints;
constexpr int lanes = static_cast<int>(hn::MaxLanes(d));

constexpr int tile_edge = 16;
constexpr int tile_size = tile_edge * tile_edge;
constexpr int patch_tiles = 4;
constexpr int chunk = 8;

/// A tile's first voxel.
struct Corner {
  int i;
  int j;
  int k;
};

/// From where a tile's first voxel lands to where its others do, computed as they are needed.
class ComputedSteps {
 public:
  ComputedSteps(const std::vector<DetectorMap>& landings, bool /*with_rows*/)
      : landings_(landings) {}

  [[nodiscard]] HWY_INLINE Vector u(int view, int place) const {
    return along(landings_.data()[view].u, place);
  }
  [[nodiscard]] HWY_INLINE Vector v(int view, int place) const {
    return along(landings_.data()[view].v, place);
  }

 private:
  HWY_INLINE static Vector along(const Linear& linear, int place) {
    const int row = place / tile_edge;
    return hn::MulAdd(hn::Iota(d, static_cast<float>(place % tile_edge)),
                      hn::Set(d, static_cast<float>(linear.x)),
                      hn::Set(d, static_cast<float>(linear.y) * static_cast<float>(row)));
  }

  const std::vector<DetectorMap>& landings_;
};

/// The same steps from a table, which serves every tile.
class TabulatedSteps {
 public:
  TabulatedSteps(const std::vector<DetectorMap>& landings, bool with_rows)
      : u_(landings.size() * tile_size), v_(with_rows ? u_.size() : 0) {
    const ComputedSteps computed(landings, with_rows);
    for (int view = 0; view < std::ssize(landings); ++view) {
      for (int place = 0; place < tile_size; place += lanes) {
        hn::Store(computed.u(view, place), d, u_.data() + index(view, place));
        if (with_rows) hn::Store(computed.v(view, place), d, v_.data() + index(view, place));
      }
    }
  }

  [[nodiscard]] HWY_INLINE Vector u(int view, int place) const {
    return hn::Load(d, u_.data() + index(view, place));
  }
  [[nodiscard]] HWY_INLINE Vector v(int view, int place) const {
    return hn::Load(d, v_.data() + index(view, place));
  }

 private:
  static std::ptrdiff_t index(int view, int place) {
    return std::ptrdiff_t{view} * tile_size + place;
  }

  AlignedVector<float> u_;
  AlignedVector<float> v_;
};

/// A coordinate of a tile's first voxel, split so that the floats stay small.
struct Anchor {
  int whole;
  Vector fraction;

  Anchor(const Linear& linear, const Corner& corner, double shift = 0) {
    const double place = std::clamp(linear.at(corner.i, corner.j, corner.k) + shift, -1e9, 1e9);
    whole = static_cast<int>(std::floor(place));
    fraction = hn::Set(d, static_cast<float>(place - whole));
  }

  /// The index at or below each place, but within 0 to `last`, and the places seen from there.
  [[nodiscard]] HWY_INLINE std::pair<hn::Vec<decltype(ints)>, Vector> split(Vector steps,
                                                                            int last) const {
    const Vector local = hn::Add(fraction, steps);
    const Vector below = hn::Min(hn::Max(hn::Floor(local), hn::Set(d, static_cast<float>(-whole))),
                                 hn::Set(d, static_cast<float>(last - whole)));
    const auto index = hn::Add(hn::ConvertTo(ints, below), hn::Set(ints, whole));
    return {hn::Min(hn::Max(index, hn::Zero(ints)), hn::Set(ints, last)), hn::Sub(local, below)};
  }
};

HWY_INLINE Vector between(Vector low, Vector high, Vector share) {
  return hn::MulAdd(share, hn::Sub(high, low), low);
}
HWY_INLINE Vector saturated(Vector share) {
  return hn::Min(hn::Max(share, hn::Zero(d)), hn::Set(d, 1.0F));
}

/// Each voxel's coordinates serve a whole group of slices.
class TomographyMethod {
 public:
  static constexpr int depth = slice_group;
  static constexpr bool uses_rows = false;

  explicit TomographyMethod(const Backprojection& b) : b_(b) {}

  template <class Steps>
  HWY_NOINLINE void locate(int slot, int view, const DetectorMap& detector_map, const Steps& steps,
                           const Corner& corner) {
    const Anchor u(detector_map.u, corner);
    starts_[slot] = b_.filtered + b_.layout.start_of(view, corner.k / slice_group) +
                    std::ptrdiff_t{u.whole} * slice_group;
    for (int place = 0; place < tile_size; place += lanes) {
      const Vector local = hn::Add(u.fraction, steps.u(view, place));
      const Vector below = hn::Floor(local);
      hn::Store(hn::ShiftLeft<4>(hn::ConvertTo(ints, below)), ints, &offsets_[slot][place]);
      hn::Store(hn::Sub(local, below), d, &shares_[slot][place]);
    }
  }

  HWY_NOINLINE void add(int slots, float* sums) const {
    constexpr int parts = depth / lanes;
    constexpr int together = std::max(1, 8 / parts);
    for (int place = 0; place < tile_size; place += together, sums += together * depth) {
      Vector totals[together * parts];
      for (int i = 0; i < together * parts; ++i) totals[i] = hn::Load(d, sums + i * lanes);
      for (int slot = 0; slot < slots; ++slot) {
#pragma GCC unroll 8
        for (int i = 0; i < together; ++i) {
          const float* samples = starts_[slot] + offsets_[slot][place + i];
          const Vector share = hn::Set(d, shares_[slot][place + i]);
          for (int part = 0; part < parts; ++part, samples += lanes) {
            Vector& total = totals[i * parts + part];
            total = hn::Add(
                total, between(hn::Load(d, samples), hn::Load(d, samples + slice_group), share));
          }
        }
      }
      for (int i = 0; i < together * parts; ++i) hn::Store(totals[i], d, sums + i * lanes);
    }
  }

 private:
  const Backprojection& b_;
  const float* starts_[chunk]{};
  alignas(64) std::int32_t offsets_[chunk][tile_size]{};
  alignas(64) float shares_[chunk][tile_size]{};
};

/// A vector of voxels, one above the other, lands within one vector of rows, so that permutes take
/// the place of gathers. With roll it crosses three columns of the detector instead of two.
template <bool rolled>
class LaminographyMethod {
 public:
  static constexpr int depth = lanes;
  static constexpr bool uses_rows = true;

  explicit LaminographyMethod(const Backprojection& b) : b_(b), rise_(b.box.detector_map({1, 0})) {}

  template <class Steps>
  HWY_NOINLINE void locate(int slot, int view, const DetectorMap& detector_map, const Steps& steps,
                           const Corner& corner) {
    const FilteredLayout& layout = b_.layout;
    const Anchor u(detector_map.u, corner, rise_.u.below(1, 1, depth));
    const Anchor v(detector_map.v, corner, layout.border);
    starts_[slot] = b_.filtered + view * layout.view_size();
    for (int place = 0; place < tile_size; place += lanes) {
      const auto [column, across] =
          u.split(steps.u(view, place), layout.columns - (rolled ? 3 : 2));
      const auto [row, up] = v.split(steps.v(view, place), layout.pitch() - column_border);
      hn::Store(hn::Add(hn::Mul(column, hn::Set(ints, layout.pitch())), row), ints,
                &offsets_[slot][place]);
      hn::Store(rolled ? across : saturated(across), d, &across_[slot][place]);
      hn::Store(saturated(up), d, &up_[slot][place]);
    }
    // The tile's rim lands on nearly every column and row that its inside does.
    for (int i = 0; i < tile_edge; ++i) {
      for (const int place : {i, tile_size - 1 - i, i * tile_edge, tile_size - 1 - i * tile_edge}) {
        __builtin_prefetch(starts_[slot] + offsets_[slot][place]);
        __builtin_prefetch(starts_[slot] + offsets_[slot][place] + depth);
      }
    }
  }

  HWY_NOINLINE void add(int slots, float* sums) const {
    const std::ptrdiff_t pitch = b_.layout.pitch();
    const Vector rise = hn::Mul(hn::Iota(d, 0), hn::Set(d, static_cast<float>(rise_.v.z)));
    const Vector drift = hn::MulSub(hn::Iota(d, 0), hn::Set(d, static_cast<float>(rise_.u.z)),
                                    hn::Set(d, static_cast<float>(rise_.u.below(1, 1, depth))));
    const Vector last_row = hn::Set(d, lanes - 1.0F);
    for (int slot = 0; slot < slots; ++slot) {
      const float* start = starts_[slot];
      for (int place = 0; place < tile_size; ++place) {
        const float* samples = start + offsets_[slot][place];
        const Vector height = hn::Add(hn::Set(d, up_[slot][place]), rise);
        const auto whole = hn::ConvertTo(ints, hn::Min(height, last_row));
        const auto rows = hn::IndicesFromVec(d, whole);
        const Vector up = hn::Sub(height, hn::ConvertTo(d, whole));
        const Vector across = hn::Set(d, across_[slot][place]);
        const auto pick = [&](Vector low, Vector high) HWY_ATTR {
          return between(hn::TableLookupLanes(low, rows), hn::TableLookupLanes(high, rows), up);
        };
        const auto load = [&](std::ptrdiff_t offset)
                              HWY_ATTR { return hn::LoadU(d, samples + offset); };
        Vector value;
        if constexpr (rolled) {
          const Vector u = hn::Add(across, drift);
          const Vector first_two =
              between(pick(load(0), load(1)), pick(load(pitch), load(pitch + 1)), saturated(u));
          value = between(first_two, pick(load(2 * pitch), load(2 * pitch + 1)),
                          saturated(hn::Sub(u, hn::Set(d, 1.0F))));
        } else {
          value = pick(between(load(0), load(pitch), across),
                       between(load(1), load(pitch + 1), across));
        }
        hn::Store(hn::Add(hn::Load(d, sums + place * depth), value), d, sums + place * depth);
      }
    }
  }

 private:
  const Backprojection& b_;
  /// Only its steps along z, which all views share.
  DetectorMap rise_;
  const float* starts_[chunk]{};
  alignas(64) std::int32_t offsets_[chunk][tile_size]{};
  alignas(64) float across_[chunk][tile_size]{};
  alignas(64) float up_[chunk][tile_size]{};
};

/// One slice at a time, with gathers.
class GeneralMethod {
 public:
  static constexpr int depth = 1;
  static constexpr bool uses_rows = true;

  explicit GeneralMethod(const Backprojection& b) : b_(b) {}

  template <class Steps>
  HWY_NOINLINE void locate(int slot, int view, const DetectorMap& detector_map, const Steps& steps,
                           const Corner& corner) {
    const FilteredLayout& layout = b_.layout;
    const Anchor u(detector_map.u, corner);
    const Anchor v(detector_map.v, corner, layout.border);
    const float* start = b_.filtered + view * layout.view_size();
    const int pitch = layout.pitch();
    for (int place = 0; place < tile_size; place += lanes) {
      const auto [column, across] = u.split(steps.u(view, place), layout.columns - 2);
      const auto [row, up] = v.split(steps.v(view, place), pitch - 2);
      const auto offset = hn::Add(hn::Mul(column, hn::Set(ints, pitch)), row);
      const Vector low = between(hn::GatherIndex(d, start, offset),
                                 hn::GatherIndex(d, start + pitch, offset), saturated(across));
      const Vector high = between(hn::GatherIndex(d, start + 1, offset),
                                  hn::GatherIndex(d, start + pitch + 1, offset), saturated(across));
      hn::Store(between(low, high, saturated(up)), d, &values_[slot][place]);
    }
  }

  void add(int slots, float* sums) const {
    for (int slot = 0; slot < slots; ++slot) {
      for (int place = 0; place < tile_size; ++place) sums[place] += values_[slot][place];
    }
  }

 private:
  const Backprojection& b_;
  alignas(64) float values_[chunk][tile_size]{};
};

HWY_INLINE bool misses(const Linear& v, const Corner& corner, int depth, int rows) {
  const double first = v.at(corner.i, corner.j, corner.k);
  return first + v.above(tile_edge, tile_edge, depth) <= -1 ||
         first + v.below(tile_edge, tile_edge, depth) >= rows;
}

template <class Method>
void store_tile(const Backprojection& b, const Corner& corner, const float* sums) {
  for (int k = 0; k < Method::depth; ++k) {
    for (int place = 0; place < tile_size; ++place) {
      b.store(corner.i + place % tile_edge, corner.j + place / tile_edge, corner.k + k,
              sums[place * Method::depth + k]);
    }
  }
}

template <class Method, class Steps>
void project_patches(const Backprojection& b, const runtime::Team& team) {
  constexpr int patch_edge = patch_tiles * tile_edge;
  constexpr std::size_t tile_sums = tile_size * Method::depth;
  std::vector<DetectorMap> landings(static_cast<std::size_t>(b.layout.views));
  for (std::size_t view = 0; view < landings.size(); ++view)
    landings[view] = b.box.detector_map(b.views[view]);
  const Steps steps(landings, Method::uses_rows);
  Method method(b);
  AlignedVector<float> sums;
  std::vector<Corner> corners;

  const int across = divide_up(b.box.x.count, patch_edge);
  const int patches = across * divide_up(b.box.y.count, patch_edge);
  team.share(
      static_cast<std::size_t>(patches) *
          static_cast<std::size_t>(divide_up(b.box.z.count, Method::depth)),
      [&](std::size_t item) HWY_ATTR {
        const auto patch = static_cast<int>(item % static_cast<std::size_t>(patches));
        const int k = static_cast<int>(item / static_cast<std::size_t>(patches)) * Method::depth;
        corners.clear();
        for (int tile = 0; tile < patch_tiles * patch_tiles; ++tile) {
          const Corner corner{patch % across * patch_edge + tile % patch_tiles * tile_edge,
                              patch / across * patch_edge + tile / patch_tiles * tile_edge, k};
          if (corner.i < b.box.x.count && corner.j < b.box.y.count) corners.push_back(corner);
        }
        sums.assign(corners.size() * tile_sums, 0);
        for (int first = 0; first < b.layout.views; first += chunk) {
          for (std::size_t tile = 0; tile < corners.size(); ++tile) {
            int slots = 0;
            for (int view = first; view < std::min(first + chunk, b.layout.views); ++view) {
              const DetectorMap& detector_map = landings.data()[view];
              if (Method::uses_rows &&
                  misses(detector_map.v, corners[tile], Method::depth, b.layout.rows))
                continue;
              method.locate(slots++, view, detector_map, steps, corners[tile]);
            }
            method.add(slots, &sums[tile * tile_sums]);
          }
        }
        for (std::size_t tile = 0; tile < corners.size(); ++tile)
          store_tile<Method>(b, corners[tile], &sums[tile * tile_sums]);
      });
}

template <class Steps>
void project_with(Kernel kernel, const Backprojection& b, const runtime::Team& team) {
  if (kernel == Kernel::tomography) return project_patches<TomographyMethod, Steps>(b, team);
  if (kernel == Kernel::general) return project_patches<GeneralMethod, Steps>(b, team);
  if (b.box.roll.sine != 0) return project_patches<LaminographyMethod<true>, Steps>(b, team);
  project_patches<LaminographyMethod<false>, Steps>(b, team);
}

}  // namespace

void project_kernel(Kernel kernel, const Backprojection& b, bool tabulated,
                    const runtime::Team& team) {
  if (tabulated) return project_with<TabulatedSteps>(kernel, b, team);
  project_with<ComputedSteps>(kernel, b, team);
}

}  // namespace asterism::backproject::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::backproject {

HWY_EXPORT(project_kernel);

void project_back(Kernel kernel, const Backprojection& backprojection, bool tabulated,
                  const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(project_kernel)(kernel, backprojection, tabulated, team);
}

}  // namespace asterism::backproject
#endif
