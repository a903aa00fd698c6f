#pragma once

#include <string_view>

#include "asterism/sart.hpp"
#include "io/stacks/stack_writer.hpp"
#include "operations/sart/geometry.hpp"
#include "operations/sart/masks_and_start.hpp"
#include "operations/sart/sweeps/schedule.hpp"
#include "runtime/run/run.hpp"
#include "scan/tasks/read_task.hpp"

namespace asterism::sart {

/// All that can be checked without the scan.
void check_options(const SartOptions& options);

inline bool is_fan(const SartOptions& o) {
  return o.geometry == SartGeometry::fanflat || o.geometry == SartGeometry::fanflat_vec;
}

inline bool has_vectors(const SartOptions& o) {
  return o.geometry == SartGeometry::parallel_vec || o.geometry == SartGeometry::fanflat_vec;
}

inline double voxel_size_of(const SartOptions& o) { return o.voxel_size.value_or(o.scan.bin); }

/// As the table of options spells it.
std::string_view name_of(std::optional<SartGeometry> geometry);

/// Of what the run does at the least, before its centre is known.
runtime::Forecast least_forecast(const SartOptions& options, const scan::Scan& scan, int slices);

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
