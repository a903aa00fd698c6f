// Blob insertion on the CPU. Each voxel near a view gathers 4 x 4 samples at a time: a vector's
// 128-bit blocks run along v and the four lanes of a block along u.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/fourier/insertion/insert_blob_cpu.cpp"
#include <hwy/foreach_target.h>

#include <array>
#include <cstdint>
#include <utility>

#include "codelets/fourier/insertion/brick_loop-inl.hpp"
#include "codelets/fourier/insertion/footprint.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::fourier::HWY_NAMESPACE {
namespace {

using Floats = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Floats>;
constexpr Floats d;

// The three ways to a weight. Each turns several vectors of t into weights at once, so that their
// chains of multiplications overlap. The result times scale() is right for t > 0, and finite
// elsewhere.

/// Not std::array: its constructor would lack the target's attributes, which NEON's vectors need.
template <std::size_t count>
struct Vectors {
  HWY_INLINE Vectors() {}  // NOLINT(modernize-use-equals-default): for the same reason

  static constexpr std::size_t size() { return count; }
  HWY_INLINE Vector& operator[](std::size_t k) { return items[k]; }
  HWY_INLINE const Vector& operator[](std::size_t k) const { return items[k]; }
  HWY_INLINE Vector* begin() { return items; }
  HWY_INLINE Vector* end() { return items + count; }

  Vector items[count];
};

/// Divided by the leading coefficient, which saves a multiplication.
class RootWeights {
 public:
  explicit RootWeights(const BlobPolynomial& blob) : leading_(blob.coefficients[0]) {
    for (std::size_t i = 0; i < terms_.size(); ++i) terms_[i] = blob.coefficients[i + 1] / leading_;
  }

  [[nodiscard]] float scale() const { return leading_ * leading_; }

  template <std::size_t count>
  HWY_INLINE Vectors<count> operator()(const Vectors<count>& t) const {
    Vectors<count> roots;
    for (std::size_t k = 0; k < count; ++k) roots[k] = hn::Add(t[k], hn::Set(d, terms_[0]));
    for (std::size_t i = 1; i < terms_.size(); ++i) {
      const Vector term = hn::Set(d, terms_[i]);
      for (std::size_t k = 0; k < count; ++k) roots[k] = hn::MulAdd(roots[k], t[k], term);
    }
    for (Vector& root : roots) root = hn::Mul(root, root);
    return roots;
  }

 private:
  float leading_;
  std::array<float, BlobPolynomial::root_terms - 1> terms_{};
};

struct SeriesWeights {
  const BlobPolynomial& blob;

  [[nodiscard]] static float scale() { return 1; }

  template <std::size_t count>
  HWY_INLINE Vectors<count> operator()(Vectors<count> t) const {
    Vectors<count> sums;
    for (std::size_t k = 0; k < count; ++k) {
      t[k] = hn::Max(t[k], hn::Zero(d));
      sums[k] = hn::Set(d, blob.coefficients[0]);
    }
    for (int i = 1; i < blob.terms; ++i) {
      const Vector term = hn::Set(d, blob.coefficients[i]);
      for (std::size_t k = 0; k < count; ++k) sums[k] = hn::MulAdd(sums[k], t[k], term);
    }
    return sums;
  }
};

/// Interpolates: the nearest entry alone would tip voxels over Xmipp's threshold on the weights.
struct TableWeights {
  const float* table;

  [[nodiscard]] static float scale() { return 1; }

  template <std::size_t count>
  HWY_INLINE Vectors<count> operator()(Vectors<count> t) const {
    for (Vector& each : t) {
      const Vector steps =
          hn::Mul(hn::Max(each, hn::Zero(d)), hn::Set(d, 1.0F * Blob::table_steps));
      const auto below = hn::ConvertTo(hn::RebindToSigned<Floats>(), steps);
      const Vector low = hn::GatherIndex(d, table, below);
      const Vector high = hn::GatherIndex(d, table + 1, below);
      each = hn::MulAdd(hn::Sub(steps, hn::ConvertTo(d, below)), hn::Sub(high, low), low);
    }
    return t;
  }
};

/// The voxels of a brick that a view may reach.
class VoxelList {
 public:
  HWY_NOINLINE int fill(const Columns<brick_edge>& columns) {
#pragma omp simd
    for (int column = 0; column < column_count; ++column) {
      const auto [first, count] = columns.run(column);
      firsts_[column] = first;
      counts_[column] = count;
    }
    // Writes a whole column's length each time, and advances by what was wanted of it.
    const hn::CappedTag<std::uint16_t, brick_edge> words;
    const auto stride = hn::Set(words, static_cast<std::uint16_t>(columns.stride()));
    std::uint16_t* end = voxels_;
    for (int row = 0; row < column_count; row += 8) {
      std::array<std::uint16_t*, 8> starts;
      for (std::size_t k = 0; k < starts.size(); ++k)
        starts[k] = std::exchange(end, end + counts_[row + static_cast<int>(k)]);
      if (end == starts[0]) continue;
      for (std::size_t k = 0; k < starts.size(); ++k) {
        const auto first =
            hn::Set(words, static_cast<std::uint16_t>(firsts_[row + static_cast<int>(k)]));
        for (std::size_t i = 0; i < brick_edge; i += hn::Lanes(words)) {
          const auto steps = hn::Iota(words, static_cast<std::uint16_t>(i));
          hn::StoreU(hn::Add(first, hn::Mul(steps, stride)), words, starts[k] + i);
        }
      }
    }
    return static_cast<int>(end - voxels_);
  }

