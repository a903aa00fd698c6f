#pragma once

#include <string_view>
#include <vector>

#include "io/core/strided_images.hpp"

namespace asterism::runtime {
class CudaWorker;
}

// Kernels on a caller's array in the memory of a GPU. Those without a worker may be called from any
// thread, and have finished when they return.
namespace asterism::arrays {

using io::StridedImages;

/// Refuses an address that does not belong to its GPU, and waits for the work on the stream.
void wait_for_array(const StridedImages& images, void* stream, std::string_view name);

/// to[i][y][x] = from[pages[i]][y][x], or 0 if that page is negative. Without `pages`, it is i. If
/// the types differ, that of `to` is float32 or uint16.
void copy_images(const StridedImages& from, const int* pages, const StridedImages& to,
                 runtime::CudaWorker& worker);

/// Between an array on a GPU and packed images of the same type on the host.
void copy_to_host(const StridedImages& from, void* to);
void copy_from_host(const void* from, const StridedImages& to);

/// to[i][y][x] = from[pages[i]][y][x], on the host.
void gather_to_host(const StridedImages& from, const std::vector<int>& pages, float* to);

/// The statistics of one image's pixels p. One that is not finite makes the sum so too.
struct ImageMoments {
  double sum;
  /// sqrt(mean(p²) - mean(p)²); exactly 0 if all pixels are equal.
  double deviation;
  /// Of the pixels that lie more than width / 2 from pixel (width / 2, height / 2).
  double corner_mean;
  double nonzero_count;
};

std::vector<ImageMoments> measure_images(const StridedImages& images);

}  // namespace asterism::arrays
