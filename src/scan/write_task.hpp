#pragma once

#include "io/stack_writer.hpp"
#include "runtime/run.hpp"
#include "scan/scan.hpp"

namespace asterism::scan {

/// Where finished slices go.
struct Destination {
  Destination(const io::StackName& name, io::StackHeader header, const RunOptions& options)
      : writer(name, std::move(header)), preview_path(options.preview) {}

  io::StackWriter writer;
  /// If there is one, the middle slice is also copied to `preview`.
  std::filesystem::path preview_path;
  std::vector<float> preview;

  /// Hands the whole files, and the preview, to the run.
  void finish(runtime::Run& run);
};

/// Checks the slices of a slab and writes them.
struct WriteTask {
  static constexpr runtime::Codelet codelet{
      .name = "scan_write", .version = 1, .unit = "byte", .has_cuda = false};

  Destination* destination;
  runtime::Ref<float> voxels;
  Span slices;

  [[nodiscard]] std::vector<runtime::Access> accesses() const { return {reads(voxels)}; }
  [[nodiscard]] double work() const {
    return static_cast<double>(slices.size() * destination->writer.header().slice_bytes());
  }
  void run(const runtime::CpuContext& on) const;
};

}  // namespace asterism::scan
