#include <cmath>

#include "operations/project/batch_projector.hpp"

namespace asterism::project {
namespace {

void run_slicing(bool has_adjoint, runtime::Job& job, double scale) {
  // One core takes about a millisecond for the spectrum of a box of 24, or for 100,000 pixels.
  const int box = 16 * std::clamp(static_cast<int>(std::lround(1.5 * std::cbrt(scale))), 1, 16);
  ProjectOptions options{
      .pixel_size = 1, .optics_groups = {{300, 2.7, 0.1}}, .ctf = CtfMode::least_squares};
  for (int i = 0; i < std::clamp(1e5 * scale / (box * box), 32.0, 512.0); ++i) {
    options.particles.push_back(
        {.rot = 137.5 * i, .tilt = 23.0 * i, .psi = 59.0 * i, .defocus_u = 1e4, .defocus_v = 1e4});
  }
  const ParticleSlices particles(job.engine(), options, box, 0, {});
  std::vector<CentralSlice> described;
  described.reserve(options.particles.size());
  for (const io::ParticleImage& image : particles.data.set.images)
    described.push_back(particles.slice_of(image));

  const runtime::Data<float> voxels(
      std::vector<float>(static_cast<std::size_t>(box * box * box), 1));
  const runtime::Data<Complex> spectrum(particles.spectrum.size());
  const runtime::Data<CentralSlice> slices(described);
  const runtime::Data<float> images(described.size() * particles.image_size());
  SlicedBatch batch{spectrum, slices, images, {particles.spectrum, box, particles.count(), false}};
  for (int i = 0; i < 3; ++i) {
    job.submit(MapTransformTask{voxels, spectrum, {particles.spectrum, false}});
    batch.shape.updates = false;
    job.submit(ProjectSlicesTask{batch});
    batch.shape.updates = true;
    if (has_adjoint) job.submit(InsertSlicesTask{batch});
  }
  job.wait();
}

}  // namespace

runtime::Workloads workloads_of_projection(bool has_adjoint) {
  runtime::CalibrationWorkload workload{{&MapTransformTask::codelet, &ProjectSlicesTask::codelet},
                                        std::bind_front(run_slicing, has_adjoint)};
  if (has_adjoint) workload.codelets.push_back(&InsertSlicesTask::codelet);
  return {workload};
}

}  // namespace asterism::project
