// The usual insertion on a GPU: flat views on square grids, 4 x 4 samples for a voxel, and a blob
// that is the square of a polynomial. Its loads and its instructions both nearly bound it.

#include <array>

#include "codelets/fourier/insertion/octant_loop.cuh"

namespace asterism::fourier {
namespace {

using namespace octants;

constexpr int degree = BlobPolynomial::root_terms - 1;
constexpr int loads_in_flight = 4;

/// The blob as scale · (z⁷ + terms[0] z⁶ + ... + terms[6])², with z = t + shift.
struct ShiftedRoot {
  float shift;
  float scale;
  float terms[degree];

  ShiftedRoot(const BlobPolynomial& blob, double its_shift)
      : shift(static_cast<float>(its_shift)), scale(blob.coefficients[0] * blob.coefficients[0]) {
    std::array<double, degree + 1> c{};
    for (int i = 0; i <= degree; ++i) c[i] = 1.0 * blob.coefficients[i] / blob.coefficients[0];
    for (int last = degree; last > 0; --last) {
      for (int i = 1; i <= last; ++i) c[i] -= shift * c[i - 1];
    }
    for (int i = 0; i < degree; ++i) terms[i] = static_cast<float>(c[i + 1]);
  }
};

/// samples + count in one instruction, where the compiler takes up to five.
__device__ const Sample* advanced(const Sample* samples, int count) {
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(samples) : "r"(count), "n"(sizeof(Sample)));
  return samples;
}

/// A coordinate of a spectrum, split without the slow conversion unit. For sizes below 2^22.
struct SamplePlace {
  static constexpr float no_fraction_bits = 12582912.0F;
  static constexpr unsigned bits_of_zero = 0x4b400000U;

  /// bits_of_zero plus the number of the sample below.
  unsigned bits;
  float fraction;

  __device__ explicit SamplePlace(float place) {
    const float floored = __fadd_rd(place, no_fraction_bits);
    bits = __float_as_uint(floored);
    fraction = place - (floored - no_fraction_bits);
  }
};

/// A coordinate as a function of a voxel's number in the octant, whose bits need no shifting.
struct Coordinate {
  float first;
  Vec3 steps;

  __device__ Coordinate(const Vec3& axis, const Vec3& origin)
      : first(dot(axis, origin)), steps{axis.x, axis.y / edge, axis.z / (edge * edge)} {}

  __device__ float at(const Vec3& bits) const {
    return fmaf(steps.x, bits.x, fmaf(steps.y, bits.y, fmaf(steps.z, bits.z, first)));
  }
};

/// The Columns of a plane through an octant that lies wholly within the view's radius.
class InnerColumns {
 public:
  __device__ InnerColumns(const Vec3& normal, float height, float reach) {
    const AxisOrder order(normal);
    const Vec3 g = order(normal);
    const float inverse = __fdividef(-1, g.z);
    strides_ = order(Index3{1, edge, edge * edge});
    middle_ = {g.x * inverse, g.y * inverse, height * inverse};
    half_length_ = reach * fabsf(inverse);
  }

  __device__ int stride() const { return strides_.z; }

  __device__ Columns<edge>::Run run(int column) const {
    const Index3 foot = voxel_of<edge>(column);
    const Vec3 place = converted<float>(foot);
    const float middle = middle_.z + middle_.x * place.x + middle_.y * place.y;
    const int first = max(__float2int_ru(middle - half_length_), 0);
    const int end = min(__float2int_ru(middle + half_length_), edge);
    return {dot(strides_, Index3{foot.x, foot.y, first}), max(end - first, 0)};
  }

 private:
  Index3 strides_;
  Vec3 middle_;
  float half_length_;
};

/// `is_depressed` promises that terms[0] is zero, which saves an addition for each sample.
template <bool is_depressed>
struct PlainBlobMethod {
  static constexpr bool is_flat = true;

  float reach;
  ShiftedRoot root;
  float per_reach = 1 / reach;

  /// Loads only a sample that counts, because the cache's rate bounds the kernel. `term` keeps its
  /// value otherwise, or the compiler would give each load registers of its own.
  __device__ void add_sample(float z, const Sample* sample, float4& term, Sample& sum) const {
    asm("{.reg .pred p; setp.gt.ftz.f32 p, %4, %5; @p ld.global.nc.v4.f32 {%0, %1, %2, %3}, [%6];}"
        : "+f"(term.x), "+f"(term.y), "+f"(term.z), "+f"(term.w)
        : "f"(z), "f"(root.shift), "l"(sample));
    float value = fmaf(is_depressed ? z : z + root.terms[0], z, root.terms[1]);
#pragma unroll
    for (int k = 2; k < degree; ++k) value = fmaf(value, z, root.terms[k]);
    // In C++ the compiler would select a weight of zero, which is one instruction more.
    asm("{.reg .pred p; setp.gt.ftz.f32 p, %3, %4;"
        "@p fma.rn.ftz.f32 %0, %6, %5, %0; @p fma.rn.ftz.f32 %1, %7, %5, %1;"
        "@p fma.rn.ftz.f32 %2, %8, %5, %2;}"
        : "+f"(sum.re), "+f"(sum.im), "+f"(sum.weight)
        : "f"(z), "f"(root.shift), "f"(value * value), "f"(term.x), "f"(term.y), "f"(term.z));
  }

