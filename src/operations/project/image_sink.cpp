#include "operations/project/image_sink.hpp"

#include "base/fail.hpp"
#include "io/images/mrc.hpp"
#include "io/plots/png.hpp"

namespace asterism::project {
namespace {

[[noreturn]] void fail_overflow() {
  fail_input("the projections overflow single precision; look for extreme voxels or B-factors");
}

/// The task that hands some images to an ImageSink.
struct WriteImagesTask {
  static constexpr runtime::Codelet codelet{
      .name = "project_write", .version = 1, .unit = "byte", .has_cuda = false};

  ImageSink* sink;
  runtime::Ref<float> pixels;
  Span images;
  std::size_t image_size;

  [[nodiscard]] std::vector<runtime::Access> accesses() const { return {reads(pixels)}; }
  [[nodiscard]] double work() const {
    return static_cast<double>(images.size() * image_size * sizeof(float));
  }
  void run(const runtime::CpuContext& on) const {
    // A piece stays in the cache from its check to its copy.
    const std::size_t piece = divide_up(std::size_t{1} << 17U, image_size);
    on.team.share(divide_up(images.size(), piece), [&](std::size_t item) {
      const std::size_t first = item * piece;
      sink->write(images.first + static_cast<int>(first),
                  {on.arrays[pixels] + first * image_size,
                   std::min(piece, images.size() - first) * image_size});
    });
  }
};

}  // namespace

ImageSink::ImageSink(runtime::Run& run, const Problem& problem)
    : run_(run),
      problem_(problem),
      sink_(run, {"`into`",
                  problem.options.into,
                  {problem.particles.count(), problem.particles.box, problem.particles.box},
                  !problem.stack_file.empty(),
                  "returning all the images"}) {
  if (sink_.is_file()) file_ = &run.create(problem.stack_file);
}

std::vector<std::byte> ImageSink::header(const std::optional<io::Statistics>& values) const {
  const ParticleSlices& particles = problem_.particles;
  const double size = particles.pixel_size();
  return io::format_mrc_header({{particles.box, particles.box, particles.count()},
                                false,
                                {size, size, size},
                                values,
                                problem_.description});
}

void ImageSink::submit(runtime::Job& job, runtime::Ref<float> pixels, const Span& images,
                       bool is_own) {
  if (is_own && stays_on_gpu(job))
    return sink_.store(job, pixels, images, {0, problem_.particles.box});
  job.submit(WriteImagesTask{this, pixels, images, problem_.particles.image_size()});
}

void ImageSink::write(int first_image, std::span<const float> values) {
  const std::size_t size = problem_.particles.image_size();
  const std::size_t first = static_cast<std::size_t>(first_image) * size;
  const io::Statistics statistics = io::statistics_of(values);
  if (!std::isfinite(statistics.mean)) fail_overflow();
  if (first == 0) preview_.assign(values.data(), values.data() + size);
  if (file_ == nullptr) return sink_.write(first, values);
  file_->write_at(header_bytes_ + first * sizeof(float), std::as_bytes(values));
  const std::lock_guard lock(mutex_);
  statistics_[first_image] = statistics;
}

std::vector<float> ImageSink::finish() {
  for (const arrays::ImageMoments& stored : sink_.measure_stored()) {
    if (!std::isfinite(stored.sum)) fail_overflow();
  }
  if (!run_.options().preview.empty()) {
    run_.create(run_.options().preview)
        .write(io::draw_image(preview_, static_cast<std::size_t>(problem_.particles.box)));
  }
  if (file_ == nullptr) return sink_.take();
  std::vector<io::Statistics> pieces;
  pieces.reserve(statistics_.size());
  for (const auto& [first, piece] : statistics_) pieces.push_back(piece);
  file_->write_at(0, header(io::pooled(pieces)));
  if (!problem_.table_file.empty()) write_table(problem_, run_.create(problem_.table_file));
  return {};
}

}  // namespace asterism::project
