#pragma once

#include "operations/solve/saved_state.hpp"
#include "pipeline/executor.hpp"
#include "scan/tasks/preprocessor.hpp"
#include "scan/tasks/slice_sink.hpp"

namespace asterism::solve {

/// The views that one rank holds for the whole run.
struct ViewShare {
  Span views;
  projector::ProjectorCuts cuts;
  /// In which they are read.
  std::vector<scan::Block> blocks;
};

/// The executor of an iterative reconstruction. Each rank takes one batch, which is its share of
/// the views, and all have the whole volume. They then iterate together at the end of the round.
class Executor final : public pipeline::ExecutorBase<const Problem, ViewShare, SolveResult> {
 public:
  Executor(runtime::Run& run, const Problem& problem, std::vector<ViewShare> shares);

  std::vector<Batch> batches_of(std::size_t round) override {
    return round == 0 ? shares_ : std::vector<Batch>();
  }
  void add(const Batch& batch) override { own_ = batch; }
  bool make_room() override { return false; }
  void end_round(const runtime::WorkQueue& queue) override;
  void check_complete() const override;
  Result summarise() override;
  void write(Result& result) override { result.values = sink_.finish(); }

 private:
  void read_views(const solvers::SlabArray& b);
  std::unique_ptr<solvers::Solver> make_solver(const solvers::Equations& equations);
  /// Saves if any rank has been asked to. Returns false if one has been cancelled.
  bool heed_checkpoint(const SavedState& saved);
  void warn_of_residual(const solvers::StoppingRule& rule) const;
  /// Rank 0's share starts with view 0.
  [[nodiscard]] bool has_first_view() const { return own_.views.first == 0; }

  std::vector<ViewShare> shares_;
  ViewShare own_;
  scan::SliceSink sink_;
  // The tasks use all from here on, which must therefore outlive the round.
  std::optional<pipeline::TreeSum> sum_;
  std::optional<projector::RayOperator> a_;
  std::optional<projector::ImageTransfers> transfers_;
  std::optional<scan::Preprocessor> preprocessor_;
  runtime::BufferRing<float> lines_;
  solvers::Algebra algebra_{job_, run_.ranks()};
  std::optional<solvers::Equations> equations_;
  std::unique_ptr<solvers::Solver> solver_;
  std::vector<double> residuals_;
  /// What the checkpoint had asked for at the last iteration.
  int saves_ = 0;
  bool stops_ = false;
};

std::vector<ViewShare> make_plan(runtime::Run& run, const Problem& problem);

/// For the codelets that this problem uses.
runtime::Workloads workloads_for(const Problem& problem);
runtime::Forecast forecast_for(const Problem& problem);

}  // namespace asterism::solve
