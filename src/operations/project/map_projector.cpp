#include <fmt/ranges.h>

#include "base/checks.hpp"
#include "operations/project/batch_projector.hpp"
#include "pipeline/planned_job.hpp"

namespace asterism {
namespace project {
namespace {

ProjectOptions options_for_operator(const ProjectOptions& o, const RunOptions& run) {
  refuse_if(
      !o.input.empty() || !o.output.empty() || !o.mask.empty() || o.subtract || o.into.make ||
          o.scale,
      "a MapProjector takes its arrays with each call, and has no `mask`, `scale` or `subtract`");
  return resolve_options(o, run);
}

}  // namespace
}  // namespace project

struct MapProjector::State {
  State(runtime::Engine& engine, const ProjectOptions& options, int box, RunOptions run)
      : particles(engine, project::options_for_operator(options, run), box, 0, run),
        planned(engine, std::move(run), [this](runtime::Job& job) {
          return std::make_unique<project::BatchProjector>(
              job, particles,
              project::BatchProjector::fit_batch(particles,
                                                 {job.machine(), job.engine().host().memory}));
        }) {}

  [[nodiscard]] std::vector<io::ParticleImage> choose(std::span<const int> numbers) const {
    std::vector<io::ParticleImage> chosen;
    for (const int number : numbers) {
      check_range("the number of an image", number, 0, particles.count() - 1);
      chosen.push_back(particles.data.set.images[static_cast<std::size_t>(number)]);
    }
    return chosen;
  }

  void apply(const Array& given, const Destination& destination, std::span<const int> numbers,
             bool is_adjoint) {
    const std::vector<io::ParticleImage> chosen = choose(numbers);
    const project::ParticleBatch all = chosen.empty() ? particles.data.set.images : chosen;
    const int side = particles.spectrum.box;
    const Sides map_sides{side, side, side};
    const Sides image_sides{std::ssize(all), particles.box, particles.box};
    const pipeline::Operands operands(given, is_adjoint ? "the images" : "the map",
                                      is_adjoint ? image_sides : map_sides, destination,
                                      is_adjoint ? map_sides : image_sides);
    const io::StridedImages& map = is_adjoint ? operands.result : operands.input;
    const io::StridedImages& images = is_adjoint ? operands.input : operands.result;

    planned.call([&](runtime::Job& job, project::BatchProjector& projector) {
      const bool stays = job.keep_on(images.device);
      if (!is_adjoint) projector.transform(map);
      for (const Span& run : projector.batches_of(images.count, stays)) {
        const project::ParticleBatch batch =
            all.subspan(static_cast<std::size_t>(run.first), run.size());
        const io::StridedImages part = images.part(run, {0, images.height});
        if (is_adjoint) {
          projector.insert(batch, part, run.first == 0, stays);
        } else {
          pipeline::submit_beside(
              job, part,
              pipeline::StoreArrayTask{{projector.project(batch, false, stays).handle}, part});
        }
      }
      if (is_adjoint) projector.transform_back(map);
    });
  }

  project::ParticleSlices particles;
  pipeline::PlannedJob<project::BatchProjector> planned;
};

MapProjector::MapProjector(Runtime& runtime, const ProjectOptions& options, int box, RunOptions run)
    : state_(std::make_unique<State>(runtime.engine(), options, box, std::move(run))) {
  state_->planned.prepare(project::BatchProjector::bytes_for(state_->particles),
                          project::all_workloads());
}

MapProjector::~MapProjector() = default;
MapProjector::MapProjector(MapProjector&&) noexcept = default;
MapProjector& MapProjector::operator=(MapProjector&&) noexcept = default;

void MapProjector::forward(const Array& map, const Destination& images,
                           std::span<const int> chosen) {
  state_->apply(map, images, chosen, false);
}

void MapProjector::adjoint(const Array& images, const Destination& map,
                           std::span<const int> chosen) {
  state_->apply(images, map, chosen, true);
}

Sides MapProjector::image_sides() const {
  const project::ParticleSlices& particles = state_->particles;
  return {particles.count(), particles.box, particles.box};
}

}  // namespace asterism
