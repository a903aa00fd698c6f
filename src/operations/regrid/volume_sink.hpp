#pragma once

#include <map>

#include "io/codecs/deflate_chunk.hpp"
#include "io/hdf5/hdf5_chunk_writer.hpp"
#include "operations/regrid/volume_file.hpp"
#include "runtime/run/run.hpp"

namespace asterism::regrid {

/// Some sections of a slab, as [z][layer][x].
struct SlabSections {
  int first_section;
  int sections;
  int first_layer;
  int layers;
};

/// Where finished voxels go.
class VolumeSink {
 public:
  VolumeSink(runtime::Run& run, VolumeFormat format, const Demand& demand, int slab_layers);

  [[nodiscard]] float empty() const { return empty_; }

  /// From any thread, each with its own deflater: one section of a slab.
  void write(int section, int first_layer, std::span<const float> means,
             std::span<const std::uint32_t> counts, io::ChunkDeflater& deflater);

  /// Refuses a volume that no sample reached.
  void finish(RegridResult& result);

 private:
  void keep_for_preview(int section, int first_layer, std::span<const float> means);

  runtime::Run& run_;
  VolumeFormat format_;
  const Demand& demand_;
  std::size_t side_;
  float empty_;
  /// Null if the volume goes to memory.
  const OutputFile* file_ = nullptr;
  std::vector<float> means_;
  std::vector<std::uint32_t> counts_;
  std::size_t chunk_voxels_;
  /// A file uses one of these two.
  std::optional<io::Hdf5ChunkWriter> chunks_;
  std::uint64_t means_offset_ = 0;
  std::atomic<std::uint64_t> samples_ = 0;
  std::atomic<std::uint64_t> filled_ = 0;
  std::mutex mutex_;
  /// By their place, so that their sum does not depend on the schedule.
  std::map<std::size_t, io::Statistics> statistics_;
  /// The central sections across z, y and x, side by side.
  std::vector<float> preview_;
};

struct WriteVolumeTask {
  static constexpr runtime::Codelet codelet{
      .name = "regrid_write", .version = 1, .unit = "byte", .has_cuda = false};

  VolumeSink* sink;
  runtime::Ref<float> means;
  runtime::Ref<std::uint32_t> counts;
  SlabSections piece;
  int side;

  [[nodiscard]] std::vector<runtime::Access> accesses() const {
    return {reads(means), reads(counts)};
  }
  [[nodiscard]] double work() const { return 8.0 * piece.sections * piece.layers * side; }
  void run(const runtime::CpuContext& on) const;
};

}  // namespace asterism::regrid