  [[nodiscard]] const std::uint16_t* data() const { return voxels_; }

 private:
  static constexpr int column_count = brick_edge * brick_edge;
  alignas(64) int firsts_[column_count];
  alignas(64) int counts_[column_count];
  alignas(64) std::uint16_t voxels_[brick_voxels + brick_edge];
};

#if HWY_TARGET == HWY_SCALAR

template <class Weights>
class Gatherer {
 public:
  Gatherer(const Insertion& insertion, const Weights& weights)
      : insertion_(insertion), weights_(weights) {}

  void gather(const SliceAxes& view, const BlobFrame& frame, const Index3& origin,
              const std::uint16_t* voxels, int count, Sample* sums) {
    const auto weight_at = [&](float t) {
      Vectors<1> one;
      one[0] = hn::Set(d, t);
      return hn::GetLane(weights_(one)[0]);
    };
    for (int i = 0; i < count; ++i) {
      const Stencil stencil =
          frame.stencil(converted<float>(origin + voxel_of<brick_edge>(voxels[i])));
      const Sample* centre = insertion_.layout.centre(
          insertion_.spectra, stencil.side > 0 ? view.spectrum : view.mirror);
      add_scaled(sums[BrickSums<0>::slot(voxels[i])],
                 gather_blob(frame, stencil, centre, insertion_.layout.stencil, weight_at),
                 weights_.scale());
    }
  }

 private:
  const Insertion& insertion_;
  Weights weights_;
};

#else

constexpr int lanes = static_cast<int>(hn::MaxLanes(d));
constexpr int blocks = lanes / 4;
constexpr int vectors_per_tile = 4 / blocks;
constexpr hn::Full128<float> quad;
using Quad = hn::Vec<hn::Full128<float> >;

template <class D>
HWY_INLINE Quad sum_of_blocks(D /*tag*/, hn::Vec<D> v) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    return v;
  } else {
    const hn::Half<D> half;
    return sum_of_blocks(half, hn::Add(hn::LowerHalf(half, v), hn::UpperHalf(half, v)));
  }
}

/// From a stencil's first sample to each sample of one of its tiles. Along x, all blocks are alike.
struct Steps {
  Vector x;
  Vectors<vectors_per_tile> y;

  Steps(const BlobFrame& frame, int first_u, int first_v) {
    const hn::RebindToSigned<Floats> ints;
    const auto lane = hn::Iota(ints, 0);
    const Vector u =
        hn::ConvertTo(d, hn::Add(hn::And(lane, hn::Set(ints, 3)), hn::Set(ints, first_u)));
    x = hn::Mul(u, hn::Set(d, frame.uu));
    for (std::size_t k = 0; k < vectors_per_tile; ++k) {
      const auto v =
          hn::Add(hn::ShiftRight<2>(lane), hn::Set(ints, first_v + static_cast<int>(k) * blocks));
      y[k] =
          hn::MulAdd(hn::ConvertTo(d, v), hn::Set(d, frame.vv), hn::Mul(u, hn::Set(d, frame.uv)));
    }
  }
};

/// Works through the voxels a chunk at a time, in three short loops: stencils, weights and sums.
/// They overlap better than one long loop would, and the samples arrive during the second.
template <class Weights>
class Gatherer {
 public:
  Gatherer(const Insertion& insertion, const Weights& weights)
      : insertion_(insertion), weights_(weights) {
    const float scale = weights.scale();
    factors_ = {scale, scale, scale, scale, scale, -scale, scale, scale};
  }

  void gather(const SliceAxes& view, const BlobFrame& frame, const Index3& origin,
              const std::uint16_t* voxels, int count, Sample* sums) {
    const SpectrumLayout& layout = insertion_.layout;
    const Sample* centre = layout.centre(insertion_.spectra, view.spectrum);
    const auto to_mirror =
        static_cast<int>(layout.centre(insertion_.spectra, view.mirror) - centre);
    for (int first = 0; first < count; first += chunk) {
      const int size = std::min(chunk, count - first);
      if (frame.curvature == 0) {
        gather_chunk<false>(frame, origin, centre, 0, voxels + first, size, sums);
      } else {
        gather_chunk<true>(frame, origin, centre, to_mirror, voxels + first, size, sums);
      }
    }
  }

