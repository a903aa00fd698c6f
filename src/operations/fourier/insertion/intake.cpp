#include "operations/fourier/insertion/intake.hpp"

#include <algorithm>
#include <tuple>

#include "operations/fourier/insertion/read_task.hpp"
#include "operations/fourier/options.hpp"

namespace asterism::fourier {
namespace {

bool in_first_half(const io::ParticleImage& particle) { return particle.half < 2; }

BatchBuffers make_buffers(const Demand& demand, int batch_size) {
  using runtime::Data;
  constexpr auto pinned = runtime::Memory::pinned;
  const auto images = static_cast<std::size_t>(batch_size);
  const std::size_t views = images * static_cast<std::size_t>(demand.sampling.spectra_per_image());
  // Spectra stay on the device that makes them, unless only the CPU can.
  const bool spectra_travel = demand.sampling.grids().front().beam_mask.has_value();
  return {Data<float>(images * demand.pixels_per_image(), pinned), Data<Filter>(views, pinned),
          Data<SliceAxes>(views, pinned), Data<Surface>(views, pinned),
          Data<Sample>(images * demand.samples_per_image(),
                       spectra_travel ? pinned : runtime::Memory::pageable)};
}

}  // namespace

void sort_particles(ImageBatch particles, const SpectrumSampling& sampling) {
  const auto key = [&](const io::ParticleImage& p) {
    return std::tuple(sampling.grid_of(p), p.stack, p.image, p.row);
  };
  if (!std::ranges::is_sorted(particles, {}, key)) std::ranges::sort(particles, {}, key);
}

std::vector<ImageBatch> make_batches(ImageBatch particles, const Demand& demand, int batch_size,
                                     int ranks) {
  const SpectrumSampling& sampling = demand.sampling;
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
    if (wants_halves(demand.options)) std::stable_partition(first, end, in_first_half);
    batches.emplace_back(first, end);
    first = end;
  }
  return batches;
}

Intake::Intake(const FourierVolume& volume, const std::vector<Sums>& sums, const Demand& demand,
               const Plan& plan, ImageScreen& screen, std::size_t images, const RunOptions& run)
    : job_(volume.job()),
      sums_(sums),
      sampling_(demand.sampling),
      screen_(screen),
      inserter_(volume, sampling_, divide_up(plan.batch_size, static_cast<int>(sums.size()))),
      limiter_(job_, {static_cast<std::size_t>(plan.batches_in_flight),
                      {.total = images, .unit = "images"},
                      run.progress,
                      [&] { return make_buffers(demand, plan.batch_size); }}) {}

void Intake::insert(const Dataset& data, ImageBatch batch, ImageBatch upcoming) {
  const ImageGrid& grid = sampling_.grids()[sampling_.grid_of(batch.front())];
  const BatchBuffers& buffers = limiter_.next(batch.size());
  job_.submit(ReadImagesTask{&data, &sampling_, &screen_, batch, upcoming,
                             static_cast<std::size_t>(grid.box * grid.box), buffers.images,
                             buffers.filters, buffers.views, buffers.surfaces});

  const auto count = static_cast<int>(batch.size());
  const int first_count =
      sums_.size() > 1 ? static_cast<int>(std::ranges::count_if(batch, in_first_half)) : count;
  inserter_.transform(buffers, grid, count);
  inserter_.insert(buffers, grid, 0, first_count, sums_.front());
  inserter_.insert(buffers, grid, first_count, count - first_count, sums_.back());
}

}  // namespace asterism::fourier
