#include "operations/fourier/insertion/fourier_volume.hpp"

namespace asterism::fourier {

FourierVolume::FourierVolume(runtime::Job& job, const MapGeometry& geometry, int slab_count,
                             runtime::Memory memory)
    : job_(job), geometry_(geometry), memory_(memory), layout_(geometry.radius, slab_count) {
  for (const BrickSlab& slab : layout_.slabs) origins_.emplace_back(slab.origins);
}

Sums FourierVolume::allocate() const {
  Sums sums;
  for (const BrickSlab& slab : layout_.slabs) sums.emplace_back(slab.origins.size(), memory_);
  return sums;
}

void FourierVolume::clear(const Sums& sums, Span slabs) const {
  for (auto i = static_cast<std::size_t>(slabs.first); std::cmp_less(i, slabs.end()); ++i) {
    job_.submit(ClearTask{sums[i], layout_.slabs[i].brick_count()});
  }
}

Sums FourierVolume::empty_sums() const {
  Sums sums = allocate();
  clear(sums, all_slabs());
  return sums;
}

void FourierVolume::bring_home(const Sums& sums, Span slabs) {
  for (const Ref<Brick> slab :
       std::span(sums).subspan(static_cast<std::size_t>(slabs.first), slabs.size()))
    slab.handle->evict();
}

double reads_per_voxel(const std::vector<SymmetryOp>& copies) {
  constexpr double interpolation_cost = 4;
  double reads = 0;
  for (const SymmetryOp& copy : copies) reads += copy.on_grid ? 1 : interpolation_cost;
  return reads;
}

void FourierVolume::submit_copies(const Sums& sums, const runtime::Data<SymmetryOp>& table,
                                  const std::vector<SymmetryOp>& copies, double radius,
                                  Ref<Index3> origins, Ref<Brick> bricks, int brick_count) const {
  job_.submit(SuperposeTask{.source = across(sums, 0),
                            .rows = rows_,
                            .half_layers = layout_.half_layers,
                            .copies = table,
                            .copy_count = static_cast<int>(copies.size()),
                            .reads_per_voxel = reads_per_voxel(copies),
                            .radius = static_cast<float>(radius),
                            .origins = origins,
                            .bricks = bricks,
                            .brick_count = brick_count});
}

void FourierVolume::superpose(Sums& sums, const std::vector<SymmetryOp>& copies) const {
  const runtime::Data<SymmetryOp> table(copies);
  Sums result = allocate();
  for (std::size_t i = 0; i < result.size(); ++i) {
    submit_copies(sums, table, copies, geometry_.radius, origins_[i], result[i],
                  layout_.slabs[i].brick_count());
  }
  sums = std::move(result);
}

}  // namespace asterism::fourier
