#include "operations/regrid/stream.hpp"

#include "pipeline/tree_sum.hpp"

namespace asterism::regrid {
namespace {

runtime::PlacementOverrides overrides_for(const runtime::Engine& engine, const Plan& plan) {
  runtime::PlacementOverrides overrides = engine.environment().overrides;
  if (!plan.has_table) overrides.variant = runtime::Variant::dynamic;
  return overrides;
}

std::size_t size_of(int count) { return static_cast<std::size_t>(count); }

}  // namespace

Scatterer::Scatterer(runtime::Run& run, const Demand& demand, const SampleGeometry& geometry,
                     const Plan& plan)
    : ranks_(run.ranks()),
      source_(demand.source),
      geometry_(geometry),
      plan_(plan),
      side_(demand.options.side),
      job_(run.engine(), run.stats(), overrides_for(run.engine(), plan)),
      columns_(geometry.columns),
      rows_(geometry.rows),
      mask_(source_.mask),
      loader_(job_, source_, plan.loading),
      limiter_(job_, {plan.loading.in_flight,
                      {0, plan.passes.size() * size_of(source_.count),
                       plan.passes.size() > 1 ? "frames of all passes" : "frames"},
                      run.options().progress}) {
  const int layers = plan.slab_layers();
  const std::size_t plane = size_of(side_) * size_of(layers);
  signals_ = {0, plan.slabs_in_flight, plane * size_of(side_)};
  counts_ = {0, plan.slabs_in_flight, plane * size_of(side_)};
  const std::size_t pieces =
      size_of(divide_up(side_, layers) * divide_up(side_, plan.sections_per_piece));
  piece_means_ = {pieces, plan.pieces_in_flight, plane * size_of(plan.sections_per_piece)};
  piece_counts_ = {pieces, plan.pieces_in_flight, plane * size_of(plan.sections_per_piece)};
}

std::size_t Scatterer::points_per_row() const {
  const PixelSampling sampling = geometry_.sampling();
  return size_of(sampling.width) * size_of(sampling.per_side * sampling.per_side);
}

void Scatterer::begin(const LayerPass& pass) {
  if (!plan_.has_table) return;
  if (table_.bytes() == 0)
    table_ = HostBuffer(size_of(plan_.loading.most_rows) * points_per_row() * sizeof(SpherePoint));
  job_.parallel_for(size_of(pass.rows.count), [&](std::size_t row) {
    tabulate_row(geometry_.sampling(), pass.rows.first + static_cast<int>(row),
                 &table_.as<SpherePoint>()[row * points_per_row()]);
  });
}

void Scatterer::scatter(const LayerPass& pass, int first, int count, Ref<ScaledTurn> turns,
                        bool clears) {
  limiter_.next(size_of(count));
  // A slab beyond the detector still has to be cleared.
  if (pass.rows.count == 0 && !clears) return;
  ScatterTask task{.sampling = {columns_, rows_, mask_, turns},
                   .first_turn = size_of(first) * size_of(geometry_.sampling().turns),
                   .shape = {.sampling = geometry_.sampling(),
                             .rows = pass.rows.count,
                             .frames = count,
                             .clears = clears}};
  const frames::LoadedFrames batch =
      loader_.load(source_.first + first, count, pass.rows.count > 0 ? pass.rows : Span{0, 1},
                   {&ScatterTask::codelet, task.work()});
  task.pixels = batch.pixels;
  task.shape.pitch = batch.pitch;
  task.shape.type = batch.type;
  task.shape.validity = batch.validity;
  const std::size_t row_bytes = size_of(source_.frames->about.width) * bytes_of(batch.type);
  for (std::size_t turn = slab_turn_; const SlabPlace& slab : pass.slabs) {
    task.slab = {signals_[turn], counts_[turn]};
    ++turn;
    if (slab.rows.count == 0 && !clears) continue;
    task.shape.slab = {nullptr, nullptr, side_, slab.first_layer, slab.layers};
    task.shape.first_row = slab.rows.first;
    task.shape.rows = slab.rows.count;
    task.left_out = left_out_.try_emplace(slab.first_layer, std::vector<double>(frames::rule_count))
                        .first->second;
    const Span tallied = geometry_.new_rows_for(slab.first_layer, slab.layers);
    task.shape.first_tallied_row = tallied.first;
    task.shape.end_tallied_row = tallied.end();
    const bool has_rows = slab.rows.count > 0;
    task.first_byte = has_rows ? size_of(slab.rows.first - batch.first_row) * row_bytes : 0;
    if (plan_.has_table && has_rows)
      task.table =
          &table_.as<SpherePoint>()[size_of(slab.rows.first - pass.rows.first) * points_per_row()];
    job_.submit(task);
  }
}

void Scatterer::end(const LayerPass& pass, int active_ranks, VolumeSink* sink) {
  pipeline::TreeSum tree(ranks_, job_);
  for (const SlabPlace& slab : pass.slabs) {
    if (slab.rows.count > 0) {
      tree.add_up<double>(signals_[slab_turn_], active_ranks);
      tree.add_up<std::uint32_t>(counts_[slab_turn_], active_ranks);
    }
    if (sink != nullptr) write_slab(slab, slab_turn_, *sink);
    ++slab_turn_;
  }
}

void Scatterer::write_slab(const SlabPlace& place, std::size_t turn, VolumeSink& sink) {
  // Neither the window nor the tree waits for these.
  job_.begin_group();
  const LayerSlab slab{nullptr, nullptr, side_, place.first_layer, place.layers};
  for (int first = 0; first < side_; first += plan_.sections_per_piece, ++piece_turn_) {
    const int sections = std::min(plan_.sections_per_piece, side_ - first);
    const AverageTask average{
        {signals_[turn], counts_[turn]},
        piece_means_[piece_turn_],
        piece_counts_[piece_turn_],
        {slab, size_of(first) * slab.plane(), size_of(sections) * slab.plane(), sink.empty()}};
    job_.submit(average);
    job_.submit(WriteVolumeTask{&sink,
                                average.means,
                                average.counts,
                                {first, sections, place.first_layer, place.layers},
                                side_});
  }
}

void Scatterer::wait() {
  limiter_.drain();
  job_.wait();
}

void Scatterer::report(const RunOptions& run) {
  std::vector<double> totals(frames::rule_count);
  for (const auto& [layer, own] : left_out_)
    std::ranges::transform(totals, own.fetch(), totals.begin(), std::plus());
  source_.rules->report(ranks_.sum(totals), size_of(source_.count), run);
}

void stream_passes(runtime::Run& run, const Demand& demand, const SampleGeometry& geometry,
                   const Plan& plan, VolumeSink* sink) {
  Scatterer scatterer(run, demand, geometry, plan);
  const runtime::Data turns(geometry.turns_at(demand.angles));
  const std::vector<Span> batches = demand.source.batches(plan.loading.depth);
  for (const LayerPass& pass : plan.passes) {
    scatterer.begin(pass);
    runtime::WorkQueue deal(run.ranks(), batches.size());
    for (bool clears = true; const auto number = deal.next(); clears = false) {
      scatterer.scatter(pass, batches[*number].first, batches[*number].count, turns, clears);
      if (run.ranks().count() > 1) scatterer.make_room();
    }
    scatterer.end(pass, deal.active_ranks(), sink);
  }
  scatterer.wait();
  scatterer.report(run.options());
}

}  // namespace asterism::regrid
