#include "operations/regrid/volume_sink.hpp"

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/log.hpp"
#include "io/images/map.hpp"
#include "io/plots/png.hpp"

namespace asterism::regrid {

namespace {

pipeline::SinkRequest request_for(const Problem& problem, std::string_view option,
                                  const Destination& into) {
  const RegridOptions& o = problem.options;
  const auto [width, height, depth] = problem.box.size;
  return {option,
          into,
          {depth, height, width},
          !o.output.empty(),
          "returning the whole volume",
          2,
          o.frames.inputs};
}

/// The task that hands some sections to a VolumeSink.
struct WriteVolumeTask {
  static constexpr runtime::Codelet codelet{
      .name = "regrid_write", .version = 1, .unit = "byte", .has_cuda = false};

  VolumeSink* sink;
  runtime::Ref<float> means;
  runtime::Ref<std::uint32_t> counts;
  Span sections;
  Span layers;
  int width;

  [[nodiscard]] std::vector<runtime::Access> accesses() const {
    return {reads(means), reads(counts)};
  }
  [[nodiscard]] double work() const { return 8.0 * sections.count * layers.count * width; }

  void run(const runtime::CpuContext& on) const {
    const auto size = layers.size() * static_cast<std::size_t>(width);
    // Fresh memory for each piece would cost as much as compressing it.
    thread_local io::ChunkDeflater deflater;
    on.team.share(sections.size(), [&](std::size_t i) {
      sink->write(sections.first + static_cast<int>(i), layers.first,
                  {on.arrays[means] + i * size, size}, {on.arrays[counts] + i * size, size},
                  deflater);
    });
  }
};

}  // namespace

VolumeSink::VolumeSink(runtime::Run& run, runtime::Job& job, const Problem& problem,
                       int slab_layers)
    : run_(run),
      job_(job),
      problem_(problem),
      slab_layers_(slab_layers),
      // Viewers of MRC files cannot scale a map that holds NaN.
      empty_(static_cast<float>(
          problem.options.empty.value_or(format_ == VolumeFormat::mrc ? 0 : NAN))),
      means_(run, request_for(problem, "`into`", problem.options.into)),
      counts_(run, request_for(problem, "`counts_into`", problem.options.counts_into)),
      preview_(run.options().preview.empty() ? 0 : preview_width_ * std::max(height_, depth_)) {}

void VolumeSink::submit(runtime::Ref<float> means, runtime::Ref<std::uint32_t> counts,
                        const Span& sections, const Span& layers) {
  if (means_.is_file() && file_ == nullptr) {
    file_ = &run_.create(problem_.options.output);
    if (format_ == VolumeFormat::cxi) {
      chunks_.emplace(*file_, lay_out_cxi(*file_, problem_, slab_layers_));
    } else {
      means_offset_ = write_plain_header(*file_, problem_);
    }
  }
  if (stays_on_gpu_) {
    means_.store(job_, means, sections, layers);
    counts_.store(job_, counts, sections, layers);
    return;
  }
  job_.submit(WriteVolumeTask{this, means, counts, sections, layers, problem_.box.size[0]});
}

void VolumeSink::write(int section, int first_layer, std::span<const float> means,
                       std::span<const std::uint32_t> counts, io::ChunkDeflater& deflater) {
  const std::size_t first =
      (static_cast<std::size_t>(section) * height_ + static_cast<std::size_t>(first_layer)) *
      width_;
  std::vector<std::uint8_t> mask(counts.size());
  std::uint64_t samples = 0;
  std::uint32_t empty = 0;
  for (std::uint8_t* is_empty = mask.data(); const std::uint32_t count : counts) {
    samples += count;
    empty += * is_empty++ = count == 0 ? 1 : 0;
  }
  samples_ += samples;
  filled_ += counts.size() - empty;
  if (chunks_) {
    for (std::size_t array = 0;
         const std::span<const std::byte> bytes :
         {std::as_bytes(means), std::as_bytes(counts), std::as_bytes(std::span(mask))}) {
      chunks_->write(array++, {section, first_layer, 0},
                     deflater.deflate(bytes, bytes.size() / means.size(),
                                      width_ * static_cast<std::size_t>(slab_layers_)));
    }
  } else if (file_ != nullptr) {
    file_->write_at(means_offset_ + first * sizeof(float), std::as_bytes(means));
  } else {
    means_.write(first, means);
    counts_.write(first, counts);
  }
  if (!preview_.empty()) keep_for_preview(section, first_layer, means);
  if (format_ != VolumeFormat::mrc) return;
  const io::Statistics statistics = io::statistics_of(means);
  const std::lock_guard lock(mutex_);
  statistics_[first] = statistics;
}

// On a logarithmic scale, as the intensity falls by decades.
void VolumeSink::keep_for_preview(int section, int first_layer, std::span<const float> means) {
  const auto z = static_cast<std::size_t>(section);
  const auto keep = [&](std::size_t picture, std::size_t row, std::size_t column, float value) {
    preview_[row * preview_width_ + picture * width_ + column] =
        std::isnan(value) ? 0 : std::asinh(value);
  };
  for (std::size_t i = 0; i < means.size(); i += width_) {
    const std::size_t y = static_cast<std::size_t>(first_layer) + i / width_;
    for (std::size_t x = 0; z == depth_ / 2 && x < width_; ++x) keep(0, y, x, means[i + x]);
    for (std::size_t x = 0; y == height_ / 2 && x < width_; ++x) keep(1, z, x, means[i + x]);
    keep(2, y, z, means[i + width_ / 2]);
  }
}

void VolumeSink::finish(RegridResult& result) {
  for (const arrays::ImageMoments& section : counts_.measure_stored()) {
    samples_ += static_cast<std::uint64_t>(section.sum);
    filled_ += static_cast<std::uint64_t>(section.nonzero_count);
  }
  result.samples = samples_;
  result.filled_voxels = filled_;
  result.values = means_.take();
  result.counts = counts_.take();
  if (result.samples == 0) {
    const auto& square = problem_.instrument.square;
    fail_input(
        "no valid pixel reaches the volume; look at {}, `centre`, `side` {} and `scale` {:.6g}",
        square ? fmt::format("`beam` {}", fmt::join(square->beam, ",")) : "`axis`",
        format_shape(problem_.box), problem_.box.voxel[0]);
  }
  log(run_.options(), LogLevel::info, "{} samples filled {:.1f} % of the voxels", result.samples,
      100 * static_cast<double>(result.filled_voxels) / problem_.box.voxels());
  if (chunks_) chunks_->close();
  if (format_ == VolumeFormat::mrc && !std::isnan(empty_)) {
    std::vector<io::Statistics> parts;
    parts.reserve(statistics_.size());
    for (const auto& [place, part] : statistics_) parts.push_back(part);
    write_plain_header(*file_, problem_, pooled(parts));
  }
  if (!preview_.empty())
    run_.create(run_.options().preview).write(io::draw_image(preview_, preview_width_));
}

}  // namespace asterism::regrid
