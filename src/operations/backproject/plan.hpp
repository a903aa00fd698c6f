#pragma once

#include "operations/backproject/kernel_choice.hpp"
#include "operations/backproject/problem.hpp"
#include "operations/backproject/row_filter.hpp"
#include "runtime/run/run.hpp"
#include "scan/tasks/read_task.hpp"

namespace asterism::backproject {

/// A block of the scan, and the part of it that is kept after the filter.
struct ViewBlock {
  scan::Block source;
  /// In the frames' columns.
  int first_column;
  FilteredLayout layout;
};

/// Slices that are held together while all that they need of the scan streams past.
struct SlicePass {
  Span slices;
  std::vector<Span> slabs;
  RowSetting setting;
  std::vector<ViewBlock> blocks;
};

/// The division of a backprojection into passes, slabs and blocks that suit a machine.
struct Plan {
  std::vector<SlicePass> passes;
  int blocks_in_flight;
  /// Enough for one pass, and for what earlier ones have yet to write.
  int slabs_held;
  double read_ahead_bytes;
  /// If positive, slabs are written through arrays of this many slices; see CopyTask.
  int staged_slices = 0;
  /// Ranks take the blocks of each pass and sum their slabs. Otherwise they take whole passes.
  bool shares_blocks = false;
};

/// Refuses what does not fit in host memory even one slice at a time.
void check_memory(const runtime::Engine& engine, const BackprojectOptions& options,
                  const scan::Scan& scan, const SliceStack& geometry);

Plan cut_into_passes(const runtime::Resources& resources, const BackprojectOptions& options,
                     const scan::Scan& scan, const SliceStack& geometry);

/// A stream's views come only once, so it holds the slabs of all passes.
Plan make_plan(runtime::Run& run, const Problem& problem);

}  // namespace asterism::backproject
