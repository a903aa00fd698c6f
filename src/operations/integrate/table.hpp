#pragma once

#include <map>

#include "codelets/integrate/layout.hpp"
#include "codelets/integrate/tasks.hpp"
#include "operations/integrate/plan.hpp"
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

  /// Lists the runs bin by bin, before any task has used the table.
  void index_bins(const Layout& layout);
  /// The one that follows this task. It needs that list.
  [[nodiscard]] MedianTask median_task(const BinTask& binned) const {
    return {binned, bins_.value(), runs_by_bin_.value(), share_count_};
  }

 private:
  std::size_t share_count_;
  runtime::Data<TileStart> starts_;
  runtime::Data<PixelTerms> terms_;
  runtime::Data<BinRun> runs_;
  runtime::Data<BinWeight> shares_;
  std::optional<runtime::Data<BinSpan>> bins_;
  std::optional<runtime::Data<RunPlace>> runs_by_bin_;
};

/// The tables of an integration. Each is made when its frames come up, and dropped after them.
class Tables {
 public:
  Tables(runtime::Run& run, runtime::Job& job, const Problem& problem, const Plan& plan)
      : run_(run), job_(job), problem_(problem), plan_(plan) {}

  /// For a part of a run of that many frames. Null if they are to do without one.
  const TableData* find(const LayoutRun& part, int frames);

 private:
  struct Entry {
    double wavelength;
    int mask_revision;
    std::optional<TableData> table{};
  };

  [[nodiscard]] bool is_needed() const;
  [[nodiscard]] bool pays(const LayoutRun& part, int frames) const;

  runtime::Run& run_;
  runtime::Job& job_;
  const Problem& problem_;
  Plan plan_;
  /// By geometry.
  std::map<std::size_t, Entry> entries_;
};

}  // namespace asterism::integrate
