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
// Shares of a GPU's memory: what a plan counts on, and the least that it leaves to the batches.
constexpr double usable_share = 0.9;
constexpr double batches_share = 0.2;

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

double map_bytes(const Problem& problem) {
  return std::pow(problem.geometry.box, 3) * sizeof(float);
}

double inversion_bytes(const Problem& problem) {
  const MapGeometry& geometry = problem.geometry;
  const double plane = geometry.box * (geometry.kept_radius + 1) * sizeof(Complex);
  return plane * (2 * (geometry.radius + brick_edge) + geometry.box) + map_bytes(problem);
}

double host_bytes(const Problem& problem, double images_in_flight) {
  const double inverting = inversion_bytes(problem) +
                           map_bytes(problem) * (2 * static_cast<double>(problem.parts()) - 1);
  // The batches stay while a class is inverted.
  const double inserting = images_in_flight * (image_bytes(problem) + spectrum_bytes(problem)) +
                           (problem.options.each_class ? inverting + volume_bytes(problem) : 0);
  return MemoryBudget::program +
         static_cast<double>(problem.particles * sizeof(io::ParticleImage)) +
         all_volumes_bytes(problem) +
         std::max({inserting, inverting, problem.superposes() ? volume_bytes(problem) : 0});
}

// Every batch carries the whole volume through the cache once, which costs a tenth of the
// insertion when the spectra are as large as the volume. A GPU wants long kernels, but few pinned
// bytes.
double preferred_batch(const runtime::Machine& machine, const Problem& problem, int depth) {
  if (machine.gpus.empty()) {
    return std::clamp(volume_bytes(problem) + std::min(volume_bytes(problem) / 2, 48 * mebibyte),
                      32 * mebibyte, 2048 * mebibyte) /
           spectrum_bytes(problem);
  }
  const double beside_sums = usable_share * machine.gpu_memory() -
                             all_volumes_bytes(problem) / static_cast<double>(machine.gpus.size());
  const double room = std::max(beside_sums, batches_share * machine.gpu_memory()) / depth;
  return std::min({128 * mebibyte / image_bytes(problem), 1200 * mebibyte / spectrum_bytes(problem),
                   room / (image_bytes(problem) + spectrum_bytes(problem))});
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
  double batch =
      options.batch_size > 0 ? options.batch_size : preferred_batch(machine, problem, depth);

  batch = std::clamp(std::min(batch, MemoryBudget::most_elements /
                                         static_cast<double>(std::max(problem.samples_per_image(),
                                                                      problem.pixels_per_image()))),
                     1.0, 1.0 * largest_batch);
  while (budget.left_beside(host_bytes(problem, depth * batch)) == 0 &&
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

  Plan plan{static_cast<int>(batch),       depth,    static_cast<int>(batch),
            count_slabs(machine, problem), HUGE_VAL, runtime::Memory::pageable};
  if (machine.gpus.empty()) return plan;

  const double usable = usable_share * budget.gpu * static_cast<double>(machine.gpus.size());
  const double beside_sums =
      std::max(inversion_bytes(problem), problem.superposes() ? volume_bytes(problem) : 0);
  if (all_volumes_bytes(problem) + beside_sums > usable) plan.slab_memory = runtime::Memory::pinned;
  if (const double room = usable * (1 - batches_share / usable_share);
      all_volumes_bytes(problem) > room) {
    plan.room_for_sums = room;
    plan.slab_memory = runtime::Memory::pinned;
    // Later passes should find the images in the operating system's cache.
    constexpr double most_at_once = 16384;
    plan.images_at_once = static_cast<int>(
        std::max(batch, std::min(most_at_once, budget.host / 4 / image_bytes(problem))));
  }
  return plan;
}

}  // namespace asterism::fourier
