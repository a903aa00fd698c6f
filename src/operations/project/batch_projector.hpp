#pragma once

#include "codelets/project/tasks.hpp"
#include "operations/project/particle_slices.hpp"
#include "runtime/run/run.hpp"
#include "runtime/tasks/buffer_ring.hpp"

namespace asterism::project {

using ParticleBatch = std::span<const io::ParticleImage>;

/// The arrays of a projection and of its adjoint, and the submission of their tasks. A batch must
/// stay where it is until its tasks have ended.
class BatchProjector {
 public:
  static constexpr std::size_t batches_in_flight = 4;

  /// The least that the host needs.
  static double bytes_for(const ParticleSlices& particles);
  /// The most images in a batch that passes through a host with this memory.
  static int fit_batch(const ParticleSlices& particles, const runtime::Resources& resources);

  BatchProjector(runtime::Job& job, const ParticleSlices& particles, int host_batch_size);

  /// Images that stay on a GPU go in larger batches, which need no memory on the host.
  [[nodiscard]] std::vector<Span> batches_of(int images, bool stays_on_gpu) const;

  /// Makes the spectrum of a map in any memory.
  void transform(const io::StridedImages& map);
  /// The images stay until `batches_in_flight` more batches have been submitted.
  runtime::Ref<float> project(ParticleBatch batch, bool subtracts, bool stays_on_gpu);

  /// Adds the adjoint of these images to the spectrum, or starts it with them.
  void insert(ParticleBatch batch, const io::StridedImages& images, bool is_first,
              bool stays_on_gpu);
  /// The adjoint of transform().
  void transform_back(const io::StridedImages& map);

 private:
  /// Submits the task that describes the batch and, if `reads`, reads its images.
  SlicedBatch describe(ParticleBatch batch, bool reads, bool stays_on_gpu);

  runtime::Job& job_;
  const ParticleSlices& particles_;
  int host_batch_size_;
  int gpu_batch_size_;
  runtime::Data<float> voxels_;
  runtime::Data<Complex> spectrum_;
  runtime::BufferRing<CentralSlice> slices_;
  runtime::BufferRing<float> images_;
  runtime::BufferRing<float> images_on_gpu_;
  std::size_t turn_ = 0;
};

runtime::Workloads workloads_of_projection(bool has_adjoint);
inline runtime::Workloads all_workloads() { return workloads_of_projection(true); }

}  // namespace asterism::project
