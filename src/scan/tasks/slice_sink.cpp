#include "scan/tasks/slice_sink.hpp"

#include <fstream>

#include "base/fail.hpp"
#include "base/log.hpp"
#include "codelets/scan/tasks.hpp"
#include "io/images/images.hpp"
#include "io/plots/png.hpp"
#include "pipeline/shared_folder.hpp"

namespace asterism::scan {
namespace {

[[noreturn]] void fail_overflow(int slice) {
  fail_input("slice {} overflows single precision; look for extreme pixels", slice);
}

/// The task that hands some slices to a SliceSink.
struct WriteSlicesTask {
  static constexpr runtime::Codelet codelet{
      .name = "scan_write", .version = 1, .unit = "byte", .has_cuda = false};

  SliceSink* sink;
  runtime::Ref<float> voxels;
  Span slices;
  bool is_finished;

  [[nodiscard]] std::vector<runtime::Access> accesses() const { return {reads(voxels)}; }
  [[nodiscard]] double work() const {
    return static_cast<double>(slices.size() * sink->slice_size() * sizeof(float));
  }
  void run(const runtime::CpuContext& on) const {
    const std::size_t size = sink->slice_size();
    const std::size_t piece = is_finished ? sink->piece_size() : size;
    // A file takes one writer at a time, so neighbouring items are of different slices.
    const std::size_t open_files = std::min<std::size_t>(slices.size(), 2 * on.team.size());
    const std::size_t round = open_files * divide_up(size, piece);
    on.team.share(divide_up(slices.size(), open_files) * round, [&](std::size_t item) {
      const std::size_t i = item / round * open_files + item % open_files;
      const std::size_t first = item % round / open_files * piece;
      if (i >= slices.size()) return;
      const int slice = slices.first + static_cast<int>(i);
      const float* values = on.arrays[voxels] + i * size;
      if (is_finished)
        return sink->write(slice, first, {values + first, std::min(piece, size - first)});
      sink->finish_and_write(slice, {values, values + size});
    });
  }
};

}  // namespace

std::string describe_format(const SliceFormat& format) {
  std::string text;
  if (format.circular_mask) text += fmt::format("; circular mask {}", *format.circular_mask);
  if (format.type != OutputType::float32)
    text += format.type == OutputType::uint8 ? "; uint8" : "; uint16";
  if (format.window)
    text += fmt::format(" from {} to {}", (*format.window)[0], (*format.window)[1]);
  return text;
}

std::optional<int> first_row_of(const GridAxis& slices, const GridAxis& rows) {
  const double first = std::floor((slices.from - rows.from) / rows.step + 1e-6);
  return slices.step == rows.step && first >= 0 ? std::optional(static_cast<int>(first))
                                                : std::nullopt;
}

SeriesPart::SeriesPart(const GridAxis& slices, std::optional<int> first_row,
                       const SliceFormat& format)
    : numbers{first_row.value_or(0), slices.count},
      origin{std::round(1e6 * (slices.from - numbers.first * slices.step)) / 1e6, slices.step, 1} {
  // Jobs that each find their own window cannot share a folder.
  if (format.type != OutputType::float32 && !format.window)
    settings.add("slices", fmt::format("{} {}", numbers.first, numbers.count));
}

SliceSink::SliceSink(runtime::Run& run, const io::StackName& name, io::StackHeader header,
                     const SliceFormat& format, const SliceGrid& grid, const Destination& into,
                     const Input& input)
    : run_(run),
      name_(name),
      header_(std::move(header)),
      format_(format),
      finishing_{.lines = {nullptr, 1, header_.height, header_.width, 0, header_.height},
                 .first_x = grid.first.x,
                 .first_y = grid.first.y,
                 .step_x = grid.step.x,
                 .step_y = grid.step.y,
                 .radius = format.circular_mask.value_or(HUGE_VAL) * grid.radius},
      sink_(run, {"`into`",
                  into,
                  {header_.depth(), header_.height, header_.width},
                  !name.plan.files.empty(),
                  "returning all the slices",
                  1,
                  {input}}) {}

void SliceSink::open(bool has_whole_slices) {
  is_written_by_each_rank_ =
      has_whole_slices && run_.ranks().count() > 1 && !name_.plan.files.empty() &&
      name_.format == io::StackName::Format::tiff_series &&
      (format_.type == OutputType::float32 || format_.window) &&
      pipeline::do_all_ranks_see_folder_of(run_.ranks(), name_.plan.files.front().path);
  if (is_written_by_each_rank_) run_.log_stage("each rank writes its own slices");
  if (!sink_.is_file() && !is_written_by_each_rank_) return;
  if (format_.type == OutputType::float32) {
    writer_.emplace(name_, header_);
    return;
  }
  header_.type = format_.type == OutputType::uint8 ? io::PixelType::uint8 : io::PixelType::uint16;
  if (format_.window) return open_with_window((*format_.window)[0], (*format_.window)[1]);
  held_.emplace(name_.plan.files[0].path.string() + ".floats");
}

void SliceSink::open_with_window(double low, double high) {
  finishing_.top_level = header_.type == io::PixelType::uint8 ? 255 : 65535;
  finishing_.low = static_cast<float>(low);
  finishing_.scale = static_cast<float>(finishing_.top_level / (high - low));
  // Early in the text, since an MRC file has room only for its start.
  header_.description.insert(header_.description.find(':') + 1,
                             fmt::format(" window={:.9g},{:.9g};", low, high));
  log(run_.options(), LogLevel::info, "grey level 0 stands for {:.9g}, and {} for {:.9g}", low,
      finishing_.top_level, high);
  header_.unit.clear();
  writer_.emplace(name_, header_);
}

void SliceSink::submit(runtime::Job& job, runtime::Ref<float> voxels, const Span& slices,
                       bool is_own) {
  const bool needs_finish = finishing_.top_level > 0 || finishing_.radius < HUGE_VAL;
  if (needs_finish && is_own) {
    Finishing shape = finishing_;
    shape.lines.views = slices.count;
    job.submit(FinishTask{{voxels, shape}});
  }
  if (is_own && stays_on_gpu(job)) return sink_.store(job, voxels, slices, {0, header_.height});
  job.submit(WriteSlicesTask{this, voxels, slices, is_own || !needs_finish});
}

void SliceSink::finish_and_write(int slice, std::vector<float> values) {
  Finishing shape = finishing_;
  shape.lines.values = values.data();
  runtime::Team::Shared shared;
  finish_slices(shape, runtime::Team(0, 1, shared));
  write(slice, 0, values);
}

std::size_t SliceSink::piece_size() const {
  if (writer_ && name_.format != io::StackName::Format::tiff_series) return slice_size();
  // Whole rows that stay in the cache from their check to their copy.
  constexpr std::size_t pixels = std::size_t{1} << 17U;
  const auto width = static_cast<std::size_t>(header_.width);
  return divide_up(pixels, width) * width;
}

void SliceSink::write(int slice, std::size_t first_pixel, std::span<const float> values) {
  const std::size_t first = static_cast<std::size_t>(slice) * slice_size() + first_pixel;
  if (io::find_non_finite(values)) fail_overflow(slice);
  if (writer_) {
    writer_->write_values(slice, values, first_pixel);
  } else if (held_) {
    held_->write_at(first * sizeof(float), std::as_bytes(values));
    const auto [least, most] = std::ranges::minmax(values);
    const std::lock_guard lock(mutex_);
    least_ = std::min(least_, least);
    most_ = std::max(most_, most);
  } else {
    sink_.write(first, values);
  }
  if (run_.options().preview.empty() || slice != header_.depth() / 2) return;
  const std::lock_guard lock(mutex_);
  preview_.resize(slice_size());
  std::ranges::copy(values, &preview_[first_pixel]);
}

void SliceSink::write_held_slices() {
  open_with_window(least_,
                   most_ - least_ > 1e-30F ? most_ : least_ + std::max(std::abs(least_), 1.0F));
  run_.engine().parallel_for(header_.values.size(), [&](std::size_t slice) {
    std::vector<float> values(slice_size());
    const auto bytes = static_cast<std::streamsize>(values.size() * sizeof(float));
    std::ifstream file(held_->partial_path(), std::ios::binary);
    if (!file.seekg(static_cast<std::streamoff>(slice) * bytes)
             .read(reinterpret_cast<char*>(values.data()), bytes))
      fail_run("cannot read back {}", held_->partial_path().string());
    finish_and_write(static_cast<int>(slice), std::move(values));
  });
  held_.reset();
}

void SliceSink::collect() {
  if (!is_written_by_each_rank_) return;
  pipeline::collect_series(run_, writer_.value());
  preview_ = run_.ranks().join(preview_);
}

std::vector<float> SliceSink::finish() {
  const runtime::PauseWorkers pause;
  for (int slice = 0; const arrays::ImageMoments& stored : sink_.measure_stored()) {
    if (!std::isfinite(stored.sum)) fail_overflow(slice);
    ++slice;
  }
  if (held_) write_held_slices();
  if (!preview_.empty())
    run_.create(run_.options().preview)
        .write(io::draw_image(preview_, static_cast<std::size_t>(header_.width)));
  if (writer_) run_.adopt(writer_->finish());
  return sink_.take();
}

}  // namespace asterism::scan
