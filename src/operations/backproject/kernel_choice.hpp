#pragma once

#include "codelets/backproject/gridding.hpp"
#include "operations/backproject/geometry.hpp"

namespace asterism::backproject {

/// Refuses a geometry that the options' method cannot take.
Kernel choose_kernel(const BackprojectOptions& options, const scan::Scan& scan,
                     const SliceStack& geometry);

/// Whether a direct run could use the Fourier method, and is large enough to gain much from it.
bool would_gain_from_gridding(const BackprojectOptions& options, const scan::Scan& scan,
                              const SliceStack& geometry);

/// The same for every block and slab, so that the way of cutting the work does not show.
GriddingSizes gridding_sizes(const BackprojectOptions& options, const scan::Scan& scan,
                             const SliceStack& geometry);

}  // namespace asterism::backproject
