#include "operations/project/executor.hpp"

#include "base/packing.hpp"

namespace asterism::project {

int make_plan(runtime::Run& run, const Problem& problem) {
  return BatchProjector::fit_batch(problem.particles, run.resources());
}

runtime::Forecast forecast_for(const Problem& problem) {
  const ParticleSlices& particles = problem.particles;
  const double pixels = particles.count() * static_cast<double>(particles.image_size());
  const double bytes = pixels * sizeof(float);
  const double read = problem.options.subtract ? bytes : 0;
  const double to_file = problem.stack_file.empty() ? 0 : bytes;
  return {.work = {{&MapTransformTask::codelet,
                    MapTransformTask{{}, {}, {particles.spectrum, false}}.work()},
                   {&ProjectSlicesTask::codelet, pixels}},
          .file_bytes = read + bytes - to_file,
          .bus_bytes = read + bytes + static_cast<double>(problem.source.map.values().size_bytes()),
          .host_bytes = static_cast<double>(particles.spectrum.size() * sizeof(Complex)),
          .serial_bytes = to_file};
}

Executor::Executor(runtime::Run& run, const Problem& problem, int batch_size)
    : ExecutorBase(run, problem, ProjectSlicesTask::codelet, BatchProjector::batches_in_flight,
                   {0, static_cast<std::uint64_t>(problem.particles.count()), "images"}),
      sink_(run, problem),
      stays_on_gpu_(run.resources().ranks == 1 && sink_.stays_on_gpu(job_) &&
                    !problem.options.subtract),
      projector_(job_, problem.particles, batch_size),
      gather_(run, job_,
              [this](runtime::Job& job, const std::string& label, const runtime::Handle* pixels) {
                sink_.submit(job, {pixels}, unpack<Span>(label), &job == &job_);
              }) {}

std::vector<Span> Executor::batches_of(std::size_t round) {
  if (round > 0) return {};
  const io::Map& map = problem_.source.map;
  projector_.transform(io::StridedImages::packed(map.values().data(), io::PixelType::float32,
                                                 map.box(), map.box(), map.box()));
  return projector_.batches_of(problem_.particles.count(), stays_on_gpu_);
}

void Executor::add(const Span& batch) {
  limiter_.next(batch.size());
  const ParticleBatch images(problem_.particles.data.set.images.data() + batch.first, batch.size());
  gather_.deliver(pack(batch), projector_.project(images, problem_.options.subtract, stays_on_gpu_),
                  batch.size() * problem_.particles.image_size());
}

void Executor::end_round(const runtime::WorkQueue& /*queue*/) {
  limiter_.drain();
  gather_.finish();
}

ProjectResult Executor::summarise() {
  const ParticleSlices& particles = problem_.particles;
  ProjectResult result{particles.box, particles.pixel_size(), {}, {}};
  for (const io::ParticleRecord& particle : particles.data.set.particles)
    result.rows.push_back(particle.row);
  return result;
}

}  // namespace asterism::project
