#include "projector/cuts.hpp"

#include "pipeline/memory_budget.hpp"

namespace asterism::projector {
namespace {

using pipeline::mebibyte;

/// The fewest equal parts of `count` that have at most `most`, and whole groups if they can.
int even_part(int count, double most, int group) {
  const auto largest = static_cast<int>(std::clamp<double>(most, 1, count));
  if (largest == count) return count;
  if (largest < group) group = 1;
  return divide_up(divide_up(count, divide_up(count, largest / group * group)), group) * group;
}

}  // namespace

double volume_bytes(const RayTables& tables) {
  return sizeof(float) * tables.slice_size() * tables.volume.size[2];
}

double view_bytes(const RayTables& tables, int views) {
  return views * (sizeof(float) * tables.view_size() +
                  static_cast<double>(sizeof(ColumnRays)) * tables.projections.columns);
}

ProjectorCuts cut_projector(const runtime::Resources& resources, const RayTables& tables,
                            const Span& views, int subsets, int most_views) {
  const pipeline::MemoryBudget budget(resources);
  const auto gpus = static_cast<int>(resources.machine.gpus.size());
  // Few slabs are faster on a GPU, because fewer rays leave them. Only a large host can spare that.
  const double host_share = gpus > 0 && budget.host > 16384 * mebibyte ? 1.0 / 24 : 1.0 / 64;
  // A task may fill half of a GPU, and that of the gradient has five slabs.
  const double piece_bytes = std::min({4096 * mebibyte, budget.gpu / 12, budget.host * host_share});
  const int slices = tables.volume.size[2];
  // A warp takes 32 slices, and the fewer rays leave a slab the less it checks. A core keeps its
  // columns in the nearest cache.
  const int depth = even_part(
      slices,
      std::min({piece_bytes / sizeof(float) / tables.slice_size(), gpus > 0 ? HUGE_VAL : 256.0,
                std::max(32.0, 1.0 * divide_up(slices, std::max(gpus, 1)))}),
      32);
  ProjectorCuts cuts;
  for (int first = 0; first < slices; first += depth)
    cuts.slabs.push_back({first, std::min(depth, slices - first)});

  // Tasks of about a second at most let a run be cancelled, and 32 views hide a voxel's fetch.
  const double updates = gpus > 0 ? 4e10 : 4e9;
  const double most = std::min({piece_bytes / 4 / view_bytes(tables, 1),
                                std::max(32.0, updates / depth / tables.slice_size()),
                                1.0 * divide_up(views.count, std::max(gpus, 1)), 1.0 * most_views});
  for (int subset = 0; subset < subsets; ++subset) {
    const int first = views.first + (subset + subsets - views.first % subsets) % subsets;
    const int count = divide_up(std::max(views.end() - first, 0), subsets);
    Span& numbers = cuts.subsets.emplace_back(Span{static_cast<int>(cuts.blocks.size()), 0});
    for (int done = 0; done < count; ++numbers.count) {
      const int own = std::min(even_part(count, most, 1), count - done);
      cuts.blocks.push_back({first + done * subsets, subsets, own});
      done += own;
    }
  }
  return cuts;
}

}  // namespace asterism::projector
