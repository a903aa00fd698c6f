#pragma once

#include "io/stacks/stack_writer.hpp"
#include "operations/sart/geometry.hpp"
#include "operations/sart/masks_and_start.hpp"
#include "operations/sart/sweeps/schedule.hpp"
#include "runtime/run/run.hpp"
#include "scan/tasks/read_task.hpp"

namespace asterism::sart {

/// The opened and checked input of a SART reconstruction.
struct Problem {
  Problem(runtime::Run& run, SartOptions given);

  /// What the slices of these rows need of the scan.
  [[nodiscard]] scan::Block block_of(const Span& some_rows) const {
    return {{0, scan.views()}, some_rows, geometry.roll};
  }

  SartOptions options;
  scan::Scan scan;
  /// The detector rows that become slices.
  Span rows;
  ScanRays geometry;
  /// As a RunFingerprint lists them, without the masks and start images.
  std::string scan_files;
  MasksAndStart masks_and_start;
  Schedule schedule;
  io::StackHeader header;
  io::StackName name;
};

/// All that shape the slices of these rows, beside the input files. Checkpoints store these very
/// words.
runtime::RunFingerprint list_settings(const Problem& problem, const Span& rows);

}  // namespace asterism::sart
