#include "asterism/projector.hpp"

#include <fmt/ranges.h>

#include "base/checks.hpp"
#include "pipeline/array_frames.hpp"
#include "pipeline/sink.hpp"
#include "projector/transfers.hpp"

namespace asterism {
namespace projector {
namespace {

/// A Projector's job and arrays. The workers sleep between its calls.
struct PlannedProjector {
  PlannedProjector(runtime::Engine& engine, const RayTables& tables)
      : job(engine, stats),
        a(job, tables,
          cut_projector({engine.machine(), engine.host().memory}, tables, {0, tables.views()})),
        transfers(job, tables, a, true) {
    a.stay_on_gpus_with(bytes_for(tables));
    overrides = job.overrides();
  }
  ~PlannedProjector() {
    pause.reset();
    job.cancel();
  }

  static double bytes_for(const RayTables& tables) {
    return volume_bytes(tables) + view_bytes(tables, tables.views()) +
           ImageTransfers::bytes_for(tables);
  }

  runtime::TaskStats stats{false};
  runtime::Job job;
  RayOperator a;
  ImageTransfers transfers;
  SlabArray volume = a.make_volume();
  SlabArray data = a.make_data();
  /// Before any caller's array has drawn the job to its GPU.
  runtime::PlacementOverrides overrides;
  std::optional<runtime::PauseWorkers> pause;
};

}  // namespace
}  // namespace projector

struct Projector::State {
  /// Calls `submit` with the input, and with the Taker of the result.
  template <class Submit>
  void apply(Array given, bool is_forward, const Destination& destination, Submit submit) {
    const auto [nx, ny, nz] = tables.volume.size;
    std::array sides = {Sides{nz, ny, nx},
                        Sides{tables.views(), tables.projections.rows, tables.projections.columns}};
    if (!is_forward) std::swap(sides[0], sides[1]);
    const char* name = is_forward ? "the volume" : "the projections";
    if (!pipeline::reshape(given, sides[0]))
      fail_input("the sides of {} are {}; expected {}", name, fmt::join(given.sides, " x "),
                 fmt::join(sides[0], " x "));
    refuse_if(!destination.make, "a Projector needs a destination for its result");
    const io::FrameSet input =
        io::FrameSet::all_of(pipeline::frames_of(pipeline::images_of(given, name), name));
    std::shared_ptr<const void> owner;
    const io::StridedImages result =
        pipeline::make_result(destination, "`into`", sides[1], Element::float32, {given}, owner);

    const std::lock_guard lock(mutex);
    const Cancellation cancellation(run);
    try {
      projector::PlannedProjector& own = planned ? *planned : planned.emplace(engine, tables);
      own.pause.reset();
      own.job.overrides() = own.overrides;
      submit(own, input, own.transfers.into(result));
      own.job.wait();
      own.pause.emplace();
    } catch (...) {
      // A job that has failed takes no more tasks.
      planned.reset();
      throw;
    }
  }

  [[nodiscard]] projector::VoxelRanges all_voxels() const {
    const auto [nx, ny, nz] = tables.volume.size;
    return {{0, nx}, {0, ny}, {0, nz}};
  }

  runtime::Engine& engine;
  RunOptions run;
  projector::RayTables tables;
  std::mutex mutex{};
  std::optional<projector::PlannedProjector> planned{};
};

Projector::Projector(Runtime& runtime, const VolumeGeometry& volume, ProjectionGeometry projections,
                     RunOptions run)
    : state_(new State{runtime.engine(), std::move(run), {volume, std::move(projections)}}) {
  State& s = *state_;
  const Cancellation cancellation(s.run);
  s.engine.require_memory(projector::PlannedProjector::bytes_for(s.tables),
                          "a Projector of this size");
  runtime::calibrate(s.engine, projector::workloads_for(s.tables.kind),
                     runtime::CalibrationDepth::brief);
  s.planned.emplace(s.engine, s.tables).pause.emplace();
}

Projector::~Projector() = default;
Projector::Projector(Projector&&) noexcept = default;
Projector& Projector::operator=(Projector&&) noexcept = default;

void Projector::forward(const Array& volume, const Destination& projections) {
  state_->apply(volume, true, projections, [&](auto& own, const auto& input, const auto& take) {
    own.transfers.load_volume(input, state_->all_voxels(), 1, own.volume);
    own.a.forward(own.volume, own.data);
    own.transfers.store_views(own.data, take);
  });
}

void Projector::adjoint(const Array& projections, const Destination& volume) {
  state_->apply(projections, false, volume, [&](auto& own, const auto& input, const auto& take) {
    own.transfers.load_views(input, own.data);
    own.a.adjoint(own.data, own.volume);
    own.transfers.store_volume(own.volume, state_->all_voxels(), 1, take);
  });
}

const VolumeGeometry& Projector::volume() const { return state_->tables.volume; }
const ProjectionGeometry& Projector::projections() const { return state_->tables.projections; }

}  // namespace asterism
