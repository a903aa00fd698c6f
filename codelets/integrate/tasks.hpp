#pragma once

#include <memory>
#include <optional>

#include "codelets/integrate/median.hpp"
#include "runtime/tasks/task.hpp"

namespace asterism::integrate {

using runtime::Ref;

/// The arrays of a WeightTable, as a task holds them.
struct TableRefs {
  Ref<TileStart> starts;
  Ref<PixelTerms> terms;
  Ref<BinRun> runs;
  Ref<BinWeight> shares;

  [[nodiscard]] WeightTable bind(const runtime::TaskBuffers& arrays) const {
    return {arrays[starts], arrays[terms], arrays[runs], arrays[shares]};
  }
};

/// The task that sums a batch of frames into bins, for one round of clipping.
struct BinTask {
  static constexpr runtime::Codelet codelet{
      .name = "integrate_bin", .version = 2, .unit = "pixel", .has_variants = true};

  std::shared_ptr<const Layout> layout;
  /// Without one, the job must keep to the CPU's dynamic variant.
  std::optional<TableRefs> table;
  Ref<std::byte> pixels;
  Ref<double> sums;
  /// From round 1 on.
  Ref<Bounds> bounds;
  /// With its pointers left empty.
  Binning shape;
  /// Floats, if they are given.
  Ref<std::byte> variances{};

  [[nodiscard]] std::vector<runtime::Access> accesses() const {
    const int round = shape.clipping.round;
    std::vector all = {reads(pixels), round > 0 ? updates(sums) : writes(sums)};
    if (round > 0) all.push_back(round > 1 ? updates(bounds) : writes(bounds));
    if (variances.handle != nullptr) all.push_back(reads(variances));
    if (table) {
      all.insert(all.end(), {reads(table->starts), reads(table->terms), reads(table->runs),
                             reads(table->shares)});
    }
    return all;
  }

  [[nodiscard]] double work() const {
    return static_cast<double>(divide_up(shape.frames, frame_group) * frame_group *
                               shape.tiling.width * shape.tiling.height);
  }

  [[nodiscard]] Binning bind(const runtime::TaskBuffers& arrays) const {
    Binning bound = shape;
    bound.pixels = arrays[pixels];
    bound.sums.values = arrays[sums];
    if (shape.clipping.round > 0) bound.bounds = arrays[bounds];
    if (variances.handle != nullptr)
      bound.variances = reinterpret_cast<const float*>(arrays[variances]);
    return bound;
  }

  void run(const runtime::CpuContext& on) const {
    if (on.variant == runtime::Variant::dynamic) return bin(bind(on.arrays), *layout, on.team);
    bin(bind(on.arrays), table.value().bind(on.arrays), on.team);
  }
  void run(const runtime::CudaContext& on) const {
    bin(bind(on.arrays), table.value().bind(on.arrays), on.worker);
  }
};

/// The task that follows a BinTask, and turns the means in its sums into medians.
struct MedianTask {
  static constexpr runtime::Codelet codelet{"integrate_median", 1, "share"};

  /// It has a table, and is of round 0.
  BinTask binned;
  Ref<BinSpan> bins;
  Ref<RunPlace> runs;
  /// In the table.
  std::size_t shares;

  [[nodiscard]] std::vector<runtime::Access> accesses() const {
    const TableRefs& table = binned.table.value();
    return {reads(binned.pixels), updates(binned.sums), reads(table.terms),
            reads(table.shares),  reads(bins),          reads(runs)};
  }

  [[nodiscard]] double work() const { return static_cast<double>(binned.shape.frames * shares); }

  [[nodiscard]] TableByBin bind(const runtime::TaskBuffers& arrays) const {
    const TableRefs& table = binned.table.value();
    return {arrays[bins], arrays[runs], arrays[table.terms], arrays[table.shares]};
  }

  void run(const runtime::CpuContext& on) const {
    find_medians(binned.bind(on.arrays), bind(on.arrays), on.team);
  }
  void run(const runtime::CudaContext& on) const {
    find_medians(binned.bind(on.arrays), bind(on.arrays), on.worker);
  }
};

}  // namespace asterism::integrate
