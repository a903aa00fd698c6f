#include "runtime/cuda/gpu.hpp"

#include <fmt/ranges.h>
#include <starpu.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <span>

#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::runtime {
namespace {

// An error that has been dealt with must not be found again after the next launch.
bool succeeds(cudaError_t status) {
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess;
}

VisibleGpu describe_gpu(int device) {
  cudaDeviceProp about{};
  if (const cudaError_t status = cudaGetDeviceProperties(&about, device); !succeeds(status))
    return {.number = device, .name = "unknown", .fault = cudaGetErrorString(status)};
  const std::span uuid(reinterpret_cast<const unsigned char*>(about.uuid.bytes),
                       sizeof(about.uuid));
  VisibleGpu gpu{device, about.name, fmt::format("{:02x}", fmt::join(uuid, "")), about.pciBusID,
                 about.totalGlobalMem};
  if (const int least = least_compute_capability(); 10 * about.major + about.minor < least) {
    gpu.fault =
        fmt::format("it is too old: its compute capability is {}.{}, and this build needs {}.{}",
                    about.major, about.minor, least / 10, least % 10);
  }
  return gpu;
}

template <class Body>
auto with_first_worker_gpu(Body body) {
  return off_callers_thread([&] {
    cudaSetDevice(starpu_worker_get_devid(starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0)));
    return body();
  });
}

}  // namespace

GpuCount count_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (succeeds(status)) return {count};
  if (status == cudaErrorNoDevice) return {};
  // CUDA gives one error for a driver that is too old and for none at all.
  int driver = 0;
  if (!succeeds(cudaDriverGetVersion(&driver)) || driver == 0)
    return {0, fmt::format("no driver was found ({})", cudaGetErrorString(status))};
  return {0,
          fmt::format("{} (the driver is for CUDA {}.{}, and this build for {}.{})",
                      cudaGetErrorString(status), driver / 1000, driver % 1000 / 10,
                      CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10),
          true};
}

std::vector<VisibleGpu> visible_gpus() {
  std::vector<VisibleGpu> gpus(static_cast<std::size_t>(count_gpus().count));
  for (int device = 0; VisibleGpu & gpu : gpus) gpu = describe_gpu(device++);
  return gpus;
}

std::optional<std::string> open_gpu(int device) {
  cudaError_t status = cudaSetDevice(device);
  if (status == cudaSuccess) status = load_trial_kernel();
  if (succeeds(status)) return std::nullopt;
  return cudaGetErrorString(status);
}

std::size_t free_gpu_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  return succeeds(cudaMemGetInfo(&free, &total)) ? free : 0;
}

std::optional<BusSpeed> measure_bus() {
  constexpr std::size_t bytes = std::size_t{32} << 20U;
  void* const host = allocate_mapped(bytes);
  void* device = nullptr;
  // A stream of its own, so that the host program's work does not count.
  cudaStream_t stream = nullptr;
  bool is_valid = host != nullptr && succeeds(cudaMalloc(&device, bytes)) &&
                  succeeds(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const auto microseconds = [&](void* to, void* from, std::size_t size, cudaMemcpyKind kind) {
    double best = HUGE_VAL;
    for (int round = 0; round < 5 && is_valid; ++round) {
      const auto start = std::chrono::steady_clock::now();
      is_valid = succeeds(cudaMemcpyAsync(to, from, size, kind, stream)) &&
                 succeeds(cudaStreamSynchronize(stream));
      const std::chrono::duration<double, std::micro> time =
          std::chrono::steady_clock::now() - start;
      best = std::min(best, time.count());
    }
    return std::clamp(best, 1.0, 1e6);
  };
  const BusSpeed speed{
      static_cast<int>(bytes / microseconds(device, host, bytes, cudaMemcpyHostToDevice)),
      static_cast<int>(bytes / microseconds(host, device, bytes, cudaMemcpyDeviceToHost)),
      static_cast<int>(microseconds(device, host, 1, cudaMemcpyHostToDevice))};
  if (stream != nullptr) cudaStreamDestroy(stream);
  cudaFree(device);
  free_mapped(host);
  return is_valid ? std::optional(speed) : std::nullopt;
}

void* allocate_mapped(std::size_t bytes) {
  void* memory = nullptr;
  return succeeds(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable | cudaHostAllocMapped))
             ? memory
             : nullptr;
}

void free_mapped(void* memory) { cudaFreeHost(memory); }

bool pin_memory(void* memory, std::size_t bytes) {
  return with_first_worker_gpu(
      [&] { return succeeds(cudaHostRegister(memory, bytes, cudaHostRegisterPortable)); });
}

void unpin_memory(void* memory) {
  with_first_worker_gpu([&] { return cudaHostUnregister(memory); });
}

std::shared_ptr<CudaWorker> make_cuda_worker(int worker_id) {
  return {new CudaWorker(starpu_worker_get_devid(worker_id), starpu_cuda_get_local_stream()),
          [](CudaWorker* worker) { off_callers_thread([&] { delete worker; }); }};
}

}  // namespace asterism::runtime
