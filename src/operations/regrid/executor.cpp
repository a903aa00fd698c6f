#include "operations/regrid/executor.hpp"

#include "base/checks.hpp"
#include "pipeline/tree_sum.hpp"

namespace asterism::regrid {
namespace {

constexpr std::string_view mixed_monitors =
    "some batches have a monitor and others have none; expected one for all frames or for none";

std::size_t size_of(int count) { return static_cast<std::size_t>(count); }

}  // namespace

FrameReadings FrameReadings::part(const Span& frames) const {
  return {{angles.begin() + frames.first, angles.begin() + frames.end()},
          {monitors.begin() + frames.first, monitors.begin() + frames.end()}};
}

Executor::Executor(runtime::Run& run, Problem& problem, Plan plan)
    : ExecutorBase(run, problem, *problem.geometry->codelet, plan.loading.in_flight,
                   {0, plan.passes.size() * size_of(problem.source.count),
                    plan.passes.size() > 1 ? "frames of all passes" : "frames"}),
      plan_(std::move(plan)),
      sink_(run, job_, problem, plan_.slab_layers()) {
  if (!plan_.has_table) job_.overrides().variant = runtime::Variant::dynamic;
  const LayerSlab slab = shape_of(plan_.passes.front().slabs.front());
  const std::size_t plane = slab.plane();
  signals_ = {0, plan_.slabs_in_flight, slab.voxels()};
  counts_ = {0, plan_.slabs_in_flight, slab.voxels()};
  normalisations_ = {0, plan_.slabs_in_flight, slab.voxels()};
  const std::size_t pieces = sink_.stays_on_gpu()
                                 ? 0
                                 : size_of(divide_up(problem.box.size[1], slab.layers) *
                                           divide_up(slab.depth, plan_.sections_per_piece));
  piece_means_ = {pieces, plan_.pieces_in_flight, plane * size_of(plan_.sections_per_piece)};
  piece_counts_ = {pieces, plan_.pieces_in_flight, plane * size_of(plan_.sections_per_piece)};
}

LayerSlab Executor::shape_of(const SlabPlace& place) const {
  return {.width = problem_.box.size[0],
          .depth = problem_.box.size[2],
          .first_layer = place.first_layer,
          .layers = place.layers};
}

SlabRefs Executor::slab_at(std::size_t turn) {
  return {signals_[turn], counts_[turn],
          is_normalised_ ? normalisations_[turn] : runtime::Ref<double>()};
}

Executor::Batch Executor::batch_of(const Array& frames, const FrameReadings& readings) const {
  const std::vector<double>& angles = readings.angles;
  const io::StridedImages images = images_of_batch(frames, problem_.stream.value());
  if (std::ssize(angles) != images.count)
    fail_input("the batch has {} angles; expected one for each of {} frames", angles.size(),
               images.count);
  for (const double angle : angles) check_range("an angle of the batch", angle, -1e9, 1e9);
  problem_.check_counts(problem_.angles.size() + angles.size());
  const bool has_monitor = !readings.monitors.empty();
  refuse_if(has_monitor != has_monitor_.value_or(has_monitor), mixed_monitors);
  return {pipeline::frames_of(images, "the batch"),
          {0, images.count},
          {angles, check_monitors(readings.monitors, angles.size(), unlit_frames, run_.options())},
          has_monitor};
}

std::vector<Executor::Batch> Executor::batches_of(std::size_t round) {
  std::vector<Batch> batches;
  if (round == plan_.passes.size()) return batches;
  const frames::Source& source = problem_.source;
  const FrameReadings all{problem_.angles, problem_.monitors};
  for (const Span& batch : source.batches(plan_.loading.depth))
    batches.push_back({source.frames, {source.first + batch.first, batch.count}, all.part(batch)});
  return batches;
}

// Only now does a stream know whether it needs the third sum.
void Executor::settle_monitor(bool has_monitor) {
  has_monitor_ = has_monitor;
  if (!has_monitor || std::exchange(is_normalised_, true)) return;
  run_.engine().require_memory(plan_.bytes + sizeof(double) * problem_.box.voxels(),
                               "regridding as a stream with a monitor");
}

// A rank that got no batch must still take part in each sum.
void Executor::agree_on_monitor() {
  runtime::Ranks& ranks = run_.ranks();
  std::vector<double> votes(2);
  if (has_monitor_) votes[*has_monitor_ ? 1 : 0] = 1;
  votes = ranks.sum(votes);
  settle_monitor(ranks.from_root([&] {
    refuse_if(votes[0] > 0 && votes[1] > 0, mixed_monitors);
    return votes[1] > 0 ? 1 : 0;
  }) == 1);
}

void Executor::add(const Batch& batch) {
  if (problem_.stream) {
    const std::vector<double>& angles = batch.readings.angles;
    problem_.angles.insert(problem_.angles.end(), angles.begin(), angles.end());
    settle_monitor(batch.has_monitor);
  }
  for (int first = 0; first < batch.numbers.count; first += plan_.loading.depth) {
    const int count = std::min(plan_.loading.depth, batch.numbers.count - first);
    scatter(*batch.frames, {batch.numbers.first + first, count},
            batch.readings.part({first, count}));
  }
}

void Executor::scatter(const io::Frames& frames, const Span& numbers,
                       const FrameReadings& readings) {
  const bool clears = !std::exchange(has_begun_, true);
  if (clears && plan_.has_table) scatterer_->tabulate(pass().rows);
  const std::size_t slot = limiter_.next(numbers.size());
  // A slab beyond the detector still has to be cleared.
  if (pass().rows.count == 0 && !clears) return;
  scatterer_->turn_to(slot, readings.angles);
  ScatteringRefs task{.mask = mask_,
                      .shape = {.width = problem_.instrument.width,
                                .rows = pass().rows.count,
                                .frames = numbers.count,
                                .clears = clears}};
  if (!problem_.darks_and_flats.empty()) task.darks_and_flats = darks_and_flats_;
  if (is_normalised_)
    task.monitors =
        monitors_.insert_or_assign(slot, runtime::Data(readings.monitors)).first->second;
  const RegridOptions& o = problem_.options;
  const frames::LoadedFrames batch = loader_.load(
      frames, numbers.first, numbers.count, pass().rows.count > 0 ? pass().rows : Span{0, 1},
      {&main_codelet, scattering_work(task.shape, o.pixel_oversampling, o.angle_oversampling)});
  task.pixels = batch.pixels;
  task.shape.pitch = batch.pitch;
  task.shape.type = batch.type;
  task.shape.validity = problem_.source.rules->validity_of(frames.about.origin_of(numbers.first));
  const std::size_t row_bytes = size_of(task.shape.width) * bytes_of(batch.type);
  for (std::size_t turn = slab_turn_; const SlabPlace& slab : pass().slabs) {
    task.slab = slab_at(turn++);
    if (slab.rows.count == 0 && !clears) continue;
    task.shape.slab = shape_of(slab);
    task.shape.first_row = slab.rows.first;
    task.shape.rows = slab.rows.count;
    task.left_out = left_out_.try_emplace(slab.first_layer, std::vector<double>(frames::rule_count))
                        .first->second;
    const Span tallied = problem_.geometry->new_rows_for(slab.first_layer, slab.layers);
    task.shape.first_tallied_row = tallied.first;
    task.shape.end_tallied_row = tallied.end();
    task.first_byte =
        slab.rows.count > 0 ? size_of(slab.rows.first - batch.first_row) * row_bytes : 0;
    scatterer_->submit(task);
  }
}

void Executor::end_round(const runtime::WorkQueue& queue) {
  if (problem_.stream) {
    problem_.angles = run_.ranks().join(problem_.angles);
    problem_.source.count = static_cast<int>(problem_.angles.size());
    agree_on_monitor();
  }
  pipeline::TreeSum sum(run_.ranks(), job_, queue);
  for (const SlabPlace& slab : pass().slabs) {
    if (slab.rows.count > 0) {
      sum.add_up<double>(signals_[slab_turn_]);
      sum.add_up<std::uint32_t>(counts_[slab_turn_]);
      if (is_normalised_) sum.add_up<double>(normalisations_[slab_turn_]);
    }
    if (!sink_.is_nowhere()) write_slab(slab, slab_turn_);
    ++slab_turn_;
  }
  ++pass_;
  has_begun_ = false;
}

void Executor::write_slab(const SlabPlace& place, std::size_t turn) {
  // Neither the limiter nor the tree waits for these.
  job_.begin_group();
  const LayerSlab slab = shape_of(place);
  for (int first = 0; first < slab.depth; first += plan_.sections_per_piece, ++piece_turn_) {
    const int sections = std::min(plan_.sections_per_piece, slab.depth - first);
    const AverageTask average{
        slab_at(turn),
        piece_means_[piece_turn_],
        piece_counts_[piece_turn_],
        {slab, size_of(first) * slab.plane(), size_of(sections) * slab.plane(), sink_.empty()}};
    job_.submit(average);
    sink_.submit(average.means, average.counts, {first, sections},
                 {place.first_layer, place.layers});
  }
}

void Executor::check_complete() const {
  refuse_if(problem_.angles.empty(), "no frame was added to the stream");
  problem_.check_counts(problem_.angles.size());
}

RegridResult Executor::summarise() {
  std::vector<double> totals(frames::rule_count);
  for (const auto& [layer, own] : left_out_)
    std::ranges::transform(totals, own.fetch(), totals.begin(), std::plus());
  problem_.source.rules->report(run_.ranks().sum(totals), size_of(problem_.source.count),
                                run_.options());
  return problem_.result();
}

}  // namespace asterism::regrid
