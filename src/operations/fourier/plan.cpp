#include "operations/fourier/plan.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "operations/fourier/insertion/slabs.hpp"
#include "pipeline/memory_budget.hpp"

namespace asterism::fourier {
namespace {

using pipeline::mebibyte;
using pipeline::MemoryBudget;

constexpr int smallest_batch = 8;
constexpr int largest_batch = 4096;

double volume_bytes(const Problem& problem) {
  return static_cast<double>(count_bricks(problem.geometry.radius) * sizeof(Brick));
}

double all_volumes_bytes(const Problem& problem) {
  return static_cast<double>(problem.parts()) * volume_bytes(problem);
}

double image_bytes(const Problem& problem) {
  return static_cast<double>(problem.pixels_per_image() * sizeof(float));
}

double spectrum_bytes(const Problem& problem) {
  return static_cast<double>(problem.samples_per_image() * sizeof(Sample));
}

double host_bytes(const Problem& problem, double images_in_flight) {
  const MapGeometry& geometry = problem.geometry;
  const double map = std::pow(geometry.box, 3) * sizeof(float);
  const double plane = geometry.box * (geometry.kept_radius + 1) * sizeof(Complex);
  const double inverting = plane * (2 * (geometry.radius + brick_edge) + geometry.box) +
                           map * 2 * static_cast<double>(problem.parts());
  const double inserting = images_in_flight * (image_bytes(problem) + spectrum_bytes(problem));
  return MemoryBudget::program +
         static_cast<double>(problem.particles * sizeof(io::ParticleImage)) +
         all_volumes_bytes(problem) +
         std::max({inserting, inverting, problem.superposes() ? volume_bytes(problem) : 0});
}

// Every batch carries the whole volume through the cache once, which costs a tenth of the
// insertion when the spectra are as large as the volume. A GPU wants long kernels, but few pinned
// bytes.
double preferred_batch(const runtime::Machine& machine, const Problem& problem) {
  if (machine.gpus.empty()) {
    return std::clamp(volume_bytes(problem) + std::min(volume_bytes(problem) / 2, 48 * mebibyte),
                      32 * mebibyte, 2048 * mebibyte) /
           spectrum_bytes(problem);
  }
  return std::min(128 * mebibyte / image_bytes(problem),
                  std::min(1200 * mebibyte, machine.gpu_memory() / 5) / spectrum_bytes(problem));
}

int count_slabs(const runtime::Machine& machine, const Problem& problem) {
  double slab_bytes = 256 * mebibyte;
  double least = std::max(2.0, 2 * static_cast<double>(machine.gpus.size()));
  if (!machine.gpus.empty()) {
    slab_bytes = std::min(slab_bytes, machine.gpu_memory() / 8);
  } else if (machine.team_sizes.back() < machine.cpu_workers) {
    // Smaller teams need a slab each, and some to spare.
    least = 2.0 * machine.cpu_workers / machine.team_sizes.back();
  }
  return static_cast<int>(std::min<double>(
      most_layers, std::ceil(std::max(least, volume_bytes(problem) / slab_bytes))));
}

}  // namespace

void check_memory(const runtime::Engine& engine, const Problem& problem) {
  engine.require_memory(host_bytes(problem, 2 * smallest_batch),
                        fmt::format("a box of {} with padding {}", problem.geometry.box,
                                    problem.options.volume_padding));
}

Plan make_plan(runtime::Run& run, const Problem& problem) {
  const auto& [machine, host_memory, ranks] = run.resources();
  const MemoryBudget budget(run.resources());
  const FourierOptions& options = problem.options;
  const int usual_depth = machine.gpus.empty() ? 2 : 3 + static_cast<int>(machine.gpus.size());
  int depth = options.batches_in_flight > 0 ? options.batches_in_flight : usual_depth;
  double batch = options.batch_size > 0 ? options.batch_size : preferred_batch(machine, problem);

  batch = std::clamp(std::min(batch, MemoryBudget::most_elements /
                                         static_cast<double>(std::max(problem.samples_per_image(),
                                                                      problem.pixels_per_image()))),
                     1.0, 1.0 * largest_batch);
  while (budget.left_beside(host_bytes(problem, depth * batch)) < 0 &&
         depth * batch > 2 * smallest_batch) {
    if (depth > 2) {
      --depth;
    } else {
      batch = std::max<double>(0.8 * batch, smallest_batch);
    }
  }
  // Equal batches, so that the last one is not a stub.
  const auto particles = static_cast<double>(problem.particles);
  const double fewest = ranks > 1 ? 2 * ranks : 1;
  batch = std::ceil(particles / std::max(fewest, std::ceil(particles / std::floor(batch))));

  const bool spills = !machine.gpus.empty() && all_volumes_bytes(problem) > budget.gpu / 2;
  return {static_cast<int>(batch), depth, count_slabs(machine, problem),
          spills ? runtime::Memory::pinned : runtime::Memory::pageable};
}

}  // namespace asterism::fourier
