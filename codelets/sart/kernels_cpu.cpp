// SART on the CPU. Each tile is corrected by one view and projected in the next while it is in the
// nearest cache, so an iteration passes over the images once.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/sart/kernels_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <vector>

#include "codelets/sart/single_slice-inl.hpp"
#include "codelets/sart/stacked_slices-inl.hpp"
#include "fft/line_fft.hpp"
#include "runtime/tasks/staged_loops.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::sart::HWY_NAMESPACE {
namespace {

using fft::AlignedVector;
using runtime::StagedLoops;
using runtime::Team;
using Slices = std::span<const std::uint8_t>;

std::size_t size_of(int count, int times = 1) {
  return static_cast<std::size_t>(count) * static_cast<std::size_t>(times);
}

/// One copy of this code serves both variants, so they agree to the bit.
HWY_NOINLINE void trace(const ViewRays& view, RaySpan span, Ray* rays) {
  for (int ray = span.first; ray < span.end; ++ray) rays[ray] = view.ray(ray);
}

/// Adds a tile to the sums of its rays. Unless `rays` is a table already, it is filled on the way.
/// `next` may be fetched meanwhile, unless it is null.
template <class Layout>
HWY_INLINE void project(const ImageTile& tile, const ViewRays& view, const Grid& grid,
                        bool tabulated, Ray* rays, float* sums, const float* next) {
  const RaySpan span = view.rays_through(grid, tile.column, tile.row, Layout::edge);
  if (!tabulated) trace(view, span, rays);
  Layout::project(tile, rays, span, sums, next);
}

/// Calls `body` for as many slices at a time as a pixel has room for.
template <class Layout, class Body>
void for_each_part(const Group& group, Body body) {
  for (int first = 0; first < group.count; first += Layout::depth)
    body(Slices(group.slices + first, size_of(std::min(Layout::depth, group.count - first))));
}

/// What a team shares during an Update.
template <class Layout>
class Updater {
 public:
  Updater(const Update& update, bool tabulated)
      : update_(update),
        tabulated_(tabulated),
        images_(update.slice_geometry, Layout::edge, depth) {}

  void run(const Team& team) {
    std::vector<Ray> own_rays(tabulated_ ? 0 : rays_.size());
    Ray* const rays = tabulated_ ? rays_.data() : own_rays.data();
    const int chunks = divide_up(grid_.rays, chunk);
    const Group& group = update_.group;
    StagedLoops stages(team);
    for_each_part<Layout>(group, [&](Slices slices) HWY_ATTR {
      stages.share(images_.bands(), [&](int band) {
        images_.load(band, update_.starts_at_zero ? nullptr : group.images, slices);
      });
      stages.share(chunks, [&](int i) HWY_ATTR { trace(*view_of(0), rays_of(i), rays_.data()); });
      for (int iteration = 0; iteration <= update_.iterations; ++iteration) {
        stages.share(images_.bands(), [&](int band) HWY_ATTR { pass(band, iteration, rays); });
        if (iteration == update_.iterations) break;
        stages.share(chunks, [&](int i) HWY_ATTR { compare(rays_of(i), iteration, slices); });
      }
      stages.share(images_.bands(), [&](int band) { images_.store(band, group.images, slices); });
    });
    stages.share(group.count, [&](int i) HWY_ATTR { bound_masked_pixels(group.slices[i]); });
  }

 private:
  static constexpr int depth = Layout::depth;
  static constexpr int chunk = depth > 1 ? 32 : 128;

  [[nodiscard]] RaySpan rays_of(int number) const {
    return {number * chunk, std::min((number + 1) * chunk, grid_.rays)};
  }

  /// Null before the first iteration and after the last.
  [[nodiscard]] const ViewRays* view_of(int iteration) const {
    const bool exists = iteration >= 0 && iteration < update_.iterations;
    return exists ? update_.slice_geometry.views + update_.view_of(iteration) : nullptr;
  }

  [[nodiscard]] float* sums_of(int band) { return &sums_[size_of(band, grid_.rays * depth)]; }

