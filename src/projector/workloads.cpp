#include "codelets/projector/tasks.hpp"
#include "projector/ray_operator.hpp"
#include "solvers/algebra.hpp"

namespace asterism::projector {
namespace {

void run_projections(RayKind kind, runtime::Job& job, double scale) {
  // One core makes about this many updates in a millisecond.
  const double updates = scale * (kind == RayKind::general ? 2e5 : 2e6);
  constexpr int depth = 64;
  const int side = 16 * std::clamp(static_cast<int>(std::sqrt(updates / depth / 16) / 16), 1, 32);
  const int views = std::clamp(static_cast<int>(updates / depth / side / side), 2, 256);
  CircularScan scan{.beam = kind == RayKind::level ? BeamShape::parallel : BeamShape::cone,
                    .columns = side,
                    .rows = depth,
                    .source_origin = 3.0 * std::max(side, depth),
                    .roll_angle = kind == RayKind::general ? 1.0 : 0.0};
  for (int view = 0; view < views; ++view) scan.angles.push_back(90.0 * view / views);
  const RayTables tables({{side, side, depth}}, geometry_of(scan));
  RayOperator a(job, tables, {{{0, depth}}, {{0, 1, views}}, {}});
  const SlabArray x = a.make_volume();
  const SlabArray y = a.make_data();
  solvers::Algebra::fill(job, x, 0);
  for (int i = 0; i < 3; ++i) {
    a.forward(x, y);
    a.adjoint(y, x);
  }
  job.wait();
}

runtime::CalibrationWorkload workload_of(RayKind kind) {
  return {{&codelet_of<ForwardTask>(kind), &codelet_of<AdjointTask>(kind)},
          std::bind_front(run_projections, kind)};
}

}  // namespace

runtime::Workloads workloads_for(RayKind kind) {
  return {solvers::algebra_workload(), workload_of(kind)};
}

runtime::Workloads all_workloads() {
  return {solvers::algebra_workload(), workload_of(RayKind::level), workload_of(RayKind::upright),
          workload_of(RayKind::general)};
}

runtime::Forecast forecast_for(const RayTables& tables, double forwards, double adjoints) {
  const auto [nx, ny, nz] = tables.volume.size;
  return {{{&codelet_of<ForwardTask>(tables.kind),
            forwards * tables.views() * tables.view_size() * (nx + ny) / 2},
           {&codelet_of<AdjointTask>(tables.kind),
            adjoints * tables.views() * tables.slice_size() * nz}}};
}

}  // namespace asterism::projector