  /// From the samples around (u, v), which are `step` blob radii apart. `top` is z right there.
  __device__ Sample gather(const Sample* centre, int pitch, float u, float v, float step, float top,
                           float4 (&terms)[loads_in_flight]) const {
    const SamplePlace row(u);
    const SamplePlace column(v);
    const auto first = static_cast<int>((row.bits - (SamplePlace::bits_of_zero + 1)) * pitch +
                                        column.bits - (SamplePlace::bits_of_zero + 1));
    const Sample* const samples = advanced(centre, first);
    const float x = row.fraction * step;
    const float y = column.fraction * step;
    const float xs[] = {x + step, x, x - step, x - 2 * step};
    const float ys[] = {y + step, y, y - step, y - 2 * step};
    float rooms[4];
    int loads = 0;
    Sample sum{};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      rooms[i] = fmaf(-xs[i], xs[i], top);
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        if (i % 3 != 0 || j % 3 != 0)
          add_sample(fmaf(-ys[j], ys[j], rooms[i]), advanced(samples, i * pitch) + j,
                     terms[loads++ % loads_in_flight], sum);
      }
    }
    // Opposite corners are further apart than the blob is wide, so only the nearer can count.
#pragma unroll
    for (int j = 0; j < 4; j += 3) {
      const float upper = fmaf(-ys[j], ys[j], rooms[0]);
      const float lower = fmaf(-ys[3 - j], ys[3 - j], rooms[3]);
      add_sample(fmaxf(upper, lower), advanced(samples, upper > lower ? j : 3 * pitch + 3 - j),
                 terms[loads++ % loads_in_flight], sum);
    }
    return sum;
  }

  __device__ void add(const Insertion& insertion, const SliceAxes& view, const Surface& surface,
                      const Index3& origin, int lane, Octant& octant) const {
    const int pitch = insertion.layout.pitch;
    const Sample* centre = insertion.layout.centre(insertion.spectra, view.spectrum);
    const Vec3 corner = converted<float>(origin);
    const Coordinate u(view.to_u, corner);
    const Coordinate v(view.to_v, corner);
    const Coordinate height(per_reach * surface.normal, corner);
    const float step = view.uu * per_reach;

    constexpr Vec3 middle{edge / 2, edge * edge / 2, voxels / 2};
    const float middle_u = u.at(middle);
    const float middle_v = middle_u < 0 ? -v.at(middle) : v.at(middle);
    prefetch_around(centre, floor_of(fabsf(middle_u) - 1) * pitch + floor_of(middle_v - 1), pitch,
                    lane);

    const Vec3 far{corner.x + edge, fmaxf(-corner.y, corner.y + edge),
                   fmaxf(-corner.z, corner.z + edge)};
    const int count =
        dot(far, far) < view.radius * view.radius
            ? list_voxels(InnerColumns(surface.normal, height.first * reach, reach), lane, octant)
            : list_voxels(
                  Columns<edge>(cut_cube<edge>(surface, origin, reach), origin, view.radius), lane,
                  octant);

    float4 terms[loads_in_flight]{};
    for (int i = lane; i < count; i += warp_size) {
      const int voxel = octant.list[i];
      const Vec3 bits = converted<float>(
          Index3{voxel & edge - 1, voxel & edge * (edge - 1), voxel & edge * edge * (edge - 1)});
      const float signed_u = u.at(bits);
      const float side = copysignf(1, signed_u);
      const float h = height.at(bits);
      const Sample sum = gather(centre, pitch, fabsf(signed_u), side * v.at(bits), step,
                                fmaf(-h, h, 1 + root.shift), terms);
      octant.add(voxel, {root.scale * sum.re, root.scale * side * sum.im, root.scale * sum.weight});
    }
  }
};

}  // namespace

void insert_plain_blob(const Insertion& insertion, const BlobPolynomial& blob,
                       runtime::CudaWorker& worker) {
  // This shift cancels the second term. A large one would cost precision.
  const double shift = 1.0 * blob.coefficients[1] / blob.coefficients[0] / degree;
  if (std::abs(shift) > 0.5)
    return launch(insertion, PlainBlobMethod<false>{blob.radius, {blob, 0}}, worker);
  launch(insertion, PlainBlobMethod<true>{blob.radius, {blob, shift}}, worker);
}

}  // namespace asterism::fourier
