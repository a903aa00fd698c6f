#pragma once

#include "codelets/integrate/layout.hpp"
#include "codelets/integrate/tasks.hpp"
#include "runtime/tasks/job.hpp"

namespace asterism::integrate {

/// The lookup table of the pixels' shares of the bins.
struct HostTable {
  /// One row of tiles.
  struct Band {
    std::vector<TileStart> starts;
    std::vector<PixelTerms> terms;
    std::vector<BinRun> runs;
    std::vector<BinWeight> shares;
  };

  std::vector<Band> bands;
  /// Where each band starts, and then the totals.
  std::vector<TileStart> starts;
  std::size_t across;
};

/// On all cores, while no task runs. Gives up once it would take more than `most_bytes`.
std::optional<HostTable> make_table(const runtime::Engine& engine, const Layout& layout,
                                    double most_bytes);

/// A HostTable in arrays that tasks can use.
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
