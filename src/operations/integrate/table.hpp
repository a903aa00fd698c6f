#pragma once

#include "codelets/integrate/layout.hpp"
#include "codelets/integrate/tasks.hpp"
#include "runtime/tasks/job.hpp"

namespace asterism::integrate {

/// The lookup table of the pixels' shares of the bins, worked out on all cores while no task runs.
class HostTable {
 public:
  /// Gives up once it would take more than `most_bytes`.
  HostTable(const runtime::Engine& engine, const Layout& layout, double most_bytes);

  [[nodiscard]] bool is_whole() const { return is_whole_; }

 private:
  friend class TableData;

  /// One row of tiles.
  struct Band {
    std::vector<TileStart> starts;
    std::vector<PixelTerms> terms;
    std::vector<BinRun> runs;
    std::vector<BinWeight> shares;
  };

  std::vector<Band> bands_;
  /// Where each band starts, and then the totals.
  std::vector<TileStart> starts_;
  std::size_t across_;
  bool is_whole_;
};

/// A whole HostTable in arrays that tasks can use.
class TableData {
 public:
  TableData(runtime::Job& job, HostTable host_table);

  [[nodiscard]] TableRefs refs() const { return {starts_, terms_, runs_, shares_}; }

 private:
  runtime::Data<TileStart> starts_;
  runtime::Data<PixelTerms> terms_;
  runtime::Data<BinRun> runs_;
  runtime::Data<BinWeight> shares_;
};

}  // namespace asterism::integrate