  /// Applies the iteration before this one, and projects for this one.
  void pass(int band, int iteration, Ray* rays) {
    const ViewRays* const before = view_of(iteration - 1);
    const ViewRays* const view = view_of(iteration);
    const Grid grid = grid_;
    const RayBounds bounds{all(update_.lower), all(update_.upper)};
    float* const sums = sums_of(band);
    std::fill_n(sums, grid.rays * depth, 0.0F);
    const std::span<const ImageTile> tiles = images_.band(band);
    for (const ImageTile& tile : tiles) {
      if (before != nullptr) Layout::correct(tile, *before, grid, corrections_.data(), bounds);
      const float* next = &tile != &tiles.back() ? (&tile)[1].values : nullptr;
      if (view != nullptr) project<Layout>(tile, *view, grid, tabulated_, rays, sums, next);
    }
  }

  /// Turns the bands' sums into corrections, and tabulates the next view.
  void compare(RaySpan span, int iteration, Slices slices) {
    float totals[chunk * depth] = {};
    const int count = (span.end - span.first) * depth;
    for (int band = 0; band < images_.bands(); ++band) {
      const float* sums = sums_of(band) + span.first * depth;
      for (int i = 0; i < count; ++i) totals[i] += sums[i];
    }
    const int view = update_.view_of(iteration);
    if (!tabulated_) trace(*view_of(iteration), span, rays_.data());
    for (int ray = span.first; ray < span.end; ++ray) {
      const float stretch = rays_[size_of(ray)].stretch();
      const float weight = update_.weight(view, ray);
      const float* total = totals + (ray - span.first) * depth;
      float* correction = &corrections_[size_of(ray, depth)];
      for (const int slice : slices)
        *correction++ = weight * update_.group.misfit(slice, view, ray, stretch, *total++);
    }
    if (const ViewRays* next = view_of(iteration + 1); tabulated_ && next != nullptr)
      trace(*next, span, rays_.data());
  }

  void bound_masked_pixels(int slice) const {
    const Update u = update_;
    const long long pixels = grid_.pixels();
    float* const image = u.group.images + slice * pixels;
    for (long long i = 0; i < pixels; ++i) {
      if (u.slice_geometry.mask[i] == 0) image[i] = u.bounded(u.starts_at_zero ? 0 : image[i]);
    }
  }

  Update update_;
  bool tabulated_;
  Grid grid_ = update_.slice_geometry.grid;
  TiledImages images_;
  std::vector<Ray> rays_ = std::vector<Ray>(size_of(grid_.rays));
  AlignedVector<float> sums_ = AlignedVector<float>(size_of(images_.bands(), grid_.rays* depth));
  AlignedVector<float> corrections_ = AlignedVector<float>(size_of(grid_.rays + table_size, depth));
};

/// One member's projections of whole images. It takes several views in each pass over them.
template <class Layout>
class TileProjector {
 public:
  TileProjector(const SliceGeometry& slice_geometry, const TiledImages& images, bool tabulated,
                int members)
      : slice_geometry_(slice_geometry),
        images_(images),
        tabulated_(tabulated),
        batch_(std::clamp(slice_geometry.view_count / (2 * members), 1, 8)) {}

  /// Calls `take(view, ray, stretch, sums of its slices)` for every ray.
  template <class Take>
  void project_all(StagedLoops& stages, Take take) {
    stages.share(divide_up(slice_geometry_.view_count, batch_), [&](int batch) HWY_ATTR {
      const int first = batch * batch_;
      const int count = std::min(batch_, slice_geometry_.view_count - first);
      project_batch(slice_geometry_.views + first, count);
      for (int i = 0; i < count; ++i) {
        if (!tabulated_)
          trace(slice_geometry_.views[first + i], {0, slice_geometry_.grid.rays}, rays_of(i));
        for (int ray = 0; ray < slice_geometry_.grid.rays; ++ray)
          take(first + i, ray, rays_of(i)[ray].stretch(), sums_of(i) + ray * Layout::depth);
      }
    });
  }

 private:
  Ray* rays_of(int i) { return &rays_[tabulated_ ? size_of(i, slice_geometry_.grid.rays) : 0]; }
  float* sums_of(int i) { return &sums_[size_of(i, slice_geometry_.grid.rays * Layout::depth)]; }

