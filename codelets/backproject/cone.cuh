#pragma once

// What the two files of cone-beam kernels share.

#include "codelets/backproject/cone.hpp"
#include "codelets/projector/resampling.cuh"

namespace asterism::backproject {

/// The filtered columns of a view between which a column of voxels lands.
__device__ inline projector::ColumnPair pair_at(const ConeBackprojection& b, int view, float column,
                                                float weight) {
  const FilteredLayout& layout = b.common.layout;
  return projector::ColumnPair::at(column, b.view_at(view), layout.pitch(), layout.columns,
                                   layout.rows, weight);
}

/// Whether the windows of most tiles fit shared memory, and the slab is deep enough to fill them.
bool suits_tiles(const ConeBackprojection& b);
void project_cone_tiles_back(const ConeBackprojection& b, runtime::CudaWorker& worker);

}  // namespace asterism::backproject
