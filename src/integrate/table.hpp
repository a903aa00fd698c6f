#pragma once

#include "codelets/integrate/layout.hpp"
#include "codelets/integrate/tasks.hpp"
#include "runtime/job.hpp"

namespace asterism::integrate {

/// The tiles of a layout, worked out on all cores while no task runs.
class TableDraft {
 public:
  /// Gives up once it would take more than `most_bytes`.
  TableDraft(const runtime::Engine& engine, const Layout& layout, double most_bytes);

  [[nodiscard]] bool is_whole() const { return is_whole_; }

 private:
  friend class TableData;

  struct Band {
    std::vector<TileStart> starts;
    std::vector<PixelTerms> terms;
    std::vector<Run> runs;
    std::vector<Share> shares;
  };

  std::vector<Band> bands_;
  /// Where each band starts, and then the totals.
  std::vector<TileStart> starts_;
  std::size_t across_;
  bool is_whole_;
};

/// A whole draft in arrays that tasks can use.
class TableData {
 public:
  TableData(runtime::Job& job, TableDraft draft);

  [[nodiscard]] TableRefs refs() const { return {starts_, terms_, runs_, shares_}; }

 private:
  runtime::Data<TileStart> starts_;
  runtime::Data<PixelTerms> terms_;
  runtime::Data<Run> runs_;
  runtime::Data<Share> shares_;
};

}  // namespace asterism::integrate
