// Insertion on a GPU. One warp owns an octant of a brick in shared memory and goes through the
// views that cut it, so the inner loops need no barrier across warps and no global atomics.

#include <cstdint>

#include "codelets/fourier/insertion/footprint.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::fourier {
namespace {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffffU;
// The most warps that leave a thread the 80 registers which the blob needs.
constexpr int warps_per_block = 2;
constexpr int blocks_per_sm = 12;
constexpr int edge = brick_edge / 2;
constexpr int voxels = edge * edge * edge;

/// What one warp keeps in shared memory.
struct Octant {
  float re[voxels];
  float im[voxels];
  float weight[voxels];
  std::uint16_t list[voxels];

  // Spreads columns along y and z over the banks.
  __device__ static int slot(int voxel) { return voxel ^ ((voxel >> 5) * 5 & 31); }

  __device__ void add(int voxel, const Sample& sample) {
    const int i = slot(voxel);
    re[i] += sample.re;
    im[i] += sample.im;
    weight[i] += sample.weight;
  }
};

__device__ Sample load(const Sample* sample) {
  const float4 value = __ldg(reinterpret_cast<const float4*>(sample));
  return {value.x, value.y, value.z, 0};
}

/// Packs the voxels of all 64 columns into the octant's list, so that no lane idles in the gather.
__device__ int list_voxels(const Columns<edge>& columns, int lane, Octant& octant) {
  const Columns<edge>::Run runs[] = {columns.run(2 * lane), columns.run(2 * lane + 1)};
  const int own = runs[0].count + runs[1].count;
  int end = own;
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const int before = __shfl_up_sync(whole_warp, end, distance);
    if (lane >= distance) end += before;
  }
  std::uint16_t* first = octant.list + end - own;
  std::uint16_t* second = first + runs[0].count;
#pragma unroll
  for (int i = 0; i < edge; ++i) {
    const int step = i * columns.stride();
    if (i < runs[0].count) first[i] = static_cast<std::uint16_t>(runs[0].first + step);
    if (i < runs[1].count) second[i] = static_cast<std::uint16_t>(runs[1].first + step);
  }
  __syncwarp();
  return __shfl_sync(whole_warp, end, warp_size - 1);
}

/// Leaves `value` as it was unless t > 0. In C++ the compiler would clear it first and work out the
/// address anew each time, which makes a fifth of the loop.
template <int step>
__device__ void load_if_positive(float t, const Sample* row, Sample& value) {
  asm("{.reg .pred p; setp.gt.f32 p, %4, 0f00000000;"
      "@p ld.global.nc.v4.f32 {%0, %1, %2, %3}, [%5 + %6];}"
      : "+f"(value.re), "+f"(value.im), "+f"(value.weight), "+f"(value.unused)
      : "f"(t), "l"(row), "n"(step * sizeof(Sample)));
}

/// The usual case, unrolled: a flat view on a square grid, 4 x 4 samples, and a root polynomial.
struct PlainGather {
  static constexpr bool is_flat = true;
  /// Samples in flight. Those that are not loaded keep old values, and get no weight.
  struct Registers {
    Sample row[4];
  };

  float root[BlobPolynomial::root_terms];

  __device__ Sample operator()(const BlobFrame& frame, const Stencil& stencil, const Sample* centre,
                               Registers& registers) const {
    float y_squared[4];
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      const float y = stencil.y - frame.uu * static_cast<float>(j);
      y_squared[j] = y * y;
    }
    Sample sum{};
    const Sample* row = centre + stencil.offset;
#pragma unroll
    for (int i = 0; i < 4; ++i, row += frame.pitch) {
      const float x = stencil.x - frame.uu * static_cast<float>(i);
      const float room = (1 - stencil.height * stencil.height) - x * x;
      Sample* samples = registers.row;

      load_if_positive<0>(room - y_squared[0], row, samples[0]);
      load_if_positive<1>(room - y_squared[1], row, samples[1]);
      load_if_positive<2>(room - y_squared[2], row, samples[2]);
      load_if_positive<3>(room - y_squared[3], row, samples[3]);
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        const float t = room - y_squared[j];
        float value = root[0];
#pragma unroll
        for (int k = 1; k < BlobPolynomial::root_terms; ++k) value = value * t + root[k];
        add_scaled(sum, samples[j], t > 0 ? value * value : 0.0F);
      }
    }
    sum.im *= stencil.side;
    return sum;
  }
};

