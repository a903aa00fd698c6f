#pragma once

#include <span>

#include "runtime/tasks/task.hpp"
#include "scan/scan.hpp"

namespace asterism::scan {

/// Some rows of some views, as they are once the roll has been undone.
struct Block {
  Span views;
  Span rows;
  Roll roll{};
};

/// The task that reads what blocks of the same views need of the frames, and each compressed chunk
/// only once.
struct ReadViewsTask {
  static constexpr runtime::Codelet codelet{
      .name = "scan_read", .version = 1, .unit = "byte", .has_cuda = false};

  const Scan* scan;
  Span views;
  /// Of the frames, for each block.
  std::vector<Span> rows;
  /// As [view][row][column] of the scan's raw type.
  std::vector<runtime::Ref<std::uint16_t>> raws;

  [[nodiscard]] std::vector<runtime::Access> accesses() const;
  [[nodiscard]] double work() const;
  void run(const runtime::CpuContext& on) const;
};

/// Rows of one stored view, from frames or from sinograms.
void read_view(const Scan& scan, int number, const Span& rows, const io::PixelBuffer& pixels);

/// Rows of several, as [view][row][column]. It reads each sinogram once.
void read_views(const Scan& scan, std::span<const int> numbers, const Span& rows,
                std::span<float> values);

/// The stored numbers of up to so many views, evenly spread.
std::vector<int> spread_views(const Scan& scan, int most);

}  // namespace asterism::scan
