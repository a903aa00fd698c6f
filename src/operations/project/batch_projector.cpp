#include "operations/project/batch_projector.hpp"

#include "pipeline/array_tasks.hpp"
#include "pipeline/memory_budget.hpp"

namespace asterism::project {
namespace {

/// The task that works out the slices of a batch, and reads its images if they are wanted.
struct DescribeSlicesTask {
  static constexpr runtime::Codelet codelet{
      .name = "project_read", .version = 1, .unit = "byte", .has_cuda = false};

  const ParticleSlices* particles;
  ParticleBatch batch;
  runtime::Ref<CentralSlice> slices;
  runtime::Ref<float> images;

  [[nodiscard]] std::vector<runtime::Access> accesses() const {
    if (images.handle == nullptr) return {writes(slices)};
    return {writes(slices), writes(images)};
  }
  [[nodiscard]] double work() const {
    const std::size_t pixels = images.handle != nullptr ? particles->image_size() : 0;
    return static_cast<double>(batch.size() * (sizeof(CentralSlice) + pixels * sizeof(float)));
  }
  void run(const runtime::CpuContext& on) const {
    cryo::StackReader reader;
    const std::size_t size = particles->image_size();
    on.team.share(batch.size(), [&](std::size_t i) {
      on.arrays[slices][i] = particles->slice_of(batch[i]);
      if (images.handle != nullptr)
        particles->read_image(reader, batch[i], {on.arrays[images] + i * size, size});
    });
  }
};

std::size_t voxels_of(const MapSpectrum& spectrum) {
  const auto side = static_cast<std::size_t>(spectrum.box);
  return side * side * side;
}

double bytes_of_map(const MapSpectrum& spectrum) {
  // As it was read, and as the tasks have it.
  return pipeline::MemoryBudget::program +
         static_cast<double>(2 * voxels_of(spectrum) * sizeof(float) +
                             spectrum.size() * sizeof(Complex));
}

/// Whole pairs, and at least one.
int images_in(double bytes, const ParticleSlices& particles) {
  constexpr double most = 8192;
  const double images = bytes / static_cast<double>(particles.image_size() * sizeof(float));
  return std::min(static_cast<int>(std::clamp(images, 2.0, most)) / 2 * 2, particles.count());
}

}  // namespace

double BatchProjector::bytes_for(const ParticleSlices& particles) {
  return bytes_of_map(particles.spectrum) +
         static_cast<double>(batches_in_flight * 2 * particles.image_size() * sizeof(float));
}

int BatchProjector::fit_batch(const ParticleSlices& particles,
                              const runtime::Resources& resources) {
  const double room =
      pipeline::MemoryBudget(resources).left_beside(bytes_of_map(particles.spectrum));
  // Several batches for each rank let the writing overlap the work, and each has pairs for many
  // cores.
  const int share = 2 * divide_up(particles.count(), 8 * resources.ranks);
  const int wanted = std::max(std::min(images_in(16 * pipeline::mebibyte, particles), share), 32);
  return std::min(wanted, images_in(room / batches_in_flight, particles));
}

BatchProjector::BatchProjector(runtime::Job& job, const ParticleSlices& particles,
                               int host_batch_size)
    : job_(job),
      particles_(particles),
      host_batch_size_(host_batch_size),
      gpu_batch_size_(std::max(images_in(128 * pipeline::mebibyte, particles), host_batch_size)),
      voxels_(voxels_of(particles.spectrum)),
      spectrum_(particles.spectrum.size()),
      slices_(batches_in_flight, static_cast<std::size_t>(gpu_batch_size_),
              runtime::Memory::pinned),
      images_(static_cast<std::size_t>(particles.count() / host_batch_size), batches_in_flight,
              static_cast<std::size_t>(host_batch_size) * particles.image_size()),
      images_on_gpu_(batches_in_flight,
                     static_cast<std::size_t>(gpu_batch_size_) * particles.image_size(),
                     runtime::Memory::pageable) {}

std::vector<Span> BatchProjector::batches_of(int images, bool stays_on_gpu) const {
  const int size = stays_on_gpu ? gpu_batch_size_ : host_batch_size_;
  std::vector<Span> batches;
  for (int first = 0; first < images; first += size)
    batches.push_back({first, std::min(size, images - first)});
  return batches;
}

void BatchProjector::transform(const io::StridedImages& map) {
  pipeline::submit_beside(
      job_, map,
      pipeline::LoadArrayTask{map, runtime::Ref<float>(voxels_).handle, io::PixelType::float32});
  job_.submit(
      MapTransformTask{voxels_, spectrum_, {particles_.spectrum, false}},
      runtime::ConsumerHint{&ProjectSlicesTask::codelet,
                            particles_.count() * static_cast<double>(particles_.image_size())});
}

void BatchProjector::transform_back(const io::StridedImages& map) {
  job_.submit(MapTransformTask{voxels_, spectrum_, {particles_.spectrum, true}});
  pipeline::submit_beside(job_, map,
                          pipeline::StoreArrayTask{{runtime::Ref<float>(voxels_).handle}, map});
}

SlicedBatch BatchProjector::describe(ParticleBatch batch, bool reads, bool stays_on_gpu) {
  const SlicedBatch arrays{
      spectrum_,
      slices_[turn_],
      (stays_on_gpu ? images_on_gpu_ : images_)[turn_],
      {particles_.spectrum, particles_.box, static_cast<int>(batch.size()), reads}};
  ++turn_;
  job_.submit(DescribeSlicesTask{&particles_, batch, arrays.slices,
                                 reads ? arrays.images : runtime::Ref<float>()});
  return arrays;
}

runtime::Ref<float> BatchProjector::project(ParticleBatch batch, bool subtracts,
                                            bool stays_on_gpu) {
  const SlicedBatch arrays = describe(batch, subtracts, stays_on_gpu);
  job_.submit(ProjectSlicesTask{arrays});
  return arrays.images;
}

void BatchProjector::insert(ParticleBatch batch, const io::StridedImages& images, bool is_first,
                            bool stays_on_gpu) {
  SlicedBatch arrays = describe(batch, false, stays_on_gpu);
  arrays.shape.updates = !is_first;
  pipeline::submit_beside(
      job_, images, pipeline::LoadArrayTask{images, arrays.images.handle, io::PixelType::float32});
  job_.submit(InsertSlicesTask{arrays});
}

}  // namespace asterism::project
