#include "runtime/cuda/cufft_library.hpp"

#include <dlfcn.h>

#include <mutex>

#include "base/fail.hpp"
#include "runtime/cuda/gpu.hpp"

namespace asterism::runtime {
namespace {

std::mutex cufft_mutex;
std::optional<CufftLibrary> loaded_cufft;

}  // namespace

std::optional<std::string> load_cufft(const std::filesystem::path& folder) {
  const std::lock_guard lock(cufft_mutex);
  if (loaded_cufft) return std::nullopt;
  const std::filesystem::path name = fmt::format("libcufft.so.{}", CUFFT_VER_MAJOR);
  std::error_code ignored;
  void* const library =
      dlopen((exists(folder / name, ignored) ? folder / name : name).c_str(), RTLD_LAZY);
  CufftLibrary functions{};
  const auto find = [&]<class Function>(Function& function, const char* symbol) {
    function = reinterpret_cast<Function>(dlsym(library, symbol));
    return function != nullptr;
  };
  if (library == nullptr || !find(functions.plan_many, "cufftPlanMany") ||
      !find(functions.set_stream, "cufftSetStream") ||
      !find(functions.complex_to_complex, "cufftExecC2C") ||
      !find(functions.destroy, "cufftDestroy")) {
    return fmt::format(
        "cuFFT cannot be loaded ({}); install CUDA's toolkit, or the Python package "
        "asterism-recon[cuda]",
        dlerror());
  }
  loaded_cufft = functions;
  return std::nullopt;
}

const CufftLibrary& cufft() {
  if (const std::optional<std::string> fault = load_cufft({})) fail_run("{}", *fault);
  return loaded_cufft.value();
}

}  // namespace asterism::runtime
