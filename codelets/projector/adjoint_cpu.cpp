// The adjoint projection on the CPU. A member owns a tile of columns of voxels, and takes it
// through one view after another.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/projector/adjoint_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>

#include "codelets/projector/general_rays.hpp"
#include "codelets/projector/resampling-inl.hpp"
#include "runtime/tasks/staged_loops.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::projector::HWY_NAMESPACE {
namespace {

constexpr int tile_edge = 8;
constexpr int tile_size = tile_edge * tile_edge;
constexpr int tile_depth = 128;

/// Up to tile_edge² columns of up to tile_depth voxels, and their sums as [y][x][z].
struct TileSums {
  int x;
  int y;
  int z;
  int depth;
  alignas(64) float sums[tile_size][tile_depth];
};

HWY_INLINE void add_level(const Projecting& p, const float* pixels, const Passing& passing,
                          const TileSums& tile, float* sums) {
  const int shift = tile.z - static_cast<int>(passing.height);
  const int end = std::min(tile.depth, p.first_row + p.row_count - shift);
#pragma omp simd
  for (int z = std::max(0, p.first_row - shift); z < end; ++z)
    sums[z] += passing.weight * pixels[z + shift];
}

template <int windows>
HWY_INLINE void add_rising(const Projecting& p, const float* pixels, const Passing& passing,
                           float inverse, const TileSums& tile, float* sums) {
  const int taps = std::min(static_cast<int>(std::ceil(2 * std::abs(inverse))), p.border);
  const Vector rise = hn::Set(d, passing.rise);
  const Vector height = hn::Set(d, passing.height);
  const Vector weight = hn::Set(d, passing.weight);
  const Vector before = hn::Set(d, 1 - std::abs(inverse));
  const Vector least = hn::Set(d, static_cast<float>(p.first_row - taps));
  const Vector most = hn::Set(d, static_cast<float>(p.first_row + p.row_count));
  for (int z = 0; z < tile.depth; z += lanes) {
    const Vector slice = hn::Iota(d, static_cast<float>(tile.z + z));
    const Vector row = hn::Min(
        hn::Max(hn::Floor(hn::MulAdd(hn::Sub(slice, height), hn::Set(d, inverse), before)), least),
        most);
    const SamplePicker<windows> pick(hn::ConvertTo(ints, row), inverse > 0);
    Vector distance = hn::Sub(hn::MulAdd(row, rise, height), slice);
    Vector sum = hn::Load(d, sums + z);
    for (int tap = 0; tap < taps; ++tap, distance = hn::Add(distance, rise)) {
      const Vector share = hn::Max(hn::NegMulAdd(weight, hn::Abs(distance), weight), hn::Zero(d));
      sum = hn::MulAdd(share, pick(pixels + tap), sum);
    }
    hn::Store(sum, d, sums + z);
  }
}

template <RayKind kind>
HWY_NOINLINE void add_upright(const Projecting& p, int view, TileSums& tile) {
  int firsts[tile_size];
  int ends[tile_size];
  const PixelMap map = p.lines[view].map;
#pragma omp simd
  for (int n = 0; n < tile_size; ++n) {
    const StepRange near = columns_near(p, map, lesser(tile.x + n % tile_edge, p.nx - 1),
                                        lesser(tile.y + n / tile_edge, p.ny - 1));
    firsts[n] = near.first;
    ends[n] = near.end;
  }
  for (int n = 0; n < tile_size; ++n) {
    const int x = tile.x + n % tile_edge;
    const int y = tile.y + n / tile_edge;
    for (int column = firsts[n]; column < ends[n] && x < p.nx && y < p.ny; ++column) {
      const Passing passing(p, p.rays[p.line_of(view, column)], x, y);
      if (passing.weight <= 0) continue;
      const float* pixels = p.weighted_column(view, column);
      if constexpr (kind == RayKind::level) {
        add_level(p, pixels, passing, tile, tile.sums[n]);
      } else if (const float inverse = 1 / passing.rise; windows_for(inverse) == 1) {
        add_rising<1>(p, pixels, passing, inverse, tile, tile.sums[n]);
      } else if (windows_for(inverse) == 2) {
        add_rising<2>(p, pixels, passing, inverse, tile, tile.sums[n]);
      } else {
        add_rising<0>(p, pixels, passing, inverse, tile, tile.sums[n]);
      }
    }
  }
}

// All voxels of a column take the same number of pixels, so that the loops over them vectorise.
HWY_NOINLINE void add_general(const Projecting& p, int view, int x, int y, const TileSums& tile,
                              float* sums) {
  const ViewLines lines = p.lines[view];
  const Float3 lowest{centred(x, p.nx), centred(y, p.ny), centred(p.first_slice + tile.z, p.nz)};
  const int depth = whole_vectors(tile.depth);
  int first_columns[tile_depth];
  int column_ends[tile_depth];
  int first_rows[tile_depth];
  int row_ends[tile_depth];
  int columns = 0;
  int rows = 0;
#pragma omp simd reduction(max : columns, rows)
  for (int z = 0; z < depth; ++z) {
    const PixelBox box = PixelBox::near(
        p, lines.map,
        {lowest.x, lowest.y, lowest.z + static_cast<float>(lesser(z, tile.depth - 1))});
    first_columns[z] = box.columns.first;
    column_ends[z] = box.columns.end;
    first_rows[z] = box.rows.first;
    row_ends[z] = box.rows.end;
    columns = greater(columns, box.columns.end - box.columns.first);
    rows = greater(rows, box.rows.end - box.rows.first);
  }
  alignas(64) float weights[tile_depth];
  alignas(64) std::int32_t places[tile_depth];
  for (int n = 0; n < columns * rows; ++n) {
    const int across = n / rows;
    const int up = n % rows;
#pragma omp simd
    for (int z = 0; z < depth; ++z) {
      const int column = first_columns[z] + across;
      const int row = first_rows[z] + up;
      const bool is_near = lesser(column_ends[z] - column, row_ends[z] - row) > 0;
      weights[z] = weight_of(lines, centred(column, p.columns), centred(row, p.rows),
                             {lowest.x, lowest.y, lowest.z + static_cast<float>(z)});
      // The others get a zero of the border.
      places[z] = is_near ? column * p.pitch() + row : p.first_row - 1;
    }
    for (int z = 0; z < depth; z += lanes) {
      const Vector pixels =
          hn::GatherIndex(d, p.weighted_column(view, 0), hn::Load(ints, places + z));
      hn::Store(hn::MulAdd(hn::Load(d, weights + z), pixels, hn::Load(d, sums + z)), d, sums + z);
    }
  }
}

template <RayKind kind>
HWY_NOINLINE void weigh_view(const Projecting& p, int view) {
  for (int column = 0; column < p.columns; ++column) {
    for (int i = 0; i < p.pitch(); ++i) weigh_pixel<kind>(p, view, column, i);
  }
}

template <RayKind kind>
void project_tiles(const Projecting& p, const runtime::Team& team) {
  TileSums tile{};
  const auto each_column = [&](const auto& visit) HWY_ATTR {
    for (int n = 0; n < tile_size; ++n) {
      const int x = tile.x + n % tile_edge;
      const int y = tile.y + n / tile_edge;
      if (x < p.nx && y < p.ny) visit(x, y, tile.sums[n]);
    }
  };
  runtime::StagedLoops stages(team);
  stages.share(p.views, [&](int view) HWY_ATTR { weigh_view<kind>(p, view); });
  const int across = divide_up(p.nx, tile_edge);
  const int tiles = across * divide_up(p.ny, tile_edge);
  stages.share(tiles * divide_up(p.depth, tile_depth), [&](int item) HWY_ATTR {
    tile.x = item % tiles % across * tile_edge;
    tile.y = item % tiles / across * tile_edge;
    tile.z = item / tiles * tile_depth;
    tile.depth = std::min(tile_depth, p.depth - tile.z);
    for (float* sums : tile.sums) std::fill_n(sums, whole_vectors(tile.depth), 0.0F);
    for (int view = 0; view < p.views; ++view) {
      if constexpr (kind == RayKind::general) {
        each_column([&](int x, int y, float* sums)
                        HWY_ATTR { add_general(p, view, x, y, tile, sums); });
      } else {
        add_upright<kind>(p, view, tile);
      }
    }
    each_column([&](int x, int y, const float* sums) HWY_ATTR {
      float* voxels = p.voxel_column(x, y) + tile.z;
      for (int z = 0; z < tile.depth; ++z) voxels[z] += sums[z];
    });
  });
}

}  // namespace

void adjoint_kernel(RayKind kind, const Projecting& p, const runtime::Team& team) {
  if (kind == RayKind::level) return project_tiles<RayKind::level>(p, team);
  if (kind == RayKind::upright) return project_tiles<RayKind::upright>(p, team);
  project_tiles<RayKind::general>(p, team);
}

}  // namespace asterism::projector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::projector {

HWY_EXPORT(adjoint_kernel);

void project_adjoint(RayKind kind, const Projecting& p, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(adjoint_kernel)(kind, p, team);
}

}  // namespace asterism::projector
#endif
