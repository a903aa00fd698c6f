#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "base/maths/degrees.hpp"
#include "cryo/point_group.hpp"
#include "operations/fourier/executor.hpp"
#include "operations/fourier/insertion/inserter.hpp"
#include "operations/fourier/inversion/inversion.hpp"
#include "operations/fourier/inversion/symmetry.hpp"

namespace asterism::fourier {
namespace {

using runtime::CalibrationWorkload;
using runtime::Data;
using runtime::Job;
using runtime::Workloads;

constexpr int repeats = 3;

// One core takes about box^3 / 16384 ms for each task of a workload.
int box_for(double scale) {
  constexpr std::array boxes = {16, 32, 48, 64, 96, 128, 192, 256};
  const double ideal = std::cbrt(16384 * scale);
  return *std::min_element(boxes.begin(), boxes.end(),
                           [&](int a, int b) { return std::abs(a - ideal) < std::abs(b - ideal); });
}

// Only what decides which codelets run; a workload must stay brief whatever the user's settings.
FourierOptions plain_options(const FourierOptions& options) {
  FourierOptions plain;
  plain.ctf = CtfMode::least_squares;
  plain.interpolation = options.interpolation;
  plain.blob_order = options.blob_order;
  plain.blob_alpha = options.blob_alpha;
  if (options.ewald && options.ewald->masking) plain.ewald = {.mask_diameter = 20};
  return plain;
}

BatchBuffers random_batch(const SpectrumSampling& sampling, int count) {
  const ImageGrid& grid = sampling.grids().front();
  const auto spectra = static_cast<std::size_t>(count * sampling.spectra_per_image());
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): the same work every time
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::vector<float> images(static_cast<std::size_t>(count * grid.box * grid.box));
  std::generate(images.begin(), images.end(), [&] { return uniform(random); });

  std::vector<Filter> filters(spectra);
  std::vector<SliceAxes> views(spectra);
  std::vector<Surface> surfaces(spectra);
  for (int i = 0; i < count; ++i) {
    const io::ParticleImage particle{.rot = 180 * uniform(random),
                                     .tilt = std::acos(uniform(random)) / radians_per_degree,
                                     .psi = 180 * uniform(random),
                                     .defocus_u = 15000,
                                     .defocus_v = 14000};
    sampling.describe(particle, 0, i, filters.data(), views.data(), surfaces.data());
  }
  return {Data(images), Data<int>(1),   Data(filters),
          Data(views),  Data(surfaces), Data<Sample>(spectra * grid.layout.size())};
}

void run_batches(const FourierOptions& options, bool inserts, Job& job, double scale) {
  const MapGeometry geometry(options, box_for(scale), 1);
  const SpectrumSampling sampling(options, geometry,
                                  {{.pixel_size = 1, .box = geometry.box, .kilovolts = 300}});
  const int count = options.ewald ? geometry.box / 8 : 2 * geometry.box;
  const FourierVolume volume(job, geometry, 1);
  const Inserter inserter(volume, sampling, count);
  const BatchBuffers batch = random_batch(sampling, count);
  const Sums sums = inserts ? volume.empty_sums() : Sums();
  for (int i = 0; i < repeats; ++i) {
    if (inserts) job.submit(ClearTask{sums.front(), volume.layout().slabs.front().brick_count()});
    job.wait();
    inserter.transform(batch, sampling.grids().front(), count);
    if (inserts) inserter.insert(batch, sampling.grids().front(), {0, count}, sums, {0, 1});
    job.wait();
  }
}

void run_inversion(Job& job, double scale) {
  const FourierOptions options;
  const MapGeometry geometry(options, box_for(scale), 1);
  const FourierVolume volume(job, geometry, 1);
  const Sums sums = volume.empty_sums();
  for (int i = 0; i < repeats; ++i)
    Inverter(volume, runtime::Memory::pageable)
        .invert({&sums}, WeightNormaliser(options, geometry));
}

void run_superposition(Job& job, double scale) {
  FourierOptions options;
  options.symmetry = "c3";
  const MapGeometry geometry(options, box_for(scale), 1);
  const FourierVolume volume(job, geometry, 1);
  Sums sums = volume.empty_sums();
  for (int i = 0; i < repeats; ++i)
    volume.superpose(
        sums, plan_symmetry_passes(options, geometry, cryo::point_group("c3")).passes.front());
  job.wait();
}

CalibrationWorkload insertion_workload(FourierOptions options) {
  options.ewald.reset();
  return {{&insertion_codelet(MapGeometry(options, 16, 1))},
          std::bind_front(run_batches, options, true)};
}

Workloads workloads_of(const FourierOptions& options, bool superposes) {
  const FourierOptions plain = plain_options(options);
  CalibrationWorkload insertion = insertion_workload(plain);
  insertion.codelets.insert(insertion.codelets.end(),
                            {&ClearTask::codelet, &TransformTask::codelet});
  Workloads workloads = {
      insertion,
      {{&SurveyTask::codelet, &InvertYTask::codelet, &InvertZTask::codelet, &InvertXTask::codelet},
       run_inversion}};
  if (superposes) workloads.push_back({{&SuperposeTask::codelet}, run_superposition});
  if (plain.ewald)
    workloads.push_back({{&SplitBeamsTask::codelet}, std::bind_front(run_batches, plain, false)});
  return workloads;
}

}  // namespace

Workloads workloads_for(const Problem& problem) {
  return workloads_of(problem.options, problem.superposes());
}

Workloads all_workloads() {
  FourierOptions options;
  options.ewald.emplace();
  Workloads workloads = workloads_of(options, true);
  options.blob_alpha = 25;
  for (const Interpolation interpolation :
       {Interpolation::blob, Interpolation::trilinear, Interpolation::nearest}) {
    options.interpolation = interpolation;
    workloads.push_back(insertion_workload(plain_options(options)));
  }
  return workloads;
}

}  // namespace asterism::fourier
