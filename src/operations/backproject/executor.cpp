#include "operations/backproject/executor.hpp"

#include "base/fail.hpp"
#include "codelets/backproject/tasks.hpp"
#include "pipeline/tree_sum.hpp"

namespace asterism::backproject {
namespace {

scan::SliceGrid grid_of(const SliceStack& geometry) {
  return {{geometry.x.from, geometry.y.from},
          {geometry.x.step, geometry.y.step},
          geometry.field_of_view / 2};
}

ViewBatch::Part part_of(const SlicePass& pass, std::size_t block) {
  const auto slices_before = [&](std::size_t i) {
    return pass.slices.size() * i / pass.blocks.size();
  };
  return {&pass, pass.blocks[block], slices_before(block + 1) - slices_before(block),
          block + 1 == pass.blocks.size()};
}

}  // namespace

Executor::Executor(runtime::Run& run, const Problem& problem, Plan plan)
    : ExecutorBase(run, static_cast<std::size_t>(plan.blocks_in_flight),
                   {0, static_cast<std::uint64_t>(problem.geometry.slices.count), "slices"}),
      problem_(problem),
      plan_(std::move(plan)),
      sink_(run, problem.options, problem.name, problem.header, grid_of(problem.geometry)) {
  const bool stays_on_gpu = sink_.stays_on_gpu(job_);
  if (stays_on_gpu) plan_.staged_slices = 0;
  std::size_t turns = 0;
  std::size_t deepest = 0;
  for (const SlicePass& pass : plan_.passes) {
    turns += pass.slabs.size();
    deepest = std::max(deepest, pass.slabs.front().size());
  }
  // Only slabs that cross the bus are worth pinning.
  slabs_ = {stays_on_gpu || plan_.staged_slices > 0 ? 0 : turns,
            static_cast<std::size_t>(plan_.slabs_held), deepest * sink_.slice_size()};
  if (plan_.staged_slices > 0) {
    stages_ = {
        static_cast<std::size_t>(divide_up(problem.geometry.slices.count, plan_.staged_slices)),
        static_cast<std::size_t>(plan_.blocks_in_flight),
        static_cast<std::size_t>(plan_.staged_slices) * sink_.slice_size()};
  }
  if (problem.stream) {
    shared_passes_ = plan_.passes;
    arrivals_.resize(problem.scan.angles.size());
    const runtime::PauseWorkers pause;
    beam_check_.emplace(run.engine(), problem.scan);
  } else {
    sink_.open();
  }
  if (plan_.shares_blocks) return;
  gather_.emplace(
      run, job_,
      [this](runtime::Job& job, const std::string& label, const runtime::Handle* voxels) {
        sink_.submit(job, {voxels}, unpack<Span>(label), &job == &job_);
      });
}

Executor::Batch Executor::batch_of(const Array& views, int first) const {
  const io::StridedImages images = images_of_batch(views, problem_.stream.value());
  if (first < 0 || images.count > std::ssize(arrivals_) - first) {
    fail_input("the batch has {} views from number {} on; expected views 0 to {}", images.count,
               first, arrivals_.size() - 1);
  }
  Batch batch{{}, with_views(problem_.scan, first, images), {first, images.count}};
  for (int view = first; view < batch.views.end(); ++view) {
    if (arrivals_[static_cast<std::size_t>(view)] > 0) fail_input("view {} has come before", view);
  }
  beam_check_.value().require_beam(batch.source.value(), batch.views);
  for (const SlicePass& pass : plan_.passes) {
    for (ViewBlock block : pass.blocks) {
      Span& own = block.source.views;
      own = {std::max(own.first, first),
             std::min(own.end(), batch.views.end()) - std::max(own.first, first)};
      block.layout.views = own.count;
      if (own.count > 0) batch.parts.push_back({&pass, block, 0, false});
    }
  }
  return batch;
}

std::vector<Executor::Batch> Executor::batches_of(std::size_t round) {
  if (round == (plan_.shares_blocks ? plan_.passes.size() : 1)) return {};
  std::span<const SlicePass> passes = plan_.passes;
  if (plan_.shares_blocks) shared_passes_ = passes = passes.subspan(round, 1);
  // A rank claims a run of whole passes, or of one pass's blocks.
  const std::size_t units = plan_.shares_blocks ? passes[0].blocks.size() : passes.size();
  const std::size_t step =
      backprojector_.preprocessor().units_per_claim(units, run_.ranks().count());
  std::vector<Batch> batches(divide_up(units, step));
  for (std::size_t i = 0; i < passes.size(); ++i) {
    for (std::size_t block = 0; block < passes[i].blocks.size(); ++block)
      batches[(plan_.shares_blocks ? block : i) / step].parts.push_back(part_of(passes[i], block));
  }
  return batches;
}

std::pair<std::size_t, bool> Executor::open(const SlicePass& pass) {
  const auto [entry, is_new] = open_passes_.try_emplace(&pass, slab_turn_);
  if (is_new) slab_turn_ += pass.slabs.size();
  return {entry->second, !is_new};
}

void Executor::add(const Batch& batch) {
  std::fill_n(arrivals_.begin() + batch.views.first, batch.views.count, 1);
  for (const ViewBatch::Part& part : batch.parts)
    backprojector_.preprocessor().queue(part.block.source,
                                        batch.source ? *batch.source : problem_.scan);
  for (const auto& [pass, block, slices, ends_pass] : batch.parts) {
    const Ref<float> filtered = backprojector_.filter(*pass, block, limiter_.next(slices));
    auto [turn, adds] = open(*pass);
    for (const Span& slab : pass->slabs) {
      const Ref<float> voxels = slabs_[turn++];
      backprojector_.project(*pass, block, filtered, slab, voxels, adds);
      if (gather_ && ends_pass) write_slab(slab, voxels);
    }
  }
}

void Executor::write_slab(const Span& slab, Ref<float> voxels) {
  const std::size_t size = sink_.slice_size();
  const int depth = plan_.staged_slices > 0 ? plan_.staged_slices : slab.count;
  for (int first = 0; first < slab.count; first += depth) {
    const Span slices{slab.first + first, std::min(depth, slab.count - first)};
    Ref<float> part = voxels;
    if (plan_.staged_slices > 0) {
      part = stages_[stage_turn_++];
      job_.submit(
          CopyTask{voxels, static_cast<std::size_t>(first) * size, slices.size() * size, part});
    }
    gather_ ? gather_->deliver(pack(slices), part, slices.size() * size)
            : sink_.submit(job_, part, slices);
  }
}

void Executor::end_round(const runtime::WorkQueue& queue) {
  limiter_.drain();
  if (gather_) return gather_->finish();
  if (problem_.stream) {
    arrivals_ = run_.ranks().sum(arrivals_);
    sink_.open();
  }
  pipeline::TreeSum sum(run_.ranks(), job_, queue);
  for (const SlicePass& pass : shared_passes_) {
    for (std::size_t turn = open(pass).first; const Span& slab : pass.slabs) {
      const Ref<float> voxels = slabs_[turn++];
      const bool holds_sum = sum.add_up<float>(voxels);
      job_.begin_group();
      if (holds_sum) write_slab(slab, voxels);
    }
  }
}

void Executor::check_complete() const {
  for (int view = 0; const double times : arrivals_) {
    if (times != 1) fail_input("view {} has come {} times; expected once", view, times);
    ++view;
  }
}

BackprojectResult Executor::summarise() {
  backprojector_.preprocessor().report(run_);
  const SliceStack& geometry = problem_.geometry;
  return {
      geometry.x.count,   geometry.y.count,           geometry.slices.count, geometry.centre[0], {},
      geometry.centre[1], problem_.options.roll_angle};
}

const runtime::Codelet& Executor::main_codelet() const { return codelet_of(problem_.kernel); }

}  // namespace asterism::backproject
