// The transform on a GPU, in two passes of 1-D FFTs. Rows of padding are not transformed, nor are
// columns beyond the cutoff, and two rows go through the first pass as one complex line.

#include <algorithm>

#include "codelets/fourier/spectra/transform.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::fourier {
namespace {

constexpr int threads = 256;
constexpr int tile = 32;

/// Some images of a batch on their way through the scratch.
struct ImageChunk {
  int first;
  int pairs;
  int kept_columns;
  /// As [image][pair of rows][x or u] and [image][u][y or v], with lines of the padded box.
  cufftComplex* rows;
  cufftComplex* columns;
};

/// The pixel that lies at this place of a padded line; negative in the padding.
__device__ int pixel_at(const Transform& t, int place) {
  const int origin = t.box / 2;
  return place + origin - (place < t.box - origin ? 0 : t.padded_box);
}

__global__ void pad_kernel(const __grid_constant__ Transform t, ImageChunk chunk) {
  const int image = chunk.first + static_cast<int>(blockIdx.y);
  const auto pair = static_cast<int>(blockIdx.x * blockDim.y + threadIdx.y);
  if (pair >= chunk.pairs) return;
  const float* row = t.images + (static_cast<std::size_t>(image) * t.box + 2 * pair) * t.box;
  const float background = t.filters[image * t.spectra_per_image].background;
  const bool has_second = 2 * pair + 1 < t.box;
  cufftComplex* line = chunk.rows + (blockIdx.y * chunk.pairs + pair) * t.padded_box;
#pragma unroll 4
  for (auto place = static_cast<int>(threadIdx.x); place < t.padded_box; place += tile) {
    const int x = pixel_at(t, place);
    line[place] = {x >= 0 ? __ldcs(row + x) - background : 0,
                   x >= 0 && has_second ? __ldcs(row + t.box + x) - background : 0};
  }
}

/// Takes the two rows' transforms apart, and stores them as padded columns.
__global__ void transpose_kernel(const __grid_constant__ Transform t, ImageChunk chunk) {
  __shared__ cufftComplex values[tile][tile + 1];
  const auto first_u = static_cast<int>(blockIdx.x) * tile;
  const auto first_y = static_cast<int>(blockIdx.y) * tile;
  const auto across = static_cast<int>(threadIdx.x);
#pragma unroll
  for (auto down = static_cast<int>(threadIdx.y); down < tile; down += threads / tile) {
    const int u = first_u + across;
    const int y = first_y + down < t.padded_box ? pixel_at(t, first_y + down) : -1;
    cufftComplex value{};
    if (u < chunk.kept_columns && y >= 0) {
      const cufftComplex* line = chunk.rows + (blockIdx.z * chunk.pairs + y / 2) * t.padded_box;
      const cufftComplex a = line[u];
      const cufftComplex b = line[wrapped(-u, t.padded_box)];
      value = y % 2 == 0 ? cufftComplex{(a.x + b.x) / 2, (a.y - b.y) / 2}
                         : cufftComplex{(a.y + b.y) / 2, (b.x - a.x) / 2};
    }
    values[down][across] = value;
  }
  __syncthreads();
#pragma unroll
  for (auto down = static_cast<int>(threadIdx.y); down < tile; down += threads / tile) {
    if (first_u + down >= chunk.kept_columns || first_y + across >= t.padded_box) return;
    chunk.columns[(blockIdx.z * chunk.kept_columns + first_u + down) * t.padded_box + first_y +
                  across] = values[across][down];
  }
}

/// A warp takes a row of the spectrum, so that the filter's terms in u are worked out once.
template <Formula formula>
__global__ void filter_kernel(const __grid_constant__ Transform t, ImageChunk chunk) {
  const auto row = static_cast<int>(blockIdx.x * blockDim.y + threadIdx.y);
  if (row >= t.layout.rows) return;
  const int u = row + t.layout.first_u;
  const int side = u < 0 ? -1 : 1;
  const std::size_t spectrum =
      static_cast<std::size_t>(chunk.first) * t.spectra_per_image + blockIdx.y;
  const Filter filter = t.filters[spectrum];
  const cufftComplex* transformed =
      chunk.columns + (blockIdx.y / t.spectra_per_image * chunk.kept_columns + side * u) *
                          static_cast<std::size_t>(t.padded_box);
  auto* samples =
      reinterpret_cast<float4*>(t.spectra + spectrum * t.layout.size() + row * t.layout.pitch);
  const int highest = abs(u) <= t.highest() ? t.highest() : -1;
#pragma unroll 2
  for (auto column = static_cast<int>(threadIdx.x); column < t.layout.pitch; column += tile) {
    const int v = column + t.layout.first_v;
    const auto x = static_cast<float>(u);
    const auto y = static_cast<float>(v);
    Sample sample{};
    if (abs(v) <= highest && quadratic_form(filter.metric, x, y) <= filter.cutoff) {
      const cufftComplex value = __ldg(transformed + wrapped(side * v, t.padded_box));
      sample = filtered<formula>(filter, x, y, value.x, static_cast<float>(side) * value.y);
    }
    // Streamed past the cache, which the scratch should keep.
    __stcs(samples + column, float4{sample.re, sample.im, sample.weight, 0});
  }
}

}  // namespace

void transform_images(const Transform& t, runtime::CudaWorker& worker) {
  ImageChunk chunk{0, divide_up(t.box, 2), t.highest() + 1};
  const auto image_size = static_cast<std::size_t>(chunk.pairs + chunk.kept_columns) * t.padded_box;
  // Always the same count, stale images and all, so that two plans serve the whole run.
  const int most = std::clamp(
      static_cast<int>(runtime::CudaWorker::workspace_budget / (image_size * sizeof(cufftComplex))),
      1, 1024);
  chunk.rows = worker.workspace<cufftComplex>(most * image_size);
  chunk.columns = chunk.rows + most * chunk.pairs * t.padded_box;
  auto* kernel = filter_kernel<Formula::plain>;
  if (t.formula == Formula::special) kernel = filter_kernel<Formula::special>;
  if (t.formula == Formula::ewald) kernel = filter_kernel<Formula::ewald>;
  constexpr int lines = threads / tile;
  const dim3 block(tile, lines);
  for (; chunk.first < t.count; chunk.first += most) {
    const int count = std::min(most, t.count - chunk.first);
    pad_kernel<<<dim3(divide_up(chunk.pairs, lines), count), block, 0, worker.stream()>>>(t, chunk);
    worker.transform(chunk.rows, 1, t.padded_box, most * chunk.pairs, CUFFT_FORWARD);
    const dim3 tiles(divide_up(chunk.kept_columns, tile), divide_up(t.padded_box, tile), count);
    transpose_kernel<<<tiles, block, 0, worker.stream()>>>(t, chunk);
    worker.transform(chunk.columns, 1, t.padded_box, most * chunk.kept_columns, CUFFT_FORWARD);
    const dim3 rows(divide_up(t.layout.rows, lines), count * t.spectra_per_image);
    kernel<<<rows, block, 0, worker.stream()>>>(t, chunk);
  }
  runtime::check_cuda(cudaGetLastError(), "transforming images");
}

}  // namespace asterism::fourier
