#pragma once

#include <functional>

#include "codelets/scan/lines.hpp"
#include "io/stacks/frames.hpp"
#include "projector/ray_operator.hpp"
#include "runtime/tasks/buffer_ring.hpp"

namespace asterism::projector {

/// A box of a volume's voxels.
struct VoxelRanges {
  Span x;
  Span y;
  Span z;
};

/// The way between images as files and callers have them, and the slabs and blocks of a
/// RayOperator. It submits tasks that pass a few images at a time through small arrays.
class ImageTransfers {
 public:
  /// Submits the tasks that take these images from an array that has them packed.
  using Taker = std::function<void(runtime::Ref<float>, const Span& images)>;

  /// `is_used_often` says that pinning the small arrays is worth its time.
  ImageTransfers(runtime::Job& job, const RayTables& tables, const RayOperator& a,
                 bool is_used_often);

  /// The slices fill that box, times `scale`. The rest of the volume is 0 beside the box, and
  /// repeats its first and last slice below and above it. Files with values that are not finite are
  /// refused.
  void load_volume(const io::FrameSet& slices, const VoxelRanges& box, double scale,
                   const SlabArray& volume);
  /// The slices count from the box's first.
  void store_volume(const SlabArray& volume, const VoxelRanges& box, double scale,
                    const Taker& take);

  /// These two are for blocks of consecutive views.
  void load_views(const io::FrameSet& views, const SlabArray& data);
  void store_views(const SlabArray& data, const Taker& take);
  /// Copies these views and rows to the blocks that have them. The first call for a block drops its
  /// earlier values.
  void scatter_lines(runtime::Ref<float> values, const scan::LineIntegrals& lines,
                     const Span& views, int first_row, const SlabArray& data);

  /// The Taker that fills a caller's array.
  Taker into(const io::StridedImages& array);

  /// What the small arrays take.
  static double bytes_for(const RayTables& tables);

 private:
  /// Starts the reading of these images into the next small array.
  runtime::Ref<float> read(const io::FrameSet& images, const Span& numbers);

  runtime::Job& job_;
  const RayTables& tables_;
  const RayOperator& a_;
  runtime::BufferRing<float> stages_;
  std::size_t turn_ = 0;
};

}  // namespace asterism::projector
