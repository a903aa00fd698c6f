#include <cuda_fp16.h>

#include <cub/block/block_reduce.cuh>

#include "asterism/error.hpp"
#include "codelets/arrays/gpu_arrays.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::arrays {
namespace {

using io::PixelType;
using runtime::check_cuda;

template <class T>
__device__ T load(const std::byte* at) {
  return *reinterpret_cast<const T*>(at);
}

template <class Wanted>
__device__ Wanted load_as(PixelType type, const std::byte* at) {
  switch (type) {
    case PixelType::int8:
      return static_cast<Wanted>(load<std::int8_t>(at));
    case PixelType::uint8:
      return static_cast<Wanted>(load<std::uint8_t>(at));
    case PixelType::int16:
      return static_cast<Wanted>(load<std::int16_t>(at));
    case PixelType::uint16:
      return static_cast<Wanted>(load<std::uint16_t>(at));
    case PixelType::float16:
      return static_cast<Wanted>(__half2float(load<__half>(at)));
    case PixelType::int32:
      return static_cast<Wanted>(load<std::int32_t>(at));
    case PixelType::uint32:
      return static_cast<Wanted>(load<std::uint32_t>(at));
    case PixelType::float32:
      return static_cast<Wanted>(load<float>(at));
    case PixelType::int64:
      return static_cast<Wanted>(load<std::int64_t>(at));
    case PixelType::uint64:
      return static_cast<Wanted>(load<std::uint64_t>(at));
    default:
      return static_cast<Wanted>(load<double>(at));
  }
}

constexpr int row_threads = 64;
constexpr int rows_per_block = 4;

template <class T, bool converts>
__global__ void copy_kernel(StridedImages from, const int* pages, StridedImages to) {
  const std::int64_t number = std::int64_t{blockIdx.x} * rows_per_block + threadIdx.y;
  if (number >= std::int64_t{to.count} * to.height) return;
  const auto image = static_cast<int>(number / to.height);
  const auto row = static_cast<int>(number % to.height);
  const int page = pages != nullptr ? pages[image] : image;
  const std::byte* __restrict__ in = from.row_of(max(page, 0), row);
  std::byte* __restrict__ out = to.row_of(image, row);
#pragma unroll 4
  for (int x = static_cast<int>(threadIdx.x); x < to.width; x += row_threads) {
    const std::byte* at = in + x * from.column_stride;
    T value = 0;
    if (page >= 0) value = converts ? load_as<T>(from.type, at) : load<T>(at);
    *reinterpret_cast<T*>(out + x * to.column_stride) = value;
  }
}

void launch_copy(const StridedImages& from, const int* pages, const StridedImages& to,
                 cudaStream_t stream) {
  auto* kernel =
      to.type == PixelType::uint16 ? copy_kernel<std::uint16_t, true> : copy_kernel<float, true>;
  if (from.type == to.type) {
    const std::size_t bytes = bytes_of(to.type);
    kernel = bytes == 1 ? copy_kernel<std::uint8_t, false> : copy_kernel<std::uint16_t, false>;
    if (bytes > 2)
      kernel = bytes == 4 ? copy_kernel<std::uint32_t, false> : copy_kernel<std::uint64_t, false>;
  }
  const auto blocks = divide_up<std::int64_t>(std::int64_t{to.count} * to.height, rows_per_block);
  kernel<<<static_cast<unsigned>(blocks), dim3(row_threads, rows_per_block), 0, stream>>>(
      from, pages, to);
  check_cuda(cudaGetLastError(), "copying an array");
}

/// Calls `use` with packed images on the GPU: these, if they are packed, and otherwise scratch.
template <class Use>
void with_packed(const StridedImages& images, Use use) {
  const std::size_t bytes =
      images.pixels() * bytes_of(images.type) * static_cast<std::size_t>(images.count);
  const bool is_packed = images.count == 1 && images.has_packed_images();
  runtime::use_gpu_directly(images.device.number, is_packed ? 0 : bytes, [&](void* scratch) {
    use(StridedImages::packed(is_packed ? images.row_of(0, 0) : scratch, images.type, images.width,
                              images.height, images.count),
        bytes, is_packed);
  });
}

constexpr int measuring_threads = 512;

__global__ void measure_kernel(StridedImages images, ImageMoments* moments) {
  const auto image = static_cast<int>(blockIdx.x);
  // Sums about a pixel keep their precision under a large mean.
  const auto first = load_as<double>(images.type, images.row_of(image, 0));
  const std::int64_t radius = images.width / 2;
  enum { sum, squares, corner_sum, corner_count, nonzero_count, fields };
  double totals[fields] = {};
  for (int y = static_cast<int>(threadIdx.x) / 32; y < images.height; y += measuring_threads / 32) {
    const std::byte* row = images.row_of(image, y);
    const std::int64_t down = y - images.height / 2;
    for (int x = static_cast<int>(threadIdx.x) % 32; x < images.width; x += 32) {
      const auto value = load_as<double>(images.type, row + x * images.column_stride);
      const bool is_corner = (x - radius) * (x - radius) + down * down > radius * radius;
      totals[sum] += value - first;
      totals[squares] += (value - first) * (value - first);
      totals[corner_sum] += is_corner ? value - first : 0;
      totals[corner_count] += is_corner ? 1 : 0;
      totals[nonzero_count] += value != 0 ? 1 : 0;
    }
  }
  using Reduce = cub::BlockReduce<double, measuring_threads>;
  __shared__ Reduce::TempStorage storage[fields];
  for (int i = 0; i < fields; ++i) totals[i] = Reduce(storage[i]).Sum(totals[i]);
  if (threadIdx.x != 0) return;
  const double count = 1.0 * images.width * images.height;
  moments[image] = {totals[sum] + count * first,
                    sqrt(fabs(totals[squares] - totals[sum] * totals[sum] / count) / count),
                    first + totals[corner_sum] / fmax(totals[corner_count], 1.0),
                    totals[nonzero_count]};
}

}  // namespace

