#include "operations/fourier/insertion/batch_inserter.hpp"

#include <algorithm>
#include <tuple>

#include "operations/fourier/insertion/read_task.hpp"
#include "operations/fourier/options.hpp"
#include "pipeline/array_tasks.hpp"

namespace asterism::fourier {
namespace {

auto in_first_half(const cryo::Dataset& data) {
  return [&data](const io::ParticleImage& image) { return data.set.particle_of(image).half < 2; };
}

BatchBuffers make_buffers(const Problem& problem, int batch_size, bool is_on_gpu) {
  using runtime::Data;
  constexpr auto pinned = runtime::Memory::pinned;
  const auto images = static_cast<std::size_t>(batch_size);
  const std::size_t views = images * static_cast<std::size_t>(problem.sampling.spectra_per_image());
  // Spectra stay on the device that makes them, unless only the CPU can.
  const bool spectra_travel = problem.sampling.grids().front().beam_mask.has_value();
  return {Data<float>(images * problem.pixels_per_image(),
                      is_on_gpu ? runtime::Memory::pageable : pinned),
          Data<int>(images, is_on_gpu ? pinned : runtime::Memory::pageable),
          Data<Filter>(views, pinned),
          Data<SliceAxes>(views, pinned),
          Data<Surface>(views, pinned),
          Data<Sample>(images * problem.samples_per_image(),
                       spectra_travel ? pinned : runtime::Memory::pageable)};
}

}  // namespace

void sort_particles(ImageBatch particles, const SpectrumSampling& sampling) {
  const auto key = [&](const io::ParticleImage& p) {
    return std::tuple(sampling.grid_of(p), p.stack, p.image, p.particle);
  };
  if (!std::ranges::is_sorted(particles, {}, key)) std::ranges::sort(particles, {}, key);
}

std::vector<ImageBatch> make_batches(const cryo::Dataset& data, ImageBatch particles,
                                     const Problem& problem, int batch_size, int ranks) {
  const SpectrumSampling& sampling = problem.sampling;
  sort_particles(particles, sampling);
  // Each batch costs a pass over the volume, so they do not shrink without end.
  const int smallest = ranks == 1 ? batch_size : divide_up(batch_size, 4);
  std::vector<ImageBatch> batches;
  for (auto first = particles.begin(); first != particles.end();) {
    const std::ptrdiff_t left = particles.end() - first;
    const auto last = first + std::min(left, std::clamp<std::ptrdiff_t>(left / (2 * ranks),
                                                                        smallest, batch_size));
    const auto end = std::partition_point(first, last, [&](const io::ParticleImage& particle) {
      return sampling.grid_of(particle) == sampling.grid_of(*first);
    });
    if (wants_halves(problem.options)) std::stable_partition(first, end, in_first_half(data));
    batches.emplace_back(first, end);
    first = end;
  }
  return batches;
}

BatchInserter::BatchInserter(const FourierVolume& volume, Problem& problem, const Plan& plan)
    : job_(volume.job()),
      problem_(problem),
      batch_size_(plan.batch_size),
      inserter_(volume, problem.sampling,
                divide_up(plan.batch_size, static_cast<int>(problem.parts()))) {}

void BatchInserter::insert(const cryo::Dataset& data, ImageBatch batch, ImageBatch upcoming,
                           const std::vector<Sums>& sums, std::size_t slot) {
  const SpectrumSampling& sampling = problem_.sampling;
  const ImageGrid& grid = sampling.grids()[sampling.grid_of(batch.front())];
  const std::optional<io::StridedImages>& array = data.stacks.front().memory;
  // Only the CPU can shift pixels, and mask the beams.
  const bool is_on_gpu =
      array && !sampling.shifts_pixels() && !grid.beam_mask && job_.keep_on(array->device);
  if (slot == buffers_.size()) buffers_.push_back(make_buffers(problem_, batch_size_, is_on_gpu));
  const BatchBuffers& buffers = buffers_[slot];
  ReadImagesTask read{&data,           &sampling,     &problem_.screen,
                      batch,           upcoming,      static_cast<std::size_t>(grid.box * grid.box),
                      buffers.filters, buffers.views, buffers.surfaces};
  if (is_on_gpu) {
    read.pages = buffers.pages;
    job_.submit(read);
    job_.submit(pipeline::LoadArrayTask{
        array->part({0, static_cast<int>(batch.size())}, {0, grid.box}),
        Ref<float>(buffers.images).handle, io::PixelType::float32, buffers.pages});
  } else {
    read.images = buffers.images;
    job_.submit(read);
  }
  const auto count = static_cast<int>(batch.size());
  const int first_count =
      sums.size() > 1 ? static_cast<int>(std::ranges::count_if(batch, in_first_half(data))) : count;
  inserter_.transform(buffers, grid, count);
  inserter_.insert(buffers, grid, 0, first_count, sums.front());
  inserter_.insert(buffers, grid, first_count, count - first_count, sums.back());
}

}  // namespace asterism::fourier
