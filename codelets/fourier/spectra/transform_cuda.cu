// The transform on a GPU, in two passes of 1-D FFTs. Rows of padding are not transformed, nor are
// columns beyond the cutoff, and two rows go through the first pass as one complex line.

#include <algorithm>

#include "codelets/fourier/spectra/block_fft.cuh"
#include "codelets/fourier/spectra/transform.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::fourier {
namespace {

constexpr int threads = 256;
constexpr std::size_t most_shared_bytes = 48 << 10;

/// Some images of a batch on their way through the scratch.
struct ImageChunk {
  int first;
  int count;
  /// As [image][u][y], without padding.
  Complex* columns;
  /// For lines that do not fit shared memory: one for each block.
  Complex* long_lines;
};

template <bool is_long>
__device__ Complex* lines_of_block(const BlockFft& fft, const ImageChunk& chunk) {
  extern __shared__ __align__(16) unsigned char shared[];
  return is_long ? chunk.long_lines + static_cast<std::size_t>(blockIdx.x) * fft.line_size()
                 : reinterpret_cast<Complex*>(shared);
}

/// Pads `value(pixel)` into the line, about the origin.
template <class Value>
__device__ void fill_line(const Transform& t, Complex* line, const Value& value) {
  const int origin = t.box / 2;
#pragma unroll 4
  for (auto place = static_cast<int>(threadIdx.x); place < t.padded_box;
       place += static_cast<int>(blockDim.x)) {
    const int pixel = place + origin - (place < t.box - origin ? 0 : t.padded_box);
    line[BlockFft::slot(place)] = pixel >= 0 ? value(pixel) : Complex{};
  }
}

__global__ void roots_kernel(Complex* roots, int length) {
  for (auto k = static_cast<int>(threadIdx.x); k < length; k += threads) {
    const double half_turns = -2.0 * k / length;
    roots[k] = {static_cast<float>(cospi(half_turns)), static_cast<float>(sinpi(half_turns))};
  }
}

template <bool is_long>
__global__ void __launch_bounds__(threads)
    rows_kernel(const __grid_constant__ Transform t, const __grid_constant__ BlockFft fft,
                ImageChunk chunk) {
  Complex* const lines = lines_of_block<is_long>(fft, chunk);
  Complex* const line = lines + threadIdx.y * fft.line_size();
  const auto rows = static_cast<int>(2 * blockDim.y);
  const int groups = divide_up(t.box, rows);
  for (auto item = static_cast<int>(blockIdx.x); item < chunk.count * groups;
       item += static_cast<int>(gridDim.x)) {
    const int image = chunk.first + item / groups;
    const int first_y = item % groups * rows;
    const int y = first_y + 2 * static_cast<int>(threadIdx.y);
    const float* row = t.images + (static_cast<std::size_t>(image) * t.box + y) * t.box;
    const float background = t.filters[image * t.spectra_per_image].background;
    fill_line(t, line, [&](int x) {
      return Complex{y < t.box ? __ldcs(row + x) - background : 0,
                     y + 1 < t.box ? __ldcs(row + t.box + x) - background : 0};
    });
    const int start = fft(line);

    // Takes the two rows' transforms apart. Neighbouring threads store neighbours in a column.
    const auto thread = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
    const int down = thread % rows;
    const Complex* pair = lines + down / 2 * fft.line_size() + start;
    Complex* columns = chunk.columns +
                       static_cast<std::size_t>(item / groups) * (t.highest() + 1) * t.box +
                       first_y + down;
    for (int u = thread / rows; u <= t.highest() && first_y + down < t.box; u += threads / rows) {
      const Complex a = pair[BlockFft::slot(u)];
      const Complex b = pair[BlockFft::slot(wrapped(-u, t.padded_box))];
      columns[u * t.box] = down % 2 == 0 ? Complex{(a.re + b.re) / 2, (a.im - b.im) / 2}
                                         : Complex{(a.im + b.im) / 2, (b.re - a.re) / 2};
    }
    __syncthreads();
  }
}

/// `column` is the transform at |u|. The filter's terms in u are worked out once.
template <Formula formula>
__device__ void filter_row(const Transform& t, std::size_t spectrum, int row,
                           const Complex* column) {
  const int u = row + t.layout.first_u;
  const int side = u < 0 ? -1 : 1;
  const Filter filter = t.filters[spectrum];
  auto* samples =
      reinterpret_cast<float4*>(t.spectra + spectrum * t.layout.size() + row * t.layout.pitch);
  const int highest = abs(u) <= t.highest() ? t.highest() : -1;
  for (auto i = static_cast<int>(threadIdx.x); i < t.layout.pitch;
       i += static_cast<int>(blockDim.x)) {
    const int v = i + t.layout.first_v;
    const auto x = static_cast<float>(u);
    const auto y = static_cast<float>(v);
    Sample sample{};
    if (abs(v) <= highest && ctf::quadratic_form(filter.metric, x, y) <= filter.cutoff) {
      const Complex value = column[BlockFft::slot(wrapped(side * v, t.padded_box))];
      sample = filtered<formula>(filter, x, y, value.re, static_cast<float>(side) * value.im);
    }
    // Streamed past the cache, which the scratch should keep.
    __stcs(samples + i, float4{sample.re, sample.im, sample.weight, 0});
  }
}

template <bool is_long, Formula formula>
__global__ void __launch_bounds__(threads, 4)
    columns_kernel(const __grid_constant__ Transform t, const __grid_constant__ BlockFft fft,
                   ImageChunk chunk) {
  Complex* const line = lines_of_block<is_long>(fft, chunk) + threadIdx.y * fft.line_size();
  const auto lines = static_cast<int>(blockDim.y);
  const int groups = divide_up(t.layout.rows, lines);
  for (auto item = static_cast<int>(blockIdx.x); item < chunk.count * groups;
       item += static_cast<int>(gridDim.x)) {
    const int row = item % groups * lines + static_cast<int>(threadIdx.y);
    const int u = min(abs(row + t.layout.first_u), t.highest());
    const Complex* column =
        chunk.columns + (static_cast<std::size_t>(item / groups) * (t.highest() + 1) + u) * t.box;
    fill_line(t, line, [&](int y) { return column[y]; });
    const int start = fft(line);
    const auto first = static_cast<std::size_t>(chunk.first + item / groups) * t.spectra_per_image;
    for (int s = 0; s < t.spectra_per_image && row < t.layout.rows; ++s)
      filter_row<formula>(t, first + s, row, line + start);
    __syncthreads();
  }
}

template <bool is_long>
auto* columns_kernel_for(Formula formula) {
  if (formula == Formula::special) return columns_kernel<is_long, Formula::special>;
  if (formula == Formula::dosed) return columns_kernel<is_long, Formula::dosed>;
  return formula == Formula::ewald ? columns_kernel<is_long, Formula::ewald>
                                   : columns_kernel<is_long, Formula::plain>;
}

}  // namespace

