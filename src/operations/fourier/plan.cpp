#include "operations/fourier/plan.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "operations/fourier/insertion/slabs.hpp"
#include "operations/fourier/options.hpp"

namespace asterism::fourier {
namespace {

constexpr double mebibyte = 1 << 20;
constexpr int smallest_batch = 8;
constexpr int largest_batch = 4096;
// The program, its libraries and the workers' scratch.
constexpr double base_memory = 64 * mebibyte;

double volume_bytes(const Demand& demand) {
  return static_cast<double>(count_bricks(demand.geometry.radius) * sizeof(Brick));
}

double all_volumes_bytes(const Demand& demand) {
  return (wants_halves(demand.options) ? 2 : 1) * volume_bytes(demand);
}

double image_bytes(const Demand& demand) {
  return static_cast<double>(demand.pixels_per_image() * sizeof(float));
}

double spectrum_bytes(const Demand& demand) {
  return static_cast<double>(demand.samples_per_image() * sizeof(Sample));
}

double host_bytes(const Demand& demand, double images_in_flight) {
  const MapGeometry& geometry = demand.geometry;
  const double map = std::pow(geometry.box, 3) * sizeof(float);
  const double plane = geometry.box * (geometry.kept_radius + 1) * sizeof(Complex);
  const double inverting = plane * (2 * (geometry.radius + brick_edge) + geometry.box) +
                           map * (wants_halves(demand.options) ? 4 : 2);
  const double inserting = images_in_flight * (image_bytes(demand) + spectrum_bytes(demand));
  return base_memory + static_cast<double>(demand.particles * sizeof(io::ParticleImage)) +
         all_volumes_bytes(demand) +
         std::max({inserting, inverting, demand.superposes ? volume_bytes(demand) : 0});
}

// Every batch carries the whole volume through the cache once, which costs a tenth of the
// insertion when the spectra are as large as the volume. A GPU wants long kernels, but few pinned
// bytes.
double preferred_batch(const runtime::Machine& machine, const Demand& demand) {
  if (machine.gpus.empty()) {
    return std::clamp(volume_bytes(demand) + std::min(volume_bytes(demand) / 2, 48 * mebibyte),
                      32 * mebibyte, 2048 * mebibyte) /
           spectrum_bytes(demand);
  }
  return std::min(128 * mebibyte / image_bytes(demand),
                  std::min(1200 * mebibyte, machine.gpu_memory() / 5) / spectrum_bytes(demand));
}

int count_slabs(const runtime::Machine& machine, const Demand& demand) {
  double slab_bytes = 256 * mebibyte;
  double least = std::max(2.0, 2 * static_cast<double>(machine.gpus.size()));
  if (!machine.gpus.empty()) {
    slab_bytes = std::min(slab_bytes, machine.gpu_memory() / 8);
  } else if (machine.team_sizes.back() < machine.cpu_workers) {
    // Smaller teams need a slab each, and some to spare.
    least = 2.0 * machine.cpu_workers / machine.team_sizes.back();
  }
  return static_cast<int>(
      std::min<double>(most_layers, std::ceil(std::max(least, volume_bytes(demand) / slab_bytes))));
}

}  // namespace

std::size_t Demand::pixels_per_image() const {
  int box = 0;
  for (const ImageGrid& grid : sampling.grids()) box = std::max(box, grid.box);
  return static_cast<std::size_t>(box) * static_cast<std::size_t>(box);
}

std::size_t Demand::samples_per_image() const {
  std::size_t samples = 0;
  for (const ImageGrid& grid : sampling.grids()) samples = std::max(samples, grid.layout.size());
  return samples * static_cast<std::size_t>(sampling.spectra_per_image());
}

void check_memory(const runtime::Engine& engine, const Demand& demand) {
  engine.require_memory(host_bytes(demand, 2 * smallest_batch),
                        fmt::format("a box of {} with padding {}", demand.geometry.box,
                                    demand.options.volume_padding));
}

Plan make_plan(const runtime::Resources& resources, const Demand& demand) {
  const auto& [machine, host_memory, ranks] = resources;
  const FourierOptions& options = demand.options;
  const int usual_depth = machine.gpus.empty() ? 2 : 3 + static_cast<int>(machine.gpus.size());
  int depth = options.batches_in_flight > 0 ? options.batches_in_flight : usual_depth;
  double batch = options.batch_size > 0 ? options.batch_size : preferred_batch(machine, demand);
  // A handle counts its elements in 32 bits.
  batch =
      std::clamp(std::min(batch, 4e9 / static_cast<double>(std::max(demand.samples_per_image(),
                                                                    demand.pixels_per_image()))),
                 1.0, 1.0 * largest_batch);
  while (host_bytes(demand, depth * batch) > 0.9 * static_cast<double>(host_memory) &&
         depth * batch > 2 * smallest_batch) {
    if (depth > 2) {
      --depth;
    } else {
      batch = std::max<double>(0.8 * batch, smallest_batch);
    }
  }
  // Equal batches, so that the last one is not a stub.
  const auto particles = static_cast<double>(demand.particles);
  const double fewest = ranks > 1 ? 2 * ranks : 1;
  batch = std::ceil(particles / std::max(fewest, std::ceil(particles / std::floor(batch))));

  const bool spills = !machine.gpus.empty() && all_volumes_bytes(demand) > machine.gpu_memory() / 2;
  return {static_cast<int>(batch), depth, count_slabs(machine, demand),
          spills ? runtime::Memory::pinned : runtime::Memory::pageable};
}

}  // namespace asterism::fourier