 private:
  static constexpr int chunk = 256;
  /// Voxels whose weights are computed side by side: as many as the registers hold.
  static constexpr std::size_t together = lanes / 2;

  using GroupWeights = Vectors<together * vectors_per_tile>;

  template <bool curved>
  void gather_chunk(const BlobFrame& frame, const Index3& origin, const Sample* centre,
                    int to_mirror, const std::uint16_t* voxels, int size, Sample* sums) {
    // Whole vectors: the list has room, and what lies past its end is not added.
    locate<curved>(frame, origin, to_mirror, voxels, divide_up(size, brick_edge) * brick_edge);
    for (int u = 0; u < insertion_.layout.stencil; u += 4) {
      for (int v = 0; v < insertion_.layout.stencil; v += 4) {
        const Sample* tile = centre + u * frame.pitch + v;
        weigh_all<curved>(frame, Steps(frame, u, v), tile, static_cast<std::size_t>(size), sums);
        add_all(tile, static_cast<std::size_t>(size), sums);
      }
    }
  }

  template <bool curved>
  HWY_NOINLINE void locate(const BlobFrame frame, const Index3 origin, int to_mirror,
                           const std::uint16_t* voxels, int size) {
#pragma omp simd simdlen(16)
    for (int i = 0; i < size; ++i) place<curved>(frame, origin, to_mirror, voxels[i], i);
  }

  template <bool curved>
  HWY_INLINE void place(const BlobFrame& frame, const Index3& origin, int to_mirror, int voxel,
                        int i) {
    const Stencil stencil = frame.stencil(converted<float>(origin + voxel_of<brick_edge>(voxel)));
    offset_[i] = stencil.offset + (curved && stencil.side < 0 ? to_mirror : 0);
    mirrored_[i] = stencil.side < 0 ? 4 : 0;
    slot_[i] = BrickSums<0>::slot(voxel);
    x_[i] = stencil.x;
    y_[i] = stencil.y;
    height_[i] = curved ? stencil.height : 1 - stencil.height * stencil.height;
    if constexpr (curved) {
      sample_x_[i] = stencil.sample_x;
      sample_y_[i] = stencil.sample_y;
    }
  }

  template <bool curved>
  HWY_NOINLINE void weigh_all(const BlobFrame& frame, const Steps steps, const Sample* tile,
                              std::size_t size, const Sample* sums) {
    const std::ptrdiff_t pitch = frame.pitch;
    const float curvature = frame.curvature;
    for (std::size_t i = 0; i < size; i += together) {
      // Neighbouring voxels share most of their samples, so each fetches only two of its own.
      for (std::size_t k = 0; k < together; ++k) {
        const Sample* samples = tile + offset_[i + k];
        __builtin_prefetch(samples + (k % 2 == 0 ? 0 : pitch + 3));
        __builtin_prefetch(samples + (k % 2 == 0 ? 3 * pitch + 3 : 2 * pitch));
        __builtin_prefetch(sums + slot_[i + k], 1);
      }
      const GroupWeights weights = weigh<curved>(i, steps, curvature);
      for (std::size_t j = 0; j < weights.size(); ++j)
        hn::Store(weights[j], d, tile_weights_ + 16 * i + lanes * j);
    }
  }

  HWY_NOINLINE void add_all(const Sample* tile, std::size_t size, Sample* sums) const {
    const std::ptrdiff_t pitch = insertion_.layout.pitch;
    for (std::size_t i = 0; i < size; ++i) {
      float* sum = &sums[slot_[i]].re;
      hn::Store(hn::MulAdd(weighted_sum(tile + offset_[i], pitch, tile_weights_ + 16 * i),
                           hn::Load(quad, factors_.data() + mirrored_[i]), hn::Load(quad, sum)),
                quad, sum);
    }
  }