struct GeneralGather {
  static constexpr bool is_flat = false;
  struct Registers {};

  BlobPolynomial blob;
  int width;

  __device__ Sample operator()(const BlobFrame& frame, const Stencil& stencil, const Sample* centre,
                               Registers& /*registers*/) const {
    return gather_blob(frame, stencil, centre, width, blob);
  }
};

/// Asks for the samples around the octant's middle, which then arrive while its voxels are listed.
__device__ void prefetch_samples(const BlobFrame& frame, const Sample* centre, const Index3& origin,
                                 int lane) {
  constexpr int rows = 13;
  const Stencil middle =
      frame.stencil(converted<float>(origin + Index3{edge / 2, edge / 2, edge / 2}));
  const Sample* line = centre + (middle.offset + (lane / 2 - 5) * frame.pitch + (lane % 2 * 8 - 2));
  if (lane < 2 * rows) asm volatile("prefetch.global.L2 [%0];" ::"l"(line));
}

template <class Gather>
struct BlobMethod {
  float reach;
  Gather gather;

  __device__ void add(const Insertion& insertion, const SliceAxes& view, Surface surface,
                      const Index3& origin, int lane, Octant& octant) const {
    if (Gather::is_flat) surface.curvature = 0;
    const BlobFrame frame(view, surface, reach, insertion.layout.pitch);
    const Sample* own = insertion.layout.centre(insertion.spectra, view.spectrum);
    const Sample* mirror = insertion.layout.centre(insertion.spectra, view.mirror);
    prefetch_samples(frame, own, origin, lane);
    const Columns<edge> columns(cut_cube<edge>(surface, origin, reach), origin, view.radius);
    const int count = list_voxels(columns, lane, octant);
    typename Gather::Registers registers{};
    for (int i = lane; i < count; i += warp_size) {
      const int voxel = octant.list[i];
      const Stencil stencil = frame.stencil(converted<float>(origin + voxel_of<edge>(voxel)));
      octant.add(voxel, gather(frame, stencil, Gather::is_flat || stencil.side > 0 ? own : mirror,
                               registers));
    }
  }
};

struct TrilinearMethod {
  float reach = trilinear_reach;

  __device__ static void spread(const Sample& sample, const Vec3& place, Octant& octant) {
    const Index3 cell{floor_of(place.x), floor_of(place.y), floor_of(place.z)};
    const Vec3 far = place + -1.0F * converted<float>(cell);
#pragma unroll
    for (int corner = 0; corner < 8; ++corner) {
      const Index3 step = voxel_of<2>(corner);
      const Index3 voxel = cell + step;
      if (static_cast<unsigned>(voxel.x | voxel.y | voxel.z) >= edge) continue;
      const float weight = (step.x != 0 ? far.x : 1 - far.x) * (step.y != 0 ? far.y : 1 - far.y) *
                           (step.z != 0 ? far.z : 1 - far.z);
      // Neighbouring samples, in other lanes, may share this voxel.
      const int i = Octant::slot(voxel.x + edge * (voxel.y + edge * voxel.z));
      atomicAdd(&octant.re[i], weight * sample.re);
      atomicAdd(&octant.im[i], weight * sample.im);
      atomicAdd(&octant.weight[i], weight * sample.weight);
    }
  }

  __device__ void add(const Insertion& insertion, const SliceAxes& view, const Surface& surface,
                      const Index3& origin, int lane, Octant& octant) const {
    const SpectrumLayout& layout = insertion.layout;
    const SampleBox<edge> box(view, origin, layout.extent);
    for (int i = lane; i < box.rows * box.columns; i += warp_size) {
      const int u = box.first_u + i / box.columns;
      const int v = box.first_v + i % box.columns;
      const Vec3 place = place_sample(view, surface, converted<float>(origin), u, v);
      if (!borders_cube<edge>(place)) continue;
      const int side = u < 0 ? -1 : 1;
      Sample sample = load(layout.centre(insertion.spectra, u < 0 ? view.mirror : view.spectrum) +
                           side * (u * layout.pitch + v));
      sample.im *= static_cast<float>(side);
      spread(sample, place, octant);
    }
  }
};

