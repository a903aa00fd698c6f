#include "fourier/stream.hpp"

#include <algorithm>
#include <tuple>

#include "fourier/inserter.hpp"
#include "fourier/options.hpp"
#include "fourier/read_task.hpp"
#include "runtime/window.hpp"

namespace asterism::fourier {
namespace {

using Batch = std::span<io::Particle>;

bool in_first_half(const io::Particle& particle) { return particle.half < 2; }

// In the order of the files, whatever that of the rows. A batch has one grid, and within it the
// particles of the first half come first.
std::vector<Batch> make_batches(std::vector<io::Particle>& particles, const Sampling& sampling,
                                int batch_size, bool halves) {
  const auto key = [&](const io::Particle& p) {
    return std::tuple(sampling.grid_of(p), p.stack, p.image, p.row);
  };
  const auto in_order = [&](const io::Particle& a, const io::Particle& b) {
    return key(a) < key(b);
  };
  if (!std::is_sorted(particles.begin(), particles.end(), in_order)) {
    std::sort(particles.begin(), particles.end(), in_order);
  }

  std::vector<Batch> batches;
  for (auto first = particles.begin(); first != particles.end();) {
    const auto last = first + std::min<std::ptrdiff_t>(batch_size, particles.end() - first);
    const auto end = std::partition_point(first, last, [&](const io::Particle& particle) {
      return sampling.grid_of(particle) == sampling.grid_of(*first);
    });
    if (halves) std::stable_partition(first, end, in_first_half);
    batches.emplace_back(first, end);
    first = end;
  }
  return batches;
}

BatchBuffers make_buffers(const Demand& demand, int batch_size) {
  using runtime::Data;
  constexpr auto pinned = runtime::Memory::pinned;
  const auto images = static_cast<std::size_t>(batch_size);
  const std::size_t views = images * static_cast<std::size_t>(demand.sampling.spectra_per_image());
  // Spectra stay on the device that makes them, unless only the CPU can.
  const bool spectra_travel = demand.sampling.grids().front().beam_mask.has_value();
  return {Data<float>(images * demand.pixels_per_image(), pinned), Data<Filter>(views, pinned),
          Data<View>(views, pinned), Data<Surface>(views, pinned),
          Data<Sample>(images * demand.samples_per_image(),
                       spectra_travel ? pinned : runtime::Memory::pageable)};
}

}  // namespace

std::vector<Sums> insert_particles(const FourierVolume& volume, Dataset& data, const Demand& demand,
                                   const Plan& plan, const RunOptions& run) {
  const Sampling& sampling = demand.sampling;
  const bool halves = wants_halves(demand.options);
  const std::vector<Batch> batches =
      make_batches(data.set.particles, sampling, plan.batch_size, halves);

  std::vector<Sums> sums;
  sums.push_back(volume.empty_sums());
  if (halves) sums.push_back(volume.empty_sums());
  const Inserter inserter(volume, sampling, divide_up(plan.batch_size, halves ? 2 : 1));
  const auto depth = static_cast<std::size_t>(plan.batches_in_flight);
  runtime::Window<BatchBuffers> window(volume.job(),
                                       {depth,
                                        [&] { return make_buffers(demand, plan.batch_size); },
                                        {.total = demand.particles, .unit = "images"},
                                        run.progress});

  for (std::size_t i = 0; i < batches.size(); ++i) {
    const Batch batch = batches[i];
    const ImageGrid& grid = sampling.grids()[sampling.grid_of(batch.front())];
    const BatchBuffers& buffers = window.next(batch.size());
    volume.job().submit(ReadTask{&data, &sampling, batch,
                                 i + depth < batches.size() ? batches[i + depth] : Batch(),
                                 static_cast<std::size_t>(grid.box * grid.box), buffers.images,
                                 buffers.filters, buffers.views, buffers.surfaces});

    const auto count = static_cast<int>(batch.size());
    const int first_count =
        halves ? static_cast<int>(std::count_if(batch.begin(), batch.end(), in_first_half)) : count;
    inserter.transform(buffers, grid, count);
    inserter.insert(buffers, grid, 0, first_count, sums.front());
    inserter.insert(buffers, grid, first_count, count - first_count, sums.back());
  }
  window.drain();
  return sums;
}

}  // namespace asterism::fourier
