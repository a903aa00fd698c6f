#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/regrid/scatter_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <climits>
#include <span>
#include <utility>
#include <vector>

#include "codelets/regrid/scatter.hpp"
#include "runtime/tasks/team.hpp"

// A member owns some layers. It takes a pixel's points in one layer, turns them to the angles of a
// frame, and counts how often each voxel comes up, so that the slab is touched once for each voxel.

HWY_BEFORE_NAMESPACE();
namespace asterism::regrid::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Keys = hn::RebindToSigned<Floats>;
constexpr std::size_t lanes = hn::MaxLanes(Floats());

// A key is z * 2^16 + x.
constexpr int key_bits = 16;
constexpr int no_key = INT_MAX;

// Some points of one layer.
struct Cluster {
  static constexpr std::size_t capacity = 64;
  HWY_ALIGN float x[capacity] = {};
  HWY_ALIGN float z[capacity] = {};
  std::size_t size = 0;
  int layer = 0;
};

// The keys of a cluster at some turns.
class KeyCounts {
 public:
  [[nodiscard]] bool has_room() const { return size_ + Cluster::capacity <= capacity; }

  HWY_INLINE void add(const Cluster& cluster, const ScaledTurn& turn) {
    const Floats d;
    const Keys k;
    const auto cosine = hn::Set(d, turn.cosine);
    const auto sine = hn::Set(d, turn.sine);
    const auto half = hn::Set(d, 0.5F);
    for (std::size_t i = 0; i < cluster.size; i += lanes) {
      const auto x = hn::Load(d, cluster.x + i);
      const auto z = hn::Load(d, cluster.z + i);
      const auto column = floor_of(hn::MulAdd(x, cosine, hn::MulAdd(z, sine, half)));
      const auto section = floor_of(hn::NegMulAdd(x, sine, hn::MulAdd(z, cosine, half)));
      // What lies beyond the cluster is overwritten by the next turn, or by the padding.
      hn::StoreU(hn::ShiftLeft<key_bits>(section) + column, k, keys_ + size_ + i);
    }
    size_ += cluster.size;
  }

  HWY_INLINE void flush(const LayerSlab& slab, int layer, double value) {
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
      const int key = hn::GetLane(current);
      const int x = static_cast<std::int16_t>(key);
      const std::size_t voxel = slab.index_of(x, layer, (key - x) >> key_bits);
      const auto count = static_cast<std::uint32_t>(so_far - std::exchange(counted, so_far));
      if (voxel == slab.voxels()) continue;
      slab.signal[voxel] += count * value;
      slab.counts[voxel] += count;
    }
    size_ = 0;
  }

 private:
  static constexpr std::size_t capacity = 512;

  // A whole number of this size lands in the low bits of a sum with 1.5 * 2^23.
  static HWY_INLINE hn::Vec<Keys> floor_of(hn::Vec<Floats> values) {
    const auto shift = hn::Set(Floats(), 0x1.8p23F);
    return hn::BitCast(Keys(), hn::Floor(values) + shift) - hn::BitCast(Keys(), shift);
  }

  HWY_ALIGN int keys_[capacity + lanes];
  std::size_t size_ = 0;
};

struct Layers {
  int first;
  int end;
};

HWY_INLINE void tabulate_pixel(const PixelSampling& s, int row, int column, SpherePoint* points) {
  for (int j = 0; j < s.per_side; ++j) {
    for (int i = 0; i < s.per_side; ++i) *points++ = s.point(column, i, row, j);
  }
}

// The layer falls or rises with the row, and moves towards the middle with the distance from the
// beam.
bool may_reach(const PixelSampling& s, int row, const Layers& layers) {
  const float farthest =
      greater(std::abs(s.columns[0]), std::abs(s.columns[s.width * s.per_side - 1]));
  const SampleRow& top = s.rows[row * s.per_side];
  const SampleRow& bottom = s.rows[(row + 1) * s.per_side - 1];
  const auto layer_of = [&](float x, const SampleRow& samples)
                            HWY_ATTR { return point_on_sphere(x, samples, s.focus).layer; };
  return lesser(layer_of(0, top), layer_of(farthest, top)) <= layers.end &&
         greater(layer_of(0, bottom), layer_of(farthest, bottom)) >= layers.first - 1;
}

class LayerScatterer {
 public:
  LayerScatterer(const Scattering& scattering, const SpherePoint* table)
      : s_(scattering),
        table_(table),
        per_pixel_(static_cast<std::size_t>(s_.sampling.per_side * s_.sampling.per_side)),
        points_(per_pixel_),
        values_(static_cast<std::size_t>(s_.frames * s_.sampling.width)) {}

  void add_row(int row, const Layers& layers) {
    const PixelSampling& sampling = s_.sampling;
    const auto width = static_cast<std::size_t>(sampling.width);
    const std::size_t skipped = static_cast<std::size_t>(row - s_.first_row) * width;
    io::with_exact_type(s_.type, [&]<class T>(T) HWY_ATTR {
      const frames::ValidValues<T> valid = s_.validity.of_type<T>();
      for (std::size_t frame = 0; frame < static_cast<std::size_t>(s_.frames); ++frame) {
        const T* pixels = reinterpret_cast<const T*>(s_.pixels + frame * s_.pitch) + skipped;
        for (std::size_t i = 0; i < width; ++i)
          values_[frame * width + i] =
              valid.include(pixels[i]) ? static_cast<double>(pixels[i]) : double{NAN};
      }
    });
    for (std::size_t column = 0; column < width; ++column) {
      if (sampling.mask[static_cast<std::size_t>(row) * width + column] != 0) continue;
      if (table_ == nullptr)
        tabulate_pixel(sampling, row, static_cast<int>(column), points_.data());
      add_pixel({table_ != nullptr ? table_ + (skipped + column) * per_pixel_ : points_.data(),
                 per_pixel_},
                column, layers);
    }
  }

