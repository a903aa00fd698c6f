#include "codelets/fourier/insertion/octant_loop.cuh"

namespace asterism::fourier {
namespace {

using namespace octants;

__device__ Sample load(const Sample* sample) {
  const float4 value = __ldg(reinterpret_cast<const float4*>(sample));
  return {value.x, value.y, value.z, 0};
}

/// Any blob, on any grid and surface.
struct BlobMethod {
  static constexpr bool is_flat = false;

  float reach;
  BlobPolynomial blob;

  __device__ void add(const Insertion& insertion, const SliceAxes& view, const Surface& surface,
                      const Index3& origin, int lane, Octant& octant) const {
    const BlobFrame frame(view, surface, reach, insertion.layout.pitch);
    const Sample* own = insertion.layout.centre(insertion.spectra, view.spectrum);
    const Sample* mirror = insertion.layout.centre(insertion.spectra, view.mirror);
    const Stencil middle =
        frame.stencil(converted<float>(origin + Index3{edge / 2, edge / 2, edge / 2}));
    prefetch_around(own, middle.offset, frame.pitch, lane);
    const Columns<edge> columns(cut_cube<edge>(surface, origin, reach), origin, view.radius);
    const int count = list_voxels(columns, lane, octant);
    for (int i = lane; i < count; i += warp_size) {
      const int voxel = octant.list[i];
      const Stencil stencil = frame.stencil(converted<float>(origin + voxel_of<edge>(voxel)));
      octant.add(voxel, gather_blob(frame, stencil, stencil.side > 0 ? own : mirror,
                                    insertion.layout.stencil, blob));
    }
  }
};

struct TrilinearMethod {
  static constexpr bool is_flat = false;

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
  static constexpr bool is_flat = false;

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

}  // namespace

void insert_blob(const Insertion& insertion, const BlobPolynomial& blob, bool is_plain,
                 runtime::CudaWorker& worker) {
  if (is_plain && blob.is_root) return insert_plain_blob(insertion, blob, worker);
  launch(insertion, BlobMethod{blob.radius, blob}, worker);
}

void insert_trilinear(const Insertion& insertion, runtime::CudaWorker& worker) {
  launch(insertion, TrilinearMethod(), worker);
}

void insert_nearest(const Insertion& insertion, runtime::CudaWorker& worker) {
  launch(insertion, NearestMethod(), worker);
}

}  // namespace asterism::fourier
