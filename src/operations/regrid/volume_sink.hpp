#pragma once

#include <map>

#include "base/files/output_file.hpp"
#include "io/codecs/deflate_chunk.hpp"
#include "io/core/image_layout.hpp"
#include "io/hdf5/hdf5_chunk_writer.hpp"
#include "operations/regrid/problem.hpp"
#include "pipeline/sink.hpp"
#include "runtime/run/run.hpp"

namespace asterism::regrid {

/// By the extension; none without an output. Also refuses a volume that is too long, or for which
/// the disk has no room.
VolumeFormat resolve_format(const RegridOptions& options, const VolumeBox& box);

/// Writes all of a CXI file but its arrays, whose chunks are `chunk_layers` of one section. Returns
/// the paths of the means, the counts and the mask.
std::vector<std::string> lay_out_cxi(const OutputFile& file, const Problem& problem,
                                     int chunk_layers);

/// Of a NumPy or MRC file. Returns where the means start.
std::uint64_t write_plain_header(const OutputFile& file, const Problem& problem,
                                 const std::optional<io::Statistics>& statistics = {});

/// The place of finished voxels: a file, or the memory of two Sinks.
class VolumeSink {
 public:
  VolumeSink(runtime::Run& run, runtime::Job& job, const Problem& problem, int slab_layers);

  [[nodiscard]] float empty() const { return empty_; }
  [[nodiscard]] bool is_nowhere() const { return means_.is_nowhere(); }
  [[nodiscard]] bool stays_on_gpu() const { return stays_on_gpu_; }

  /// Submits the tasks that write these voxels, which are as [z][layer][x]. The first call creates
  /// the file, which lists the problem's angles.
  void submit(runtime::Ref<float> means, runtime::Ref<std::uint32_t> counts, const Span& sections,
              const Span& layers);

  /// From any thread, each with its own deflater: one section of a slab.
  void write(int section, int first_layer, std::span<const float> means,
             std::span<const std::uint32_t> counts, io::ChunkDeflater& deflater);

  /// Refuses a volume that no sample reached.
  void finish(RegridResult& result);

 private:
  void keep_for_preview(int section, int first_layer, std::span<const float> means);

  runtime::Run& run_;
  runtime::Job& job_;
  const Problem& problem_;
  VolumeFormat format_ = problem_.format;
  int slab_layers_;
  std::size_t width_ = static_cast<std::size_t>(problem_.box.size[0]);
  std::size_t height_ = static_cast<std::size_t>(problem_.box.size[1]);
  std::size_t depth_ = static_cast<std::size_t>(problem_.box.size[2]);
  std::size_t preview_width_ = 2 * width_ + depth_;
  float empty_;
  pipeline::Sink<float> means_;
  pipeline::Sink<std::uint32_t> counts_;
  bool stays_on_gpu_ = means_.stays_on_gpu(job_) && counts_.stays_on_gpu(job_);
  const OutputFile* file_ = nullptr;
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

}  // namespace asterism::regrid
