#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/regrid/scatter_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <span>

#include "codelets/regrid/counting-inl.hpp"

// A member owns some layers. It takes a pixel's points in one layer, turns them to the angles of a
// frame, and counts how often each voxel comes up, so that the slab is touched once for each voxel.

HWY_BEFORE_NAMESPACE();
namespace asterism::regrid::HWY_NAMESPACE {
namespace {

// A key is z * 2^16 + x.
constexpr int key_bits = 16;

// Some points of one layer.
struct Cluster {
  static constexpr std::size_t capacity = KeyCounts::most_at_once;
  HWY_ALIGN float x[capacity] = {};
  HWY_ALIGN float z[capacity] = {};
  std::size_t size = 0;
  int layer = 0;
};

HWY_INLINE void add_keys(const Cluster& cluster, const ScaledTurn& turn, KeyCounts& counts) {
  const Floats d;
  const auto cosine = hn::Set(d, turn.cosine);
  const auto sine = hn::Set(d, turn.sine);
  const auto half = hn::Set(d, 0.5F);
  counts.add(cluster.size, [&](std::size_t i) HWY_ATTR {
    const auto x = hn::Load(d, cluster.x + i);
    const auto z = hn::Load(d, cluster.z + i);
    const auto column = floor_of(hn::MulAdd(x, cosine, hn::MulAdd(z, sine, half)));
    const auto section = floor_of(hn::NegMulAdd(x, sine, hn::MulAdd(z, cosine, half)));
    return hn::ShiftLeft<key_bits>(section) + column;
  });
}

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

// A job without corrections has an instance of its own, which spends no time on them.
template <bool is_corrected>
class LayerScatterer {
 public:
  LayerScatterer(const Scattering& scattering, const PixelSampling& sampling,
                 const SpherePoint* table)
      : s_(scattering),
        sampling_(sampling),
        table_(table),
        per_pixel_(static_cast<std::size_t>(sampling.per_side * sampling.per_side)),
        points_(per_pixel_),
        values_(scattering) {}

  void add_row(int row, const Layers& layers) {
    if (!may_reach(sampling_, row, layers)) return;
    const auto width = static_cast<std::size_t>(s_.width);
    const std::size_t skipped = static_cast<std::size_t>(row - s_.first_row) * width;
    values_.read(row);
    for (std::size_t column = 0; column < width; ++column) {
      if (s_.mask[static_cast<std::size_t>(row) * width + column] != 0) continue;
      if (table_ == nullptr)
        tabulate_pixel(sampling_, row, static_cast<int>(column), points_.data());
      add_pixel({table_ != nullptr ? table_ + (skipped + column) * per_pixel_ : points_.data(),
                 per_pixel_},
                column, layers);
    }
  }

 private:
  void add_pixel(std::span<const SpherePoint> points, std::size_t column, const Layers& layers) {
    // Beyond the volume's corners no turn brings a point inside, and its key might not fit.
    const float reach =
        (0.75F * static_cast<float>(greater(s_.slab.width, s_.slab.depth)) + 2) * sampling_.scale;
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
    const ScaledTurn* turn = sampling_.turns_of_frames;
    for (int frame = 0; frame < s_.frames; ++frame) {
      const ScaledTurn* end = turn + sampling_.turns;
      const PixelValue value = values_.at<is_corrected>(frame, column);
      for (; !std::isnan(value.signal) && turn != end; ++turn) {
        add_keys(cluster_, *turn, counts_);
        if (turn + 1 != end && counts_.has_room()) continue;
        counts_.flush([&](int key, std::uint32_t count) HWY_ATTR {
          const int x = static_cast<std::int16_t>(key);
          const std::size_t voxel = slab.index_of(x, cluster_.layer, (key - x) >> key_bits);
          if (voxel != slab.voxels()) add_to_voxel<is_corrected>(slab, voxel, count, value);
        });
      }
      turn = end;
    }
    cluster_.size = 0;
  }

  const Scattering& s_;
  const PixelSampling& sampling_;
  const SpherePoint* table_;
  std::size_t per_pixel_;
  std::vector<SpherePoint> points_;
  RowValues values_;
  Cluster cluster_;
  KeyCounts counts_;
};

}  // namespace

void scatter_kernel(const Scattering& s, const PixelSampling& sampling, const SpherePoint* table,
                    const runtime::Team& team) {
  constexpr int parts_of_member = 8;
  if (s.is_corrected()) {
    share_layers(s, team, parts_of_member, LayerScatterer<true>(s, sampling, table));
  } else {
    share_layers(s, team, parts_of_member, LayerScatterer<false>(s, sampling, table));
  }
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

void scatter(const Scattering& scattering, const PixelSampling& sampling, const SpherePoint* table,
             const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(scatter_kernel)(scattering, sampling, table, team);
}

void tabulate_row(const PixelSampling& sampling, int row, SpherePoint* points) {
  HWY_DYNAMIC_DISPATCH(tabulate_kernel)(sampling, row, points);
}

}  // namespace asterism::regrid
#endif
