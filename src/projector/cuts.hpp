#pragma once

#include "projector/ray_tables.hpp"
#include "runtime/run/run.hpp"

namespace asterism::projector {

/// The division of a volume into slabs, and of some views into blocks, that suits a machine.
struct ProjectorCuts {
  std::vector<Span> slabs;
  std::vector<ViewSeries> blocks;
  /// The blocks of each ordered subset.
  std::vector<Span> subsets;
};

/// Subset s has the views whose numbers leave s when they are divided by the number of subsets. No
/// block has more than `most_views`.
ProjectorCuts cut_projector(const runtime::Resources& resources, const RayTables& tables,
                            const Span& views, int subsets = 1, int most_views = INT_MAX);

/// The bytes of a volume and of the views, with their tables.
double volume_bytes(const RayTables& tables);
double view_bytes(const RayTables& tables, int views);

}  // namespace asterism::projector
