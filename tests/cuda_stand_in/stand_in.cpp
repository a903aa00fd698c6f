// A stand-in for the CUDA runtime and cuFFT, to be preloaded. It keeps account of devices and their
// memory, and runs no kernel. So it shows placement and the use of memory, but never values.
//
//   ASTERISM_TEST_GPUS       "NAME CAPABILITY TOTAL FREE LATER" for each GPU, in MiB. FREE is -1
//   for
//                            one in exclusive use. LATER is what is left once a worker has started.
//   ASTERISM_TEST_DRIVER     the version of a driver that is too old, as in 12020
//   ASTERISM_TEST_GPU_LOG    a file that gets a line for each GPU at the end

#include <cuda_runtime_api.h>
#include <cufft.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <sstream>
#include <vector>

namespace {

struct Card {
  std::string name;
  int capability = 0;
  long total = 0;
  long free = 0;
  long free_later = 0;

  bool is_open = false;
  int resets = 0;
  int launches = 0;
  std::size_t peak = 0;
  std::map<void*, std::size_t> blocks;

  [[nodiscard]] std::size_t used() const {
    std::size_t sum = 0;
    for (const auto& [start, bytes] : blocks) sum += bytes;
    return sum;
  }

  [[nodiscard]] std::size_t left() const {
    const std::size_t room = static_cast<std::size_t>(free) << 20U;
    return room - std::min(room, used());
  }
};

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<Card>& cards() {
  static auto* const all = [] {
    auto* found = new std::vector<Card>;
    std::istringstream words(variable("ASTERISM_TEST_GPUS"));
    for (Card c; words >> c.name >> c.capability >> c.total >> c.free >> c.free_later;)
      found->push_back(c);
    return found;
  }();
  return *all;
}

std::mutex mutex;
thread_local int current = 0;

// Most calls open the thread's device, as CUDA's do.
template <class Action>
cudaError_t on_card(Action action) {
  const std::lock_guard lock(mutex);
  Card& card = cards().at(static_cast<std::size_t>(current));
  if (card.free < 0) return cudaErrorDevicesUnavailable;
  if (card.free == 0 && !card.is_open) return cudaErrorMemoryAllocation;
  card.is_open = true;
  return action(card);
}

cudaError_t open_card() {
  return on_card([](Card&) { return cudaSuccess; });
}

cudaError_t launch() {
  return on_card([](Card& card) {
    ++card.launches;
    return cudaSuccess;
  });
}

cudaError_t copy(void* to, const void* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
  return open_card();
}

template <class Handle>
cudaError_t make(Handle* handle) {
  static char anything = 0;
  *handle = reinterpret_cast<Handle>(&anything);
  return open_card();
}

[[gnu::destructor]] void write_log() {
  if (variable("ASTERISM_TEST_GPU_LOG").empty()) return;
  std::ofstream log(variable("ASTERISM_TEST_GPU_LOG"), std::ios::app);
  for (const Card& card : cards()) {
    if (card.is_open || card.resets > 0)
      log << card.name << ' ' << card.resets << ' ' << card.launches << ' ' << (card.peak >> 20U)
          << '\n';
  }
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier)
extern "C" {

cudaError_t cudaDriverGetVersion(int* version) {
  const std::string old = variable("ASTERISM_TEST_DRIVER");
  *version = old.empty() ? CUDART_VERSION : std::stoi(old);
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (!variable("ASTERISM_TEST_DRIVER").empty()) return cudaErrorInsufficientDriver;
  *count = static_cast<int>(cards().size());
  return *count > 0 ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* about, int device) {
  const Card& card = cards().at(static_cast<std::size_t>(device));
  *about = {};
  // Cards whose names differ only after a full stop are of one model.
  card.name.substr(0, card.name.find('.')).copy(about->name, sizeof(about->name) - 1);
  card.name.copy(about->uuid.bytes, sizeof(about->uuid.bytes));
  about->major = card.capability / 10;
  about->minor = card.capability % 10;
  about->totalGlobalMem = static_cast<std::size_t>(card.total) << 20U;
  about->concurrentKernels = 1;
  about->pciBusID = device;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  *value = attribute == cudaDevAttrMultiProcessorCount ? 8 : 0;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = current;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  current = device;
  return open_card();
}

cudaError_t cudaDeviceReset() {
  return on_card([](Card& card) {
    ++card.resets;
    for (const auto& [start, bytes] : card.blocks) std::memset(start, 0, bytes);
    return cudaSuccess;
  });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return on_card([&](Card& card) {
    *free = card.left();
    *total = static_cast<std::size_t>(card.total) << 20U;
    return cudaSuccess;
  });
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  return on_card([&](Card& card) {
    if (bytes > card.left()) return cudaErrorMemoryAllocation;
    *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    card.blocks[*memory] = bytes;
    card.peak = std::max(card.peak, card.used());
    return cudaSuccess;
  });
}

cudaError_t cudaFree(void* memory) {
  return on_card([&](Card& card) {
    if (memory == nullptr) return cudaSuccess;
    const auto block = card.blocks.extract(memory);
    if (block.empty()) return cudaErrorInvalidValue;
    munmap(memory, block.mapped());
    return cudaSuccess;
  });
}

cudaError_t cudaHostAlloc(void** memory, std::size_t bytes, unsigned) {
  *memory = std::calloc(bytes, 1);
  return open_card();
}

cudaError_t cudaFreeHost(void* memory) {
  std::free(memory);
  return open_card();
}

// StarPU makes its events once its worker has started.
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  on_card([](Card& card) {
    card.free = card.free_later;
    return cudaSuccess;
  });
  return make(event);
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int, int) {
  *can = 0;
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void*) {
  *attributes = {};
  attributes->ptxVersion = attributes->binaryVersion = 75;
  return open_card();
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void*, int,
                                                                   std::size_t, unsigned) {
  *blocks = 1;
  return open_card();
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) { return make(stream); }
cudaError_t cudaStreamDestroy(cudaStream_t) { return open_card(); }
cudaError_t cudaStreamQuery(cudaStream_t) { return open_card(); }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return open_card(); }
cudaError_t cudaDeviceSynchronize() { return open_card(); }
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t) { return open_card(); }
cudaError_t cudaEventQuery(cudaEvent_t) { return open_card(); }
cudaError_t cudaEventSynchronize(cudaEvent_t) { return open_card(); }
cudaError_t cudaEventDestroy(cudaEvent_t) { return open_card(); }
cudaError_t cudaHostRegister(void*, std::size_t, unsigned) { return open_card(); }
cudaError_t cudaHostUnregister(void*) { return open_card(); }
cudaError_t cudaGetLastError() { return cudaSuccess; }
cudaError_t cudaPeekAtLastError() { return cudaSuccess; }
cudaError_t cudaMemsetAsync(void*, int, std::size_t, cudaStream_t) { return open_card(); }

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind) {
  return copy(to, from, bytes);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind,
                            cudaStream_t) {
  return copy(to, from, bytes);
}
cudaError_t cudaMemcpyPeer(void* to, int, const void* from, int, std::size_t bytes) {
  return copy(to, from, bytes);
}
cudaError_t cudaMemcpyPeerAsync(void* to, int, const void* from, int, std::size_t bytes,
                                cudaStream_t) {
  return copy(to, from, bytes);
}
cudaError_t cudaMemcpy2DAsync(void*, std::size_t, const void*, std::size_t, std::size_t,
                              std::size_t, cudaMemcpyKind, cudaStream_t) {
  return open_card();
}

