#include "base/fail.hpp"
#include "codelets/arrays/gpu_arrays.hpp"

// A build without CUDA refuses an array on a GPU when it first sees it.
#ifndef ASTERISM_WITH_CUDA
namespace asterism::arrays {

void wait_for_array(const StridedImages& /*images*/, void* /*stream*/, std::string_view name) {
  fail_input("{} is on a GPU, but this build has no CUDA", name);
}

void copy_to_host(const StridedImages& /*from*/, void* /*to*/) {}
void copy_from_host(const void* /*from*/, const StridedImages& /*to*/) {}
void gather_to_host(const StridedImages& /*from*/, const std::vector<int>& /*pages*/,
                    float* /*to*/) {}
std::vector<ImageMoments> measure_images(const StridedImages& /*images*/) { return {}; }

}  // namespace asterism::arrays
#endif
