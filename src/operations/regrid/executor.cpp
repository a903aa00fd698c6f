#include "operations/regrid/executor.hpp"

#include "base/checks.hpp"
#include "pipeline/tree_sum.hpp"

namespace asterism::regrid {
namespace {

std::size_t size_of(int count) { return static_cast<std::size_t>(count); }

}  // namespace

Executor::Executor(runtime::Run& run, Problem& problem, Plan plan)
    : ExecutorBase(run, problem, ScatterTask::codelet, plan.loading.in_flight,
                   {0, plan.passes.size() * size_of(problem.source.count),
                    plan.passes.size() > 1 ? "frames of all passes" : "frames"}),
      plan_(std::move(plan)),
      sink_(run, job_, problem, plan_.slab_layers()) {
  if (!plan_.has_table) job_.overrides().variant = runtime::Variant::dynamic;
  const int layers = plan_.slab_layers();
  const std::size_t plane = size_of(side_) * size_of(layers);
  signals_ = {0, plan_.slabs_in_flight, plane * size_of(side_)};
  counts_ = {0, plan_.slabs_in_flight, plane * size_of(side_)};
  const std::size_t pieces =
      sink_.stays_on_gpu()
          ? 0
          : size_of(divide_up(side_, layers) * divide_up(side_, plan_.sections_per_piece));
  piece_means_ = {pieces, plan_.pieces_in_flight, plane * size_of(plan_.sections_per_piece)};
  piece_counts_ = {pieces, plan_.pieces_in_flight, plane * size_of(plan_.sections_per_piece)};
}

Executor::Batch Executor::batch_of(const Array& frames, const std::vector<double>& angles) const {
  const io::StridedImages images = images_of_batch(frames, problem_.stream.value());
  if (std::ssize(angles) != images.count)
    fail_input("the batch has {} angles; expected one for each of {} frames", angles.size(),
               images.count);
  for (const double angle : angles) check_range("an angle of the batch", angle, -1e9, 1e9);
  problem_.check_counts(problem_.angles.size() + angles.size());
  return {pipeline::frames_of(images, "the batch"), {0, images.count}, angles};
}

std::vector<Executor::Batch> Executor::batches_of(std::size_t round) {
  std::vector<Batch> batches;
  if (round == plan_.passes.size()) return batches;
  const frames::Source& source = problem_.source;
  for (const Span& batch : source.batches(plan_.loading.depth)) {
    const auto angles = problem_.angles.begin() + batch.first;
    batches.push_back(
        {source.frames, {source.first + batch.first, batch.count}, {angles, angles + batch.count}});
  }
  return batches;
}

void Executor::add(const Batch& batch) {
  if (problem_.stream)
    problem_.angles.insert(problem_.angles.end(), batch.angles.begin(), batch.angles.end());
  for (int first = 0; first < batch.numbers.count; first += plan_.loading.depth) {
    const int count = std::min(plan_.loading.depth, batch.numbers.count - first);
    const auto angles = batch.angles.begin() + first;
    scatter(*batch.frames, {batch.numbers.first + first, count}, {angles, angles + count});
  }
}

void Executor::tabulate_pass() {
  if (table_.bytes() == 0)
    table_ = HostBuffer(size_of(plan_.loading.most_rows) * points_per_row_ * sizeof(SpherePoint));
  job_.parallel_for(size_of(pass().rows.count), [&](std::size_t row) {
    tabulate_row(plan_.geometry.sampling(), pass().rows.first + static_cast<int>(row),
                 &table_.as<SpherePoint>()[row * points_per_row_]);
  });
}

void Executor::scatter(const io::Frames& frames, const Span& numbers,
                       const std::vector<double>& angles) {
  const bool clears = !std::exchange(has_begun_, true);
  if (clears && plan_.has_table) tabulate_pass();
  const std::size_t slot = limiter_.next(numbers.size());
  // A slab beyond the detector still has to be cleared.
  if (pass().rows.count == 0 && !clears) return;
  const runtime::Data<ScaledTurn>& turns =
      turns_.insert_or_assign(slot, runtime::Data(plan_.geometry.turns_at(angles))).first->second;
  ScatterTask task{.sampling = {columns_, rows_, mask_, turns},
                   .shape = {.sampling = plan_.geometry.sampling(),
                             .rows = pass().rows.count,
                             .frames = numbers.count,
                             .clears = clears}};
  const frames::LoadedFrames batch = loader_.load(frames, numbers.first, numbers.count,
                                                  pass().rows.count > 0 ? pass().rows : Span{0, 1},
                                                  {&ScatterTask::codelet, task.work()});
  task.pixels = batch.pixels;
  task.shape.pitch = batch.pitch;
  task.shape.type = batch.type;
  task.shape.validity = batch.validity;
  const std::size_t row_bytes = size_of(problem_.source.frames->about.width) * bytes_of(batch.type);
  for (std::size_t turn = slab_turn_; const SlabPlace& slab : pass().slabs) {
    task.slab = {signals_[turn], counts_[turn]};
    ++turn;
    if (slab.rows.count == 0 && !clears) continue;
    task.shape.slab = {nullptr, nullptr, side_, slab.first_layer, slab.layers};
    task.shape.first_row = slab.rows.first;
    task.shape.rows = slab.rows.count;
    task.left_out = left_out_.try_emplace(slab.first_layer, std::vector<double>(frames::rule_count))
                        .first->second;
    const Span tallied = plan_.geometry.new_rows_for(slab.first_layer, slab.layers);
    task.shape.first_tallied_row = tallied.first;
    task.shape.end_tallied_row = tallied.end();
    const bool has_rows = slab.rows.count > 0;
    task.first_byte = has_rows ? size_of(slab.rows.first - batch.first_row) * row_bytes : 0;
    if (plan_.has_table && has_rows)
      task.table =
          &table_.as<SpherePoint>()[size_of(slab.rows.first - pass().rows.first) * points_per_row_];
    job_.submit(task);
  }
}

void Executor::end_round(const runtime::WorkQueue& queue) {
  if (problem_.stream) {
    problem_.angles = run_.ranks().join(problem_.angles);
    problem_.source.count = static_cast<int>(problem_.angles.size());
  }
  pipeline::TreeSum sum(run_.ranks(), job_, queue);
  for (const SlabPlace& slab : pass().slabs) {
    if (slab.rows.count > 0) {
      sum.add_up<double>(signals_[slab_turn_]);
      sum.add_up<std::uint32_t>(counts_[slab_turn_]);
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
  const LayerSlab slab{nullptr, nullptr, side_, place.first_layer, place.layers};
  for (int first = 0; first < side_; first += plan_.sections_per_piece, ++piece_turn_) {
    const int sections = std::min(plan_.sections_per_piece, side_ - first);
    const AverageTask average{
        {signals_[turn], counts_[turn]},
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
  return {problem_.source.count, problem_.angle_step};
}

}  // namespace asterism::regrid
