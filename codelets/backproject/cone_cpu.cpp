// Cone-beam backprojection on the CPU. A member owns a tile of columns of voxels, and takes it
// through one view after another.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/backproject/cone_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <vector>

#include "codelets/backproject/cone.hpp"
#include "codelets/projector/resampling-inl.hpp"
#include "runtime/tasks/team.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::backproject::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace columns = projector::HWY_NAMESPACE;
using columns::d;
using columns::ints;
using columns::lanes;
using columns::Vector;
using projector::PixelMap;

constexpr int tile_edge = 8;
constexpr int tile_size = tile_edge * tile_edge;
constexpr int tile_depth = 256;

/// The places of a tile's columns and of its lowest slice, and its sums as [y][x][z].
struct ConeTile {
  alignas(64) float sums[tile_size][tile_depth];
  float xs[tile_size];
  float ys[tile_size];
  float z;
  int depth;
};

HWY_NOINLINE void add_upright(const ConeBackprojection& b, int view, ConeTile& tile,
                              columns::ColumnResampler& resampler) {
  const FilteredLayout& layout = b.common.layout;
  const PixelMap map = b.maps[view];
  ConeBackprojection::Landing landings[tile_size];
#pragma omp simd
  for (int n = 0; n < tile_size; ++n)
    landings[n] = b.landing_of(map, tile.xs[n], tile.ys[n], tile.z);
  for (int n = 0; n < tile_size; ++n) {
    const auto [column, row, rise, weight] = landings[n];
    resampler.add(projector::ColumnPair::at(column, b.view_at(view), layout.pitch(), layout.columns,
                                            layout.rows, weight),
                  row, rise, {0, tile.depth}, tile.sums[n]);
  }
}

// The layout has a row of zeros on either side, and a column of them wherever the detector ends.
HWY_NOINLINE void add_general(const ConeBackprojection& b, int view, ConeTile& tile) {
  const FilteredLayout& layout = b.common.layout;
  const PixelMap map = b.maps[view];
  const int pitch = layout.pitch();
  const auto split = [](const float* places, int first, int last) HWY_ATTR {
    const Vector place =
        hn::Min(hn::Max(hn::Load(d, places), hn::Set(d, static_cast<float>(first))),
                hn::Set(d, static_cast<float>(last)));
    const Vector below = hn::Min(hn::Floor(place), hn::Set(d, static_cast<float>(last - 1)));
    return std::pair(hn::ConvertTo(ints, below), hn::Sub(place, below));
  };
  alignas(64) float us[tile_depth];
  alignas(64) float vs[tile_depth];
  alignas(64) float weights[tile_depth];
  const int depth = columns::whole_vectors(tile.depth);
  for (int n = 0; n < tile_size; ++n) {
#pragma omp simd
    for (int z = 0; z < depth; ++z) {
      const ConeBackprojection::Landing landing =
          b.landing_of(map, tile.xs[n], tile.ys[n],
                       tile.z + static_cast<float>(lesser(z, tile.depth - 1)) * b.z_step);
      us[z] = landing.column;
      vs[z] = landing.row;
      weights[z] = landing.weight;
    }
    for (int z = 0; z < depth; z += lanes) {
      const auto [column, across] = split(us + z, 0, layout.columns - 1);
      const auto [row, up] = split(vs + z, -1, layout.rows);
      const auto offset = hn::Add(hn::Mul(column, hn::Set(ints, pitch)), row);
      const auto between = [&, share = across](const float* samples) HWY_ATTR {
        const Vector left = hn::GatherIndex(d, samples, offset);
        return hn::MulAdd(share, hn::Sub(hn::GatherIndex(d, samples + pitch, offset), left), left);
      };
      const Vector low = between(b.view_at(view));
      const Vector value = hn::MulAdd(up, hn::Sub(between(b.view_at(view) + 1), low), low);
      hn::Store(hn::MulAdd(hn::Load(d, weights + z), value, hn::Load(d, tile.sums[n] + z)), d,
                tile.sums[n] + z);
    }
  }
}

HWY_NOINLINE void weigh_view(const ConeWeighting& w, int number, std::vector<float>& of_columns) {
  const WeightedView view = w.views[number];
  const ConeWeighting own = w;
  float* factors = of_columns.data();
  for (int x = 0; x < own.lines.width; ++x) factors[x] = own.of_column(view, x);
  for (int line = 0; line < own.lines.kept; ++line) {
    float* pixels = own.lines.kept_row(number, line);
#pragma omp simd
    for (int x = 0; x < own.lines.width; ++x) pixels[x] *= factors[x] * own.of_pixel(view, x, line);
  }
}

}  // namespace

void cone_kernel(const ConeBackprojection& b, const runtime::Team& team) {
  const VoxelBox& box = b.common.box;
  columns::ColumnResampler resampler(b.common.layout.rows);
  fft::AlignedVector<ConeTile> room(1);
  ConeTile& tile = room[0];
  const int across = divide_up(box.x.count, tile_edge);
  const int tiles = across * divide_up(box.y.count, tile_edge);
  const int items = tiles * divide_up(box.z.count, tile_depth);
  team.share(static_cast<std::size_t>(items), [&](std::size_t item) HWY_ATTR {
    const int i = static_cast<int>(item) % tiles % across * tile_edge;
    const int j = static_cast<int>(item) % tiles / across * tile_edge;
    const int k = static_cast<int>(item) / tiles * tile_depth;
    tile.z = static_cast<float>(box.z.at(k));
    tile.depth = std::min(tile_depth, box.z.count - k);
    for (int n = 0; n < tile_size; ++n) {
      tile.xs[n] = static_cast<float>(box.x.at(std::min(i + n % tile_edge, box.x.count - 1)));
      tile.ys[n] = static_cast<float>(box.y.at(std::min(j + n / tile_edge, box.y.count - 1)));
      std::fill_n(tile.sums[n], columns::whole_vectors(tile.depth), 0.0F);
    }
    for (int view = 0; view < b.common.layout.views; ++view)
      b.is_upright ? add_upright(b, view, tile, resampler) : add_general(b, view, tile);
    for (int z = 0; z < tile.depth; ++z) {
      for (int n = 0; n < tile_size; ++n)
        b.common.store(i + n % tile_edge, j + n / tile_edge, k + z, tile.sums[n][z]);
    }
  });
}

void weighting_kernel(const ConeWeighting& w, const runtime::Team& team) {
  std::vector<float> of_columns(static_cast<std::size_t>(w.lines.width));
  team.share(static_cast<std::size_t>(w.lines.views),
             [&](std::size_t view) HWY_ATTR { weigh_view(w, static_cast<int>(view), of_columns); });
}

}  // namespace asterism::backproject::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::backproject {

HWY_EXPORT(cone_kernel);
HWY_EXPORT(weighting_kernel);

void project_cone_back(const ConeBackprojection& backprojection, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(cone_kernel)(backprojection, team);
}

void weigh_cone(const ConeWeighting& weighting, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(weighting_kernel)(weighting, team);
}

}  // namespace asterism::backproject
#endif