  void project_batch(const ViewRays* views, int count) {
    const Grid grid = slice_geometry_.grid;
    std::fill(sums_.begin(), sums_.end(), 0.0F);
    for (int i = 0; tabulated_ && i < count; ++i) trace(views[i], {0, grid.rays}, rays_of(i));
    for (int band = 0; band < images_.bands(); ++band) {
      const std::span<const ImageTile> tiles = images_.band(band);
      for (const ImageTile& tile : tiles) {
        const float* next = &tile != &tiles.back() ? (&tile)[1].values : nullptr;
        for (int i = 0; i < count; ++i, next = nullptr)
          project<Layout>(tile, views[i], grid, tabulated_, rays_of(i), sums_of(i), next);
      }
    }
  }

  const SliceGeometry& slice_geometry_;
  const TiledImages& images_;
  bool tabulated_;
  int batch_;
  std::vector<Ray> rays_ = std::vector<Ray>(size_of(batch_, slice_geometry_.grid.rays));
  AlignedVector<float> sums_ = AlignedVector<float>(rays_.size() * Layout::depth);
};

template <class Layout>
void measure_residual(const Residual& r, bool tabulated, const Team& team) {
  struct Common {
    TiledImages images;
    /// As [view][slice], so that they are added up in one order.
    std::vector<ResidualSums> fits;

    explicit Common(const SliceGeometry& slice_geometry)
        : images(slice_geometry, Layout::edge, Layout::depth),
          fits(size_of(slice_geometry.view_count, group_depth)) {}
  };
  auto& common = team.common<Common>(r.slice_geometry);
  TileProjector<Layout> projector(r.slice_geometry, common.images, tabulated, team.size());
  StagedLoops stages(team);
  for_each_part<Layout>(r.group, [&](Slices slices) HWY_ATTR {
    stages.share(common.images.bands(),
                 [&](int band) { common.images.load(band, r.group.images, slices); });
    projector.project_all(
        stages, [&](int view, int ray, float stretch, const float* sums) HWY_ATTR {
          for (const int slice : slices) {
            const double misfit = r.group.misfit(slice, view, ray, stretch, *sums++);
            const double measured = r.group.measured(slice, view, ray);
            ResidualSums& fit = common.fits[size_of(view * group_depth + slice)];
            fit.misfit += misfit * misfit;
            fit.measured += measured * measured;
          }
        });
  });
  stages.share(r.group.count, [&](int i) {
    const int slice = r.group.slices[i];
    ResidualSums total{};
    for (std::size_t at = size_of(slice); at < common.fits.size(); at += group_depth) {
      total.misfit += common.fits[at].misfit;
      total.measured += common.fits[at].measured;
    }
    r.fits[slice] = total;
  });
}

}  // namespace

void update_kernel(const Update& update, CpuMethod method, const Team& team) {
  if (method.lanes == Lanes::slices)
    return team.common<Updater<StackedSlices>>(update, method.tabulated).run(team);
  team.common<Updater<SingleSlice>>(update, method.tabulated).run(team);
}

void residual_kernel(const Residual& residual, CpuMethod method, const Team& team) {
  if (method.lanes == Lanes::slices)
    return measure_residual<StackedSlices>(residual, method.tabulated, team);
  measure_residual<SingleSlice>(residual, method.tabulated, team);
}

void lengths_kernel(const Lengths& l, CpuMethod method, const Team& team) {
  const auto& image =
      team.common<TiledImages>(l.slice_geometry, SingleSlice::edge, SingleSlice::depth);
  TileProjector<SingleSlice> projector(l.slice_geometry, image, method.tabulated, team.size());
  StagedLoops stages(team);
  stages.share(image.bands(), [&](int band) { image.load_mask(band); });
  projector.project_all(stages, [&](int view, int ray, float stretch, const float* sum) HWY_ATTR {
    l.lengths[size_of(view, l.slice_geometry.grid.rays) + size_of(ray)] = stretch * *sum;
  });
}

}  // namespace asterism::sart::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::sart {

HWY_EXPORT(update_kernel);
HWY_EXPORT(residual_kernel);
HWY_EXPORT(lengths_kernel);

void run_kernel(const Update& update, CpuMethod method, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(update_kernel)(update, method, team);
}

void run_kernel(const Residual& residual, CpuMethod method, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(residual_kernel)(residual, method, team);
}

void run_kernel(const Lengths& lengths, CpuMethod method, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(lengths_kernel)(lengths, method, team);
}

}  // namespace asterism::sart
#endif
