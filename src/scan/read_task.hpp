#pragma once

#include "runtime/task.hpp"
#include "scan/scan.hpp"

namespace asterism::scan {

/// Some rows of some views.
struct Block {
  Span views;
  Span rows;
};

/// Reads blocks of the same views, with their margins, and each compressed chunk only once.
struct ReadTask {
  static constexpr runtime::Codelet codelet{
      .name = "scan_read", .version = 1, .unit = "byte", .has_cuda = false};

  const Scan* scan;
  std::vector<Block> blocks;
  /// As [view][row][column] of the scan's raw type.
  std::vector<runtime::Ref<std::uint16_t>> raws;

  [[nodiscard]] std::vector<runtime::Access> accesses() const;
  [[nodiscard]] double work() const;
  void run(const runtime::CpuContext& on) const;
};

/// Rows of one view, from frames or from sinograms.
void read_view(const Scan& scan, int view, const Span& rows, const io::PixelBuffer& pixels);

}  // namespace asterism::scan
