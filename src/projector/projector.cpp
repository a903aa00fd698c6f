#include "asterism/projector.hpp"

#include "pipeline/array_frames.hpp"
#include "pipeline/planned_job.hpp"
#include "projector/transfers.hpp"

namespace asterism {
namespace projector {
namespace {

/// A Projector's operator and arrays.
struct ProjectorArrays {
  ProjectorArrays(runtime::Job& job, const RayTables& tables)
      : a(job, tables,
          cut_projector({job.machine(), job.engine().host().memory}, tables, {0, tables.views()})),
        transfers(job, tables, a, true) {
    a.stay_on_gpus_with(bytes_for(tables));
  }

  static double bytes_for(const RayTables& tables) {
    return volume_bytes(tables) + view_bytes(tables, tables.views()) +
           ImageTransfers::bytes_for(tables);
  }

  RayOperator a;
  ImageTransfers transfers;
  SlabArray volume = a.make_volume();
  SlabArray data = a.make_data();
};

}  // namespace
}  // namespace projector

struct Projector::State {
  State(runtime::Engine& engine, const VolumeGeometry& volume, ProjectionGeometry projections,
        RunOptions run)
      : tables(volume, std::move(projections)),
        planned(engine, std::move(run), [this](runtime::Job& job) {
          return std::make_unique<projector::ProjectorArrays>(job, tables);
        }) {}

  /// Calls `submit` with the input, and with the Taker of the result.
  template <class Submit>
  void apply(const Array& given, bool is_forward, const Destination& destination, Submit submit) {
    const auto [nx, ny, nz] = tables.volume.size;
    std::array sides = {Sides{nz, ny, nx},
                        Sides{tables.views(), tables.projections.rows, tables.projections.columns}};
    if (!is_forward) std::swap(sides[0], sides[1]);
    const char* name = is_forward ? "the volume" : "the projections";
    const pipeline::Operands operands(given, name, sides[0], destination, sides[1]);
    const io::FrameSet input = io::FrameSet::all_of(pipeline::frames_of(operands.input, name));
    planned.call([&](runtime::Job& /*job*/, projector::ProjectorArrays& own) {
      submit(own, input, own.transfers.into(operands.result));
    });
  }

  [[nodiscard]] projector::VoxelRanges all_voxels() const {
    const auto [nx, ny, nz] = tables.volume.size;
    return {{0, nx}, {0, ny}, {0, nz}};
  }

  projector::RayTables tables;
  pipeline::PlannedJob<projector::ProjectorArrays> planned;
};

Projector::Projector(Runtime& runtime, const VolumeGeometry& volume, ProjectionGeometry projections,
                     RunOptions run)
    : state_(std::make_unique<State>(runtime.engine(), volume, std::move(projections),
                                     std::move(run))) {
  state_->planned.prepare(projector::ProjectorArrays::bytes_for(state_->tables),
                          projector::workloads_for(state_->tables.kind));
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