void transform_images(const Transform& t, runtime::CudaWorker& worker) {
  constexpr std::size_t budget = runtime::CudaWorker::workspace_budget / sizeof(Complex);
  const auto line_size = static_cast<std::size_t>(BlockFft(t.padded_box, nullptr).line_size());
  const bool is_long = line_size * sizeof(Complex) > most_shared_bytes;
  int lines = 16;
  while (lines > 1 && lines * line_size * sizeof(Complex) > most_shared_bytes) lines /= 2;
  const int most_blocks = is_long ? static_cast<int>(budget / 2 / line_size) : 1 << 30;
  const std::size_t shared_bytes = is_long ? 0 : lines * line_size * sizeof(Complex);

  const auto image_size = static_cast<std::size_t>(t.highest() + 1) * t.box;
  const int most =
      std::clamp(static_cast<int>(budget / (is_long ? 2 : 1) / image_size), 1, t.count);
  Complex* roots = worker.workspace<Complex>(t.padded_box + most * image_size +
                                             (is_long ? most_blocks * line_size : 0));
  const BlockFft fft(t.padded_box, roots);
  ImageChunk chunk{0, 0, roots + t.padded_box, roots + t.padded_box + most * image_size};
  const auto launch = [&](auto* kernel, int groups) {
    kernel<<<std::min(chunk.count * groups, most_blocks), dim3(threads / lines, lines),
             shared_bytes, worker.stream()>>>(t, fft, chunk);
  };
  roots_kernel<<<1, threads, 0, worker.stream()>>>(roots, t.padded_box);
  for (; chunk.first < t.count; chunk.first += most) {
    chunk.count = std::min(most, t.count - chunk.first);
    launch(is_long ? rows_kernel<true> : rows_kernel<false>, divide_up(t.box, 2 * lines));
    launch(is_long ? columns_kernel_for<true>(t.formula) : columns_kernel_for<false>(t.formula),
           divide_up(t.layout.rows, lines));
  }
  runtime::check_cuda(cudaGetLastError(), "transforming images");
}

}  // namespace asterism::fourier