void wait_for_array(const StridedImages& images, void* stream, std::string_view name) {
  const auto wait = [&] {
    check_cuda(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)), "waiting for a stream");
  };
  // This one name stands for another stream on each thread.
  if (stream == cudaStreamPerThread) wait();
  runtime::off_callers_thread([&] {
    cudaPointerAttributes about{};
    if (cudaPointerGetAttributes(&about, images.data) != cudaSuccess ||
        about.device != images.device.number ||
        (about.type != cudaMemoryTypeDevice && about.type != cudaMemoryTypeManaged)) {
      throw InputError(std::string(name) + " is not in the memory of GPU " +
                       std::to_string(images.device.number));
    }
    check_cuda(cudaSetDevice(about.device), "opening a GPU");
    wait();
  });
}

void copy_images(const StridedImages& from, const int* pages, const StridedImages& to,
                 runtime::CudaWorker& worker) {
  launch_copy(from, pages, to, worker.stream());
}

void copy_to_host(const StridedImages& from, void* to) {
  with_packed(from, [&](const StridedImages& packed, std::size_t bytes, bool is_itself) {
    if (!is_itself) launch_copy(from, nullptr, packed, cudaStreamPerThread);
    check_cuda(cudaMemcpyAsync(to, packed.data, bytes, cudaMemcpyDeviceToHost, cudaStreamPerThread),
               "reading an array");
  });
}

void copy_from_host(const void* from, const StridedImages& to) {
  with_packed(to, [&](const StridedImages& packed, std::size_t bytes, bool is_itself) {
    check_cuda(
        cudaMemcpyAsync(packed.data, from, bytes, cudaMemcpyHostToDevice, cudaStreamPerThread),
        "writing an array");
    if (!is_itself) launch_copy(packed, nullptr, to, cudaStreamPerThread);
  });
}

void gather_to_host(const StridedImages& from, const std::vector<int>& pages, float* to) {
  const std::size_t count = pages.size() * from.pixels();
  const std::size_t bytes = count * sizeof(float);
  const std::size_t page_bytes = pages.size() * sizeof(int);
  runtime::use_gpu_directly(from.device.number, bytes + page_bytes, [&](void* scratch) {
    int* const own_pages = static_cast<int*>(scratch) + count;
    check_cuda(cudaMemcpyAsync(own_pages, pages.data(), page_bytes, cudaMemcpyHostToDevice,
                               cudaStreamPerThread),
               "reading an array");
    launch_copy(from, own_pages,
                StridedImages::packed(scratch, PixelType::float32, from.width, from.height,
                                      static_cast<int>(pages.size())),
                cudaStreamPerThread);
    check_cuda(cudaMemcpyAsync(to, scratch, bytes, cudaMemcpyDeviceToHost, cudaStreamPerThread),
               "reading an array");
  });
}

std::vector<ImageMoments> measure_images(const StridedImages& images) {
  std::vector<ImageMoments> moments(static_cast<std::size_t>(images.count));
  const std::size_t bytes = moments.size() * sizeof(ImageMoments);
  runtime::use_gpu_directly(images.device.number, bytes, [&](void* scratch) {
    measure_kernel<<<static_cast<unsigned>(images.count), measuring_threads, 0,
                     cudaStreamPerThread>>>(images, static_cast<ImageMoments*>(scratch));
    check_cuda(cudaMemcpyAsync(moments.data(), scratch, bytes, cudaMemcpyDeviceToHost,
                               cudaStreamPerThread),
               "measuring an array");
  });
  return moments;
}

}  // namespace asterism::arrays
