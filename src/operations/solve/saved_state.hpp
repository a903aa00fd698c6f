#pragma once

#include "operations/solve/problem.hpp"

namespace asterism::solve {

/// A solver's arrays in a checkpoint. The first record has the residuals. Each volume, from x on,
/// then has a record of [x][z] for each y, and each array of data one of [column][row] for each
/// view. None of them depends on the machine, and the progress of each is the number of iterations.
class SavedState {
 public:
  static runtime::CheckpointFile::Shape shape_for(const Problem& problem);

  /// The arrays are x, and then the solver's state().
  SavedState(runtime::Run& run, const Problem& problem, const projector::ProjectorCuts& cuts,
             std::vector<solvers::SlabArray> arrays);

  /// The iterations that the checkpoint holds; 0 if it lacks any record.
  static std::uint64_t iterations_in(const runtime::Run& run, const Problem& problem);

  /// Before any task uses the arrays. Returns false if a kill has left records of two saves, of
  /// which only x is of use.
  bool load(std::vector<double>& residuals) const;
  /// All ranks call it together, once their tasks have ended.
  void store(const std::vector<double>& residuals) const;

 private:
  runtime::Ranks& ranks_;
  runtime::CheckpointFile& file_;
  const Problem& problem_;
  const projector::ProjectorCuts& cuts_;
  std::vector<solvers::SlabArray> volumes_;
  std::vector<solvers::SlabArray> data_;
};

}  // namespace asterism::solve
