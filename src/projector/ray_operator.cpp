#include "projector/ray_operator.hpp"

#include "codelets/projector/tasks.hpp"
#include "solvers/algebra.hpp"

namespace asterism::projector {
namespace {

using solvers::ArrayPiece;

ArrayPiece with_values(ArrayPiece piece) {
  piece.values = std::make_shared<runtime::Data<float>>(piece.size());
  return piece;
}

}  // namespace

RayOperator::RayOperator(runtime::Job& job, const RayTables& tables, ProjectorCuts its_cuts,
                         pipeline::TreeSum* sum)
    : cuts(std::move(its_cuts)),
      job_(job),
      tables_(tables),
      sum_(sum),
      blocks_(cuts.blocks.size()) {}

SlabArray RayOperator::make_volume() const {
  SlabArray volume;
  const auto [nx, ny, nz] = tables_.volume.size;
  for (const Span& slab : cuts.slabs)
    volume.pieces.push_back(with_values({nullptr, volume.pieces.size(), {ny, nx, slab.count}}));
  return volume;
}

ArrayPiece RayOperator::block(std::size_t number) const {
  return {nullptr,
          number,
          {cuts.blocks[number].count, tables_.projections.columns, tables_.projections.rows}};
}

SlabArray RayOperator::make_data() const {
  SlabArray data{{}, sum_ != nullptr};
  for (std::size_t i = 0; i < cuts.blocks.size(); ++i) data.pieces.push_back(with_values(block(i)));
  return data;
}

void RayOperator::stay_on_gpus_with(double bytes) {
  const runtime::Machine& machine = job_.machine();
  if (!machine.gpus.empty() && !job_.overrides().device && bytes < 0.8 * machine.gpu_memory())
    job_.overrides().device = DeviceKind::cuda;
}

const RayOperator::BlockTables& RayOperator::tables_of(std::size_t number) {
  std::optional<BlockTables>& known = blocks_[number];
  if (known) return *known;
  const ViewSeries& views = cuts.blocks[number];
  BlockTables& made = known.emplace(BlockTables{
      runtime::Data(tables_.lines_of(views)), runtime::Data(tables_.rays_of(views)), {}});
  for (const Span& slab : cuts.slabs) made.arguments.push_back(tables_.arguments_for(views, slab));
  return made;
}

// Both finish one piece of their result before the next, so that it crosses the bus only once if
// the arrays do not fit the GPU.
void RayOperator::forward(const SlabArray& x, const SlabArray& y) {
  for (const ArrayPiece& block : y.pieces) {
    const BlockTables& own = tables_of(block.number);
    solvers::Algebra::fill(job_, {{block}}, 0);
    for (const ArrayPiece& slab : x.pieces) {
      const BlockAndSlab pair{own.lines, own.rays, block, slab, own.arguments[slab.number]};
      if (pair.shape.row_count == 0) continue;
      with_kind(tables_.kind, [&](auto kind) { job_.submit(ForwardTask<kind()>{pair}); });
    }
  }
}

void RayOperator::adjoint(const SlabArray& y, const SlabArray& x) {
  if (scratch_.empty()) {
    std::size_t most = 0;
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      for (const Projecting& shape : tables_of(i).arguments)
        most = std::max(most, shape.weighted_size());
    }
    while (scratch_.size() <= job_.machine().gpus.size()) scratch_.emplace_back(most);
  }
  for (const ArrayPiece& slab : x.pieces) {
    solvers::Algebra::fill(job_, {{slab}}, 0);
    const runtime::Ref<float> scratch = scratch_[slab.number % scratch_.size()];
    for (const ArrayPiece& block : y.pieces) {
      const BlockTables& own = tables_of(block.number);
      const BlockAndSlab pair{own.lines, own.rays, block, slab, own.arguments[slab.number]};
      if (pair.shape.row_count == 0) continue;
      with_kind(tables_.kind, [&](auto kind) { job_.submit(AdjointTask<kind()>{pair, scratch}); });
    }
  }
  if (sum_ == nullptr) return;
  for (const ArrayPiece& slab : x.pieces) sum_->add_up_for_all<float>(runtime::Ref<float>(slab));
}

}  // namespace asterism::projector