// What nvcc makes of <<<...>>>: through the second and third from CUDA 13 on.
cudaError_t cudaLaunchKernel(const void*, dim3, dim3, void**, std::size_t, cudaStream_t) {
  return launch();
}
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void*) { return make(kernel); }
cudaError_t __cudaLaunchKernel(cudaKernel_t, dim3, dim3, void**, std::size_t, cudaStream_t) {
  return launch();
}
unsigned __cudaPushCallConfiguration(dim3, dim3, std::size_t, void*) { return 0; }
cudaError_t __cudaPopCallConfiguration(dim3*, dim3*, std::size_t*, void*) { return cudaSuccess; }
cudaError_t cudaLaunchCooperativeKernel(const void*, dim3, dim3, void**, std::size_t,
                                        cudaStream_t) {
  return launch();
}

cufftResult cufftPlanMany(cufftHandle*, int, int*, int*, int, int, int*, int, int, cufftType, int) {
  return CUFFT_SUCCESS;
}
cufftResult cufftSetStream(cufftHandle, cudaStream_t) { return CUFFT_SUCCESS; }
cufftResult cufftExecC2C(cufftHandle, cufftComplex*, cufftComplex*, int) { return CUFFT_SUCCESS; }
cufftResult cufftDestroy(cufftHandle) { return CUFFT_SUCCESS; }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier)
