// Blob insertion on the CPU. Each voxel near a view gathers 4 x 4 samples at a time: a vector's
// 128-bit blocks run along v and the four lanes of a block along u.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/fourier/insert_blob_cpu.cpp"
#include <hwy/foreach_target.h>

#include <array>
#include <cstdint>
#include <memory>

#include "codelets/fourier/brick_loop-inl.hpp"
#include "codelets/fourier/footprint.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::fourier::HWY_NAMESPACE {
namespace {

using Floats = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Floats>;
constexpr Floats d;

// The three ways to a weight. Each is right for t > 0 and harmless elsewhere.

struct RootWeights {
  std::array<Vector, BlobPolynomial::root_terms> coefficients;

  explicit RootWeights(const BlobPolynomial& blob) {
    for (std::size_t i = 0; i < coefficients.size(); ++i) {
      coefficients[i] = hn::Set(d, blob.coefficients[i]);
    }
  }

  HWY_INLINE Vector operator()(Vector t) const {
    Vector root = coefficients[0];
    for (std::size_t i = 1; i < coefficients.size(); ++i)
      root = hn::MulAdd(root, t, coefficients[i]);
    return hn::Mul(root, root);
  }
};

struct SeriesWeights {
  const BlobPolynomial& blob;

  HWY_INLINE Vector operator()(Vector t) const {
    t = hn::Max(t, hn::Zero(d));
    Vector sum = hn::Set(d, blob.coefficients[0]);
    for (int i = 1; i < blob.terms; ++i) sum = hn::MulAdd(sum, t, hn::Set(d, blob.coefficients[i]));
    return sum;
  }
};

struct TableWeights {
  const float* table;

