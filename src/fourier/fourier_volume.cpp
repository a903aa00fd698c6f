#include "fourier/fourier_volume.hpp"

namespace asterism::fourier {

FourierVolume::FourierVolume(runtime::Job& job, const Geometry& geometry, int slab_count,
                             runtime::Memory memory)
    : job_(job),
      geometry_(geometry),
      memory_(memory),
      layout_(geometry.radius, slab_count),
      rows_(layout_.rows) {
  for (const Slab& slab : layout_.slabs) origins_.emplace_back(slab.origins);
}

Sums FourierVolume::allocate() const {
  Sums sums;
  for (const Slab& slab : layout_.slabs) sums.emplace_back(slab.origins.size(), memory_);
  return sums;
}

void FourierVolume::clear(const Sums& sums) const {
  for (std::size_t i = 0; i < sums.size(); ++i) {
    job_.submit(ClearTask{sums[i], layout_.slabs[i].brick_count()});
  }
}

Sums FourierVolume::empty_sums() const {
  Sums sums = allocate();
  clear(sums);
  return sums;
}

void FourierVolume::superpose(Sums& sums, const std::vector<Copy>& copies) const {
  constexpr double interpolation_cost = 4;
  double reads = 0;
  for (const Copy& copy : copies) reads += copy.on_grid ? 1 : interpolation_cost;

  const runtime::Data<Copy> table(copies);
  Sums result = allocate();
  for (std::size_t i = 0; i < result.size(); ++i) {
    job_.submit(SuperposeTask{.source = across(sums, 0),
                              .rows = rows_,
                              .half_layers = layout_.half_layers,
                              .copies = table,
                              .copy_count = static_cast<int>(copies.size()),
                              .reads_per_voxel = reads,
                              .radius = static_cast<float>(geometry_.radius),
                              .origins = origins_[i],
                              .bricks = result[i],
                              .brick_count = layout_.slabs[i].brick_count()});
  }
  sums = std::move(result);
}

}  // namespace asterism::fourier
