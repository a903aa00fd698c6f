#include "operations/forward/executor.hpp"

#include <numeric>

#include "codelets/projector/tasks.hpp"
#include "pipeline/memory_budget.hpp"

namespace asterism::forward {
namespace {

constexpr std::size_t blocks_in_flight = 3;

}  // namespace

projector::ProjectorCuts make_plan(runtime::Run& run, const Problem& problem) {
  const runtime::Resources& resources = run.resources();
  const projector::RayTables& tables = problem.tables;
  // Several blocks for each rank let the writing overlap the work.
  return cut_projector(resources, tables, {0, tables.views()}, 1,
                       divide_up(tables.views(), 4 * resources.ranks));
}

runtime::Workloads workloads_for(const Problem& problem) {
  return projector::workloads_for(problem.tables.kind);
}

runtime::Forecast forecast_for(const Problem& problem) {
  runtime::Forecast forecast = projector::forecast_for(problem.tables, 1, 0);
  forecast.file_bytes = forecast.bus_bytes =
      volume_bytes(problem.tables) + view_bytes(problem.tables, problem.tables.views());
  return forecast;
}

Executor::Executor(runtime::Run& run, const Problem& problem, projector::ProjectorCuts cuts)
    : ExecutorBase(run, problem, projector::codelet_of<projector::ForwardTask>(problem.tables.kind),
                   blocks_in_flight,
                   {0, static_cast<std::uint64_t>(problem.tables.views()), "views"}),
      sink_(run, problem.name, problem.header, {}, {{0, 0}, {1, 1}, 1}, problem.options.into,
            problem.options.input),
      a_(job_, problem.tables, std::move(cuts)),
      transfers_(job_, problem.tables, a_, false) {
  a_.stay_on_gpus_with(volume_bytes(problem.tables) +
                       blocks_in_flight * view_bytes(problem.tables, a_.cuts.blocks[0].count));
  sink_.open(true);
  if (sink_.is_written_by_each_rank()) return;
  gather_.emplace(
      run, job_,
      [this](runtime::Job& job, const std::string& label, const runtime::Handle* pixels) {
        sink_.submit(job, {pixels}, unpack<Span>(label), &job == &job_);
      });
}

std::vector<Executor::Batch> Executor::batches_of(std::size_t round) {
  std::vector<Batch> numbers(round == 0 ? a_.cuts.blocks.size() : 0);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

void Executor::add(const Batch& batch) {
  const std::size_t slot = limiter_.next(static_cast<std::size_t>(a_.cuts.blocks[batch].count));
  if (blocks_.empty()) {
    const auto [nx, ny, nz] = problem_.tables.volume.size;
    transfers_.load_volume(problem_.slices, {{0, nx}, {0, ny}, {0, nz}}, 1, volume_);
  }
  solvers::ArrayPiece block = a_.block(batch);
  if (slot == blocks_.size()) {
    blocks_.push_back({std::make_shared<runtime::Data<float>>(a_.block(0).size())});
  } else {
    a_.forget(blocks_[slot].number);
  }
  block.values = blocks_[slot].values;
  blocks_[slot] = block;
  a_.forward(volume_, {{block}});
  transfers_.store_views({{block}}, [&](runtime::Ref<float> pixels, const Span& views) {
    gather_ ? gather_->deliver(pack(views), pixels, views.size() * sink_.slice_size())
            : sink_.submit(job_, pixels, views);
  });
}

void Executor::end_round(const runtime::WorkQueue& /*queue*/) {
  limiter_.drain();
  if (gather_) gather_->finish();
}

ForwardResult Executor::summarise() {
  sink_.collect();
  return {problem_.header.width, problem_.header.height, problem_.header.depth(), {}};
}

}  // namespace asterism::forward
