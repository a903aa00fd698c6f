#pragma once

#include <cufft.h>

namespace asterism::runtime {

/// The functions of cuFFT. It is large and serves only GPUs, so `load_cufft` loads it on demand.
struct CufftLibrary {
  decltype(&cufftPlanMany) plan_many;
  decltype(&cufftSetStream) set_stream;
  decltype(&cufftExecC2C) complex_to_complex;
  decltype(&cufftDestroy) destroy;
};

/// If the host program has started StarPU, this is the first to load it. Throws RunError.
const CufftLibrary& cufft();

}  // namespace asterism::runtime
