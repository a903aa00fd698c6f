#include <algorithm>

#include "codelets/fourier/spectra/transform.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::fourier {
namespace {

constexpr int tile_width = 32;
constexpr int tile_height = 8;

__device__ float padded_pixel(const Transform& t, const float* image, float background, int x,
                              int y) {
  const int origin = t.box / 2;
  const int column = x + origin - (x < t.box - origin ? 0 : t.padded_box);
  const int row = y + origin - (y < t.box - origin ? 0 : t.padded_box);
  const bool inside = column >= 0 && row >= 0 && x < t.padded_box;
  return inside ? image[row * t.box + column] - background : 0;
}

__global__ void pad_kernel(const __grid_constant__ Transform t, int first, cufftComplex* padded) {
  const int pitch = t.padded_box / 2 + 1;
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= pitch * t.padded_box) return;
  const float* image = t.images + static_cast<std::size_t>(first + blockIdx.y) * t.box * t.box;
  const float background = t.filters[(first + blockIdx.y) * t.spectra_per_image].background;
  const int x = 2 * (i % pitch);
  const int y = i / pitch;
  padded[static_cast<std::size_t>(blockIdx.y) * pitch * t.padded_box + i] = {
      padded_pixel(t, image, background, x, y), padded_pixel(t, image, background, x + 1, y)};
}

template <Formula formula>
__global__ void filter_kernel(const __grid_constant__ Transform t, int first,
                              const cufftComplex* __restrict__ transformed) {
  const auto column = static_cast<int>(blockIdx.x * tile_width + threadIdx.x);
  const auto row = static_cast<int>(blockIdx.y * tile_height + threadIdx.y);
  if (column >= t.layout.pitch || row >= t.layout.rows) return;
  const int u = row + t.layout.first_u;
  const int v = column + t.layout.first_v;
  const std::size_t spectrum = static_cast<std::size_t>(first) * t.spectra_per_image + blockIdx.z;
  const Filter& filter = t.filters[spectrum];
  const auto x = static_cast<float>(u);
  const auto y = static_cast<float>(v);

  Sample sample{};
  if (abs(u) <= t.highest() && abs(v) <= t.highest() &&
      quadratic_form(filter.metric, x, y) <= filter.cutoff) {
    const int side = u < 0 ? -1 : 1;
    const std::size_t image_row =
        static_cast<std::size_t>(blockIdx.z / t.spectra_per_image) * t.padded_box +
        wrapped(side * v, t.padded_box);
    const cufftComplex value = transformed[image_row * (t.padded_box / 2 + 1) + side * u];
    const float im = static_cast<float>(side) * value.y;
    sample = filtered<formula>(filter, x, y, value.x, im);
  }
  // Streamed past the cache, which the padded images should keep.
  __stcs(reinterpret_cast<float4*>(t.spectra + spectrum * t.layout.size() + row * t.layout.pitch +
                                   column),
         float4{sample.re, sample.im, sample.weight, 0});
}

}  // namespace

void transform_images(const Transform& t, runtime::CudaWorker& worker) {
  constexpr int threads = 256;
  const int image_size = t.padded_box * (t.padded_box / 2 + 1);
  const auto fitting =
      static_cast<int>(runtime::CudaWorker::workspace_budget / (image_size * sizeof(cufftComplex)));
  // Always the same count, stale images and all, so that one plan serves the whole run.
  const int chunk = std::clamp(fitting, 1, 512);
  auto* padded = worker.workspace<cufftComplex>(static_cast<std::size_t>(chunk) * image_size);

  auto* kernel = filter_kernel<Formula::plain>;
  if (t.formula == Formula::special) kernel = filter_kernel<Formula::special>;
  if (t.formula == Formula::ewald) kernel = filter_kernel<Formula::ewald>;
  for (int first = 0; first < t.count; first += chunk) {
    const int count = std::min(chunk, t.count - first);
    pad_kernel<<<dim3(divide_up(image_size, threads), count), threads, 0, worker.stream()>>>(
        t, first, padded);
    worker.transform_images(padded, t.padded_box, chunk);
    const dim3 tiles(divide_up(t.layout.pitch, tile_width), divide_up(t.layout.rows, tile_height),
                     count * t.spectra_per_image);
    kernel<<<tiles, dim3(tile_width, tile_height), 0, worker.stream()>>>(t, first, padded);
  }
  runtime::check_cuda(cudaGetLastError(), "transforming images");
}

}  // namespace asterism::fourier