  template <bool curved>
  HWY_INLINE GroupWeights weigh(std::size_t first, const Steps& steps, float curvature) const {
    GroupWeights t;
    for (std::size_t j = 0; j < t.size(); ++j) {
      const std::size_t i = first + j / vectors_per_tile;
      const Vector step_y = steps.y[j % vectors_per_tile];
      const Vector x = hn::Sub(hn::Set(d, x_[i]), steps.x);
      const Vector y = hn::Sub(hn::Set(d, y_[i]), step_y);
      Vector in_plane = hn::Set(d, height_[i]);
      if constexpr (curved) {
        const Vector sx = hn::Add(hn::Set(d, sample_x_[i]), steps.x);
        const Vector sy = hn::Add(hn::Set(d, sample_y_[i]), step_y);
        const Vector z =
            hn::NegMulAdd(hn::Set(d, curvature), hn::MulAdd(sx, sx, hn::Mul(sy, sy)), in_plane);
        in_plane = hn::NegMulAdd(z, z, hn::Set(d, 1.0F));
      }
      t[j] = hn::NegMulAdd(y, y, hn::NegMulAdd(x, x, in_plane));
    }
    GroupWeights weights = weights_(t);
    for (std::size_t j = 0; j < t.size(); ++j) weights[j] = unless_negative(t[j], weights[j]);
    return weights;
  }

  // Below AVX-512, a shift spares the multipliers a comparison.
  HWY_INLINE static Vector unless_negative(Vector t, Vector weight) {
    if constexpr (lanes == 16) return hn::IfThenElseZero(hn::Ge(t, hn::Zero(d)), weight);
    const hn::RebindToSigned<Floats> ints;
    return hn::AndNot(hn::BitCast(d, hn::BroadcastSignBit(hn::BitCast(ints, t))), weight);
  }

  HWY_INLINE static Quad weighted_sum(const Sample* samples, std::ptrdiff_t pitch,
                                      const float* weights) {
    Vectors<vectors_per_tile> parts;
    for (std::size_t k = 0; k < vectors_per_tile; ++k) {
      const Vector w = hn::Load(d, weights + k * lanes);
      const Sample* column = samples + k * blocks;
      Vector part = hn::Mul(hn::Broadcast<0>(w), hn::LoadU(d, &column[0].re));
      part = hn::MulAdd(hn::Broadcast<1>(w), hn::LoadU(d, &column[pitch].re), part);
      part = hn::MulAdd(hn::Broadcast<2>(w), hn::LoadU(d, &column[2 * pitch].re), part);
      parts[k] = hn::MulAdd(hn::Broadcast<3>(w), hn::LoadU(d, &column[3 * pitch].re), part);
    }
    for (std::size_t k = 1; k < vectors_per_tile; ++k) parts[0] = hn::Add(parts[0], parts[k]);
    return sum_of_blocks(d, parts[0]);
  }

  const Insertion& insertion_;
  Weights weights_;
  /// For a Sample, and for one that is to be conjugated.
  alignas(16) std::array<float, 8> factors_{};
  alignas(64) float tile_weights_[16 * chunk]{};
  alignas(64) int offset_[chunk]{};
  alignas(64) int slot_[chunk]{};
  alignas(64) int mirrored_[chunk]{};
  alignas(64) float x_[chunk]{};
  alignas(64) float y_[chunk]{};
  /// For a flat view, one minus its square.
  alignas(64) float height_[chunk]{};
  alignas(64) float sample_x_[chunk]{};
  alignas(64) float sample_y_[chunk]{};
};

#endif

template <class Weights>
struct BlobMethod {
  float radius;
  int pitch;
  Gatherer<Weights> gatherer;
  VoxelList voxels{};

  void add(const SliceAxes& view, const Surface& surface, const Cut& cut, const Index3& origin,
           Sample* sums) {
    const int count = voxels.fill(Columns<brick_edge>(cut, origin, view.radius));
    gatherer.gather(view, BlobFrame(view, surface, radius, pitch), origin, voxels.data(), count,
                    sums);
  }
};

template <class Weights>
void insert(const Insertion& insertion, float radius, const Weights& weights,
            const runtime::Team& team) {
  BlobMethod<Weights> method{radius, insertion.layout.pitch, {insertion, weights}};
  insert_by_bricks<0>(insertion, radius, method, team);
}

}  // namespace

void dynamic_kernel(const Insertion& insertion, const BlobPolynomial& blob,
                    const runtime::Team& team) {
  if (blob.is_root) {
    insert(insertion, blob.radius, RootWeights(blob), team);
  } else {
    insert(insertion, blob.radius, SeriesWeights{blob}, team);
  }
}

void lookup_kernel(const Insertion& insertion, float radius, const float* table,
                   const runtime::Team& team) {
  insert(insertion, radius, TableWeights{table}, team);
}

}  // namespace asterism::fourier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::fourier {

HWY_EXPORT(dynamic_kernel);
HWY_EXPORT(lookup_kernel);

void insert_blob_dynamic(const Insertion& insertion, const BlobPolynomial& blob,
                         const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(dynamic_kernel)(insertion, blob, team);
}

void insert_blob_lookup(const Insertion& insertion, float radius, const float* table,
                        const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(lookup_kernel)(insertion, radius, table, team);
}

}  // namespace asterism::fourier
#endif
