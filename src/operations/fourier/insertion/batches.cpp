#include "operations/fourier/insertion/batches.hpp"

namespace asterism::fourier {
namespace {

auto in_first_half(const cryo::Dataset& data) {
  return [&data](const io::ParticleImage& image) { return data.set.particle_of(image).half < 2; };
}

}  // namespace

BatchBuffers make_buffers(const Problem& problem, int batch_size, bool is_on_gpu,
                          bool spectra_travel) {
  using runtime::Data;
  constexpr auto pinned = runtime::Memory::pinned;
  const auto images = static_cast<std::size_t>(batch_size);
  const std::size_t views = images * static_cast<std::size_t>(problem.sampling.spectra_per_image());
  return {Data<float>(images * problem.pixels_per_image(),
                      is_on_gpu ? runtime::Memory::pageable : pinned),
          Data<int>(images, is_on_gpu ? pinned : runtime::Memory::pageable),
          Data<Filter>(views, pinned),
          Data<SliceAxes>(views, pinned),
          Data<Surface>(views, pinned),
          Data<Sample>(images * problem.samples_per_image(),
                       spectra_travel ? pinned : runtime::Memory::pageable)};
}

std::vector<ImageBatch> make_batches(const cryo::Dataset& data, ImageBatch particles,
                                     const Problem& problem, int batch_size, int ranks) {
  const SpectrumSampling& sampling = problem.sampling;
  sampling.sort_particles(data.set, particles);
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

std::vector<ImageBatch> cut_up(ImageBatch images, int size) {
  std::vector<ImageBatch> pieces;
  for (std::size_t left = divide_up(images.size(), static_cast<std::size_t>(size)); left > 0;
       --left) {
    pieces.push_back(images.first(divide_up(images.size(), left)));
    images = images.subspan(pieces.back().size());
  }
  return pieces;
}

std::array<Span, 2> parts_of(const cryo::Dataset& data, ImageBatch batch, const Problem& problem) {
  const auto second =
      problem.parts() > 1 ? std::ranges::partition_point(batch, in_first_half(data)) : batch.end();
  const auto first_count = static_cast<int>(second - batch.begin());
  return {Span{0, first_count}, Span{first_count, static_cast<int>(batch.end() - second)}};
}

}  // namespace asterism::fourier
