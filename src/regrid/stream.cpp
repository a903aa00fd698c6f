#include "regrid/stream.hpp"

#include <variant>

#include "codelets/regrid/tasks.hpp"
#include "runtime/window.hpp"

namespace asterism::regrid {
namespace {

using runtime::Data;
using runtime::Ring;

runtime::Limits limits_for(const runtime::Engine& engine, const Plan& plan) {
  runtime::Limits limits = engine.environment().limits;
  if (!plan.has_table) limits.variant = runtime::Variant::dynamic;
  return limits;
}

std::size_t size_of(int count) { return static_cast<std::size_t>(count); }

class Stream {
 public:
  Stream(runtime::Engine& engine, runtime::Ledger& ledger, const Demand& demand,
         const Geometry& geometry, const Plan& plan, Destination& destination,
         const RunOptions& options)
      : source_(demand.source),
        geometry_(geometry),
        plan_(plan),
        destination_(destination),
        side_(demand.options.side),
        job_(engine, ledger, limits_for(engine, plan)),
        columns_(geometry.columns),
        rows_(geometry.rows),
        mask_(source_.mask),
        turns_(geometry.turns),
        feeder_(job_, source_, plan.feeding),
        window_(job_, {plan.feeding.in_flight,
                       [] { return std::monostate(); },
                       {0, plan.passes.size() * size_of(source_.count),
                        plan.passes.size() > 1 ? "frames of all passes" : "frames"},
                       options.progress}) {
    const int layers = plan.slab_layers();
    const std::size_t plane = size_of(side_) * size_of(layers);
    signals_ = {0, plan.slabs_in_flight, plane * size_of(side_)};
    counts_ = {0, plan.slabs_in_flight, plane * size_of(side_)};
    const std::size_t pieces =
        size_of(divide_up(side_, layers) * divide_up(side_, plan.sections_per_piece));
    piece_means_ = {pieces, plan.pieces_in_flight, plane * size_of(plan.sections_per_piece)};
    piece_counts_ = {pieces, plan.pieces_in_flight, plane * size_of(plan.sections_per_piece)};
  }

  void run() {
    for (const Pass& pass : plan_.passes) {
      if (plan_.has_table) tabulate(pass.rows);
      for (int done = 0; done < source_.count; done += plan_.feeding.depth)
        scatter_batch(pass, done);
      // The window does not wait for these, so the next pass starts beside them.
      job_.begin_group();
      for (const SlabPlace& slab : pass.slabs) write_slab(slab, slab_turn_++);
    }
    window_.drain();
    job_.wait();
  }

 private:
  [[nodiscard]] std::size_t points_per_row() const {
    const Sampling sampling = geometry_.sampling();
    return size_of(sampling.width) * size_of(sampling.per_side * sampling.per_side);
  }

  void tabulate(const frames::Rows& rows) {
    if (table_.bytes() == 0)
      table_ = runtime::HostBuffer(size_of(plan_.feeding.most_rows) * points_per_row() *
                                   sizeof(SpherePoint));
    job_.parallel_for(size_of(rows.count), [&](std::size_t row) {
      tabulate_row(geometry_.sampling(), rows.first + static_cast<int>(row),
                   &table_.as<SpherePoint>()[row * points_per_row()]);
    });
  }

  void scatter_batch(const Pass& pass, int done) {
    const int count = std::min(plan_.feeding.depth, source_.count - done);
    window_.next(size_of(count));
    // A slab beyond the detector still has to be cleared.
    if (pass.rows.count == 0 && done > 0) return;
    ScatterTask task{.sampling = {columns_, rows_, mask_, turns_},
                     .first_turn = size_of(done) * size_of(geometry_.sampling().turns),
                     .shape = {.sampling = geometry_.sampling(),
                               .rows = pass.rows.count,
                               .type = source_.type(),
                               .frames = count,
                               .validity = source_.validity,
                               .clears = done == 0}};
    const frames::Batch batch = feeder_.feed(source_.first + done, count,
                                             pass.rows.count > 0 ? pass.rows : frames::Rows{0, 1},
                                             {&ScatterTask::codelet, task.work()});
    task.pixels = batch.pixels;
    task.shape.pitch = batch.pitch;
    const std::size_t row_bytes = size_of(source_.frames->about.width) * bytes_of(source_.type());
    for (std::size_t turn = slab_turn_; const SlabPlace& slab : pass.slabs) {
      task.slab = {signals_[turn], counts_[turn]};
      ++turn;
      if (slab.rows.count == 0 && done > 0) continue;
      task.shape.slab = {nullptr, nullptr, side_, slab.first_layer, slab.layers};
      task.shape.first_row = slab.rows.first;
      task.shape.rows = slab.rows.count;
      const bool has_rows = slab.rows.count > 0;
      task.first_byte = has_rows ? size_of(slab.rows.first - batch.first_row) * row_bytes : 0;
      if (plan_.has_table && has_rows)
        task.table =
            &table_
                 .as<SpherePoint>()[size_of(slab.rows.first - pass.rows.first) * points_per_row()];
      job_.submit(task);
    }
  }

  void write_slab(const SlabPlace& place, std::size_t turn) {
    const Slab slab{nullptr, nullptr, side_, place.first_layer, place.layers};
    for (int first = 0; first < side_; first += plan_.sections_per_piece, ++piece_turn_) {
      const int sections = std::min(plan_.sections_per_piece, side_ - first);
      const AverageTask average{{signals_[turn], counts_[turn]},
                                piece_means_[piece_turn_],
                                piece_counts_[piece_turn_],
                                {slab, size_of(first) * slab.plane(),
                                 size_of(sections) * slab.plane(), destination_.empty()}};
      job_.submit(average);
      job_.submit(WriteTask{&destination_,
                            average.means,
                            average.counts,
                            {first, sections, place.first_layer, place.layers},
                            side_});
    }
  }

  const frames::Source& source_;
  const Geometry& geometry_;
  const Plan& plan_;
  Destination& destination_;
  int side_;
  /// Outlives the job, whose tasks read it.
  runtime::HostBuffer table_;
  runtime::Job job_;
  Data<float> columns_;
  Data<SampleRow> rows_;
  Data<std::uint8_t> mask_;
  Data<Turn> turns_;
  frames::Feeder feeder_;
  Ring<double> signals_;
  Ring<std::uint32_t> counts_;
  Ring<float> piece_means_;
  Ring<std::uint32_t> piece_counts_;
  std::size_t slab_turn_ = 0;
  std::size_t piece_turn_ = 0;
  runtime::Window<std::monostate> window_;
};

}  // namespace

void stream_passes(runtime::Engine& engine, runtime::Ledger& ledger, const Demand& demand,
                   const Geometry& geometry, const Plan& plan, Destination& destination,
                   const RunOptions& options) {
  Stream(engine, ledger, demand, geometry, plan, destination, options).run();
}

}  // namespace asterism::regrid