 private:
  void add_pixel(std::span<const SpherePoint> points, std::size_t column, const Layers& layers) {
    // Beyond the volume's corners no turn brings a point inside, and its key might not fit.
    const float reach = (0.75F * static_cast<float>(s_.slab.side) + 2) * s_.sampling.scale;
    int lowest = INT_MAX;
    int highest = INT_MIN;
    for (const SpherePoint& point : points) {
      lowest = lesser(lowest, point.layer);
      highest = greater(highest, point.layer);
    }
    for (int layer = greater(lowest, layers.first); layer <= lesser(highest, layers.end - 1);
         ++layer) {
      cluster_.layer = layer;
      for (const SpherePoint& point : points) {
        cluster_.x[cluster_.size] = point.x;
        cluster_.z[cluster_.size] = point.z;
        cluster_.size +=
            point.layer == layer && point.x * point.x + point.z * point.z < reach * reach ? 1 : 0;
        if (cluster_.size == Cluster::capacity) add_cluster(column);
      }
      if (cluster_.size > 0) add_cluster(column);
    }
  }

  HWY_NOINLINE void add_cluster(std::size_t column) {
    const LayerSlab slab = s_.slab;
    const ScaledTurn* turn = s_.turns;
    for (std::size_t i = column; i < values_.size();
         i += static_cast<std::size_t>(s_.sampling.width)) {
      const ScaledTurn* end = turn + s_.sampling.turns;
      for (; !std::isnan(values_[i]) && turn != end; ++turn) {
        tally_.add(cluster_, *turn);
        if (turn + 1 == end || !tally_.has_room()) tally_.flush(slab, cluster_.layer, values_[i]);
      }
      turn = end;
    }
    cluster_.size = 0;
  }

  const Scattering& s_;
  const SpherePoint* table_;
  std::size_t per_pixel_;
  std::vector<SpherePoint> points_;
  /// Of a row, as [frame][column], with NaN for what is left out.
  std::vector<double> values_;
  Cluster cluster_;
  KeyCounts tally_;
};

void clear(const LayerSlab& slab, const Layers& layers) {
  const auto count = static_cast<std::size_t>((layers.end - layers.first) * slab.side);
  for (int z = 0; z < slab.side; ++z) {
    const std::size_t first = slab.index_of(-(slab.side / 2), layers.first, z - slab.side / 2);
    std::fill_n(slab.signal + first, count, 0.0);
    std::fill_n(slab.counts + first, count, 0U);
  }
}

void tally_row(const Scattering& s, int row, const runtime::Team& team) {
  const auto width = static_cast<std::size_t>(s.sampling.width);
  const std::uint8_t* mask = s.sampling.mask + static_cast<std::size_t>(row) * width;
  std::array<double, frames::rule_count + 1> found{};
  io::with_exact_type(s.type, [&]<class T>(T) HWY_ATTR {
    const frames::ValidValues<T> valid = s.validity.of_type<T>();
    for (std::size_t frame = 0; frame < static_cast<std::size_t>(s.frames); ++frame) {
      const T* pixels = reinterpret_cast<const T*>(s.pixels + frame * s.pitch) +
                        static_cast<std::size_t>(row - s.first_row) * width;
      for (std::size_t i = 0; i < width; ++i) {
        if (!valid.plain.include(pixels[i]) && mask[i] == 0) ++found[valid.rule_for(pixels[i])];
      }
    }
  });
  const auto lock = team.lock();
  for (unsigned rule = 0; rule < frames::rule_count; ++rule) s.left_out[rule] += found[rule];
}

}  // namespace

void scatter_kernel(const Scattering& s, const SpherePoint* table, const runtime::Team& team) {
  LayerScatterer scatterer(s, table);
  const int parts = lesser(s.slab.layers, team.size() > 1 ? 8 * team.size() : 1);
  team.share(static_cast<std::size_t>(parts), [&](std::size_t item) HWY_ATTR {
    const auto edge = [&](std::size_t i) {
      return s.slab.first_layer + static_cast<int>(i) * s.slab.layers / parts;
    };
    const Layers layers{edge(item), edge(item + 1)};
    if (s.clears) clear(s.slab, layers);
    for (int row = s.first_tallied_row + static_cast<int>(item); row < s.end_tallied_row;
         row += parts)
      tally_row(s, row, team);
    for (int row = s.first_row; row < s.first_row + s.rows; ++row) {
      if (may_reach(s.sampling, row, layers)) scatterer.add_row(row, layers);
    }
  });
}

void tabulate_kernel(const PixelSampling& sampling, int row, SpherePoint* points) {
  for (int column = 0; column < sampling.width; ++column)
    tabulate_pixel(sampling, row, column, points + column * sampling.per_side * sampling.per_side);
}

}  // namespace asterism::regrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::regrid {

HWY_EXPORT(scatter_kernel);
HWY_EXPORT(tabulate_kernel);

void scatter(const Scattering& scattering, const SpherePoint* table, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(scatter_kernel)(scattering, table, team);
}

void tabulate_row(const PixelSampling& sampling, int row, SpherePoint* points) {
  HWY_DYNAMIC_DISPATCH(tabulate_kernel)(sampling, row, points);
}

}  // namespace asterism::regrid
#endif
