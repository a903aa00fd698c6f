#pragma once

#include "io/stack_writer.hpp"
#include "runtime/run.hpp"
#include "scan/scan.hpp"

namespace asterism::scan {

inline const runtime::OutputKind slices_kind{"slices", {"Asterism backproject:", "Asterism sart:"}};

/// Where finished slices go: to files or, if none is named, to memory. Only the first rank has any.
class Destination {
 public:
  Destination(runtime::Run& run, const io::StackName& name, io::StackHeader header);

  [[nodiscard]] std::size_t slice_size() const { return header_.slice_bytes() / sizeof(float); }

  /// From any thread. Refuses values that are not finite.
  void write(int slice, std::span<const float> values);

  /// Hands the whole files, and the preview, to the run. Returns the slices that are in memory.
  std::vector<float> finish();

 private:
  runtime::Run& run_;
  io::StackHeader header_;
  std::optional<io::StackWriter> writer_;
  std::vector<float> values_;
  /// The middle slice, if a preview is wanted.
  std::vector<float> preview_;
};

struct WriteTask {
  static constexpr runtime::Codelet codelet{
      .name = "scan_write", .version = 1, .unit = "byte", .has_cuda = false};

  Destination* destination;
  runtime::Ref<float> voxels;
  Span slices;

  [[nodiscard]] std::vector<runtime::Access> accesses() const { return {reads(voxels)}; }
  [[nodiscard]] double work() const {
    return static_cast<double>(slices.size() * destination->slice_size() * sizeof(float));
  }
  void run(const runtime::CpuContext& on) const;
};

}  // namespace asterism::scan
