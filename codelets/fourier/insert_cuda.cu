// Insertion on a GPU. One warp owns an octant of a brick in shared memory and goes through the
// views that cut it, so the inner loops need no barrier across warps and no global atomics.

#include <cstdint>
#include <cstdlib>

#include "codelets/fourier/footprint.hpp"
#include "runtime/cuda_worker.hpp"

namespace asterism::fourier {
namespace {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffffU;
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

/// The usual case, unrolled: a flat view on a square grid, 4 x 4 samples, and a root polynomial.
template <int mode>
struct PlainGather {
  float root[BlobPolynomial::root_terms];

  __device__ Sample operator()(const BlobFrame& frame, const Stencil& stencil,
                               const Sample* centre) const {
    float room[4];
    float y_squared[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const float x = stencil.x - frame.uu * static_cast<float>(i);
      const float y = stencil.y - frame.uu * static_cast<float>(i);
      room[i] = (1 - stencil.height * stencil.height) - x * x;
      y_squared[i] = y * y;
    }
    Sample sum{};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const Sample* row = centre + (stencil.offset + i * frame.pitch);
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        const float t = room[i] - y_squared[j];
        float value = root[0];
#pragma unroll
        for (int k = 1; k < BlobPolynomial::root_terms; ++k) value = value * t + root[k];
        if constexpr (mode == 0) {
          add_scaled(sum, load(row + j), t > 0 ? value * value : 0.0F);
        } else if constexpr (mode == 1) {
          asm("{.reg .pred p; .reg .f32 a,b,c,d; setp.gt.f32 p, %3, 0f00000000;"
              "@p ld.global.nc.v4.f32 {a,b,c,d}, [%4];"
              "@p fma.rn.f32 %0, a, %5, %0; @p fma.rn.f32 %1, b, %5, %1; @p fma.rn.f32 %2, c, %5, "
              "%2;}"
              : "+f"(sum.re), "+f"(sum.im), "+f"(sum.weight)
              : "f"(t), "l"(row + j), "f"(value * value));
        } else {
          Sample sample{};
          if (t > 0) sample = load(row + j);
          add_scaled(sum, sample, value * value);
        }
      }
    }
    sum.im *= stencil.side;
    return sum;
  }
};

struct GeneralGather {
  BlobPolynomial blob;
  int width;

  __device__ Sample operator()(const BlobFrame& frame, const Stencil& stencil,
                               const Sample* centre) const {
    return gather_blob(frame, stencil, centre, width, blob);
  }
};

template <class Gather>
struct BlobMethod {
  float reach;
  Gather gather;

  __device__ void add(const Insertion& insertion, const View& view, const Surface& surface,
                      const Index3& origin, int lane, Octant& octant) const {
    const Columns<edge> columns(cut_cube<edge>(surface, origin, reach), origin, view.radius);
    const int count = list_voxels(columns, lane, octant);
    const BlobFrame frame(view, surface, reach, insertion.layout.pitch);
    const Sample* own = insertion.layout.centre(insertion.spectra, view.spectrum);
    const Sample* mirror = insertion.layout.centre(insertion.spectra, view.mirror);
    for (int i = lane; i < count; i += warp_size) {
      const int voxel = octant.list[i];
      const Stencil stencil = frame.stencil(converted<float>(origin + voxel_of<edge>(voxel)));
      octant.add(voxel, gather(frame, stencil, stencil.side > 0 ? own : mirror));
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

  __device__ void add(const Insertion& insertion, const View& view, const Surface& surface,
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

  __device__ void add(const Insertion& insertion, const View& view, const Surface& /*surface*/,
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

template <class Method, int warps_per_block, int blocks_per_sm>
__global__ void __launch_bounds__(warps_per_block* warp_size, blocks_per_sm)
    insert_kernel(const __grid_constant__ Insertion insertion,
                  const __grid_constant__ Method method) {
  __shared__ Octant octants[warps_per_block];
  const int lane = static_cast<int>(threadIdx.x);
  const unsigned warp = blockIdx.x * warps_per_block + threadIdx.y;
  Octant& octant = octants[threadIdx.y];
  const Share share = insertion.shares[warp / 8];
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

int knob(const char* name, int fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atoi(text) : fallback;
}

template <int warps_per_block, int blocks_per_sm, class Method>
void launch_as(const Insertion& insertion, const Method& method, runtime::CudaWorker& worker) {
  const auto blocks = static_cast<unsigned>(insertion.share_count * 8 / warps_per_block);
  cudaFuncSetAttribute(insert_kernel<Method, warps_per_block, blocks_per_sm>,
                       cudaFuncAttributePreferredSharedMemoryCarveout, knob("K_CARVE", -1));
  insert_kernel<Method, warps_per_block, blocks_per_sm>
      <<<blocks, dim3(warp_size, warps_per_block), 0, worker.stream()>>>(insertion, method);
  runtime::check_cuda(cudaGetLastError(), "inserting images");
}

template <class Method>
void launch(const Insertion& insertion, const Method& method, runtime::CudaWorker& worker) {
  switch (knob("K_SHAPE", 0)) {
    case 0:
      return launch_as<2, 12>(insertion, method, worker);
    case 1:
      return launch_as<2, 8>(insertion, method, worker);
    case 2:
      return launch_as<1, 24>(insertion, method, worker);
    default:
      return launch_as<4, 6>(insertion, method, worker);
  }
}

template <int mode>
void launch_plain(const Insertion& insertion, const BlobPolynomial& blob,
                  runtime::CudaWorker& worker) {
  PlainGather<mode> gather{};
  for (int i = 0; i < BlobPolynomial::root_terms; ++i) gather.root[i] = blob.coefficients[i];
  launch(insertion, BlobMethod<PlainGather<mode>>{blob.radius, gather}, worker);
}

}  // namespace

void insert_blob(const Insertion& insertion, const BlobPolynomial& blob, bool is_plain,
                 runtime::CudaWorker& worker) {
  if (is_plain && blob.is_root) {
    switch (knob("K_MODE", 0)) {
      case 0:
        return launch_plain<0>(insertion, blob, worker);
      case 1:
        return launch_plain<1>(insertion, blob, worker);
      default:
        return launch_plain<2>(insertion, blob, worker);
    }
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
