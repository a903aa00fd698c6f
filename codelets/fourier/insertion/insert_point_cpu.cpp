// Trilinear and nearest-voxel insertion on the CPU. Both first list what a view gives a brick,
// prefetching the samples, and then add it.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/fourier/insertion/insert_point_cpu.cpp"
#include <hwy/foreach_target.h>

#include <array>
#include <vector>

#include "codelets/fourier/insertion/brick_loop-inl.hpp"
#include "codelets/fourier/insertion/footprint.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::fourier::HWY_NAMESPACE {
namespace {

using Quad = hn::CappedTag<float, 4>;

/// sum += factor * term, on all four members.
HWY_INLINE void add_quad(Sample& sum, const Sample& term, float factor) {
#if HWY_TARGET == HWY_SCALAR
  add_scaled(sum, term, factor);
#else
  const Quad d;
  hn::Store(hn::MulAdd(hn::Load(d, &term.re), hn::Set(d, factor), hn::Load(d, &sum.re)), d,
            &sum.re);
#endif
}

HWY_INLINE Sample conjugated_if(const Sample& sample, bool mirrored) {
#if HWY_TARGET == HWY_SCALAR
  return {sample.re, mirrored ? -sample.im : sample.im, sample.weight, 0};
#else
  alignas(16) static constexpr float signs[] = {1, 1, 1, 1, 1, -1, 1, 1};
  const Quad d;
  Sample result;
  hn::Store(hn::Mul(hn::Load(d, &sample.re), hn::Load(d, signs + (mirrored ? 4 : 0))), d,
            &result.re);
  return result;
#endif
}

class TrilinearMethod {
 public:
  explicit TrilinearMethod(const Insertion& insertion) : insertion_(insertion) {}

  void add(const SliceAxes& view, const Surface& surface, const Cut& /*cut*/, const Index3& origin,
           Sample* sums) {
    const SpectrumLayout& layout = insertion_.layout;
    const SampleBox<brick_edge> box(view, origin, layout.extent);
    const auto most = static_cast<std::size_t>(box.rows * box.columns);
    if (entries_.size() <= most) entries_.resize(most + 1);

    Entry* end = entries_.data();
    for (int u = box.first_u; u < box.first_u + box.rows; ++u) {
      const int side = u < 0 ? -1 : 1;
      const Sample* row = layout.centre(insertion_.spectra, u < 0 ? view.mirror : view.spectrum) +
                          side * u * layout.pitch;
      for (int first = 0; first < box.columns; first += width) {
        const int first_v = box.first_v + first;
        unsigned inside = place_row(view, surface, converted<float>(origin), u, first_v);
        if (box.columns - first < width) inside &= (1U << (box.columns - first)) - 1;
        for (; inside != 0; inside &= inside - 1) {
          const int i = __builtin_ctz(inside);
          *end = {row + side * (first_v + i), {x_[i], y_[i], z_[i]}, u < 0};
          __builtin_prefetch((end++)->sample);
        }
      }
    }
    for (const Entry* entry = entries_.data(); entry != end; ++entry) spread(*entry, sums);
  }

 private:
  static constexpr int width = 16;
  static constexpr int edge = BrickSums<1>::edge;
  static constexpr int plane = BrickSums<1>::plane;

  struct Entry {
    const Sample* sample;
    /// Seen from the halo's first voxel.
    Vec3 place;
    bool mirrored;
  };

  /// Returns a bit for each of `width` samples that the brick receives from.
  HWY_INLINE unsigned place_row(const SliceAxes& view, const Surface& surface, const Vec3& origin,
                                int u, int first_v) {
    alignas(64) static constexpr std::array<unsigned, width> bits = {
        1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    unsigned inside = 0;
#pragma omp simd reduction(| : inside)
    for (int i = 0; i < width; ++i) {
      inside |= bits[static_cast<std::size_t>(i)] & place_one(view, surface, origin, u, first_v, i);
    }
    return inside;
  }

  HWY_INLINE unsigned place_one(const SliceAxes& view, const Surface& surface, const Vec3& origin,
                                int u, int first_v, int i) {
    const Vec3 place = place_sample(view, surface, origin, u, first_v + i);
    x_[i] = place.x + 1;
    y_[i] = place.y + 1;
    z_[i] = place.z + 1;
    return borders_cube<brick_edge>(place) ? ~0U : 0U;
  }

  HWY_INLINE static void spread(const Entry& entry, Sample* sums) {
    const Index3 cell = converted<int>(entry.place);
    const Vec3 far = entry.place + -1.0F * converted<float>(cell);
    const Sample sample = conjugated_if(*entry.sample, entry.mirrored);
    Sample low{};
    Sample high{};
    add_quad(low, sample, 1 - far.x);
    add_quad(high, sample, far.x);
    Sample* corner = sums + cell.x + edge * cell.y + plane * cell.z;
    for (int z = 0; z < 2; ++z) {
      for (int y = 0; y < 2; ++y) {
        const float weight = (y != 0 ? far.y : 1 - far.y) * (z != 0 ? far.z : 1 - far.z);
        add_quad(corner[edge * y + plane * z], low, weight);
        add_quad(corner[edge * y + plane * z + 1], high, weight);
      }
    }
  }

  const Insertion& insertion_;
  std::vector<Entry> entries_;
  alignas(64) float x_[width]{};
  alignas(64) float y_[width]{};
  alignas(64) float z_[width]{};
};

struct NearestMethod {
  const Insertion& insertion;

  void add(const SliceAxes& view, const Surface& /*surface*/, const Cut& /*cut*/,
           const Index3& origin, Sample* sums) const {
    using Nearest = NearestColumns<brick_edge>;
    const Nearest columns(view, origin, insertion.layout.pitch);
    const Sample* centre = insertion.layout.centre(insertion.spectra, view.spectrum);
    std::array<Nearest::Match, std::size_t{brick_edge} * brick_edge> matches;
    std::size_t count = 0;
    for (int column = 0; column < brick_edge * brick_edge; ++column) {
      const Nearest::Match match = columns.match(column);
      if (match.voxel < 0) continue;
      __builtin_prefetch(centre + match.offset);
      matches[count++] = match;
    }
    for (std::size_t i = 0; i < count; ++i) {
      const Nearest::Match& match = matches[i];
      add_quad(sums[BrickSums<0>::slot(match.voxel)],
               conjugated_if(centre[match.offset], match.side < 0), 1);
    }
  }
};

}  // namespace

void trilinear_kernel(const Insertion& insertion, const runtime::Team& team) {
  TrilinearMethod method(insertion);
  insert_by_bricks<1>(insertion, trilinear_reach, method, team);
}

void nearest_kernel(const Insertion& insertion, const runtime::Team& team) {
  const NearestMethod method{insertion};
  insert_by_bricks<0>(insertion, nearest_reach, method, team);
}

}  // namespace asterism::fourier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::fourier {

HWY_EXPORT(trilinear_kernel);
HWY_EXPORT(nearest_kernel);

void insert_trilinear(const Insertion& insertion, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(trilinear_kernel)(insertion, team);
}

void insert_nearest(const Insertion& insertion, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(nearest_kernel)(insertion, team);
}

}  // namespace asterism::fourier
#endif