struct NearestMethod {
  float reach = nearest_reach;

  __device__ void add(const Insertion& insertion, const SliceAxes& view, const Surface& /*surface*/,
                      const Index3& origin, int lane, Octant& octant) const {
    const NearestColumns<edge> columns(view, origin, insertion.layout.pitch);
    const Sample* centre = insertion.layout.centre(insertion.spectra, view.spectrum);
    for (int column = lane; column < edge * edge; column += warp_size) {
      const NearestColumns<edge>::Match match = columns.match(column);
      if (match.voxel < 0) continue;
      Sample sample = load(centre + match.offset);
      sample.im *= match.side;
      octant.add(match.voxel, sample);
    }
  }
};

// Atomic only because the parts of a central brick end at any time.
__device__ void add_to_brick(const Octant& octant, const Index3& corner, int lane, Brick& brick) {
  for (int voxel = lane; voxel < voxels; voxel += warp_size) {
    const int from = Octant::slot(voxel);
    if (octant.weight[from] == 0 && octant.re[from] == 0 && octant.im[from] == 0) continue;
    const int to =
        dot(corner + voxel_of<edge>(voxel), Index3{1, brick_edge, brick_edge * brick_edge});
    atomicAdd(&brick.re[to], octant.re[from]);
    atomicAdd(&brick.im[to], octant.im[from]);
    atomicAdd(&brick.weight[to], octant.weight[from]);
  }
}

template <class Method>
__global__ void __launch_bounds__(warps_per_block* warp_size, blocks_per_sm)
    insert_kernel(const __grid_constant__ Insertion insertion,
                  const __grid_constant__ Method method) {
  __shared__ Octant octants[warps_per_block];
  const int lane = static_cast<int>(threadIdx.x);
  const unsigned warp = blockIdx.x * warps_per_block + threadIdx.y;
  Octant& octant = octants[threadIdx.y];
  const BrickPart share = insertion.shares[warp / 8];
  const Index3 corner = edge * voxel_of<2>(static_cast<int>(warp % 8));
  const Index3 origin = share.origin + corner;

  for (int i = lane; i < voxels; i += warp_size) octant.re[i] = octant.im[i] = octant.weight[i] = 0;
  __syncwarp();

  const int end = insertion.view_count * (share.part + 1) / share.parts;
  for (int first = insertion.view_count * share.part / share.parts; first < end;
       first += warp_size) {
    const bool hit =
        first + lane < end &&
        touches_cube<edge>(cut_cube<edge>(insertion.surfaces[first + lane], origin, method.reach));
    for (unsigned hits = __ballot_sync(whole_warp, hit); hits != 0; hits &= hits - 1) {
      const int view = first + __ffs(static_cast<int>(hits)) - 1;
      const Surface surface = insertion.surfaces[view];
      method.add(insertion, insertion.views[view], surface, origin, lane, octant);
      __syncwarp();
    }
  }
  add_to_brick(octant, corner, lane, insertion.bricks[share.brick]);
}

template <class Method>
void launch(const Insertion& insertion, const Method& method, runtime::CudaWorker& worker) {
  const auto blocks = static_cast<unsigned>(insertion.share_count * 8 / warps_per_block);
  insert_kernel<<<blocks, dim3(warp_size, warps_per_block), 0, worker.stream()>>>(insertion,
                                                                                  method);
  runtime::check_cuda(cudaGetLastError(), "inserting images");
}

}  // namespace

void insert_blob(const Insertion& insertion, const BlobPolynomial& blob, bool is_plain,
                 runtime::CudaWorker& worker) {
  if (is_plain && blob.is_root) {
    PlainGather gather{};
    for (int i = 0; i < BlobPolynomial::root_terms; ++i) gather.root[i] = blob.coefficients[i];
    launch(insertion, BlobMethod<PlainGather>{blob.radius, gather}, worker);
  } else {
    launch(insertion, BlobMethod<GeneralGather>{blob.radius, {blob, insertion.layout.stencil}},
           worker);
  }
}

void insert_trilinear(const Insertion& insertion, runtime::CudaWorker& worker) {
  launch(insertion, TrilinearMethod(), worker);
}

void insert_nearest(const Insertion& insertion, runtime::CudaWorker& worker) {
  launch(insertion, NearestMethod(), worker);
}

}  // namespace asterism::fourier
