#pragma once

#include <optional>

#include "pipeline/tree_sum.hpp"
#include "projector/cuts.hpp"
#include "runtime/models/forecast.hpp"
#include "solvers/linear_operator.hpp"

namespace asterism::projector {

using solvers::SlabArray;

/// Joseph's projector for this rank's views, as tasks of one block and one slab each. A block is
/// [view][column][row].
class RayOperator final : public solvers::LinearOperator {
 public:
  /// With a `sum`, other ranks have the other views, and each gets the adjoint of them all.
  RayOperator(runtime::Job& job, const RayTables& tables, ProjectorCuts its_cuts,
              pipeline::TreeSum* sum = nullptr);

  [[nodiscard]] SlabArray make_volume() const override;
  [[nodiscard]] SlabArray make_data() const override;
  [[nodiscard]] const std::vector<Span>& subsets() const override { return cuts.subsets; }
  void forward(const SlabArray& x, const SlabArray& y) override;
  void adjoint(const SlabArray& y, const SlabArray& x) override;

  /// Without its values.
  [[nodiscard]] solvers::ArrayPiece block(std::size_t number) const;
  /// A block's tables are made at its first use. This frees them, once its tasks have ended.
  void forget(std::size_t number) { blocks_[number].reset(); }
  /// Keeps the job's tasks on the GPUs if arrays of so many bytes fit there, since the models would
  /// now and then draw one across the bus.
  void stay_on_gpus_with(double bytes);

  const ProjectorCuts cuts;

 private:
  /// What the tasks of one block share, and their arguments for each slab.
  struct BlockTables {
    runtime::Data<ViewLines> lines;
    runtime::Data<ColumnRays> rays;
    std::vector<Projecting> arguments;
  };

  const BlockTables& tables_of(std::size_t number);

  runtime::Job& job_;
  const RayTables& tables_;
  pipeline::TreeSum* sum_;
  std::vector<std::optional<BlockTables>> blocks_;
  /// The adjoint's, one for each device that may be at work.
  std::vector<runtime::Data<float>> scratch_;
};

/// Of the projector's codelets, and those of the algebra that it uses.
runtime::Workloads workloads_for(RayKind kind);
runtime::Workloads all_workloads();
/// Of so many projections of the whole volume each way.
runtime::Forecast forecast_for(const RayTables& tables, double forwards, double adjoints);

}  // namespace asterism::projector