  HWY_INLINE Vector operator()(Vector t) const {
    const Vector steps = hn::Mul(hn::Max(t, hn::Zero(d)), hn::Set(d, Blob::table_size - 1.0F));
    return hn::GatherIndex(d, table, hn::NearestInt(steps));
  }
};

/// The voxels of a brick that a view may reach.
class VoxelList {
 public:
  int fill(const Columns<brick_edge>& columns) {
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
    for (int column = 0; column < column_count; ++column) {
      const auto first = hn::Set(words, static_cast<std::uint16_t>(firsts_[column]));
      for (std::size_t i = 0; i < brick_edge; i += hn::Lanes(words)) {
        const auto steps = hn::Iota(words, static_cast<std::uint16_t>(i));
        hn::StoreU(hn::Add(first, hn::Mul(steps, stride)), words, end + i);
      }
      end += counts_[column];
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

  void gather(const View& view, const BlobFrame& frame, const Index3& origin,
              const std::uint16_t* voxels, int count, Sample* sums) {
    const auto weight_at = [&](float t) { return hn::GetLane(weights_(hn::Set(d, t))); };
    for (int i = 0; i < count; ++i) {
      const Stencil stencil =
          frame.stencil(converted<float>(origin + voxel_of<brick_edge>(voxels[i])));
      const Sample* centre = insertion_.layout.centre(
          insertion_.spectra, stencil.side > 0 ? view.spectrum : view.mirror);
      add_scaled(sums[voxels[i]],
                 gather_blob(frame, stencil, centre, insertion_.layout.stencil, weight_at), 1);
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

template <class D>
HWY_INLINE hn::Vec<hn::Full128<float> > sum_of_blocks(D /*tag*/, hn::Vec<D> v) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    return v;
  } else {
    const hn::Half<D> half;
    return sum_of_blocks(half, hn::Add(hn::LowerHalf(half, v), hn::UpperHalf(half, v)));
  }
}

/// Works through the voxels a chunk at a time, in three short loops. Their dependency chains
/// overlap better than one long loop's, and the samples arrive while the weights are computed.
template <class Weights>
class Gatherer {
 public:
  Gatherer(const Insertion& insertion, const Weights& weights)
      : insertion_(insertion), weights_(weights) {}

  void gather(const View& view, const BlobFrame& frame, const Index3& origin,
              const std::uint16_t* voxels, int count, Sample* sums) {
    const SpectrumLayout& layout = insertion_.layout;
    const Sample* centre = layout.centre(insertion_.spectra, view.spectrum);
    const auto to_mirror =
        static_cast<int>(layout.centre(insertion_.spectra, view.mirror) - centre);
    for (int first = 0; first < count; first += chunk) {
      const int size = std::min(chunk, count - first);
      locate(frame, origin, to_mirror, voxels + first, size);
      for (int u = 0; u < layout.stencil; u += 4) {
        for (int v = 0; v < layout.stencil; v += 4) {
          const Sample* tile = centre + u * layout.pitch + v;
          if (frame.curvature == 0) {
            weigh<false>(frame, u, v, tile, size);
          } else {
            weigh<true>(frame, u, v, tile, size);
          }
          accumulate(tile, voxels + first, size, sums);
        }
      }
    }
  }

 private:
  static constexpr int chunk = 128;

  void locate(const BlobFrame frame, const Index3 origin, int to_mirror,
              const std::uint16_t* voxels, int size) {
    // Whole vectors: the list has room, and what lies past its end is not used.
    size = divide_up(size, brick_edge) * brick_edge;
#pragma omp simd
    for (int i = 0; i < size; ++i) place(frame, origin, to_mirror, voxels[i], i);
  }

  HWY_INLINE void place(const BlobFrame& frame, const Index3& origin, int to_mirror, int voxel,
                        int i) {
    const Stencil stencil = frame.stencil(converted<float>(origin + voxel_of<brick_edge>(voxel)));
    offset_[i] = stencil.offset + (stencil.side < 0 ? to_mirror : 0);
    mirrored_[i] = stencil.side < 0 ? 4 : 0;
    x_[i] = stencil.x;
    y_[i] = stencil.y;
    height_[i] = stencil.height;
    room_[i] = 1 - stencil.height * stencil.height;
    sample_x_[i] = stencil.sample_x;
    sample_y_[i] = stencil.sample_y;
  }

  template <bool curved>
  void weigh(const BlobFrame& frame, int first_u, int first_v, const Sample* tile, int size) {
    std::array<Vector, vectors_per_tile> step_x;
    std::array<Vector, vectors_per_tile> step_y;
    for (std::size_t k = 0; k < vectors_per_tile; ++k) {
      const hn::RebindToSigned<Floats> ints;
      const auto number = hn::Iota(ints, static_cast<int>(k) * lanes);
      const auto u = hn::Add(hn::And(number, hn::Set(ints, 3)), hn::Set(ints, first_u));
      const Vector v = hn::ConvertTo(d, hn::Add(hn::ShiftRight<2>(number), hn::Set(ints, first_v)));
      step_x[k] =
          hn::MulAdd(hn::ConvertTo(d, u), hn::Set(d, frame.uu), hn::Mul(v, hn::Set(d, frame.uv)));
      step_y[k] = hn::Mul(v, hn::Set(d, frame.vv));
    }

    const Weights weight_at = weights_;
    const int pitch = frame.pitch;
    for (int i = 0; i < size; ++i) {
      const Sample* samples = tile + offset_[i];
      for (int row = 0; row < 4; ++row) __builtin_prefetch(samples + row * pitch + row % 2 * 3);
      for (std::size_t k = 0; k < vectors_per_tile; ++k) {
        const Vector x = hn::Sub(hn::Set(d, x_[i]), step_x[k]);
        const Vector y = hn::Sub(hn::Set(d, y_[i]), step_y[k]);
        Vector room = hn::Set(d, room_[i]);
        if constexpr (curved) {
          const Vector sx = hn::Add(hn::Set(d, sample_x_[i]), step_x[k]);
          const Vector sy = hn::Add(hn::Set(d, sample_y_[i]), step_y[k]);
          const Vector z =
              hn::NegMulAdd(hn::Set(d, frame.curvature), hn::MulAdd(sx, sx, hn::Mul(sy, sy)),
                            hn::Set(d, height_[i]));
          room = hn::NegMulAdd(z, z, hn::Set(d, 1.0F));
        }
        const Vector t = hn::NegMulAdd(x, x, hn::NegMulAdd(y, y, room));
        hn::Store(hn::IfThenElseZero(hn::Gt(t, hn::Zero(d)), weight_at(t)), d,
                  tile_weights_[i] + k * lanes);
      }
    }
  }

  void accumulate(const Sample* tile, const std::uint16_t* voxels, int size, Sample* sums) const {
    alignas(16) static constexpr float conjugate[] = {1, 1, 1, 1, 1, -1, 1, 1};
    const hn::Full128<float> quad;
    const std::ptrdiff_t pitch = insertion_.layout.pitch;
    for (int i = 0; i < size; ++i) {
      const Sample* samples = tile + offset_[i];
      std::array<Vector, vectors_per_tile> parts;
      for (std::size_t k = 0; k < vectors_per_tile; ++k) {
        const Vector w = hn::Load(d, tile_weights_[i] + k * lanes);
        const Sample* column = samples + k * blocks;
        Vector part = hn::Mul(hn::Broadcast<0>(w), hn::LoadU(d, &column[0].re));
        part = hn::MulAdd(hn::Broadcast<1>(w), hn::LoadU(d, &column[pitch].re), part);
        part = hn::MulAdd(hn::Broadcast<2>(w), hn::LoadU(d, &column[2 * pitch].re), part);
        parts[k] = hn::MulAdd(hn::Broadcast<3>(w), hn::LoadU(d, &column[3 * pitch].re), part);
      }
      for (std::size_t k = 1; k < vectors_per_tile; ++k) parts[0] = hn::Add(parts[0], parts[k]);
      float* sum = &sums[voxels[i]].re;
      hn::Store(hn::MulAdd(sum_of_blocks(d, parts[0]), hn::Load(quad, conjugate + mirrored_[i]),
                           hn::Load(quad, sum)),
                quad, sum);
    }
  }

  const Insertion& insertion_;
  Weights weights_;
  alignas(64) float tile_weights_[chunk][16];
  alignas(64) int offset_[chunk];
  alignas(64) int mirrored_[chunk];
  alignas(64) float x_[chunk];
  alignas(64) float y_[chunk];
  alignas(64) float height_[chunk];
  alignas(64) float room_[chunk];
  alignas(64) float sample_x_[chunk];
  alignas(64) float sample_y_[chunk];
};

#endif

template <class Weights>
struct BlobMethod {
  float radius;
  int pitch;
  Gatherer<Weights> gatherer;
  VoxelList voxels{};

  void add(const View& view, const Surface& surface, const Cut& cut, const Index3& origin,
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
